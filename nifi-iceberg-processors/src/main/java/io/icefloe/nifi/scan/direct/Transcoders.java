package io.icefloe.nifi.scan.direct;

import static io.icefloe.nifi.compat.ParquetFiles.hasForeignUnit;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BINARY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.BOOLEAN;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.DOUBLE;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FIXED_LEN_BYTE_ARRAY;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.FLOAT;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT32;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT64;
import static org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName.INT96;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.compat.ParquetFiles;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The transcoder for each way in which Iceberg, Spark and Hive store a type. */
final class Transcoders {
  private static final long JULIAN_DAY_OF_1970 = 2_440_588;
  private static final int UUID_LENGTH = 16;

  private static final Transcoder INTS = (from, to) -> to.number(from.nextInt());
  private static final Transcoder LONGS = (from, to) -> to.number(from.nextLong());

  private Transcoders() {}

  /** Returns null for a pair of types that it does not know. */
  static @Nullable Transcoder of(Type type, PrimitiveType stored) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    switch (type.typeId()) {
      case BOOLEAN:
        return physical == BOOLEAN ? (from, to) -> to.word(from.nextBoolean() ? 1 : 0, 1) : null;
      case INTEGER:
        return physical == INT32 && isSigned(logical) ? INTS : null;
      case LONG:
        return !isSigned(logical)
            ? null
            : physical == INT32 ? INTS : physical == INT64 ? LONGS : null;
      case FLOAT:
        return physical == FLOAT ? Transcoders::ofFloat : null;
      case DOUBLE:
        if (physical == FLOAT) {
          return (from, to) -> ofDouble(from.nextFloat(), to);
        }
        return physical == DOUBLE ? (from, to) -> ofDouble(from.nextDouble(), to) : null;
      case DATE:
        return LogicalTypeAnnotation.dateType().equals(logical) ? INTS : null;
      case TIME:
        return logical instanceof TimeLogicalTypeAnnotation && !hasForeignUnit(stored)
            ? LONGS
            : null;
      case TIMESTAMP:
        return timestamp(stored);
      case STRING:
      case BINARY:
        return physical == BINARY ? Transcoders::bytes : null;
      case FIXED:
        return physical == FIXED_LEN_BYTE_ARRAY ? Transcoders::bytes : null;
      case UUID:
        return stored.getTypeLength() == UUID_LENGTH ? Transcoders::uuid : null;
      case DECIMAL:
        return logical instanceof DecimalLogicalTypeAnnotation
                && ((DecimalLogicalTypeAnnotation) logical).getScale()
                    == ((Types.DecimalType) type).scale()
            ? decimal(physical)
            : null;
      default:
        return null;
    }
  }

  private static boolean isSigned(@Nullable LogicalTypeAnnotation logical) {
    return logical == null
        || (logical instanceof IntLogicalTypeAnnotation
            && ((IntLogicalTypeAnnotation) logical).isSigned());
  }

  private static @Nullable Transcoder timestamp(PrimitiveType stored) {
    if (stored.getPrimitiveTypeName() == INT96) {
      return Transcoders::int96;
    }
    if (!(stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation)) {
      return null;
    }
    if (ParquetFiles.unit(stored) == LogicalTypeAnnotation.TimeUnit.MILLIS) {
      return (from, to) -> to.number(from.nextLong() * 1000);
    }
    return hasForeignUnit(stored) ? null : LONGS;
  }

  private static long ofFloat(Values from, Cells to) {
    return to.word(Integer.toUnsignedLong(Float.floatToRawIntBits(from.nextFloat())), Float.BYTES);
  }

  private static long ofDouble(double value, Cells to) {
    return to.word(Double.doubleToRawLongBits(value), Double.BYTES);
  }

  private static long int96(Values from, Cells to) {
    ByteBuffer value = next(from).order(ByteOrder.LITTLE_ENDIAN);
    long micros = Math.floorDiv(value.getLong(), 1000L);
    return to.number(TimeUnit.DAYS.toMicros(value.getInt() - JULIAN_DAY_OF_1970) + micros);
  }

  private static long uuid(Values from, Cells to) {
    ByteBuffer value = next(from);
    byte[] text = new UUID(value.getLong(), value.getLong()).toString().getBytes(UTF_8);
    return to.bytes(text, 0, text.length);
  }

  private static ByteBuffer next(Values from) {
    int length = from.nextBytes();
    return ByteBuffer.wrap(from.array, from.offset, length);
  }

  private static long bytes(Values from, Cells to) {
    int length = from.nextBytes();
    return to.bytes(from.array, from.offset, length);
  }

  private static Transcoder decimal(PrimitiveTypeName physical) {
    if (physical == INT32) {
      return (from, to) -> unscaled(from.nextInt(), to);
    }
    return physical == INT64 ? (from, to) -> unscaled(from.nextLong(), to) : Transcoders::unscaled;
  }

  /** Writes the shortest big-endian two's complement, as {@code BigInteger} would. */
  private static long unscaled(long value, Cells to) {
    int length = (Long.SIZE - Long.numberOfLeadingZeros(value ^ (value >> 63))) / Byte.SIZE + 1;
    if (length == Long.BYTES) {
      return to.bytes(Longs.toByteArray(value), 0, length);
    }
    long digits = Long.reverseBytes(value) >>> (Long.SIZE - length * Byte.SIZE);
    return to.word(digits << Byte.SIZE | 2L * length, length + 1);
  }

  private static long unscaled(Values from, Cells to) {
    int length = from.nextBytes();
    int start = from.offset;
    while (length > 1 && from.array[start] == from.array[start + 1] >> 7) {
      start++;
      length--;
    }
    return to.bytes(from.array, start, length);
  }
}
