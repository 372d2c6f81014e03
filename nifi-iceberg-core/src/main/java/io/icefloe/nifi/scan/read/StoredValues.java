package io.icefloe.nifi.scan.read;

import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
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
    switch (TypeKind.of(type)) {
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
   * The decoder of a time or timestamp that counts in a unit. Digits finer than the type keeps are
   * cut.
   */
  public static LongFunction<Object> time(Type type, TimeUnit unit) {
    boolean time = TypeKind.of(type) == TypeKind.TIME;
    TimeUnit kept = time ? TimeUnit.MICROSECONDS : TimestampCodec.of(type).unit();
    long factor = kept.convert(1, unit);
    LongUnaryOperator rescaled =
        factor == 0
            ? nanos -> Math.floorDiv(nanos, 1000L)
            : count -> Math.multiplyExact(count, factor);
    if (time) {
      return count -> LocalTime.ofNanoOfDay(Math.multiplyExact(rescaled.applyAsLong(count), 1000L));
    }
    TimestampCodec timestamps = TimestampCodec.of(type);
    return count -> timestamps.value(rescaled.applyAsLong(count));
  }

  /**
   * A timestamp that is stored as seconds and nanoseconds, as in ORC and INT96. Throws an {@link
   * ArithmeticException} if the type cannot hold it.
   */
  public static Object timestamp(TimestampCodec type, long seconds, int nanos) {
    Object value = type.value(LocalDateTime.ofEpochSecond(seconds, nanos, ZoneOffset.UTC));
    if (!type.holds(value)) {
      throw new ArithmeticException("The value is outside the type's years");
    }
    return value;
  }

  /**
   * The decoder of days since 1970, or null. Format 3 lets a date column become a timestamp without
   * a zone.
   */
  public static @Nullable LongFunction<Object> days(Type type) {
    if (TypeKind.of(type) == TypeKind.TIMESTAMP && !TimestampCodec.of(type).isZoned()) {
      return time(type, TimeUnit.DAYS);
    }
    return TypeKind.of(type) == TypeKind.DATE ? LocalDate::ofEpochDay : null;
  }

  /**
   * The value in a decimal type's scale; throws an {@link ArithmeticException} rather than round.
   */
  public static BigDecimal rescale(BigDecimal value, Type decimal) {
    return value.setScale(((Types.DecimalType) decimal).scale(), RoundingMode.UNNECESSARY);
  }

  /**
   * A binary, geospatial, fixed or uuid value; throws an {@link ArithmeticException} for a wrong
   * length.
   */
  public static Object bytes(Type type, byte[] bytes) {
    if (TypeKind.of(type) == TypeKind.BINARY || TypeKind.of(type) == TypeKind.GEOSPATIAL) {
      return ByteBuffer.wrap(bytes);
    }
    boolean uuid = TypeKind.of(type) == TypeKind.UUID;
    if (bytes.length != (uuid ? 2 * Long.BYTES : ((Types.FixedType) type).length())) {
      throw new ArithmeticException("The value has another length");
    }
    return uuid ? UUIDUtil.convert(bytes) : bytes;
  }

  public static boolean isBytes(Type type) {
    TypeKind id = TypeKind.of(type);
    return id == TypeKind.BINARY
        || id == TypeKind.FIXED
        || id == TypeKind.UUID
        || id == TypeKind.GEOSPATIAL;
  }
}
