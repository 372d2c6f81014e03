package io.icefloe.nifi.parquet.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Longs;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;

/**
 * Decodes the packed values of an {@link AvroColumnVector} into objects, for a filter, a key or a
 * Record Writer.
 */
final class VectorValues {
  // These are copied from the type, because asking it each time costs more than decoding a value.
  private final TypeKind id;
  private final int scale;
  private final @Nullable TimestampCodec timestamps;

  VectorValues(Type type) {
    this.id = TypeKind.of(type);
    this.scale = type instanceof Types.DecimalType ? ((Types.DecimalType) type).scale() : 0;
    this.timestamps = id == TypeKind.TIMESTAMP ? TimestampCodec.of(type) : null;
  }

  /** Decodes a value that is held in a long, lowest byte first. The unused bytes must be zero. */
  Object stored(long avro) {
    switch (id) {
      case BOOLEAN:
        return avro != 0;
      case FLOAT:
        return Float.intBitsToFloat((int) avro);
      case INTEGER:
      case DATE:
        return (int) number(avro);
      case LONG:
      case TIME:
      case TIMESTAMP:
        return number(avro);
      default:
        int length = (int) (avro & 0xFF) / 2;
        long bigEndian = Long.reverseBytes(avro >>> Byte.SIZE);
        if (id == TypeKind.DECIMAL && length > 0) {
          long unscaled = bigEndian >> (Long.SIZE - length * Byte.SIZE);
          return BigDecimal.valueOf(unscaled, scale);
        }
        return ofBytes(Longs.toByteArray(bigEndian), 0, length);
    }
  }

  Object stored(byte[] avro, int offset) {
    switch (id) {
      case BOOLEAN:
        return avro[offset] != 0;
      case FLOAT:
        return ByteBuffer.wrap(avro).order(ByteOrder.LITTLE_ENDIAN).getFloat(offset);
      case DOUBLE:
        return ByteBuffer.wrap(avro).order(ByteOrder.LITTLE_ENDIAN).getDouble(offset);
      case INTEGER:
      case DATE:
        return (int) number(avro, offset);
      case LONG:
      case TIME:
      case TIMESTAMP:
        return number(avro, offset);
      default:
        int start = offset + 1;
        while (avro[start - 1] < 0) {
          start++;
        }
        return ofBytes(avro, start, (int) number(avro, offset));
    }
  }

  private Object ofBytes(byte[] avro, int start, int length) {
    switch (id) {
      case STRING:
        return new String(avro, start, length, UTF_8);
      case UUID:
        return UUID.fromString(new String(avro, start, length, UTF_8));
      case DECIMAL:
        byte[] unscaled = Arrays.copyOfRange(avro, start, start + length);
        return new BigDecimal(new BigInteger(unscaled), scale);
      default:
        return ByteBuffer.wrap(Arrays.copyOfRange(avro, start, start + length));
    }
  }

  static long number(long avro) {
    long zigzag = (avro & 0x007F007F007F007FL) | (avro & 0x7F007F007F007F00L) >>> 1;
    zigzag = (zigzag & 0x00003FFF00003FFFL) | (zigzag & 0x3FFF00003FFF0000L) >>> 2;
    zigzag = (zigzag & 0x0FFFFFFFL) | (zigzag & 0x0FFFFFFF00000000L) >>> 4;
    return (zigzag >>> 1) ^ -(zigzag & 1);
  }

  static long number(byte[] avro, int offset) {
    long zigzag = 0;
    for (int at = offset, shift = 0; ; at++, shift += 7) {
      zigzag |= (avro[at] & 0x7FL) << shift;
      if (avro[at] >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
  }

  @Nullable
  Object generic(@Nullable Object stored) {
    if (stored == null) {
      return null;
    }
    switch (id) {
      case DATE:
        return LocalDate.ofEpochDay((Integer) stored);
      case TIME:
        return LocalTime.ofNanoOfDay((Long) stored * 1000);
      case TIMESTAMP:
        return requireNonNull(timestamps).value((Long) stored);
      case FIXED:
        return ByteBuffers.toByteArray((ByteBuffer) stored);
      default:
        return stored;
    }
  }
}
