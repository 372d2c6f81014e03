package io.icefloe.nifi.convert.in.value;

import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.convert.in.EpochUnit;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.temporal.ChronoField;
import java.time.temporal.Temporal;
import java.util.TimeZone;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/**
 * Converts values to date, time, timestamp and timestamptz, using the Time Zone, Date Format, Time
 * Format and Timestamp Format properties.
 */
public final class TimeConverters {
  /** Iceberg stores microseconds in a long, which overflows soon after this year. */
  private static final int MAX_YEAR = 290_000;

  private static final long MAX_EPOCH_DAY = LocalDate.of(9999, 12, 31).toEpochDay();
  private static final Pattern COMPACT =
      Pattern.compile("((?:19|20)\\d\\d)(0[1-9]|1[0-2])([0-3]\\d)([0-2]\\d[0-5]\\d[0-5]\\d)?");

  /**
   * The forms that schema inference accepts as a date or time. They are stricter than the parser's,
   * so that a version such as 2024.1.2 or a score such as 3:10 stays a string.
   */
  private static final Pattern SURELY_ISO =
      Pattern.compile("\\d{4}[-/]\\d\\d[-/]\\d\\d|\\d\\d:\\d\\d:");

  private static final Pattern COMPACT_TIME =
      Pattern.compile("(?:[01]?\\d|2[0-3])[0-5]\\d(?:[0-5]\\d)?");

  /**
   * Numbers below this may be spreadsheet dates, which count days from 1900 and reach it in 2173.
   */
  private static final long MAX_SERIAL_DAY = 100_000;

  private static final String DATE_FORMAT = "Date Format";
  private static final String TIME_FORMAT = "Time Format";
  private static final String TIMESTAMP_FORMAT = "Timestamp Format";

  private final ZoneId zone;
  private final ZoneId readerZone;
  private final TimeFormat dateFormat;
  private final TimeFormat timeFormat;
  private final TimeFormat timestampFormat;

  /**
   * Creates converters for one configuration.
   *
   * @param zone the zone of text without an offset, and the one in which an instant is converted
   *     for a column without a zone
   * @param readerZone the zone in which the Record Reader builds a {@code java.sql.Time}
   */
  public TimeConverters(
      ZoneId zone,
      ZoneId readerZone,
      TimeFormat dateFormat,
      TimeFormat timeFormat,
      TimeFormat timestampFormat) {
    this.zone = zone;
    this.readerZone = readerZone;
    this.dateFormat = dateFormat;
    this.timeFormat = timeFormat;
    this.timestampFormat = timestampFormat;
  }

  /** Returns converters that use a Record Reader's pattern wherever the user has set no format. */
  public TimeConverters orPattern(@Nullable String pattern) {
    if (pattern == null) {
      return this;
    }
    TimeFormat format = TimeFormat.of(pattern);
    UnaryOperator<TimeFormat> pick = own -> own.equals(TimeFormat.ISO) ? format : own;
    return new TimeConverters(
        zone,
        readerZone,
        pick.apply(dateFormat),
        pick.apply(timeFormat),
        pick.apply(timestampFormat));
  }

  public TimeConverters withReaderZone(ZoneId other) {
    return new TimeConverters(zone, other, dateFormat, timeFormat, timestampFormat);
  }

  public ZoneId zone() {
    return zone;
  }

  /** The format for columns of a date, time or timestamp type. */
  public TimeFormat format(TypeKind type) {
    if (type == TypeKind.DATE) {
      return dateFormat;
    }
    return type == TypeKind.TIME ? timeFormat : timestampFormat;
  }

  /** For schema inference: returns the value as a date or time if it clearly is one, else null. */
  public @Nullable Temporal recognize(Object value) {
    if (!(value instanceof String)) {
      return typed(value);
    }
    String text = ((String) value).trim();
    for (TimeFormat format : ImmutableSet.of(timestampFormat, dateFormat, timeFormat)) {
      Temporal time = format.parse(text);
      if (time != null && (format.pattern() != null || SURELY_ISO.matcher(text).lookingAt())) {
        return time instanceof LocalDate || time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0
            ? time
            : null;
      }
    }
    return TimeFormat.parseWorded(text);
  }

