package io.icefloe.nifi.filter;

import io.icefloe.nifi.filter.syntax.TimeText;
import io.icefloe.nifi.table.EpochMicros;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.zone.ZoneOffsetTransition;

/** Finds the {@link LiteralPosition} of a date or time among a column's days or microseconds. */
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

  static LiteralPosition timestamp(String text, ZoneId zone) {
    LocalDateTime time = TimeText.parse(text).wallClock(zone);
    return micros(EpochMicros.of(time), time);
  }

  static LiteralPosition instant(String text, ZoneId defaultZone) {
    TimeText written = TimeText.parse(text);
    LocalDateTime time = written.local();
    ZoneId zone = written.zoneOr(defaultZone);
    ZoneOffsetTransition change = zone.getRules().getTransition(time);
    if (change != null && change.isGap()) {
      // This local time does not exist, because the clocks went forward. It sorts between the last
      // microsecond before the change and the first one after it.
      long changed = EpochMicros.of(change.getInstant());
      return new LiteralPosition(changed - 1, changed);
    }
    return micros(EpochMicros.of(time.atZone(zone).toInstant()), time);
  }

  private static LiteralPosition micros(long floor, Temporal time) {
    return new LiteralPosition(
        floor, time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0 ? floor : floor + 1);
  }
}
