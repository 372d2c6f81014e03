package io.icefloe.nifi.convert.in.change;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.in.Undecodable;
import io.icefloe.nifi.convert.in.value.IsoText;
import io.icefloe.nifi.convert.in.value.TimeFormat;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.BinaryType;
import org.apache.iceberg.types.Types.DateType;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.FloatType;
import org.apache.iceberg.types.Types.IntegerType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.TimeType;
import org.apache.iceberg.types.Types.TimestampType;

/**
 * Undoes how CaptureChangeMySQL spells values. It holds a DATE, TIME or DATETIME as if it were in
 * UTC and then prints it in the zone of its JVM, so 1 March reads 29 February in New York.
 */
final class MySqlValues {
  private static final ImmutableMap<Integer, Type> TYPES =
      ImmutableMap.<Integer, Type>builder()
          .put(java.sql.Types.TINYINT, IntegerType.get())
          .put(java.sql.Types.SMALLINT, IntegerType.get())
          .put(java.sql.Types.INTEGER, IntegerType.get())
          .put(java.sql.Types.BIGINT, LongType.get())
          .put(java.sql.Types.REAL, FloatType.get())
          .put(java.sql.Types.DOUBLE, DoubleType.get())
          .put(java.sql.Types.CHAR, StringType.get())
          .put(java.sql.Types.VARCHAR, StringType.get())
          .put(java.sql.Types.LONGVARCHAR, StringType.get())
          .put(java.sql.Types.DATE, DateType.get())
          .put(java.sql.Types.TIME, TimeType.get())
          .put(java.sql.Types.TIMESTAMP, TimestampType.withoutZone())
          .put(java.sql.Types.BINARY, BinaryType.get())
          .put(java.sql.Types.VARBINARY, BinaryType.get())
          .put(java.sql.Types.LONGVARBINARY, BinaryType.get())
          .buildOrThrow();

  /** What {@code java.util.Date} prints, such as Fri Mar 01 10:00:00 UTC 2024. */
  private static final Pattern DATETIME =
      Pattern.compile("\\w{3} (\\w{3} \\d\\d \\d\\d:\\d\\d:\\d\\d) (\\S+) (\\d{4})");

  private static final TimeFormat WITHOUT_ZONE = TimeFormat.of("MMM dd HH:mm:ss yyyy");

  private static final long DAY_MILLIS = TimeUnit.DAYS.toMillis(1);

  private final TimeZone zone;

  MySqlValues(ZoneId zone) {
    this.zone = TimeZone.getTimeZone(zone);
  }

  /** The Iceberg type for a JDBC type code; null where only the values can tell. */
  static @Nullable Type type(@Nullable Object code) {
    return TYPES.get(code);
  }

  /** {@code binary} says that the text is bound for a column of bytes. */
  Object decode(String text, @Nullable Type type, boolean binary) {
    if (binary) {
      return text.indexOf('\uFFFD') < 0
          ? text.getBytes(UTF_8)
          : new Undecodable(text, "lost bytes when CaptureChangeMySQL made text of it");
    }
    if (type == null || type.typeId() == TypeID.STRING) {
      return text;
    }
    Matcher datetime = DATETIME.matcher(text);
    if (datetime.matches()) {
      return dateTime(datetime);
    }
    Temporal printed = IsoText.parse(text);
    if (printed instanceof LocalDate) {
      LocalDate date = (LocalDate) printed;
      return zone.getOffset(millis(date.plusDays(1).atStartOfDay())) < 0 ? date.plusDays(1) : date;
    }
    if (printed instanceof LocalTime) {
      return ((LocalTime) printed).minus(zone.getOffset(0), ChronoUnit.MILLIS);
    }
    // A TIMESTAMP is a true instant, so the text is right for the zone.
    return text;
  }

  private Object dateTime(Matcher parts) {
    String text = parts.group();
    Temporal printed = WITHOUT_ZONE.parse(parts.group(1) + " " + parts.group(3));
    String zoneName = parts.group(2);
    if (!(printed instanceof LocalDateTime)) {
      return text;
    }
    if (zoneName.equals("UTC") || zoneName.equals("GMT")) {
      return printed;
    }
    // The zone's name tells the two readings of an hour that the clocks repeat.
    long local = millis((LocalDateTime) printed);
    for (long nearby : new long[] {local - DAY_MILLIS, local + DAY_MILLIS}) {
      int offset = zone.getOffset(nearby);
      Instant instant = Instant.ofEpochMilli(local - offset);
      boolean summer = zone.toZoneId().getRules().isDaylightSavings(instant);
      if (zone.getOffset(local - offset) == offset
          && zone.getDisplayName(summer, TimeZone.SHORT, Locale.US).equals(zoneName)) {
        return LocalDateTime.ofInstant(instant, ZoneOffset.UTC);
      }
    }
    return new Undecodable(
        text, "is not in " + zone.getID() + "; set Time Zone to that of CaptureChangeMySQL's JVM");
  }

  private static long millis(LocalDateTime utc) {
    return utc.toInstant(ZoneOffset.UTC).toEpochMilli();
  }
}