  @Nullable
  LocalDate toDate(Object value) {
    if (value instanceof LocalDate && Math.abs(((LocalDate) value).getYear()) <= MAX_YEAR) {
      return (LocalDate) value;
    }
    Temporal time = read(value, dateFormat, this::countedDate, "a date", DATE_FORMAT);
    if (time == null || time instanceof LocalDate) {
      return (LocalDate) time;
    }
    LocalDateTime local = local(value, time);
    if (local.equals(local.toLocalDate().atStartOfDay(zone).toLocalDateTime())
        || local.toLocalTime().equals(LocalTime.MIDNIGHT)) {
      return local.toLocalDate();
    }
    // A date that was sent as an instant is midnight in UTC, or midnight at its own offset.
    if (time instanceof OffsetDateTime && LocalTime.from(time).equals(LocalTime.MIDNIGHT)) {
      return LocalDate.from(time);
    }
    throw RawValues.reject(value, "has a time of day, which a date cannot hold");
  }

  @Nullable
  LocalTime toTime(Object value) {
    Temporal time =
        value instanceof LocalTime
            ? (LocalTime) value
            : read(value, timeFormat, this::countedTime, "a time", TIME_FORMAT);
    if (time != null && !(time instanceof LocalTime)) {
      throw RawValues.reject(value, "has a date, which a time cannot hold");
    }
    return time == null ? null : (LocalTime) inMicros(value, time);
  }

  @Nullable
  Object toTimestamp(Object value, TimestampCodec column) {
    Temporal time = timestamp(value);
    if (time == null) {
      return null;
    }
    Temporal stored = column.isZoned() ? instant(value, time) : local(value, time);
    if (!column.hasNanos()) {
      return inMicros(value, stored);
    }
    if (!column.holds(stored)) {
      throw RawValues.reject(
          value, "is outside the years 1677 to 2262, which a column of nanoseconds holds");
    }
    return stored;
  }

  private OffsetDateTime instant(Object value, Temporal time) {
    if (time instanceof OffsetDateTime) {
      return ((OffsetDateTime) time).withOffsetSameInstant(ZoneOffset.UTC);
    }
    LocalDateTime local = local(value, time);
    if (!(time instanceof LocalDate) && zone.getRules().getTransition(local) != null) {
      throw RawValues.reject(
          value,
          "is skipped or repeated in "
              + zone
              + " when the clocks change; give it an offset, or change Time Zone");
    }
    return local.atZone(zone).toOffsetDateTime().withOffsetSameInstant(ZoneOffset.UTC);
  }

  /** A value that its reader typed as a date or time, in java.time; null for any other. */
  @Nullable
  Temporal typed(Object value) {
    if (value instanceof java.sql.Date) {
      return ((java.sql.Date) value).toLocalDate();
    }
    if (value instanceof java.sql.Time) {
      // The value was built with java.util.TimeZone, so the same rules must undo it. Those of
      // java.time differ, because they include local mean time.
      long millis = ((java.sql.Time) value).getTime();
      return EpochUnit.EPOCH_MILLIS
          .dateTime(millis + TimeZone.getTimeZone(readerZone).getOffset(millis))
          .toLocalTime();
    }
    if (value instanceof java.util.Date) {
      return ((java.util.Date) value).toInstant().atOffset(ZoneOffset.UTC);
    }
    if (value instanceof Instant) {
      return ((Instant) value).atOffset(ZoneOffset.UTC);
    }
    if (value instanceof ZonedDateTime) {
      return ((ZonedDateTime) value).toOffsetDateTime();
    }
    boolean known =
        value instanceof OffsetDateTime
            || value instanceof LocalDateTime
            || value instanceof LocalDate
            || value instanceof LocalTime;
    return known ? (Temporal) value : null;
  }

  private @Nullable Temporal timestamp(Object value) {
    return value instanceof OffsetDateTime || value instanceof LocalDateTime
        ? checked(value, (Temporal) value)
        : read(value, timestampFormat, this::countedTimestamp, "a timestamp", TIMESTAMP_FORMAT);
  }

  private LocalDateTime local(Object value, Temporal time) {
    if (time instanceof LocalDateTime) {
      return (LocalDateTime) time;
    }
    if (time instanceof OffsetDateTime) {
      return ((OffsetDateTime) time).atZoneSameInstant(zone).toLocalDateTime();
    }
    if (time instanceof LocalDate) {
      return ((LocalDate) time).atStartOfDay();
    }
    throw RawValues.reject(value, "is a time without a date");
  }

