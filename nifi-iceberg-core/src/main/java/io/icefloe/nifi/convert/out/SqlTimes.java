package io.icefloe.nifi.convert.out;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.sql.Date;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.TimeZone;

/**
 * Converts one column's dates and times to the {@code java.sql} values that Record Writers take.
 * Some writers print such a value's epoch milliseconds and others its calendar fields, so a value
 * is refused if either would be wrong.
 */
final class SqlTimes {
  /** Before this day {@code java.sql} uses the Julian calendar, and Iceberg never does. */
  private static final LocalDate GREGORIAN = LocalDate.of(1582, 10, 15);

  private static final Instant GREGORIAN_EVERYWHERE = Instant.parse("1582-10-16T00:00:00Z");

  private final String column;
  private final ZoneId zone;
  private final TimeZone writersRules;

  SqlTimes(String column, ZoneId zone) {
    this.column = column;
    this.zone = zone;
    this.writersRules = TimeZone.getTimeZone(zone.normalized());
  }

  Date date(LocalDate day, Midnights midnights) {
    if (day.isBefore(GREGORIAN)) {
      throw julian(day);
    }
    Date date = midnights.of(day);
    if (date == null) {
      throw refused(day, "which the JVM's time zone skipped");
    }
    return date;
  }

  Timestamp timestamp(Instant instant) {
    if (instant.isBefore(GREGORIAN_EVERYWHERE)) {
      throw julian(instant);
    }
    return Timestamp.from(instant);
  }

  Timestamp timestamp(LocalDateTime local) {
    ZonedDateTime zoned = local.atZone(zone);
    if (!zoned.toLocalDateTime().equals(local)) {
      throw refused(local, "which the clocks skipped in " + zone);
    }
    Timestamp timestamp = timestamp(zoned.toInstant());
    if (writersRules.getOffset(timestamp.getTime()) != zoned.getOffset().getTotalSeconds() * 1000) {
      throw refused(local, "when " + zone + " had an offset that Record Writers do not know");
    }
    return timestamp;
  }

  /** For writers that format a time, which they do in the JVM's zone. */
  static Time timeInJvmZone(LocalTime time) {
    return new Time(
        time.atDate(LocalDate.ofEpochDay(0))
            .atZone(ZoneId.systemDefault())
            .toInstant()
            .toEpochMilli());
  }

  /** For writers built on Avro, which take the time of day in UTC. */
  static Time timeInUtc(LocalTime time) {
    return new Time(time.toNanoOfDay() / 1_000_000);
  }

  private Fault julian(Object value) {
    return refused(value, "which is older than the Gregorian calendar");
  }

  private Fault refused(Object value, String why) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING,
        String.format(
            "column %s holds %s, %s, so a Record Writer would shift it. Set Type Mapping to Text"
                + " times or, in a scan, leave Record Writer unset.",
            column, value, why));
  }
}
