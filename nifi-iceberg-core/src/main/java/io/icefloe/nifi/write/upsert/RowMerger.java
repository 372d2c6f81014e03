package io.icefloe.nifi.write.upsert;

import static java.util.stream.Collectors.joining;

import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.spill.RowCodec;
import io.icefloe.nifi.table.types.ColumnDefaults;
import io.icefloe.nifi.write.RefusedRecords;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Applies changes to the state of a key, one at a time. A partial row takes the values that it
 * lacks from an earlier row, field by field inside structs too. A list or map is replaced whole.
 */
final class RowMerger {
  private final Schema schema;
  private final KeyLayout layout;
  private final RowCodec codec;
  private final Map<Integer, String> refusals = new HashMap<>();
  private long rowsWithoutSource;

  RowMerger(Schema schema, KeyLayout layout) {
    this.schema = schema;
    this.layout = layout;
    this.codec = new RowCodec(schema);
  }

  static boolean lacksAny(StructType type, Record struct, int[] present) {
    for (int i = 0; i < type.fields().size(); i++) {
      if (lacks(type.fields().get(i), struct.get(i), present)) {
        return true;
      }
    }
    return false;
  }

  /** Whether a field with this value is lacking, or a field inside it is. */
  static boolean lacks(NestedField field, @Nullable Object value, int[] present) {
    return !has(present, field)
        || (value instanceof Record
            && lacksAny(field.type().asStructType(), (Record) value, present));
  }

  /** The state after all these changes, none of which needs the row of another key. */
  KeyState applyAll(KeyState first, Iterator<KeyChange> changes) {
    KeyState state = first;
    while (changes.hasNext()) {
      state = apply(state, changes.next(), state);
    }
    return state;
  }

  /** The state after one change, which takes its lacking values from the row of {@code source}. */
  KeyState apply(KeyState state, KeyChange change, KeyState source) {
    if (!change.beats(state.sequence)) {
      return state;
    }
    if (change.present == null) {
      return new KeyState(true, !change.delete, change.sequence, change.row);
    }
    Record row = codec.decode(change.row);
    NestedField unfilled =
        fill(row, source.hasRow ? codec.decode(source.row) : null, change.present);
    if (unfilled != null) {
      refuse(
          change,
          "lacks the required column "
              + schema.findColumnName(unfilled.fieldId())
              + ", and there is no stored value to keep. Add the field, or write the whole row first, and send this FlowFile again.");
      return state;
    }
    rowsWithoutSource += change.hadPlaceholder && !source.hasRow ? 1 : 0;
    return new KeyState(true, true, change.sequence, codec.encode(row));
  }

  /**
   * Notes that a change cannot be applied. The work goes on, so that one pass finds all such
   * FlowFiles.
   */
  void refuse(KeyChange change, String predicate) {
    refusals.computeIfAbsent(
        change.place, unused -> "the record for " + describeKey(change) + " " + predicate);
  }

  void throwIfRefused() {
    if (!refusals.isEmpty()) {
      throw RefusedRecords.fault(refusals);
    }
  }

  /** How many changes had Debezium's placeholder, but no row with the value that it stands for. */
  long rowsWithoutSource() {
    return rowsWithoutSource;
  }

  /** Fills the lacking fields of a struct. Returns a required one that gets no value, if any. */
  private static @Nullable NestedField fill(
      Record struct, @Nullable Record earlier, int[] present) {
    List<NestedField> fields = struct.struct().fields();
    for (int i = 0; i < fields.size(); i++) {
      NestedField field = fields.get(i);
      if (!has(present, field)) {
        struct.set(i, earlier == null ? ColumnDefaults.FOR_WRITES.valueOf(field) : earlier.get(i));
        if (field.isRequired() && struct.get(i) == null) {
          return field;
        }
      } else if (struct.get(i) instanceof Record) {
        NestedField unfilled =
            fill((Record) struct.get(i), earlier == null ? null : (Record) earlier.get(i), present);
        if (unfilled != null) {
          return unfilled;
        }
      }
    }
    return null;
  }

  private static boolean has(int[] present, NestedField field) {
    return Arrays.binarySearch(present, field.fieldId()) >= 0;
  }

  private String describeKey(KeyChange change) {
    Record key = layout.keyRow(codec.decode(change.row));
    return layout.keySchema().columns().stream()
        .map(column -> column.name() + " = " + RawValues.show(key.getField(column.name())))
        .collect(joining(", "));
  }
}
