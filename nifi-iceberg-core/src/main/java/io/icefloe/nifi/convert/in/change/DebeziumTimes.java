package io.icefloe.nifi.convert.in.change;

import static io.icefloe.nifi.convert.in.EpochUnit.EPOCH_MICROS;
import static io.icefloe.nifi.convert.in.EpochUnit.EPOCH_MILLIS;
import static io.icefloe.nifi.convert.in.EpochUnit.EPOCH_NANOS;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.in.RawRecord;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.regex.Pattern;
import javax.annotation.Nullable;

/**
 * Reads the dates and times that Debezium sends as text or as structs, and knows how it spells
 * infinity. Each method returns any other value as it is.
 */
final class DebeziumTimes {
  private static final Pattern ISO_DATE = Pattern.compile("[+-]?\\d{4,}-\\d\\d-\\d\\dZ");
  private static final Pattern OFFSET_TIME =
      Pattern.compile("\\d\\d:\\d\\d:[\\d.]+(?:Z|[+-]\\d\\d:\\d\\d(?::\\d\\d)?)");
  private static final Pattern ISO_TIMESTAMP =
      Pattern.compile("[+-]?\\d{4,}-\\d\\d-\\d\\dT[\\d:.]+Z");

  // The PostgreSQL driver's stand-ins for infinity. Debezium sends them as milliseconds, and some
  // of its releases as microseconds too.
  private static final long DRIVER_MAX = 9_223_372_036_825_200_000L;
  private static final long DRIVER_MIN = -9_223_372_036_832_400_000L;

  private static final ImmutableSet<Object> POSITIVE_INFINITY =
      spellings("infinity", LocalDate.of(5_877_611, 6, 21), DRIVER_MAX, Long.MAX_VALUE);
  private static final ImmutableSet<Object> NEGATIVE_INFINITY =
      spellings("-infinity", LocalDate.of(-5_877_611, 6, 22), DRIVER_MIN, Long.MIN_VALUE);

  private DebeziumTimes() {}

  /** PostgreSQL's word for a value that stands for an infinite date or timestamp, else null. */
  static @Nullable String infinity(Object value) {
    RawRecord parts = RawRecord.of(value);
    if (parts != null) {
      Object special = parts.get("specialValue");
      if ("POSITIVE_INFINITY".equals(special)) {
        return "infinity";
      }
      return "NEGATIVE_INFINITY".equals(special) ? "-infinity" : null;
    }
    if (POSITIVE_INFINITY.contains(value)) {
      return "infinity";
    }
    return NEGATIVE_INFINITY.contains(value) ? "-infinity" : null;
  }

  /**
   * Reads {@code IsoDate}, {@code IsoTime}, {@code ZonedTime} and the structured types. A time with
   * an offset becomes the time in UTC.
   *
   * @param zoneless whether the schema says that a timestamp has no zone. {@code IsoTimestamp} ends
   *     in Z all the same, so only the schema tells it from {@code ZonedTimestamp}.
   * @throws DateTimeException if there is no such day or time
   */
  static Object read(Object value, boolean zoneless) {
    if (value instanceof String) {
      return fromText((String) value, zoneless);
    }
    RawRecord parts = RawRecord.of(value);
    return parts == null ? value : fromParts(parts);
  }

  private static Object fromText(String text, boolean zoneless) {
    if (ISO_DATE.matcher(text).matches()) {
      return LocalDate.parse(text, DateTimeFormatter.ISO_OFFSET_DATE);
    }
    if (OFFSET_TIME.matcher(text).matches()) {
      return inUtc(OffsetTime.parse(text));
    }
    return zoneless && ISO_TIMESTAMP.matcher(text).matches()
        ? OffsetDateTime.parse(text).toLocalDateTime()
        : text;
  }

  private static Object fromParts(RawRecord parts) {
    if (parts.get("hour") == null) {
      return parts.get("year") == null ? parts : date(parts);
    }
    LocalTime time =
        LocalTime.of(
            part(parts, "hour"),
            part(parts, "minute"),
            part(parts, "second"),
            part(parts, "nanos"));
    boolean dated = parts.get("year") != null;
    if (parts.get("offsetSeconds") == null) {
      return dated ? LocalDateTime.of(date(parts), time) : time;
    }
    ZoneOffset offset = ZoneOffset.ofTotalSeconds(part(parts, "offsetSeconds"));
    return dated ? OffsetDateTime.of(date(parts), time, offset) : inUtc(time.atOffset(offset));
  }

  private static LocalDate date(RawRecord parts) {
    return LocalDate.of(part(parts, "year"), part(parts, "month"), part(parts, "day"));
  }

  private static int part(RawRecord parts, String name) {
    Object part = parts.get(name);
    if (!(part instanceof Integer)) {
      throw new DateTimeException("No " + name);
    }
    return (Integer) part;
  }

  private static LocalTime inUtc(OffsetTime time) {
    return time.withOffsetSameInstant(ZoneOffset.UTC).toLocalTime();
  }

  /**
   * Every form that one infinity takes under Debezium's time.precision.mode settings, both as it is
   * sent and after decoding by the event's schema.
   */
  private static ImmutableSet<Object> spellings(
      String word, LocalDate date, long driver, long limit) {
    return ImmutableSet.of(
        word,
        date,
        date + "Z",
        (int) date.toEpochDay(),
        driver,
        EPOCH_MILLIS.dateTime(driver),
        EPOCH_MILLIS.instant(driver).format(DateTimeFormatter.ISO_OFFSET_DATE_TIME),
        EPOCH_MICROS.dateTime(driver),
        limit,
        EPOCH_MICROS.dateTime(limit),
        EPOCH_NANOS.dateTime(limit));
  }
}
