package io.icefloe.nifi.scan.read.parquet;

import io.icefloe.nifi.scan.read.FileColumns;
import io.icefloe.nifi.scan.read.StoredValues;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.DateTimeException;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.parquet.ParquetSchemaUtil;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;

/** How each of the ways in which engines store a type in Parquet becomes a generic value. */
public final class ParquetValues {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;

  private ParquetValues() {}

  /**
   * Returns the decoder of a column's physical values, or null if the type cannot be read from it.
   * The decoder throws an {@link ArithmeticException} or a {@link DateTimeException} for a value
   * that does not fit.
   */
  static @Nullable UnaryOperator<Object> decoder(
      Type type, PrimitiveType stored, FileColumns file) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    TypeKind id = TypeKind.of(type);
    if (logical instanceof DecimalLogicalTypeAnnotation) {
      int scale = ((DecimalLogicalTypeAnnotation) logical).getScale();
      return id == TypeKind.DECIMAL ? raw -> StoredValues.rescale(decimal(raw, scale), type) : null;
    }
    switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN:
        return id == TypeKind.BOOLEAN ? raw -> raw : null;
      case FLOAT:
        if (id == TypeKind.DOUBLE) {
          return raw -> ((Float) raw).doubleValue();
        }
        return id == TypeKind.FLOAT ? raw -> raw : null;
      case DOUBLE:
        return id == TypeKind.DOUBLE ? raw -> raw : null;
      case INT32:
      case INT64:
        return number(type, logical);
      case INT96:
        if (id != TypeKind.TIMESTAMP) {
          return null;
        }
        TimestampCodec timestamps = TimestampCodec.of(type);
        return raw -> int96(timestamps, ((Binary) raw).toByteBuffer());
      default:
        if (id == TypeKind.STRING) {
          return raw -> text((Binary) raw, file);
        }
        return StoredValues.isBytes(type)
            ? raw -> StoredValues.bytes(type, ((Binary) raw).getBytes())
            : null;
    }
  }

  /** Whether the column is stored just as Iceberg's own writer would store the field. */
  static boolean isAsIceberg(NestedField field, PrimitiveType stored) {
    PrimitiveType own =
        ParquetSchemaUtil.convert(new Schema(field), "row").getType(0).asPrimitiveType();
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    return own.getPrimitiveTypeName() == stored.getPrimitiveTypeName()
        && own.getTypeLength() == stored.getTypeLength()
        && (own.getLogicalTypeAnnotation() == null
            ? isSigned(logical)
            : own.getLogicalTypeAnnotation().equals(logical));
  }

  /** The type that holds a column's values as they are stored, whatever they stand for. */
  public static Type physicalType(PrimitiveType stored) {
    switch (stored.getPrimitiveTypeName()) {
      case BOOLEAN:
        return Types.BooleanType.get();
      case INT32:
        return Types.IntegerType.get();
      case INT64:
        return Types.LongType.get();
      case FLOAT:
        return Types.FloatType.get();
      case DOUBLE:
        return Types.DoubleType.get();
      case FIXED_LEN_BYTE_ARRAY:
        return Types.FixedType.ofLength(stored.getTypeLength());
      default:
        return Types.BinaryType.get();
    }
  }

  /** Whether a whole-number column is plain, or is annotated as a signed integer. */
  public static boolean isSigned(@Nullable LogicalTypeAnnotation logical) {
    return logical == null
        || (logical instanceof IntLogicalTypeAnnotation
            && ((IntLogicalTypeAnnotation) logical).isSigned());
  }

  /** The unit of a time or timestamp column, or null for any other. */
  public static @Nullable TimeUnit unit(@Nullable LogicalTypeAnnotation logical) {
    LogicalTypeAnnotation.TimeUnit unit;
    if (logical instanceof TimeLogicalTypeAnnotation) {
      unit = ((TimeLogicalTypeAnnotation) logical).getUnit();
    } else if (logical instanceof TimestampLogicalTypeAnnotation) {
      unit = ((TimestampLogicalTypeAnnotation) logical).getUnit();
    } else {
      return null;
    }
    return unit == LogicalTypeAnnotation.TimeUnit.MILLIS
        ? TimeUnit.MILLISECONDS
        : unit == LogicalTypeAnnotation.TimeUnit.MICROS
            ? TimeUnit.MICROSECONDS
            : TimeUnit.NANOSECONDS;
  }

  /** Hive's and Impala's timestamp: the nanoseconds of the day, and then the Julian day. */
  public static long int96Micros(ByteBuffer value) {
    long micros = Math.floorDiv(value.order(ByteOrder.LITTLE_ENDIAN).getLong(), 1000L);
    return TimeUnit.DAYS.toMicros(value.getInt() - JULIAN_DAY_OF_1970) + micros;
  }

  /** The same, with its nanoseconds. */
  public static Instant int96Instant(ByteBuffer value) {
    long nanosOfDay = value.order(ByteOrder.LITTLE_ENDIAN).getLong();
    return Instant.ofEpochSecond(
        TimeUnit.DAYS.toSeconds(value.getInt() - JULIAN_DAY_OF_1970), nanosOfDay);
  }

  private static Object int96(TimestampCodec type, ByteBuffer value) {
    Instant instant = int96Instant(value);
    return StoredValues.timestamp(type, instant.getEpochSecond(), instant.getNano());
  }

  private static @Nullable UnaryOperator<Object> number(
      Type type, @Nullable LogicalTypeAnnotation logical) {
    TimeUnit unit = unit(logical);
    if (unit != null) {
      TypeKind fitting =
          logical instanceof TimeLogicalTypeAnnotation ? TypeKind.TIME : TypeKind.TIMESTAMP;
      return TypeKind.of(type) == fitting ? ofLong(StoredValues.time(type, unit)) : null;
    }
    if (LogicalTypeAnnotation.dateType().equals(logical)) {
      LongFunction<Object> days = StoredValues.days(type);
      return days == null ? null : ofLong(days);
    }
    LongFunction<Object> whole = StoredValues.whole(type);
    if (whole == null) {
      return null;
    }
    if (isSigned(logical)) {
      return ofLong(whole);
    }
    return logical instanceof IntLogicalTypeAnnotation ? raw -> unsigned(raw, type, whole) : null;
  }

  private static UnaryOperator<Object> ofLong(LongFunction<Object> decoder) {
    return raw -> decoder.apply(((Number) raw).longValue());
  }

  private static Object unsigned(Object raw, Type type, LongFunction<Object> whole) {
    long value = raw instanceof Integer ? Integer.toUnsignedLong((Integer) raw) : (Long) raw;
    if (value >= 0) {
      return whole.apply(value);
    }
    if (TypeKind.of(type) != TypeKind.DECIMAL) {
      throw new ArithmeticException("The value is above the largest long");
    }
    return StoredValues.rescale(new BigDecimal(Long.toUnsignedString(value)), type);
  }

  private static BigDecimal decimal(Object raw, int scale) {
    return raw instanceof Binary
        ? new BigDecimal(new BigInteger(((Binary) raw).getBytesUnsafe()), scale)
        : BigDecimal.valueOf(((Number) raw).longValue(), scale);
  }

  @SuppressWarnings("ByteBufferBackingArray") // Pages are on the heap, and the offset is added.
  private static String text(Binary value, FileColumns file) {
    ByteBuffer bytes = value.toByteBuffer();
    return file.text(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
  }
}
