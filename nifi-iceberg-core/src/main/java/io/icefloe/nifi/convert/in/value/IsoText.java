package io.icefloe.nifi.convert.in.value;

import com.google.common.base.Strings;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;

/**
 * Parses dates and times in records, in ISO-8601 and its unambiguous variants. Filters use {@code
 * TimeText} instead, which also accepts bare digits as a date; in a record those may be an epoch
 * count.
 *
 * <p>The ISO formatters of {@code java.time} each accept one strict form. They refuse {@code
 * 2024/3/1}, {@code 1:02 pm} and {@code 2024-03-01 10:00:00+05}, which {@code
 * InputValuesTest.whatFitsIsConverted} requires.
 */
public final class IsoText {
  private static final String CLOCK =
      "(?<hour>\\d\\d?):(?<minute>\\d\\d)(?::(?<second>\\d\\d)(?:[.,](?<fraction>\\d{1,9}))?)?"
          + "(?: ?(?<half>[AP])M)?";
  private static final Pattern TIME = Pattern.compile(CLOCK, Pattern.CASE_INSENSITIVE);
  private static final Pattern DATE_TIME =
      Pattern.compile(
          "(?<year>\\d{4}|[+-]\\d{4,6})([-/.])(?<month>\\d\\d?)\\2(?<day>\\d\\d?)(?:[T ]"
              + CLOCK
              + " ?(?<offset>Z|UTC|GMT|[+-]\\d\\d(?::?\\d\\d){0,2})?)?",
          Pattern.CASE_INSENSITIVE);
  private static final int NANO_DIGITS = 9;
  private static final int DATE_LENGTH = "2024-03-01".length();

  private IsoText() {}

  /**
   * Returns a local date, time or date-time, or an offset date-time, as the text has it. Returns
   * null for any other text, and for a day or an hour that does not exist.
   */
  public static @Nullable Temporal parse(String text) {
    try {
      Temporal plain = plain(text);
      if (plain != null) {
        return plain;
      }
      Matcher parts = DATE_TIME.matcher(text);
      if (parts.matches()) {
        return dateTime(parts);
      }
      return parts.usePattern(TIME).matches() ? time(parts) : null;
    } catch (DateTimeException e) {
      return null;
    }
  }

  /**
   * Parses the forms that programs write, such as 2024-03-01 and 2024-03-01T10:00:00.5Z, without
   * the cost of a regular expression. Returns null for any other.
   */
  private static @Nullable Temporal plain(String text) {
    int year = digits(text, 0, 4);
    int month = digitsAfter('-', text, 4);
    int day = digitsAfter('-', text, 7);
    if ((year | month | day) < 0) {
      return null;
    }
    if (text.length() == DATE_LENGTH) {
      return LocalDate.of(year, month, day);
    }
    int hour = digitsAfter(text.charAt(DATE_LENGTH) == ' ' ? ' ' : 'T', text, DATE_LENGTH);
    int minute = digitsAfter(':', text, DATE_LENGTH + 3);
    int second = digitsAfter(':', text, DATE_LENGTH + 6);
    if ((hour | minute | second) < 0) {
      return null;
    }
    int at = DATE_LENGTH + 9;
    int nanos = 0;
    if (text.startsWith(".", at) && digits(text, at + 1, 1) >= 0) {
      int unit = 100_000_000;
      for (at++; unit > 0 && digits(text, at, 1) >= 0; at++, unit /= 10) {
        nanos += unit * (text.charAt(at) - '0');
      }
    }
    LocalDateTime local = LocalDateTime.of(year, month, day, hour, minute, second, nanos);
    if (at == text.length()) {
      return local;
    }
    ZoneOffset offset = plainOffset(text, at);
    return offset == null ? null : local.atOffset(offset);
  }

  /** Reads the end of a text as Z, +05 or +05:30. */
  private static @Nullable ZoneOffset plainOffset(String text, int at) {
    int length = text.length() - at;
    if (length == 1) {
      return text.charAt(at) == 'Z' ? ZoneOffset.UTC : null;
    }
    int sign = text.charAt(at) == '-' ? -1 : 1;
    int hours = digitsAfter(sign < 0 ? '-' : '+', text, at);
    int minutes = length == 3 ? 0 : digitsAfter(':', text, at + 3);
    return (hours | minutes) < 0 || length > 6
        ? null
        : ZoneOffset.ofHoursMinutes(sign * hours, sign * minutes);
  }

  /** The two digits that follow a mark, or -1. */
  private static int digitsAfter(char mark, String text, int at) {
    return at < text.length() && text.charAt(at) == mark ? digits(text, at + 1, 2) : -1;
  }

  /** The number that so many digits spell, or -1. */
  private static int digits(String text, int from, int count) {
    int number = 0;
    for (int i = from; i < from + count; i++) {
      int digit = i < text.length() ? text.charAt(i) - '0' : -1;
      if (digit < 0 || digit > 9) {
        return -1;
      }
      number = number * 10 + digit;
    }
    return number;
  }

  private static Temporal dateTime(Matcher parts) {
    LocalDate date =
        LocalDate.of(number(parts, "year"), number(parts, "month"), number(parts, "day"));
    if (parts.group("hour") == null) {
      return date;
    }
    LocalDateTime local = date.atTime(time(parts));
    String offset = parts.group("offset");
    if (offset == null) {
      return local;
    }
    return local.atOffset(
        Character.isLetter(offset.charAt(0)) ? ZoneOffset.UTC : ZoneOffset.of(offset));
  }

  private static LocalTime time(Matcher parts) {
    int hour = number(parts, "hour");
    String half = parts.group("half");
    if (half != null) {
      ChronoField.CLOCK_HOUR_OF_AMPM.checkValidValue(hour);
      hour = hour % 12 + (half.equalsIgnoreCase("P") ? 12 : 0);
    }
    String nanos = Strings.padEnd(Strings.nullToEmpty(parts.group("fraction")), NANO_DIGITS, '0');
    return LocalTime.of(
        hour, number(parts, "minute"), number(parts, "second"), Integer.parseInt(nanos));
  }

  private static int number(Matcher parts, String group) {
    String digits = parts.group(group);
    return digits == null ? 0 : Integer.parseInt(digits);
  }
}
