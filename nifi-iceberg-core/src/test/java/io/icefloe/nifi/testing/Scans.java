package io.icefloe.nifi.testing;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.plan.FilePlanner;
import io.icefloe.nifi.scan.plan.PlannedFile;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;

/** Whole scans through the planner and the reader, with every part passed through JSON. */
public final class Scans {
  public static final Map<String, String> V2 = Map.of("format-version", "2");

  private Scans() {}

  public static RowFilter filter(String text, Schema schema) {
    return RowFilter.parse(text, schema, name -> null, ZoneOffset.UTC);
  }

  public static List<Record> rows(Table table) {
    return rows(table, table.currentSnapshot(), table.schema(), table.schema(), RowFilter.ALL);
  }

  public static List<Record> rows(Table table, String filter) {
    Schema schema = table.schema();
    return rows(table, table.currentSnapshot(), schema, schema, filter(filter, schema));
  }

  public static List<Record> rows(Table table, Schema projection) {
    return rows(table, table.currentSnapshot(), table.schema(), projection, RowFilter.ALL);
  }

  public static List<Record> rows(
      Table table, Snapshot snapshot, Schema schema, Schema projection, RowFilter filter) {
    try (RowReader reader = new RowReader(table, schema, projection, filter)) {
      List<Record> rows = new ArrayList<>();
      for (PlannedFile task : list(FilePlanner.files(table, snapshot, schema, filter.pruning()))) {
        rows.addAll(
            list(reader.read(DataFileTask.fromJson(sent(DataFileTask.of(task).toJson()), table))));
      }
      return rows;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static List<DataFileTask> parts(Table table, Expression pruning) {
    return list(FilePlanner.files(table, table.currentSnapshot(), table.schema(), pruning)).stream()
        .map(DataFileTask::of)
        .toList();
  }

  /** The JSON as another node would receive it. */
  public static JsonNode sent(JsonNode json) throws IOException {
    return new ObjectMapper().readTree(json.toString());
  }

  public static <T> List<T> list(CloseableIterable<T> elements) {
    try (elements) {
      return Lists.newArrayList(elements);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Rows as text such as {@code 1,a}. */
  public static List<String> text(List<Record> rows) {
    return rows.stream()
        .map(r -> IntStream.range(0, r.size()).mapToObj(i -> "" + r.get(i)).collect(joining(",")))
        .toList();
  }
}
