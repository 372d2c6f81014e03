package io.icefloe.nifi.convert.in.change;

import static com.google.common.base.MoreObjects.firstNonNull;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Range;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.EpochUnit;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.JsonValues;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.Undecodable;
import io.icefloe.nifi.convert.in.value.NumberConverters;
import io.icefloe.nifi.convert.in.value.TimeConverters;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.Base64;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;

/**
 * Decodes the values of Debezium events according to the types of their target columns. An event
 * without a schema gives neither the unit of a time nor the scale of a decimal. An ambiguous value
 * therefore makes a bad record, unless the user has chosen an {@link Inference}.
 */
final class DebeziumValues {
  /** What may be assumed about the values of an event that has no schema. */
  enum Inference {
    NONE,
    /** A time's unit follows from its size, and a decimal is never Base64. */
    UNITS,
    /** A time's unit follows from its size, and a Base64 decimal has its column's scale. */
    UNITS_AND_SCALES
  }

  /**
   * Below this limit, a number is within 221 years of 1970 as milliseconds, but within only 81 days
   * as microseconds, so milliseconds are the plausible unit.
   */
  private static final long PLAUSIBLE_MILLIS = 7_000_000_000_000L;

  private static final long YEAR_10000_MILLIS = 253_402_300_800_000L;
  private static final long DAY_MILLIS = TimeUnit.DAYS.toMillis(1);
  private static final Pattern BASE64_NUMBER = Pattern.compile("(?:[+\\deE]{4}){1,10}");

  private static final String UNKNOWN_SCALE =
      "is Base64, which does not say where the decimal point is; send events with their schema, or,"
          + " if each column has as many decimal places as its source, set Change Format to \"Debezium, inferring"
          + " encodings\"";
  private static final String INFINITE =
      "is not a date or time that Iceberg can hold; replace it at the source, or make the column a"
          + " string";
  private static final String UNFIT_JSON =
      "is not JSON that a variant can hold unchanged, as when a name repeats, a number is too long"
          + " or it is nested too deeply; make the column a string";
  private static final String HEX_OR_BASE64 =
      "could be hex or Base64; set Debezium's binary.handling.mode to bytes and send events with"
          + " their schema, or make the column a string";

  private static final Pattern HEX = Pattern.compile("(?:[0-9a-f]{2})++");

  /** The years that MySQL's YEAR holds. */
  private static final Range<Integer> YEARS = Range.closed(1901, 2155);

  private final StructType table;
  private final TimeConverters times;
  private final Inference inference;
  private final Map<List<Object>, FieldEncoding> bySchema = new HashMap<>();

  DebeziumValues(StructType table, TimeConverters times, Inference inference) {
    this.table = table;
    this.times = times;
    this.inference = inference;
  }

  /**
   * Decodes one row.
   *
   * @param types what a schema says of the row, if there is one
   * @param described whether that schema is Kafka Connect's, and so has decoded every number that
   *     stands for a time and all bytes that stand for a decimal
   */
  RawRecord decode(RawRecord raw, @Nullable StructType types, boolean described) {
    FieldEncoding row =
        bySchema.computeIfAbsent(
            Arrays.asList(types, described), unused -> struct(table, types, described));
    return (RawRecord) requireNonNull(row.decode(raw));
  }

  private FieldEncoding encoding(Type column, @Nullable Type sent, boolean described) {
    Type same = sent != null && TypeKind.of(sent) == TypeKind.of(column) ? sent : null;
    switch (TypeKind.of(column)) {
      case STRUCT:
        return struct(column.asStructType(), same == null ? null : same.asStructType(), described);
      case LIST:
        Type element = same == null ? null : same.asListType().elementType();
        return FieldEncoding.list(encoding(column.asListType().elementType(), element, described));
      case MAP:
        Type value = same == null ? null : same.asMapType().valueType();
        return FieldEncoding.map(encoding(column.asMapType().valueType(), value, described));
      case DATE:
      case TIME:
      case TIMESTAMP:
        return temporal(column, TimestampType.withoutZone().equals(sent), described);
      case DECIMAL:
        return described ? FieldEncoding.plain(column) : decimal((DecimalType) column);
      case BINARY:
      case FIXED:
        return FieldEncoding.of(column, DebeziumValues::bytes);
      case VARIANT:
        // Debezium sends a JSON column as its text.
        return FieldEncoding.of(column, DebeziumValues::json);
      case STRING:
        return sent != null
                && (TypeKind.of(sent) == TypeKind.DATE || TypeKind.of(sent) == TypeKind.TIMESTAMP)
            ? FieldEncoding.of(column, raw -> firstNonNull(DebeziumTimes.infinity(raw), raw))
            : FieldEncoding.plain(column);
      default:
        return FieldEncoding.plain(column);
    }
  }

  private FieldEncoding struct(StructType struct, @Nullable StructType sent, boolean described) {
    Map<RawSchema, Map<String, FieldEncoding>> byRawSchema = new HashMap<>();
    Function<RawSchema, Map<String, FieldEncoding>> byField =
        rawSchema -> {
          Map<String, FieldEncoding> encodings = new HashMap<>();
          for (String name : rawSchema.names()) {
            NestedField column = RawSchema.column(struct, name);
            // Times that were copied from the envelope, such as __ts_ms, are instants. They do not
            // use the encodings of the source's columns.
            if (column != null && !UnwrappedRows.isAdded(name)) {
              Type type = sent == null ? null : sent.fieldType(name);
              encodings.put(name, encoding(column.type(), type, described));
            }
          }
          return encodings;
        };
    return FieldEncoding.of(
        struct,
        raw -> {
          RawRecord fields = RawRecord.of(raw);
          return fields == null
              ? raw
              : fields.decode(byRawSchema.computeIfAbsent(fields.rawSchema(), byField));
        });
  }

