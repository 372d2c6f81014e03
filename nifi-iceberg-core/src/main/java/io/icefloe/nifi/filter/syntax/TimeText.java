package io.icefloe.nifi.filter.syntax;

import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;

/**
 * Parses a date and time, year first, as people type it into a filter or a property.
 *
 * <p>The ISO formatters of {@code java.time} each accept one strict form. They refuse {@code
 * 2024/3/1}, {@code 20240301000000} and {@code 2024-02-29 17:00 Europe/Oslo}, which {@code
 * TimeTextTest.readsTimesAsPeopleWriteThem} requires.
 */
public final class TimeText {
  private static final String FRACTION = "(?:[.,](?<fraction>\\d{1,9}))?";
  private static final String CLOCK =
      "(?<hour>\\d{1,2}):(?<minute>\\d{2})(?::(?<second>\\d{2})" + FRACTION + ")?";
  private static final String ZONE =
      " *(?<zone>[+-]\\d{2}(?::?\\d{2})?|Z|UTC|GMT|[A-Z]+/[\\w/+-]+)?(?:\\[(?<region>[\\w/:+-]+)])?";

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

  /**
   * Numbers that are not read as epoch milliseconds, because they look like a compact date or time,
   * or like a present-day time in a finer unit. Other long numbers, such as Long.MAX_VALUE, are
   * milliseconds in the far future.
   */
  private static final Pattern NOT_MILLIS = Pattern.compile("\\d{8}|[12](?:\\d{13}|\\d{15,})");

  private final LocalDateTime local;
  private final @Nullable ZoneId zone;

  private TimeText(Matcher parts) {
    this.local =
        LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"))
            .atTime(clock(parts));
    String name = parts.group("zone") == null ? parts.group("region") : parts.group("zone");
    this.zone = name == null ? null : ZoneId.of(name.replaceFirst("(?i)^(Z|UTC|GMT)$", "Z"));
  }

  /** Reads epoch milliseconds, or a date or time, which is in {@code zone} unless it names one. */
  public static long epochMillis(String text, ZoneId zone) {
    String time = text.trim();
    Long millis = Longs.tryParse(time);
    if (millis != null && !NOT_MILLIS.matcher(time).matches()) {
      return millis;
    }
    try {
      TimeText parsed = parse(time);
      return parsed.local.atZone(parsed.zoneOr(zone)).toInstant().toEpochMilli();
    } catch (DateTimeException e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "\"%s\" is not a time. Write it like 2024-03-01T10:00:00Z, or as epoch milliseconds.",
              text),
          e);
    }
  }

  /**
   * Parses a date and time, or a date, which means its midnight.
   *
   * @throws DateTimeException for any other text
   */
  public static TimeText parse(String text) {
    Matcher separated = SEPARATED.matcher(text);
    return new TimeText(separated.matches() ? separated : match(COMPACT, text));
  }

  public static LocalTime timeOfDay(String text) {
    return clock(match(TIME, text));
  }

  /** The date and time as written. */
  public LocalDateTime local() {
    return local;
  }

  public ZoneId zoneOr(ZoneId fallback) {
    return zone == null ? fallback : zone;
  }

  /**
   * The local time in {@code localZone}. A time that was written without a zone is returned as is.
   */
  public LocalDateTime wallClock(ZoneId localZone) {
    return zone == null
        ? local
        : local.atZone(zone).withZoneSameInstant(localZone).toLocalDateTime();
  }

  private static Matcher match(Pattern pattern, String text) {
    Matcher matcher = pattern.matcher(text);
    if (!matcher.matches()) {
      throw new DateTimeException("unknown layout");
    }
    return matcher;
  }

  private static LocalTime clock(Matcher parts) {
    String nanos = Strings.padEnd(Strings.nullToEmpty(parts.group("fraction")), 9, '0');
    return LocalTime.of(
        number(parts, "hour"),
        number(parts, "minute"),
        number(parts, "second"),
        Integer.parseInt(nanos));
  }

  private static int number(Matcher parts, String group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
