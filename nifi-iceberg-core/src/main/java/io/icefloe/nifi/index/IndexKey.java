package io.icefloe.nifi.index;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.value.ConversionRules;
import io.icefloe.nifi.convert.in.value.ConversionRules.UnmatchedColumn;
import io.icefloe.nifi.convert.in.value.ConversionRules.UnmatchedField;
import io.icefloe.nifi.convert.in.value.StructConverter;
import io.icefloe.nifi.convert.in.value.TimeConverters;
import io.icefloe.nifi.convert.in.value.TimeFormat;
import io.icefloe.nifi.spill.KeyEncoder;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Gives a stored row and a look-up's coordinates the same bytes if they have the same key.
 * Coordinates go through PutIceberg's converters, so a value finds the row that it would have been
 * stored as. Thread-safe.
 */
final class IndexKey {
  private final RawSchema names;
  private final int[] positions;
  private final KeyEncoder ofRows;
  private final KeyEncoder ofCoordinates;
  private final StructConverter converter;

  /** {@code rows} is the schema of the stored rows, and has the key's columns. */
  IndexKey(RowKey key, Schema rows, ZoneId zone) {
    List<NestedField> columns = key.columns();
    List<Integer> ids = Lists.transform(columns, NestedField::fieldId);
    Schema coordinates =
        new Schema(
            columns.stream()
                .map(column -> NestedField.optional(column.fieldId(), column.name(), column.type()))
                .collect(toList()));
    TimeConverters times =
        new TimeConverters(
            zone, ZoneId.systemDefault(), TimeFormat.ISO, TimeFormat.ISO, TimeFormat.ISO);
    this.names = new RawSchema(Lists.transform(columns, NestedField::name));
    this.positions = columns.stream().mapToInt(rows.columns()::indexOf).toArray();
    this.ofRows = KeyEncoder.of(rows, ids);
    this.ofCoordinates = KeyEncoder.of(coordinates, ids);
    this.converter =
        StructConverter.rows(
            coordinates.asStruct(),
            null,
            ImmutableSet.of(),
            new ConversionRules(
                UnmatchedField.FAIL, UnmatchedColumn.FAIL_UNMATCHED_COLUMN, times, warning -> {}));
  }

  boolean hasNull(Record row) {
    return Arrays.stream(positions).anyMatch(position -> row.get(position) == null);
  }

  byte[] ofRow(Record row) {
    return ofRows.encode(row);
  }

  /**
   * Takes a value for each key column, in order. Throws a {@code BadRecord} if one does not fit.
   */
  byte[] ofCoordinates(Object[] values) {
    return ofCoordinates.encode(converter.convert(new RawRecord(names, values)));
  }

  String describe(Record row) {
    return IntStream.range(0, positions.length)
        .mapToObj(i -> names.names().get(i) + " = " + RawValues.show(row.get(positions[i])))
        .collect(joining(", "));
  }
}
