package io.icefloe.nifi.parquet.read;

import static io.icefloe.nifi.parquet.read.Transcoder.each;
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
import io.icefloe.nifi.scan.read.parquet.ParquetValues;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The transcoder for each way in which Iceberg, Spark and Hive store a type. */
final class Transcoders {

  private static final int UUID_LENGTH = 16;

  private Transcoders() {}

  /** Returns null for a pair of types that it does not know. */
  static @Nullable Transcoder of(Type type, PrimitiveType stored) {
    PrimitiveTypeName physical = stored.getPrimitiveTypeName();
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    switch (TypeKind.of(type)) {
      case BOOLEAN:
        return physical == BOOLEAN
            ? each((from, to) -> to.word(from.nextBoolean() ? 1 : 0, 1))
            : null;
      case INTEGER:
        return physical == INT32 && ParquetValues.isSigned(logical) ? Transcoders::ints : null;
      case LONG:
        return !ParquetValues.isSigned(logical)
            ? null
            : physical == INT32 ? Transcoders::ints : physical == INT64 ? Transcoders::longs : null;
      case FLOAT:
        return physical == FLOAT ? each(Transcoders::ofFloat) : null;
      case DOUBLE:
        if (physical == FLOAT) {
          return each((from, to) -> ofDouble(from.nextFloat(), to));
        }
        return physical == DOUBLE ? Transcoders::doubles : null;
      case DATE:
        return LogicalTypeAnnotation.dateType().equals(logical) ? Transcoders::ints : null;
      case TIME:
        return logical instanceof TimeLogicalTypeAnnotation
                && ParquetValues.unit(logical) == TimeUnit.MICROSECONDS
            ? Transcoders::longs
            : null;
      case TIMESTAMP:
        return TimestampCodec.of(type).hasNanos() ? nanos(logical) : timestamp(stored);
      case STRING:
      case BINARY:
      case GEOSPATIAL:
        return physical == BINARY && !(logical instanceof DecimalLogicalTypeAnnotation)
            ? Transcoders::bytes
            : null;
      case FIXED:
        return physical == FIXED_LEN_BYTE_ARRAY
                && stored.getTypeLength() == ((Types.FixedType) type).length()
            ? Transcoders::bytes
            : null;
      case UUID:
        return stored.getTypeLength() == UUID_LENGTH ? each(Transcoders::uuid) : null;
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

  private static @Nullable Transcoder nanos(@Nullable LogicalTypeAnnotation logical) {
    return logical instanceof TimestampLogicalTypeAnnotation
            && ParquetValues.unit(logical) == TimeUnit.NANOSECONDS
        ? Transcoders::longs
        : null;
  }

  private static @Nullable Transcoder timestamp(PrimitiveType stored) {
    if (stored.getPrimitiveTypeName() == INT96) {
      return each(Transcoders::int96);
    }
    if (!(stored.getLogicalTypeAnnotation() instanceof TimestampLogicalTypeAnnotation)) {
      return null;
    }
    TimeUnit unit = ParquetValues.unit(stored.getLogicalTypeAnnotation());
    if (unit == TimeUnit.MILLISECONDS) {
      return each((from, to) -> to.number(Math.multiplyExact(from.nextLong(), 1000L)));
    }
    return unit == TimeUnit.MICROSECONDS
        ? Transcoders::longs
        : each((from, to) -> to.number(Math.floorDiv(from.nextLong(), 1000L)));
  }

  private static void ints(long[] packed, int count, PageValues from, AvroColumnVector to) {
    for (int i = 0; i < count; i++) {
      packed[i] = to.number(from.nextInt());
    }
  }

  private static void longs(long[] packed, int count, PageValues from, AvroColumnVector to) {
    for (int i = 0; i < count; i++) {
      packed[i] = to.number(from.nextLong());
    }
  }

  private static void doubles(long[] packed, int count, PageValues from, AvroColumnVector to) {
    for (int i = 0; i < count; i++) {
      packed[i] = ofDouble(from.nextDouble(), to);
    }
  }

  private static void longDecimals(long[] packed, int count, PageValues from, AvroColumnVector to) {
    for (int i = 0; i < count; i++) {
      packed[i] = unscaled(from.nextLong(), to);
    }
  }

  private static void bytes(long[] packed, int count, PageValues from, AvroColumnVector to) {
    for (int i = 0; i < count; i++) {
      int length = from.nextBytes();
      packed[i] = to.bytes(from.array, from.offset, length);
    }
  }

  private static long ofFloat(PageValues from, AvroColumnVector to) {
    return to.word(Integer.toUnsignedLong(Float.floatToRawIntBits(from.nextFloat())), Float.BYTES);
  }

  private static long ofDouble(double value, AvroColumnVector to) {
    return to.word(Double.doubleToRawLongBits(value), Double.BYTES);
  }

  private static long int96(PageValues from, AvroColumnVector to) {
    return to.number(ParquetValues.int96Micros(next(from)));
  }

  private static long uuid(PageValues from, AvroColumnVector to) {
    ByteBuffer value = next(from);
    byte[] text = new UUID(value.getLong(), value.getLong()).toString().getBytes(UTF_8);
    return to.bytes(text, 0, text.length);
  }

  private static ByteBuffer next(PageValues from) {
    int length = from.nextBytes();
    return ByteBuffer.wrap(from.array, from.offset, length);
  }

  private static Transcoder decimal(PrimitiveTypeName physical) {
    if (physical == INT32) {
      return each((from, to) -> unscaled(from.nextInt(), to));
    }
    return physical == INT64 ? Transcoders::longDecimals : Transcoders::byteDecimals;
  }

  /** Writes the shortest big-endian two's complement, as {@code BigInteger} would. */
  private static long unscaled(long value, AvroColumnVector to) {
    int length = (Long.SIZE - Long.numberOfLeadingZeros(value ^ (value >> 63))) / Byte.SIZE + 1;
    if (length == Long.BYTES) {
      return to.bytes(Longs.toByteArray(value), 0, length);
    }
    long digits = Long.reverseBytes(value) >>> (Long.SIZE - length * Byte.SIZE);
    return to.word(digits << Byte.SIZE | 2L * length, length + 1);
  }

  private static void byteDecimals(long[] packed, int count, PageValues from, AvroColumnVector to) {
    for (int i = 0; i < count; i++) {
      int length = from.nextBytes();
      int start = from.offset;
      while (length > 1 && from.array[start] == from.array[start + 1] >> 7) {
        start++;
        length--;
      }
      packed[i] = to.bytes(from.array, start, length);
    }
  }
}
