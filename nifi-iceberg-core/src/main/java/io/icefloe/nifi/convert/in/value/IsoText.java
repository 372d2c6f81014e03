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

  private IsoText() {}

  /**
   * Returns a local date, time or date-time, or an offset date-time, as the text has it. Returns
   * null for any other text, and for a day or an hour that does not exist.
   */
  public static @Nullable Temporal parse(String text) {
    try {
      LocalDate plain = plainDate(text);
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

  /** Parses yyyy-MM-dd, the most common form, without the cost of a regular expression. */
  private static @Nullable LocalDate plainDate(String text) {
    if (text.length() != 10 || text.charAt(4) != '-' || text.charAt(7) != '-') {
      return null;
    }
    int digits = 0;
    for (int i = 0; i < text.length(); i++) {
      char digit = text.charAt(i);
      if (digit >= '0' && digit <= '9') {
        digits = digits * 10 + (digit - '0');
      } else if (i != 4 && i != 7) {
        return null;
      }
    }
    return LocalDate.of(digits / 10_000, digits / 100 % 100, digits % 100);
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
