package io.icefloe.nifi.filter;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import io.icefloe.nifi.compat.EpochMicros;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.zone.ZoneOffsetTransition;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;

/** Dates and times as people write them, year first. Anything else is a DateTimeException. */
final class TimeLiterals {
  private static final String FRACTION = "(?:[.,](?<fraction>\\d{1,9}))?";
  private static final String CLOCK =
      "(?<hour>\\d{1,2}):(?<minute>\\d{2})(?::(?<second>\\d{2})" + FRACTION + ")?";
  private static final String ZONE =
      " *(?<zone>[+-]\\d{2}(?::?\\d{2})?|Z|UTC|GMT|[A-Z]+/[\\w/+-]+)?";

  private static final Pattern TIME = Pattern.compile(CLOCK);
  private static final Pattern SEPARATED =
      Pattern.compile(
          "(?i)(?<year>\\d{4})[-/.](?<month>\\d{1,2})[-/.](?<day>\\d{1,2})"
              + ("(?:(?:T| +)" + CLOCK + ZONE + ")?"));
  private static final Pattern COMPACT =
      Pattern.compile(
          "(?i)(?<year>\\d{4})(?<month>\\d{2})(?<day>\\d{2})"
              + "(?:[T ]?(?<hour>\\d{2}):?(?<minute>\\d{2}):?(?<second>\\d{2})"
              + (FRACTION + ZONE + ")?"));

  private TimeLiterals() {}

  static Place date(String text, ZoneId zone) {
    LocalDateTime time = wallClock(text, zone);
    int day = (int) time.toLocalDate().toEpochDay();
    return new Place(day, time.toLocalTime().equals(LocalTime.MIDNIGHT) ? day : day + 1);
  }

  static Place time(String text) {
    LocalTime time = clock(match(TIME.matcher(text)));
    return micros(time.toNanoOfDay() / 1000, time);
  }

  static Place timestamp(String text, ZoneId zone) {
    LocalDateTime time = wallClock(text, zone);
    return micros(EpochMicros.of(time), time);
  }

  static Place instant(String text, ZoneId defaultZone) {
    Matcher parts = dateTime(text);
    LocalDateTime time = local(parts);
    ZoneId written = zone(parts);
    ZoneId zone = written == null ? defaultZone : written;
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

  private static LocalDateTime wallClock(String text, ZoneId zone) {
    Matcher parts = dateTime(text);
    ZoneId written = zone(parts);
    return written == null
        ? local(parts)
        : ZonedDateTime.of(local(parts), written).withZoneSameInstant(zone).toLocalDateTime();
  }

  private static Matcher dateTime(String text) {
    Matcher separated = SEPARATED.matcher(text);
    return separated.matches() ? separated : match(COMPACT.matcher(text));
  }

  private static Matcher match(Matcher matcher) {
    if (!matcher.matches()) {
      throw new DateTimeException("unknown layout");
    }
    return matcher;
  }

  private static LocalDateTime local(Matcher parts) {
    return LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"))
        .atTime(clock(parts));
  }

  private static LocalTime clock(Matcher parts) {
    String nanos = Strings.padEnd(Strings.nullToEmpty(parts.group("fraction")), 9, '0');
    return LocalTime.of(
        number(parts, "hour"),
        number(parts, "minute"),
        number(parts, "second"),
        Integer.parseInt(nanos));
  }

  private static @Nullable ZoneId zone(Matcher parts) {
    String zone = parts.group("zone");
    return zone == null ? null : ZoneId.of(zone.contains("/") ? zone : Ascii.toUpperCase(zone));
  }

  private static int number(Matcher parts, String group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
