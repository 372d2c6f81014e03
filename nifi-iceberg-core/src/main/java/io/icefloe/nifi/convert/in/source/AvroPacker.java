package io.icefloe.nifi.convert.in.source;

import com.google.common.base.Utf8;
import com.google.common.collect.ImmutableList;
import com.google.common.math.LongMath;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.io.AvroBlock;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.FixedType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;

/**
 * The fast path for Avro input: reads records into {@link PackedRow}s when every field already has
 * its column's type. It never rejects a record. One with an invalid or unusual value is left to
 * {@link AvroDecoders} and the converters.
 *
 * <p>Avro's own reader creates an object for each value. In docs/performance.md, "Put from Avro
 * with no Record Reader" measures this path, and "Put through NiFi's Avro reader" the alternative.
 * {@code AvroPackerTest} checks that this path and the converters give the same rows and
 * rejections.
 */
final class AvroPacker {
  private static final long UNFIT = PackedRow.NULL;

  private final StructType table;
  private final Step[] steps;
  private final long[] nulls;

  private final Set<NestedField> absent;

  private AvroPacker(StructType table, Step[] steps, Set<NestedField> absent) {
    this.absent = absent;
    this.table = table;
    this.steps = steps;
    this.nulls = new long[table.fields().size()];
    Arrays.fill(nulls, PackedRow.NULL);
  }

  /**
   * Returns a packer, unless some field needs converting or has no column of its own.
   *
   * @param original as for {@link AvroDecoders#of}
   */
  static Optional<AvroPacker> of(Schema record, @Nullable StructType original, StructType table) {
    Set<NestedField> absent = new HashSet<>(table.fields());
    Step[] steps = new Step[record.getFields().size()];
    for (Schema.Field field : record.getFields()) {
      NestedField source = original == null ? null : original.fields().get(field.pos());
      NestedField column = RawSchema.column(table, source == null ? field.name() : source.name());
      if (column == null || !absent.remove(column)) {
        return Optional.empty();
      }
      Schema schema = field.schema();
      List<Schema> values =
          schema.isUnion() ? AvroEncodings.nonNull(schema) : ImmutableList.of(schema);
      boolean zoneless = source != null && source.type().equals(TimestampType.withoutZone());
      Step step = values.size() == 1 ? step(values.get(0), zoneless, column.type()) : null;
      if (step == null) {
        return Optional.empty();
      }
      step.column = table.fields().indexOf(column);
      if (schema.isUnion()) {
        step.valueBranch = schema.getTypes().indexOf(values.get(0));
        step.takesNull = column.isOptional() && schema.getTypes().size() == 2;
      }
      steps[field.pos()] = step;
    }
    return Optional.of(new AvroPacker(table, steps, absent));
  }

  /** The columns that have no field, and are null in every packed row. */
  Set<NestedField> absent() {
    return absent;
  }

  /**
   * Returns the next record, or null if it cannot be packed. After null the block is positioned
   * somewhere inside the record, so the caller must rewind it.
   */
  @Nullable
  PackedRow read(AvroBlock in) {
    long[] slots = nulls.clone();
    try {
      for (Step step : steps) {
        if (step.valueBranch >= 0) {
          long branch = in.readLong();
          if (branch != step.valueBranch) {
            if (step.takesNull && branch == 1 - step.valueBranch) {
              continue;
            }
            return null;
          }
        }
        long slot = step.read(in);
        if (slot == UNFIT) {
          return null;
        }
        slots[step.column] = slot;
      }
    } catch (IllegalArgumentException | ArithmeticException damaged) {
      return null;
    }
    return new PackedRow(table, slots, in.bytes());
  }

