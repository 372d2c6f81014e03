package io.icefloe.nifi.convert.in.source;

import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.in.EpochUnit;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.value.ConversionRules;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.sql.Time;
import java.sql.Timestamp;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.Calendar;
import java.util.GregorianCalendar;
import java.util.HashMap;
import java.util.Map;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimeType;
import org.apache.iceberg.types.Types.TimestampType;

/**
 * Restores the times that a database held, in Avro written by NiFi's database processors.
 *
 * <p>A JDBC driver builds a TIME in the JVM's zone, and NiFi writes that instant's time in UTC: in
 * Shanghai, 10:00 becomes 02:00. A driver also builds a TIMESTAMP with the calendar and zone rules
 * of {@code java.util}, which before 1900 differ from those of Avro and Iceberg.
 */
public final class JdbcTimes implements RecordSource {
  /** From this moment on, {@code java.util} and {@code java.time} agree in every zone. */
  static final Instant MODERN = Instant.parse("1900-01-02T00:00:00Z");

  private static final String DATABASE_NAMESPACE = "any.data";
  private static final String RECORD_WRITER_NAMESPACE = "org.apache.nifi";

  private final RecordSource source;
  private final Map<String, FieldEncoding> encodings;

  private JdbcTimes(RecordSource source, Map<String, FieldEncoding> encodings) {
    this.source = source;
    this.encodings = encodings;
  }

  /**
   * Wraps the source so that times are restored, if its records came from a database.
   *
   * @param zone the zone in which an instant is converted for a timestamp column without a zone
   */
  public static RecordSource restore(
      RecordSource source, Map<String, String> attributes, StructType table, ZoneId zone) {
    StructType types = source.schema().types();
    if (types == null || !source.countsInUtc() || !isFromDatabase(source.schema(), attributes)) {
      return source;
    }
    TimeZone rules = TimeZone.getTimeZone(zone.normalized());
    Map<String, FieldEncoding> encodings = new HashMap<>();
    for (NestedField field : types.fields()) {
      Type type = field.type();
      if (type.equals(TimeType.get())) {
        encodings.put(field.name(), FieldEncoding.of(type, JdbcTimes::time));
      } else if (type.equals(TimestampType.withZone())) {
        boolean instant = takesInstants(table, field.name());
        encodings.put(field.name(), FieldEncoding.of(type, raw -> timestamp(raw, rules, instant)));
      }
    }
    return encodings.isEmpty() ? source : new JdbcTimes(source, encodings);
  }

  /**
   * ExecuteSQL and QueryDatabaseTable give their schemas a special namespace, which most record
   * processors keep. QueryRecord and ExecuteSQLRecord write a new schema, so only the FlowFile's
   * attributes show its origin. The output of an Iceberg scan that a query triggered inherits those
   * attributes, but its times are already correct, so it is excluded.
   */
  private static boolean isFromDatabase(SourceSchema schema, Map<String, String> attributes) {
    return DATABASE_NAMESPACE.equals(schema.namespace())
        || (RECORD_WRITER_NAMESPACE.equals(schema.namespace())
            && !attributes.containsKey("iceberg.scan.id")
            && attributes.keySet().stream()
                .anyMatch(
                    name ->
                        StringUtils.startsWithAny(
                            name, "executesql.", "querydbtable.", "maxvalue.")));
  }

  private static boolean takesInstants(StructType table, String field) {
    return table.fields().stream()
        .filter(column -> column.name().equalsIgnoreCase(RawSchema.clean(field)))
        .map(NestedField::type)
        .allMatch(
            type ->
                TypeKind.of(type) == TypeKind.TIMESTAMP
                    ? TimestampCodec.of(type).isZoned()
                    : type.equals(StringType.get()));
  }

  private static Object time(Object raw) {
    if (!(raw instanceof Time || raw instanceof LocalTime)) {
      return raw;
    }
    long millis =
        raw instanceof Time
            ? ((Time) raw).getTime()
            : TimeUnit.NANOSECONDS.toMillis(((LocalTime) raw).toNanoOfDay());
    return EpochUnit.EPOCH_MILLIS
        .dateTime(millis + TimeZone.getDefault().getOffset(millis))
        .toLocalTime();
  }

  private static Object timestamp(Object raw, TimeZone rules, boolean asInstant) {
    if (!(raw instanceof Timestamp || raw instanceof OffsetDateTime)) {
      return raw;
    }
    Instant instant =
        raw instanceof Timestamp
            ? ((Timestamp) raw).toInstant()
            : ((OffsetDateTime) raw).toInstant();
    if (!instant.isBefore(MODERN)) {
      return raw;
    }
    long millis = instant.toEpochMilli();
    Calendar calendar = new GregorianCalendar(rules);
    calendar.setTimeInMillis(millis);
    int year = calendar.get(Calendar.YEAR);
    int offset = rules.getOffset(millis);
    LocalDateTime clock =
        LocalDate.of(
                calendar.get(Calendar.ERA) == GregorianCalendar.AD ? year : 1 - year,
                calendar.get(Calendar.MONTH) + 1,
                calendar.get(Calendar.DAY_OF_MONTH))
            .atTime(EpochUnit.EPOCH_MILLIS.dateTime(millis + offset).toLocalTime());
    return asInstant ? clock.minusSeconds(offset / 1000).atOffset(ZoneOffset.UTC) : clock;
  }

  @Override
  public @Nullable RawRecord next() {
    RawRecord record = source.next();
    return record == null ? null : record.decode(encodings);
  }

  /**
   * Delegating is safe, because {@link AvroPacker} packs no record that needs restoring: none with
   * a JDBC time, or with a timestamp before {@link #MODERN}.
   */
  @Override
  public long passRows(StructType table, ConversionRules rules, ChangeSink sink) {
    return source.passRows(table, rules, sink);
  }

  @Override
  public long number() {
    return source.number();
  }

  @Override
  public ContentSyntax syntax() {
    return ContentSyntax.BINARY;
  }

  @Override
  public SourceSchema schema() {
    return source.schema();
  }

  @Override
  public void close() {
    source.close();
  }
}
