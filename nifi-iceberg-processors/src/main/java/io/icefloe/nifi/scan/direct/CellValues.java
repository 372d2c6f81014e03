package io.icefloe.nifi.scan.direct;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.compat.EpochMicros;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Arrays;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;

/** Turns cells back into objects, for a filter, a key or a Record Writer. */
final class CellValues {
  private CellValues() {}

  static Object stored(Type type, byte[] avro, int offset) {
    switch (type.typeId()) {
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
        return ofBytes(type, avro, start, (int) number(avro, offset));
    }
  }

  private static Object ofBytes(Type type, byte[] avro, int start, int length) {
    switch (type.typeId()) {
      case STRING:
        return new String(avro, start, length, UTF_8);
      case UUID:
        return UUID.fromString(new String(avro, start, length, UTF_8));
      case DECIMAL:
        return decimal(avro, start, length, ((Types.DecimalType) type).scale());
      default:
        return ByteBuffer.wrap(Arrays.copyOfRange(avro, start, start + length));
    }
  }

  private static BigDecimal decimal(byte[] avro, int start, int length, int scale) {
    if (length == 0 || length > Long.BYTES) {
      return new BigDecimal(new BigInteger(Arrays.copyOfRange(avro, start, start + length)), scale);
    }
    long unscaled = avro[start];
    for (int i = 1; i < length; i++) {
      unscaled = unscaled << Byte.SIZE | (avro[start + i] & 0xFF);
    }
    return BigDecimal.valueOf(unscaled, scale);
  }

  private static long number(byte[] avro, int offset) {
    long zigzag = 0;
    for (int at = offset, shift = 0; ; at++, shift += 7) {
      zigzag |= (avro[at] & 0x7FL) << shift;
      if (avro[at] >= 0) {
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
  }

  static @Nullable Object generic(Type type, @Nullable Object stored) {
    if (stored == null) {
      return null;
    }
    switch (type.typeId()) {
      case DATE:
        return LocalDate.ofEpochDay((Integer) stored);
      case TIME:
        return LocalTime.ofNanoOfDay((Long) stored * 1000);
      case TIMESTAMP:
        LocalDateTime utc = EpochMicros.toLocal((Long) stored);
        return ((Types.TimestampType) type).shouldAdjustToUTC()
            ? utc.atOffset(ZoneOffset.UTC)
            : utc;
      case FIXED:
        return ByteBuffers.toByteArray((ByteBuffer) stored);
      default:
        return stored;
    }
  }
}