  private @Nullable Temporal read(
      Object value, TimeFormat format, Counter counter, String type, String setting) {
    if (RawValues.isBlank(value)) {
      return null;
    }
    Temporal time =
        value instanceof String || value instanceof Number
            ? spelled(value, format, counter)
            : typed(value);
    if (time == null) {
      throw RawValues.reject(
          value,
          format.pattern() == null
              ? "is not " + type + "; write it as ISO-8601, or set " + setting
              : "is not " + type + " like " + format.pattern() + "; check " + setting);
    }
    return checked(value, time);
  }

  private static @Nullable Temporal spelled(Object value, TimeFormat format, Counter counter) {
    String text = StringUtils.strip(value.toString());
    Temporal time = format.parse(text);
    if (time != null) {
      return time;
    }
    Long count = Longs.tryParse(text);
    if (count == null) {
      return TimeFormat.parseWorded(text);
    }
    try {
      // If a pattern is set, text of digits that does not match it is an error, and is not read as
      // an epoch count.
      return format.pattern() != null && value instanceof String
          ? null
          : counter.read(value, count);
    } catch (DateTimeException e) {
      return null;
    }
  }

  private @Nullable Temporal countedDate(Object value, long count) {
    if (dateFormat.unit() != null) {
      return counted(dateFormat.unit(), count);
    }
    Matcher compact = COMPACT.matcher(Long.toString(count));
    if (compact.matches() && compact.group(4) == null) {
      return LocalDate.parse(compact.group(), DateTimeFormatter.BASIC_ISO_DATE);
    }
    if (Math.abs(count) <= MAX_EPOCH_DAY) {
      // As text, such a number is as likely a year, or a spreadsheet's day counted from 1900.
      return value instanceof String ? null : LocalDate.ofEpochDay(count);
    }
    return millis(count);
  }

  private Temporal countedTime(Object value, long count) {
    EpochUnit unit = timeFormat.unit();
    if (unit == null && TimeZone.getTimeZone(readerZone).getOffset(0) != 0) {
      // NiFi's text writers emit a time as milliseconds since midnight UTC, after placing it in
      // their JVM's zone. Outside UTC, a bare number is therefore ambiguous.
      throw RawValues.reject(
          value,
          "may count from midnight in UTC or in "
              + readerZone
              + "; write times as text, or set Time Format to EPOCH_MILLIS if it counts from the day's start");
    }
    if (unit == null
        && value instanceof String
        && COMPACT_TIME.matcher(((String) value).trim()).matches()) {
      throw RawValues.reject(
          value, "may not be milliseconds; set Time Format to HHmm, HHmmss or EPOCH_MILLIS");
    }
    return (unit == null ? EpochUnit.EPOCH_MILLIS : unit).time(count);
  }

  private @Nullable Temporal countedTimestamp(Object value, long count) {
    if (timestampFormat.unit() != null) {
      return counted(timestampFormat.unit(), count);
    }
    boolean couldBeSeconds = count >= 100_000_000L && count <= 4_200_000_000L;
    boolean couldBeYearOrDay = value instanceof String && count > 0 && count < MAX_SERIAL_DAY;
    if (couldBeSeconds || couldBeYearOrDay || COMPACT.matcher(Long.toString(count)).matches()) {
      throw RawValues.reject(
          value,
          "may not be milliseconds; set Timestamp Format to EPOCH_SECONDS, EPOCH_MILLIS or a pattern");
    }
    return millis(count);
  }

  private static Temporal counted(EpochUnit unit, long count) {
    return unit == EpochUnit.EPOCH_DAYS ? LocalDate.ofEpochDay(count) : unit.instant(count);
  }

  /**
   * Reads epoch milliseconds, the unit that NiFi's writers use. Returns null if the year falls
   * outside 0 to 9999, which suggests another unit.
   */
  private static @Nullable Temporal millis(long count) {
    OffsetDateTime instant = EpochUnit.EPOCH_MILLIS.instant(count);
    return instant.getYear() >= 0 && instant.getYear() <= 9999 ? instant : null;
  }

  private static Temporal inMicros(Object value, Temporal time) {
    if (time.get(ChronoField.NANO_OF_SECOND) % 1000 != 0) {
      throw RawValues.reject(value, "is finer than the microseconds that the column keeps");
    }
    return time;
  }

  private static Temporal checked(Object value, Temporal time) {
    if (!(time instanceof LocalTime) && Math.abs(time.get(ChronoField.YEAR)) > MAX_YEAR) {
      throw RawValues.reject(value, "is outside the years that Iceberg keeps");
    }
    return time;
  }

  /** Reads a whole number as a date or time; null if it is none. */
  private interface Counter {
    @Nullable
    Temporal read(Object value, long count);
  }
}
