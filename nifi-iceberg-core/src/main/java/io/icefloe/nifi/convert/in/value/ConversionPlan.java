package io.icefloe.nifi.convert.in.value;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.table.types.ColumnDefaults;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.StructType;

/**
 * The conversion from one {@code RawSchema} to one struct type: which field fills which column, and
 * through which converter. {@link FieldMatcher} builds it.
 */
final class ConversionPlan {
  private final GenericRecord template;
  private final Step[] steps;
  private final int[] notNull;

  /**
   * For each column that gets its write default, the positions of the fields that may fill it
   * instead.
   */
  private final Map<Integer, int[]> defaulted;

  private final Map<Integer, Object> defaults = new ConcurrentHashMap<>();

  /** Whether those columns are only marked as lacking, as a partial update needs. */
  private final boolean partial;

  private final Consumer<RawRecord> onAbsentColumns;

  ConversionPlan(
      StructType struct,
      List<Step> steps,
      int[] notNull,
      Map<Integer, int[]> defaulted,
      boolean partial,
      Consumer<RawRecord> onAbsentColumns) {
    this.partial = partial;
    this.defaulted = defaulted;
    this.template = GenericRecord.create(struct);
    this.steps = steps.toArray(new Step[0]);
    this.notNull = notNull;
    this.onAbsentColumns = onAbsentColumns;
  }

  Record apply(RawRecord fields) {
    // GenericRecord.create() looks the struct up in a shared cache on every call, which copying a
    // template avoids.
    GenericRecord row = template.copy();
    for (Step step : steps) {
      Object raw = fields.get(step.field);
      if (raw != null) {
        try {
          step.apply(raw, row);
        } catch (BadRecord bad) {
          throw bad.within(name(step.column));
        }
      }
    }
    if (!defaulted.isEmpty()) {
      fillInDefaults(fields, row);
    }
    for (int column : notNull) {
      if (row.get(column) == null) {
        throw new BadRecord(name(column), missing(column));
      }
    }
    onAbsentColumns.accept(fields);
    return row;
  }

  /**
   * A default stands in only for a field that the record leaves out. An explicit null stays null.
   */
  private void fillInDefaults(RawRecord fields, Record row) {
    defaulted.forEach(
        (column, positions) -> {
          if (fields.leavesOut(positions)) {
            Object value =
                partial
                    ? PresentFields.LACKING
                    : defaults.computeIfAbsent(
                        column,
                        c -> ColumnDefaults.FOR_WRITES.valueOf(template.struct().fields().get(c)));
            row.set(column, value instanceof ByteBuffer ? ((ByteBuffer) value).duplicate() : value);
          }
        });
  }

  private String missing(int column) {
    String role =
        template.struct().fields().get(column).isRequired()
            ? "the column is required"
            : "an upsert or delete needs this column";
    boolean hasField = Arrays.stream(steps).anyMatch(step -> step.column == column);
    return role + (hasField ? ", but the value is null" : ", but the record has no such field");
  }

  private String name(int column) {
    return template.struct().fields().get(column).name();
  }

  /** Converts one field and stores it in its column. */
  static final class Step {
    private final int field;
    private final int column;
    private final Converter converter;
    private final boolean shared;

    /** {@code shared} says that an earlier field has the same column. */
    Step(int field, int column, Converter converter, boolean shared) {
      this.field = field;
      this.column = column;
      this.converter = converter;
      this.shared = shared;
    }

    private void apply(Object raw, GenericRecord row) {
      Object value = converter.convert(raw);
      if (value == null) {
        return;
      }
      if (shared && row.get(column) != null) {
        throw new BadRecord(null, "two fields whose names differ only in case or spaces fill it");
      }
      row.set(column, value);
    }
  }
}
