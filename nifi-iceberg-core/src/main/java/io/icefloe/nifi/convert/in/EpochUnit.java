package io.icefloe.nifi.convert.in;

import com.google.common.math.LongMath;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.concurrent.TimeUnit;

/** The unit of a date or time that arrives as a number. */
public enum EpochUnit {
  EPOCH_DAYS(TimeUnit.DAYS),
  EPOCH_SECONDS(TimeUnit.SECONDS),
  EPOCH_MILLIS(TimeUnit.MILLISECONDS),
  EPOCH_MICROS(TimeUnit.MICROSECONDS),
  EPOCH_NANOS(TimeUnit.NANOSECONDS);

  private final long nanos;
  private final long perSecond;

  EpochUnit(TimeUnit unit) {
    nanos = unit.toNanos(1);
    perSecond = unit.convert(1, TimeUnit.SECONDS);
  }

  /** The date and time in UTC that many units after 1970 began. */
  public LocalDateTime dateTime(long count) {
    if (this == EPOCH_DAYS) {
      return LocalDate.ofEpochDay(count).atStartOfDay();
    }
    int fraction = (int) (Math.floorMod(count, perSecond) * nanos);
    return LocalDateTime.ofEpochSecond(Math.floorDiv(count, perSecond), fraction, ZoneOffset.UTC);
  }

  public OffsetDateTime instant(long count) {
    return dateTime(count).atOffset(ZoneOffset.UTC);
  }

  /** The time that many units after midnight. */
  public LocalTime time(long count) {
    return LocalTime.ofNanoOfDay(LongMath.saturatedMultiply(count, nanos));
  }
}
