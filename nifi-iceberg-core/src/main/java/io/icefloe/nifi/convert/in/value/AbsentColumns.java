package io.icefloe.nifi.convert.in.value;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Multimap;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.types.ColumnDefaults;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Applies Unmatched Column Behavior: fails or warns when a record has no field for a column. */
final class AbsentColumns implements Consumer<RawRecord> {
  private static final long WARNING_INTERVAL_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final ConversionRules rules;
  private final String written;
  private final List<String> inNoRecord = new ArrayList<>();
  private final Map<String, int[]> expected = new LinkedHashMap<>();
  private final AtomicLong warned = new AtomicLong(System.nanoTime() - WARNING_INTERVAL_NANOS);

  /** {@code fields} maps each column to the positions of the record fields that fill it. */
  AbsentColumns(
      StructType struct,
      String prefix,
      Multimap<NestedField, Integer> fields,
      ConversionRules rules) {
    this.rules = rules;
    this.written =
        struct.fields().stream().anyMatch(ColumnDefaults.FOR_WRITES::has)
            ? "the column's default or null"
            : "null";
    if (rules.unmatchedColumn == ConversionRules.UnmatchedColumn.IGNORE_UNMATCHED_COLUMN) {
      return;
    }
    for (NestedField column : struct.fields()) {
      if (!fields.containsKey(column)) {
        inNoRecord.add(prefix + column.name());
      } else if (rules.expectedInEachRecord.contains(column.fieldId())) {
        expected.put(prefix + column.name(), Ints.toArray(fields.get(column)));
      }
    }
  }

  @Override
  public void accept(RawRecord record) {
    if (!inNoRecord.isEmpty()) {
      report(() -> "the records have no field for " + FieldMatcher.listed("column", inNoRecord));
    }
    for (int[] positions : expected.values()) {
      if (record.leavesOut(positions)) {
        report(() -> describe(record));
        return;
      }
    }
  }

  private String describe(RawRecord record) {
    List<String> columns =
        expected.entrySet().stream()
            .filter(column -> record.leavesOut(column.getValue()))
            .map(Map.Entry::getKey)
            .collect(toList());
    return String.format(
        "the record %s has no field for %s",
        RawValues.show(record), FieldMatcher.listed("column", columns));
  }

  private void report(Supplier<String> fact) {
    if (rules.unmatchedColumn == ConversionRules.UnmatchedColumn.FAIL_UNMATCHED_COLUMN) {
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS,
          fact.get()
              + ", so "
              + written
              + " would be written, and in an upsert would erase the stored value. Add the"
              + " field, or set Unmatched Column Behavior to Write null. To keep the stored"
              + " value in an upsert, set Update Columns to Present.");
    }
    if (System.nanoTime() - warned.get() >= WARNING_INTERVAL_NANOS) {
      warned.set(System.nanoTime());
      rules.warnings.accept(fact.get() + ", so " + written + " is written.");
    }
  }
}
