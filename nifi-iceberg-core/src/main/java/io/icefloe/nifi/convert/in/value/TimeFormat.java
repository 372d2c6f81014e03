package io.icefloe.nifi.convert.in.value;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.in.EpochUnit;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.text.ParsePosition;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.commons.lang3.EnumUtils;

/** How a user says that dates or times are written: as ISO-8601, by a pattern, or as a count. */
public final class TimeFormat {
  public static final TimeFormat ISO = new TimeFormat(null, null, null);

  /**
   * Formats with the month's name. They need no setting, because day and month cannot be confused.
   */
  private static final ImmutableList<DateTimeFormatter> WORDED =
      Stream.of("d MMM yyyy", "d MMMM yyyy", "d-MMM-yyyy", "MMM d[,] yyyy", "MMMM d[,] yyyy")
          .map(date -> formatter(date + "[[,] H:mm[:ss]]"))
          .collect(ImmutableList.toImmutableList());

  private final @Nullable String pattern;
  private final @Nullable DateTimeFormatter formatter;
  private final @Nullable EpochUnit unit;

  private TimeFormat(
      @Nullable String pattern, @Nullable DateTimeFormatter formatter, @Nullable EpochUnit unit) {
    this.pattern = pattern;
    this.formatter = formatter;
    this.unit = unit;
  }

  /** Parses a {@code java.time} pattern, or the name of an {@link EpochUnit}. */
  public static TimeFormat of(@Nullable String text) {
    if (text == null) {
      return ISO;
    }
    EpochUnit unit = EnumUtils.getEnumIgnoreCase(EpochUnit.class, text.trim());
    if (unit != null) {
      return new TimeFormat(null, null, unit);
    }
    try {
      return new TimeFormat(text.trim(), formatter(text.trim()), null);
    } catch (IllegalArgumentException e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "\"%s\" is not a date pattern (%s). Use one like dd/MM/yyyy HH:mm, or EPOCH_SECONDS.",
              text, e.getMessage()),
          e);
    }
  }

  public @Nullable EpochUnit unit() {
    return unit;
  }

  public @Nullable String pattern() {
    return pattern;
  }

  /**
   * Parses text with the pattern, or as ISO-8601 if it does not match. Returns null if both fail.
   */
  public @Nullable Temporal parse(String text) {
    if (formatter == null || !fits(formatter, text)) {
      return IsoText.parse(text);
    }
    Temporal time = resolve(formatter, text);
    // Patterns often quote ISO-8601's Z as a literal, which parses without an offset. The Z still
    // means UTC.
    return time instanceof LocalDateTime && text.endsWith("Z")
        ? ((LocalDateTime) time).atOffset(ZoneOffset.UTC)
        : time;
  }

  static @Nullable Temporal parseWorded(String text) {
    for (DateTimeFormatter worded : WORDED) {
      if (fits(worded, text)) {
        return resolve(worded, text);
      }
    }
    return null;
  }

  private static boolean fits(DateTimeFormatter formatter, String text) {
    ParsePosition position = new ParsePosition(0);
    try {
      return formatter.parseUnresolved(text, position) != null
          && position.getIndex() == text.length();
    } catch (DateTimeException e) {
      return false;
    }
  }

  private static @Nullable Temporal resolve(DateTimeFormatter formatter, String text) {
    TemporalAccessor parsed;
    try {
      parsed = formatter.parse(text);
    } catch (DateTimeException e) {
      return null;
    }
    LocalDate date = parsed.query(TemporalQueries.localDate());
    LocalTime time = parsed.query(TemporalQueries.localTime());
    if (time == null) {
      // A pattern with hh but no AM or PM cannot resolve the time. Fail instead of returning only
      // the date, which would silently drop the time.
      return parsed.isSupported(ChronoField.HOUR_OF_AMPM) ? null : date;
    }
    if (date == null) {
      return parsed.isSupported(ChronoField.DAY_OF_MONTH) ? null : time;
    }
    return parsed.query(TemporalQueries.zone()) == null
        ? date.atTime(time)
        : ZonedDateTime.from(parsed).toOffsetDateTime();
  }

  private static DateTimeFormatter formatter(String pattern) {
    return new DateTimeFormatterBuilder()
        .parseCaseInsensitive()
        .appendPattern(pattern)
        .parseDefaulting(ChronoField.ERA, 1)
        .toFormatter(Locale.ENGLISH)
        .withResolverStyle(ResolverStyle.STRICT);
  }
}