  private FieldEncoding temporal(Type column, boolean zoneless, boolean described) {
    return FieldEncoding.of(
        column,
        raw -> {
          String infinity = DebeziumTimes.infinity(raw);
          if (infinity != null) {
            return new Undecodable(infinity, INFINITE);
          }
          if (!(raw instanceof Long || raw instanceof Integer)) {
            return DebeziumTimes.read(raw, zoneless);
          }
          return described
              ? plainNumber((Number) raw, TypeKind.of(column))
              : counted(((Number) raw).longValue(), TypeKind.of(column));
        });
  }

  /**
   * Handles a number for a date or time column when the event's schema says it is a plain number.
   */
  private Object plainNumber(Number number, TypeKind column) {
    if (times.format(column).unit() != null) {
      return number;
    }
    if (column == TypeKind.TIME) {
      return new Undecodable(
          number,
          "is a number or a duration, not a time of day; make the column a long, or set Time"
              + " Format to its unit");
    }
    return number instanceof Integer && YEARS.contains((Integer) number)
        ? new Undecodable(number, "is a number or a year, not a date; make the column an int")
        : number;
  }

  private Object counted(long count, TypeKind column) {
    if (column == TypeKind.DATE) {
      // A number that is left undecoded goes to TimeConverters, which reads a small one as days and
      // a large one as milliseconds.
      return inference == Inference.UNITS ? count : LocalDate.ofEpochDay(count);
    }
    return column == TypeKind.TIME ? time(count) : timestamp(count);
  }

  /**
   * Decodes bytes that arrive as text. Debezium's binary.handling.mode may be hex, Base64 or
   * URL-safe Base64, and the event does not say which.
   */
  private static Object bytes(Object raw) {
    if (!(raw instanceof String)) {
      return raw;
    }
    String text = (String) raw;
    if (HEX.matcher(text).matches()) {
      return new Undecodable(raw, HEX_OR_BASE64);
    }
    return StringUtils.containsAny(text, '-', '_') ? Base64.getUrlDecoder().decode(text) : raw;
  }

  private static Object json(Object raw) {
    try {
      return raw instanceof String
          ? IcebergLibrary.INSTANCE.format3().toVariant(JsonValues.read((String) raw))
          : raw;
    } catch (BadRecord | IllegalArgumentException unfit) {
      // Left as it is, the text of an object would be stored as one string.
      return new Undecodable(raw, UNFIT_JSON);
    }
  }

  private Object time(long count) {
    EpochUnit unit = times.format(TypeKind.TIME).unit();
    if (unit != null) {
      return unit.time(count);
    }
    if (count > 0 && count < (inference != Inference.NONE ? DAY_MILLIS : DAY_MILLIS * 1000)) {
      return unknownUnit(count, "Time Format");
    }
    return (count < DAY_MILLIS * 1000 ? EpochUnit.EPOCH_MICROS : EpochUnit.EPOCH_NANOS).time(count);
  }

  private Object timestamp(long count) {
    EpochUnit unit = times.format(TypeKind.TIMESTAMP).unit();
    if (unit != null) {
      LocalDateTime time = unit.dateTime(count);
      return Math.abs(time.getYear()) < 10_000
          ? time
          : new Undecodable(count, "is too large for " + unit + "; send events with their schema");
    }
    long size = Math.max(count, -count);
    if (inference == Inference.NONE && size > 0 && size < YEAR_10000_MILLIS * 1000) {
      return unknownUnit(count, "Timestamp Format");
    }
    if (size < PLAUSIBLE_MILLIS) {
      return EpochUnit.EPOCH_MILLIS.dateTime(count);
    }
    if (size >= YEAR_10000_MILLIS && size < PLAUSIBLE_MILLIS * 1000) {
      return EpochUnit.EPOCH_MICROS.dateTime(count);
    }
    return size >= YEAR_10000_MILLIS * 1000
        ? EpochUnit.EPOCH_NANOS.dateTime(count)
        : unknownUnit(count, "Timestamp Format");
  }

  private static Undecodable unknownUnit(long count, String setting) {
    return new Undecodable(
        count,
        "could count in more than one unit; send events with their schema, or set "
            + setting
            + " to EPOCH_MILLIS, EPOCH_MICROS or EPOCH_NANOS");
  }

  /** Base64 holds the unscaled value, and only the column can say what the scale is. */
  private FieldEncoding decimal(DecimalType type) {
    FieldEncoding unscaled = FieldEncoding.decimal(type.precision(), type.scale());
    FieldEncoding variable =
        requireNonNull(FieldEncoding.named("io.debezium.data.VariableScaleDecimal"));
    return FieldEncoding.of(
        type,
        raw -> {
          if (!(raw instanceof String) || inference == Inference.UNITS) {
            return requireNonNull(variable.decode(raw));
          }
          if (NumberConverters.exact(raw) == null) {
            Object decoded = requireNonNull(unscaled.decode(raw));
            return inference == Inference.UNITS_AND_SCALES || !(decoded instanceof BigDecimal)
                ? decoded
                : new Undecodable(raw, UNKNOWN_SCALE);
          }
          return BASE64_NUMBER.matcher((String) raw).matches()
              ? new Undecodable(raw, "is both a number and Base64; send events with their schema")
              : raw;
        });
  }
}
