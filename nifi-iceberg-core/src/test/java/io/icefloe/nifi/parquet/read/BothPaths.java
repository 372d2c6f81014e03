package io.icefloe.nifi.parquet.read;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.AvroOutput;
import io.icefloe.nifi.convert.out.EncodedRow;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.testing.Scans;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.util.MockComponentLog;

/** Reads a table by the fast and by the general path. */
public final class BothPaths implements AutoCloseable {
  private static final Map<String, String> ATTRIBUTES = Map.of("fragment.identifier", "scan");

  final AvroFormat format;
  final RowReader general;
  final VectorizedReader direct;
  final VectorizedReader forWriters;
  final Schema projection;

  public BothPaths(Table table, String names, RowFilter filter, TypeMapping mapping) {
    OutputColumns columns = OutputColumns.parse(names, table.schema(), RowLineage.schema(table));
    format = (AvroFormat) OutputFormat.avro(columns, mapping);
    general = new RowReader(table, columns.projection(), filter);
    direct = new VectorizedReader(filter, general, format);
    projection = columns.projection();
    OutputFormat records =
        OutputFormat.records(
            new CSVRecordSetWriter(),
            new MockComponentLog("scan", this),
            columns,
            mapping,
            ZoneOffset.UTC);
    forWriters = new VectorizedReader(filter, general, records);
  }

  public int agreedRows(DataFileTask task) throws IOException {
    List<Record> records = agreedAvro(task);
    List<List<Object>> expected = records.stream().map(BothPaths::values).toList();
    assertThat(directValues(task, rows -> rows.record(projection)))
        .containsExactlyElementsOf(expected);
    assertThat(directValues(task, rows -> rows.packed(projection)))
        .containsExactlyElementsOf(expected);
    return records.size();
  }

  /** The fast path gives nested values only as Avro. */
  List<Record> agreedAvro(DataFileTask task) throws IOException {
    List<Record> records = Scans.list(general.read(task));
    ByteArrayOutputStream expected = new ByteArrayOutputStream();
    AvroOutput slow = format.open(expected, ATTRIBUTES);
    records.forEach(slow::write);
    slow.finish();

    ByteArrayOutputStream actual = new ByteArrayOutputStream();
    AvroOutput fast = format.open(actual, ATTRIBUTES);
    try (VectorizedRows rows = direct.open(task, () -> {})) {
      EncodedRow row = rows.avro(format);
      while (rows.next()) {
        fast.write(row);
      }
    }
    fast.finish();
    assertThat(actual.toByteArray()).isEqualTo(expected.toByteArray());
    return records;
  }

  List<List<Object>> directValues(DataFileTask task) throws IOException {
    return directValues(task, rows -> rows.record(projection));
  }

  private List<List<Object>> directValues(
      DataFileTask task, Function<VectorizedRows, Supplier<Record>> kind) throws IOException {
    List<List<Object>> found = new ArrayList<>();
    try (VectorizedRows rows = forWriters.open(task, () -> {})) {
      Supplier<Record> row = kind.apply(rows);
      while (rows.next()) {
        found.add(values(row.get()));
      }
    }
    return found;
  }

  private static List<Object> values(Record row) {
    return IntStream.range(0, row.size())
        .mapToObj(i -> row.get(i) instanceof byte[] bytes ? Bytes.asList(bytes) : row.get(i))
        .toList();
  }

  @Override
  public void close() throws IOException {
    general.close();
  }
}