  private static @Nullable Step step(Schema value, boolean zoneless, Type column) {
    if (value.getProp(AvroEncodings.CONNECT_NAME) != null) {
      return null;
    }
    if (value.getLogicalType() instanceof LogicalTypes.Decimal) {
      return decimal(value, column);
    }
    String logical = value.getProp("logicalType");
    if (logical != null) {
      boolean local =
          AvroEncodings.isZoneless(value) || (zoneless && logical.equals("timestamp-micros"));
      return time(value.getType().getName() + (local ? " local-" : " ") + logical, column);
    }
    switch (value.getType().getName() + " to " + column.typeId()) {
      case "boolean to BOOLEAN":
        return new Step(Form.BOOLEAN);
      case "int to INTEGER":
      case "int to LONG":
        return new Step(Form.WHOLE).between(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case "long to LONG":
        return new Step(Form.WHOLE);
      case "float to FLOAT":
        return new Step(Form.FLOAT);
      case "double to DOUBLE":
        return new Step(Form.DOUBLE);
      case "string to STRING":
        return new Step(Form.TEXT);
      case "bytes to BINARY":
        return new Step(Form.BYTES);
      case "string to UNKNOWN":
        return new Step(Form.NO_VALUE);
      case "fixed to FIXED":
        return value.getFixedSize() == ((FixedType) column).length()
            ? new Step(Form.BYTES).sized(value)
            : null;
      default:
        return null;
    }
  }

  private static @Nullable Step decimal(Schema value, Type column) {
    int scale = ((LogicalTypes.Decimal) value.getLogicalType()).getScale();
    if (!(column instanceof DecimalType) || ((DecimalType) column).scale() != scale) {
      return null;
    }
    return new Step(Form.DECIMAL)
        .sized(value)
        .between(PackedRow.least(column), PackedRow.most(column));
  }

  private static @Nullable Step time(String type, Type column) {
    long first = PackedRow.least(column);
    long last = PackedRow.most(column);
    switch (type + " to " + column) {
      case "int date to date":
      case "long time-micros to time":
      case "long timestamp-micros to timestamptz":
      case "long local-timestamp-micros to timestamp":
      case "long timestamp-nanos to timestamptz_ns":
      case "long local-timestamp-nanos to timestamp_ns":
        return new Step(Form.WHOLE).between(first, last);
      case "long timestamp-millis to timestamptz":
        // An older timestamp may need JdbcTimes to restore it.
        return new Step(Form.MILLIS).between(JdbcTimes.MODERN.toEpochMilli() * 1000, last);
      case "long local-timestamp-millis to timestamp":
        return new Step(Form.MILLIS).between(first, last);
      default:
        return null;
    }
  }

  private enum Form {
    BOOLEAN,
    WHOLE,
    MILLIS,
    FLOAT,
    DOUBLE,
    DECIMAL,
    TEXT,
    BYTES,
    /** For a column of type unknown, which takes only null. */
    NO_VALUE
  }

  /**
   * Reads one field into one slot. It uses a switch, because a call through an interface for each
   * value would cost twice as much.
   */
  private static final class Step {
    private final Form form;
    private int column;
    private int valueBranch = -1;
    private boolean takesNull;
    private int fixedSize = -1;
    private long least = Long.MIN_VALUE;
    private long most = Long.MAX_VALUE;

    Step(Form form) {
      this.form = form;
    }

    Step between(long from, long to) {
      least = from;
      most = to;
      return this;
    }

    Step sized(Schema value) {
      fixedSize = value.getType() == Schema.Type.FIXED ? value.getFixedSize() : -1;
      return this;
    }

    long read(AvroBlock in) {
      switch (form) {
        case WHOLE:
          return bounded(in.readLong());
        case MILLIS:
          return bounded(LongMath.saturatedMultiply(in.readLong(), 1000));
        case NO_VALUE:
          return UNFIT;
        case BOOLEAN:
          return in.readBoolean() ? 1 : 0;
        case FLOAT:
          return Float.floatToIntBits(in.readFloat());
        case DOUBLE:
          return Double.doubleToLongBits(in.readDouble());
        default:
          int length = fixedSize < 0 ? in.readInt() : fixedSize;
          int at = in.take(length);
          if (form == Form.DECIMAL) {
            return bounded(PackedRow.unscaled(in.bytes(), at, length));
          }
          return form == Form.BYTES || Utf8.isWellFormed(in.bytes(), at, length)
              ? PackedRow.span(at, length)
              : UNFIT;
      }
    }

    private long bounded(long value) {
      return value >= least && value <= most ? value : UNFIT;
    }
  }
}
