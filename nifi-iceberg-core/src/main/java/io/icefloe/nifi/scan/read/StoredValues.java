package io.icefloe.nifi.scan.read;

import io.icefloe.nifi.table.EpochMicros;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;

/** Turns the numbers that files store into generic values, the same way for every format. */
public final class StoredValues {
  private StoredValues() {}

  /**
   * The decoder of whole numbers for an int, long or decimal field, or null for any other. It
   * throws an {@link ArithmeticException} for a number that does not fit.
   */
  public static @Nullable LongFunction<Object> whole(Type type) {
    switch (type.typeId()) {
      case INTEGER:
        return Math::toIntExact;
      case LONG:
        return Long::valueOf;
      case DECIMAL:
        return value -> rescale(BigDecimal.valueOf(value), type);
      default:
        return null;
    }
  }

  /**
   * The decoder of a time or timestamp that counts in a unit. Nanoseconds are cut to microseconds.
   */
  public static LongFunction<Object> time(Type type, TimeUnit unit) {
    LongUnaryOperator micros =
        unit == TimeUnit.NANOSECONDS
            ? nanos -> Math.floorDiv(nanos, 1000L)
            : count -> Math.multiplyExact(count, unit.toMicros(1));
    if (type.typeId() == Type.TypeID.TIME) {
      return count -> LocalTime.ofNanoOfDay(Math.multiplyExact(micros.applyAsLong(count), 1000L));
    }
    return ((Types.TimestampType) type).shouldAdjustToUTC()
        ? count -> EpochMicros.toLocal(micros.applyAsLong(count)).atOffset(ZoneOffset.UTC)
        : count -> EpochMicros.toLocal(micros.applyAsLong(count));
  }

  /**
   * The value in a decimal type's scale; throws an {@link ArithmeticException} rather than round.
   */
  public static BigDecimal rescale(BigDecimal value, Type decimal) {
    return value.setScale(((Types.DecimalType) decimal).scale(), RoundingMode.UNNECESSARY);
  }

  /** A binary, fixed or uuid value; throws an {@link ArithmeticException} for a wrong length. */
  public static Object bytes(Type type, byte[] bytes) {
    if (type.typeId() == Type.TypeID.BINARY) {
      return ByteBuffer.wrap(bytes);
    }
    boolean uuid = type.typeId() == Type.TypeID.UUID;
    if (bytes.length != (uuid ? 2 * Long.BYTES : ((Types.FixedType) type).length())) {
      throw new ArithmeticException("The value has another length");
    }
    return uuid ? UUIDUtil.convert(bytes) : bytes;
  }

  public static boolean isBytes(Type type) {
    Type.TypeID id = type.typeId();
    return id == Type.TypeID.BINARY || id == Type.TypeID.FIXED || id == Type.TypeID.UUID;
  }
}
