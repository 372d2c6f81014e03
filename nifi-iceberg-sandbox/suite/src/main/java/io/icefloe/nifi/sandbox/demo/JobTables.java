package io.icefloe.nifi.sandbox.demo;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import io.icefloe.nifi.jobs.script.Condition;
import io.icefloe.nifi.jobs.script.Job;
import io.icefloe.nifi.jobs.script.Refused;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Made-up tables with the columns that a job names, and what its run should leave in the target.
 */
final class JobTables {
  private static final int ROWS = 500;
  private static final List<String> ANY_COLUMNS = List.of("id", "name");

  private final Job job;
  private final JobFilter filter;
  private final List<String> read;
  private final List<String> written;
  private final List<Integer> key;
  private final List<SampleColumn> columns = new ArrayList<>();
  private final List<List<Object>> source;
  private final List<List<Object>> target;

  JobTables(Job job, Map<String, String> variables) throws Refused {
    this.job = job;
    filter = new JobFilter(job.filter(), variables);
    List<String> others =
        Stream.concat(
                Stream.ofNullable(job.splitKey()), filter.tests().stream().map(Condition::field))
            .toList();
    boolean all = job.columns().source().isEmpty();
    read =
        all ? distinct(Iterables.concat(job.key(), others, ANY_COLUMNS)) : job.columns().source();
    written = all ? read : job.columns().target();
    key =
        job.key().isEmpty()
            ? List.of(0)
            : job.key().stream().map(name -> find(written, name)).toList();
    for (String name : distinct(Iterables.concat(read, others))) {
      columns.add(column(name));
    }
    Random random = new Random(1);
    source = rows(1, random);
    // Half of these rows have the numbers, and so the keys, of rows in the source.
    target = rows(ROWS / 2, random).stream().map(this::copy).toList();
  }

  Schema sourceSchema() {
    return new Schema(
        IntStream.range(0, columns.size())
            .mapToObj(
                i -> NestedField.optional(i + 1, columns.get(i).name(), columns.get(i).type()))
            .toList());
  }

  Schema targetSchema() {
    List<NestedField> fields = new ArrayList<>();
    for (int i = 0; i < written.size(); i++) {
      SampleColumn from = columns.get(position(read.get(i)));
      fields.add(NestedField.of(i + 1, !key.contains(i), written.get(i), from.type()));
    }
    return new Schema(fields, job.key().isEmpty() ? Set.of(1) : Set.of());
  }

  List<List<Object>> source() {
    return source;
  }

  /** The target's rows before the run. */
  List<List<Object>> target() {
    return target;
  }

  List<List<Object>> copied() {
    return source.stream()
        .filter(row -> filter.passes(name -> row.get(position(name))))
        .map(this::copy)
        .toList();
  }

  List<List<Object>> expected() {
    List<List<Object>> both = Stream.concat(target.stream(), copied().stream()).toList();
    Map<List<Object>, List<Object>> lastOfKey = new LinkedHashMap<>();
    both.forEach(row -> lastOfKey.put(keyOf(row), row));
    return switch (job.mode()) {
      case APPEND -> both;
      case OVERWRITE -> copied();
      case UPSERT -> List.copyOf(lastOfKey.values());
    };
  }

  private SampleColumn column(String name) throws Refused {
    if (name.contains(".")) {
      throw new Refused("the demo makes up flat tables only, and " + name + " is in a struct.");
    }
    try {
      return SampleColumn.of(name, isKey(name) || name.equalsIgnoreCase(job.splitKey()), filter);
    } catch (IllegalArgumentException e) {
      throw new Refused("the demo cannot make up a column " + name + " that fits its thresholds.");
    }
  }

  /** No two have the same key, because the order of a scan's rows is not defined. */
  private List<List<Object>> rows(int first, Random random) {
    Set<List<Object>> keys = new HashSet<>();
    List<List<Object>> rows = new ArrayList<>();
    for (int number = first; number < first + ROWS; number++) {
      Object[] values = new Object[columns.size()];
      for (int i = 0; i < values.length; i++) {
        values[i] = columns.get(i).value(number, random, !isKey(columns.get(i).name()));
      }
      if (keys.add(keyOf(copy(Arrays.asList(values))))) {
        rows.add(Arrays.asList(values));
      }
    }
    return rows;
  }

  private boolean isKey(String sourceColumn) {
    return key.stream().map(read::get).anyMatch(sourceColumn::equalsIgnoreCase);
  }

  private List<Object> copy(List<Object> sourceRow) {
    return read.stream().map(name -> sourceRow.get(position(name))).toList();
  }

  private List<Object> keyOf(List<Object> targetRow) {
    return key.stream().map(targetRow::get).map(Objects::requireNonNull).toList();
  }

  private int position(String sourceColumn) {
    return find(columns.stream().map(SampleColumn::name).toList(), sourceColumn);
  }

  private static int find(List<String> names, String name) {
    return IntStream.range(0, names.size())
        .filter(i -> names.get(i).equalsIgnoreCase(name))
        .findFirst()
        .orElse(-1);
  }

  /** The first spelling of each name, in order. */
  private static List<String> distinct(Iterable<String> names) {
    Set<String> seen = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    return Streams.stream(names).filter(seen::add).toList();
  }
}
