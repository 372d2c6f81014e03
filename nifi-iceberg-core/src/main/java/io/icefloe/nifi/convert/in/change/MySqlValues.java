package io.icefloe.nifi.convert.in.change;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.in.Undecodable;
import io.icefloe.nifi.convert.in.value.IsoText;
import io.icefloe.nifi.convert.in.value.TimeFormat;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.time.temporal.Temporal;
import java.util.Locale;
import java.util.Objects;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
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
 * Decodes the values in CaptureChangeMySQL's events. That processor reads a DATE, TIME or DATETIME
 * as if it were in UTC and then prints it in its JVM's zone, so in New York 1 March arrives as 29
 * February. This class reverses that shift.
 */
final class MySqlValues {
  private static final ImmutableMap<Integer, Type> TYPES =
      ImmutableMap.<Integer, Type>builder()
          .put(java.sql.Types.BIT, LongType.get())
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

  private static final ImmutableSet<Integer> BITS =
      ImmutableSet.of(java.sql.Types.BIT, java.sql.Types.BOOLEAN);

  /** What {@code java.util.BitSet} prints, such as {0, 3} for 9. */
  private static final Pattern BIT_SET = Pattern.compile("\\{(?:\\d\\d?(?:, \\d\\d?){0,63})?}");

  private static final String ORDINAL =
      "is the number of an ENUM's or a SET's value, whose text CaptureChangeMySQL does not send;"
          + " make the column a long to store the number, or capture the table with Debezium";
  private static final String BINARY_JSON =
      "is MySQL's binary form of JSON, which CaptureChangeMySQL does not decode; make the source"
          + " column TEXT, or capture the table with Debezium";
  private static final String LOST_BYTES = "lost bytes when CaptureChangeMySQL made text of it";
  private static final String CHARSET_ADVICE =
      "; run its JVM with -Dfile.encoding set to the source column's character set";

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

  /** The driver calls a YEAR a date, but its values come as numbers. */
  static boolean isYear(@Nullable Object code, @Nullable Object value) {
    return value instanceof Integer && DateType.get().equals(type(code));
  }

  /**
   * Decodes one value.
   *
   * @param code the JDBC type of its source column
   * @param column the type of its column in the table, if there is one
   */
  @Nullable
  Object decode(@Nullable Object value, @Nullable Object code, @Nullable Type column) {
    Type type = type(code);
    Type target = column == null ? type : column;
    TypeKind id = target == null ? null : TypeKind.of(target);
    if (isYear(code, value)) {
      return year((Integer) requireNonNull(value), id == TypeKind.DATE || id == TypeKind.TIMESTAMP);
    }
    if (value instanceof Number && StringType.get().equals(type)) {
      return id == TypeKind.INTEGER || id == TypeKind.LONG
          ? value
          : new Undecodable(value, ORDINAL);
    }
    if (!(value instanceof String)) {
      return value;
    }
    String text = (String) value;
    if (BITS.contains(code) && BIT_SET.matcher(text).matches()) {
      return bits(text);
    }
    boolean binary = id == TypeKind.BINARY || id == TypeKind.FIXED;
    if (!binary && Objects.equals(code, java.sql.Types.LONGVARCHAR) && isBinaryJson(text)) {
      return new Undecodable(text, BINARY_JSON);
    }
    if (text.indexOf('\uFFFD') >= 0) {
      return new Undecodable(text, binary ? LOST_BYTES : LOST_BYTES + CHARSET_ADVICE);
    }
    if (binary) {
      return text.getBytes(UTF_8);
    }
    return type == null || TypeKind.of(type) == TypeKind.STRING ? text : time(text);
  }

  /**
   * Decodes a YEAR. A date column gets 1 January of that year, as it would from MySQL's JDBC
   * driver. CaptureChangeMySQL sends the year 0000 as 1900.
   */
  private static Object year(int year, boolean asDate) {
    if (year != 1900) {
      return asDate ? LocalDate.of(year, 1, 1) : year;
    }
    return asDate ? new Undecodable("0000", "is no date; make the column an int") : 0;
  }

  /**
   * Turns a printed {@code BitSet} into its number. A boolean column accepts the results 0 and 1.
   */
  private static Object bits(String text) {
    BigInteger number = BigInteger.ZERO;
    for (String bit : Splitter.on(CharMatcher.anyOf("{, }")).omitEmptyStrings().split(text)) {
      number = number.setBit(Integer.parseInt(bit));
    }
    return number;
  }

  /**
   * Detects MySQL's binary JSON, which has the same JDBC type code as TEXT but begins with a
   * control character. Ordinary text may begin with a tab or line feed too, so those count only if
   * what follows looks like the eight bytes of a number.
   */
  private static boolean isBinaryJson(String text) {
    if (text.startsWith("\t") || text.startsWith("\n")) {
      return text.length() <= 1 + Long.BYTES && text.indexOf(0) >= 0;
    }
    return !text.isEmpty() && text.charAt(0) <= 0x0F && text.charAt(0) != '\r';
  }

  private Object time(String text) {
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
    // When the clocks go back an hour occurs twice, and the zone's abbreviation (EDT or EST, say)
    // tells which one is meant.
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
