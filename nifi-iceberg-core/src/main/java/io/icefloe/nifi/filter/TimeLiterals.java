package io.icefloe.nifi.filter;

import io.icefloe.nifi.filter.syntax.TimeText;
import io.icefloe.nifi.table.types.TimestampCodec;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.zone.ZoneOffsetTransition;

/**
 * Finds the {@link LiteralPosition} of a date or time among a column's days, microseconds or
 * nanoseconds.
 */
final class TimeLiterals {
  private TimeLiterals() {}

  static LiteralPosition date(String text, ZoneId zone) {
    LocalDateTime time = TimeText.parse(text).wallClock(zone);
    int day = (int) time.toLocalDate().toEpochDay();
    return new LiteralPosition(day, time.toLocalTime().equals(LocalTime.MIDNIGHT) ? day : day + 1);
  }

  static LiteralPosition time(String text) {
    LocalTime time = TimeText.timeOfDay(text);
    return micros(time.toNanoOfDay() / 1000, time);
  }

  static LiteralPosition timestamp(String text, ZoneId zone, TimestampCodec column) {
    return position(TimeText.parse(text).wallClock(zone).atOffset(ZoneOffset.UTC), column);
  }

  static LiteralPosition instant(String text, ZoneId defaultZone, TimestampCodec column) {
    TimeText written = TimeText.parse(text);
    LocalDateTime time = written.local();
    ZoneId zone = written.zoneOr(defaultZone);
    ZoneOffsetTransition change = zone.getRules().getTransition(time);
    if (change != null && change.isGap()) {
      // This local time does not exist, because the clocks went forward. It sorts between the last
      // value before the change and the first one after it.
      OffsetDateTime changed = change.getInstant().atOffset(ZoneOffset.UTC);
      return column.holds(changed)
          ? new LiteralPosition(column.count(changed) - 1, column.count(changed))
          : position(changed, column);
    }
    return position(time.atZone(zone).toOffsetDateTime(), column);
  }

  private static LiteralPosition position(OffsetDateTime time, TimestampCodec column) {
    if (!column.holds(time)) {
      return time.toEpochSecond() < 0
          ? new LiteralPosition(null, Long.MIN_VALUE)
          : new LiteralPosition(Long.MAX_VALUE, null);
    }
    return column.hasNanos()
        ? LiteralPosition.at(column.count(time))
        : micros(column.count(time), time);
  }

  private static LiteralPosition micros(long floor, Temporal time) {
    return new LiteralPosition(
        floor, time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0 ? floor : floor + 1);
  }
}
