package io.icefloe.nifi.filter;

import io.icefloe.nifi.compat.EpochMicros;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.zone.ZoneOffsetTransition;

/** Places a written date or time among the days or microseconds that a column stores. */
final class TimeLiterals {
  private TimeLiterals() {}

  static Place date(String text, ZoneId zone) {
    LocalDateTime time = TimeText.parse(text).wallClock(zone);
    int day = (int) time.toLocalDate().toEpochDay();
    return new Place(day, time.toLocalTime().equals(LocalTime.MIDNIGHT) ? day : day + 1);
  }

  static Place time(String text) {
    LocalTime time = TimeText.timeOfDay(text);
    return micros(time.toNanoOfDay() / 1000, time);
  }

  static Place timestamp(String text, ZoneId zone) {
    LocalDateTime time = TimeText.parse(text).wallClock(zone);
    return micros(EpochMicros.of(time), time);
  }

  static Place instant(String text, ZoneId defaultZone) {
    TimeText written = TimeText.parse(text);
    LocalDateTime time = written.local();
    ZoneId zone = written.zoneOr(defaultZone);
    ZoneOffsetTransition change = zone.getRules().getTransition(time);
    if (change != null && change.isGap()) {
      // The clocks skipped this time: it is after all before the change, and before all after it.
      long changed = EpochMicros.of(change.getInstant());
      return new Place(changed - 1, changed);
    }
    return micros(EpochMicros.of(time.atZone(zone).toInstant()), time);
  }

  private static Place micros(long floor, Temporal time) {
    return new Place(floor, time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0 ? floor : floor + 1);
  }
}
