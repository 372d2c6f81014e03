package io.icefloe.nifi.convert.in.change;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.convert.in.Encoding;
import io.icefloe.nifi.convert.in.EpochUnit;
import io.icefloe.nifi.convert.in.Fields;
import io.icefloe.nifi.convert.in.Layout;
import io.icefloe.nifi.convert.in.Undecodable;
import io.icefloe.nifi.convert.in.value.Numbers;
import io.icefloe.nifi.convert.in.value.Times;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Decodes the values of Debezium events that come without a schema, going by the table's types. The
 * unit of a time and the scale of a decimal depend on the source column, so a value that has
 * several readings is a bad record, unless the user has asked for them to be inferred.
 */
final class DebeziumValues {
  /** A count below this is within 221 years of 1970 in its unit, and within 81 days in the next. */
  private static final long PLAUSIBLE_MILLIS = 7_000_000_000_000L;

  private static final long YEAR_10000_MILLIS = 253_402_300_800_000L;
  private static final long DAY_MILLIS = TimeUnit.DAYS.toMillis(1);
  private static final Pattern BASE64_NUMBER = Pattern.compile("(?:[+\\deE]{4}){1,10}");

  private static final String UNKNOWN_SCALE =
      "is Base64, which does not say where the decimal point is; send events with their schema, or,"
          + " if each column has its source's scale, set Change Format to \"Debezium, inferring"
          + " encodings\"";

  private final Encoding row;
  private final Times times;
  private final boolean infers;

  DebeziumValues(StructType table, Times times, boolean infers) {
    this.infers = infers;
    this.times = times;
    this.row = encoding(table);
  }

  Fields decode(Fields raw) {
    return (Fields) requireNonNull(row.decode(raw));
  }

  private Encoding encoding(Type type) {
    switch (type.typeId()) {
      case STRUCT:
        return struct(type.asStructType());
      case LIST:
        return Encoding.list(encoding(type.asListType().elementType()));
      case MAP:
        return Encoding.map(encoding(type.asMapType().valueType()));
      case DATE:
        return requireNonNull(Encoding.named("io.debezium.time.Date"));
      case TIME:
        return Encoding.counted(type, this::time);
      case TIMESTAMP:
        return Encoding.counted(type, this::timestamp);
      case DECIMAL:
        return decimal((DecimalType) type);
      default:
        return Encoding.plain(type);
    }
  }

  private Encoding struct(StructType struct) {
    Map<String, Encoding> byColumn = new HashMap<>();
    struct.fields().forEach(column -> byColumn.put(column.name(), encoding(column.type())));
    Map<Layout, Map<String, Encoding>> byLayout = new HashMap<>();
    Function<Layout, Map<String, Encoding>> byField =
        layout -> {
          Map<String, Encoding> encodings = new HashMap<>();
          for (String name : layout.names()) {
            NestedField column = Layout.column(struct, name);
            encodings.put(name, column == null ? null : byColumn.get(column.name()));
          }
          return encodings;
        };
    return Encoding.of(
        struct,
        raw -> {
          Fields fields = Fields.of(raw);
          return fields == null
              ? raw
              : fields.decode(byLayout.computeIfAbsent(fields.layout(), byField));
        });
  }

  private Object time(long count) {
    EpochUnit unit = times.format(TypeID.TIME).unit();
    if (unit != null) {
      return unit.time(count);
    }
    if (count > 0 && count < (infers ? DAY_MILLIS : DAY_MILLIS * 1000)) {
      return unknownUnit(count, "Time Format");
    }
    return (count < DAY_MILLIS * 1000 ? EpochUnit.EPOCH_MICROS : EpochUnit.EPOCH_NANOS).time(count);
  }

  private Object timestamp(long count) {
    EpochUnit unit = times.format(TypeID.TIMESTAMP).unit();
    if (unit != null) {
      LocalDateTime time = unit.dateTime(count);
      return Math.abs(time.getYear()) < 10_000
          ? time
          : new Undecodable(count, "is too large for " + unit + "; send events with their schema");
    }
    long size = Math.max(count, -count);
    if (!infers && size > 0 && size < YEAR_10000_MILLIS * 1000) {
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
  private Encoding decimal(DecimalType type) {
    Encoding unscaled = Encoding.decimal(type.precision(), type.scale());
    Encoding variable = requireNonNull(Encoding.named("io.debezium.data.VariableScaleDecimal"));
    return Encoding.of(
        type,
        raw -> {
          if (!(raw instanceof String)) {
            return requireNonNull(variable.decode(raw));
          }
          if (Numbers.exact(raw) == null) {
            Object decoded = requireNonNull(unscaled.decode(raw));
            return infers || !(decoded instanceof BigDecimal)
                ? decoded
                : new Undecodable(raw, UNKNOWN_SCALE);
          }
          return BASE64_NUMBER.matcher((String) raw).matches()
              ? new Undecodable(raw, "is both a number and Base64; send events with their schema")
              : raw;
        });
  }
}
