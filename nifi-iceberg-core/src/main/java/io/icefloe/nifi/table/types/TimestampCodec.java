package io.icefloe.nifi.table.types;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.types.Type;

/**
 * Converts the values of one of Iceberg's four timestamp types. A row holds a {@link LocalDateTime}
 * or an {@link OffsetDateTime}. Files, manifests and filters hold a count since 1970, in the type's
 * own unit.
 */
public enum TimestampCodec {
  LOCAL_MICROS(false, false),
  ZONED_MICROS(true, false),
  LOCAL_NANOS(false, true),
  ZONED_NANOS(true, true);

  private static final long NANOS_A_SECOND = 1_000_000_000;

  private final boolean zoned;
  private final boolean nanos;

  TimestampCodec(boolean zoned, boolean nanos) {
    this.zoned = zoned;
    this.nanos = nanos;
  }

  public static TimestampCodec of(Type type) {
    switch (type.toString()) {
      case "timestamp":
        return LOCAL_MICROS;
      case "timestamptz":
        return ZONED_MICROS;
      case "timestamp_ns":
        return LOCAL_NANOS;
      case "timestamptz_ns":
        return ZONED_NANOS;
      default:
        throw new IllegalArgumentException("Not a timestamp: " + type);
    }
  }

  /** Whether a type is a timestamp that counts nanoseconds. */
  public static boolean countsNanos(Type type) {
    return TypeKind.of(type) == TypeKind.TIMESTAMP && of(type).nanos;
  }

  public boolean isZoned() {
    return zoned;
  }

  public boolean hasNanos() {
    return nanos;
  }

  public TimeUnit unit() {
    return nanos ? TimeUnit.NANOSECONDS : TimeUnit.MICROSECONDS;
  }

  /**
   * The count for a {@link LocalDateTime} or an {@link OffsetDateTime}, rounded down to the unit.
   *
   * @throws ArithmeticException if nanoseconds do not fit a long, as before 1677 and after 2262
   */
  public long count(Object value) {
    Instant instant =
        value instanceof LocalDateTime
            ? ((LocalDateTime) value).toInstant(ZoneOffset.UTC)
            : ((OffsetDateTime) value).toInstant();
    if (!nanos) {
      return EpochMicros.of(instant);
    }
    // Before 1970 the count starts from the next second, so that the earliest values do not
    // overflow on the way.
    long seconds = instant.getEpochSecond();
    long borrowed = seconds < 0 ? 1 : 0;
    return Math.addExact(
        Math.multiplyExact(seconds + borrowed, NANOS_A_SECOND),
        instant.getNano() - borrowed * NANOS_A_SECOND);
  }

  /** Whether {@link #count} can count a value. */
  public boolean holds(Object value) {
    try {
      count(value);
      return true;
    } catch (ArithmeticException outOfRange) {
      return false;
    }
  }

  /** The value that a row holds for a count. */
  public Object value(long count) {
    return zoned ? inUtc(count).atOffset(ZoneOffset.UTC) : inUtc(count);
  }

  /** The value that a row holds for a date and time in UTC, rounded down to the unit. */
  public Object value(LocalDateTime utc) {
    LocalDateTime kept = nanos ? utc : utc.truncatedTo(ChronoUnit.MICROS);
    return zoned ? kept.atOffset(ZoneOffset.UTC) : kept;
  }

  public LocalDateTime inUtc(long count) {
    return nanos
        ? LocalDateTime.ofEpochSecond(
            Math.floorDiv(count, NANOS_A_SECOND),
            (int) Math.floorMod(count, NANOS_A_SECOND),
            ZoneOffset.UTC)
        : EpochMicros.toLocal(count);
  }
}
