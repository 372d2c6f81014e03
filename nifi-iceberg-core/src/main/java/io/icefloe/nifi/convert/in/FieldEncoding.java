package io.icefloe.nifi.convert.in;

import static java.util.stream.Collectors.toList;

import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.types.EncodedVariant;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongFunction;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.BinaryType;
import org.apache.iceberg.types.Types.DateType;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimeType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.types.Types.UUIDType;

/**
 * What a source schema says about a field: its Iceberg type, and how to decode a number or bytes
 * that stand for a date, a time or a decimal. A value that the Record Reader has already decoded is
 * returned unchanged.
 */
public final class FieldEncoding {
  /** The most digits that an Iceberg decimal can have. */
  public static final int MAX_PRECISION = 38;

  private static final int MAX_DECIMAL_BYTES = 512;

  private final Type type;
  private final @Nullable UnaryOperator<Object> decoder;

  private FieldEncoding(Type type, @Nullable UnaryOperator<Object> decoder) {
    this.type = type;
    this.decoder = decoder;
  }

  public static FieldEncoding plain(Type type) {
    return new FieldEncoding(type, null);
  }

  public static FieldEncoding of(Type type, UnaryOperator<Object> decoder) {
    return new FieldEncoding(type, decoder);
  }

  /** The encoding with this name in Avro, Kafka Connect or Debezium; null if it is unknown. */
  public static @Nullable FieldEncoding named(@Nullable String name) {
    switch (Strings.nullToEmpty(name)) {
      case "date":
      case "io.debezium.time.Date":
      case "org.apache.kafka.connect.data.Date":
        return counted(DateType.get(), LocalDate::ofEpochDay);
      case "time-millis":
      case "io.debezium.time.Time":
      case "org.apache.kafka.connect.data.Time":
        return counted(TimeType.get(), EpochUnit.EPOCH_MILLIS::time);
      case "time-micros":
      case "io.debezium.time.MicroTime":
        return counted(TimeType.get(), EpochUnit.EPOCH_MICROS::time);
      case "time-nanos":
      case "io.debezium.time.NanoTime":
        return counted(TimeType.get(), EpochUnit.EPOCH_NANOS::time);
      case "local-timestamp-millis":
      case "io.debezium.time.Timestamp":
      case "org.apache.kafka.connect.data.Timestamp":
        return counted(TimestampType.withoutZone(), EpochUnit.EPOCH_MILLIS::dateTime);
      case "local-timestamp-micros":
      case "io.debezium.time.MicroTimestamp":
        return counted(TimestampType.withoutZone(), EpochUnit.EPOCH_MICROS::dateTime);
      case "local-timestamp-nanos":
      case "io.debezium.time.NanoTimestamp":
        return counted(TimestampType.withoutZone(), EpochUnit.EPOCH_NANOS::dateTime);
      case "timestamp-millis":
        return counted(TimestampType.withZone(), EpochUnit.EPOCH_MILLIS::instant);
      case "timestamp-micros":
        return counted(TimestampType.withZone(), EpochUnit.EPOCH_MICROS::instant);
      case "timestamp-nanos":
        return counted(TimestampType.withZone(), EpochUnit.EPOCH_NANOS::instant);
      // These arrive as text or structs, which a string or struct column stores unchanged. So they
      // are decoded later, by DebeziumValues, which knows the type of the target column.
      case "io.debezium.time.IsoDate":
      case "io.debezium.time.StructuredDate":
        return plain(DateType.get());
      case "io.debezium.time.IsoTime":
      case "io.debezium.time.StructuredTime":
        return plain(TimeType.get());
      case "io.debezium.time.IsoTimestamp":
      case "io.debezium.time.StructuredTimestamp":
        return plain(TimestampType.withoutZone());
      case "io.debezium.time.ZonedTimestamp":
      case "io.debezium.time.StructuredZonedTimestamp":
        return plain(TimestampType.withZone());
      case "variant":
        return IcebergLibrary.INSTANCE.hasFormat3()
            ? of(IcebergLibrary.INSTANCE.format3().variantType(), FieldEncoding::variant)
            : null;
      case "uuid":
      case "io.debezium.data.Uuid":
        return plain(UUIDType.get());
      case "io.debezium.data.VariableScaleDecimal":
        // No Iceberg decimal holds every such value, so a new column is text.
        return of(StringType.get(), FieldEncoding::variableScale);
      default:
        return null;
    }
  }

  /** A date or time that comes as a whole number. */
  public static FieldEncoding counted(Type type, LongFunction<Object> decoder) {
    return of(
        type,
        raw ->
            raw instanceof Long || raw instanceof Integer
                ? decoder.apply(((Number) raw).longValue())
                : raw);
  }

  /** A decimal whose unscaled value comes as bytes, or as Base64 text. */
  public static FieldEncoding decimal(int precision, int scale) {
    int fraction = Math.max(scale, 0);
    long digits = (long) Math.max(precision - scale, 0) + fraction;
    Type type =
        digits < 1 || digits > MAX_PRECISION
            ? StringType.get()
            : DecimalType.of((int) digits, fraction);
    return of(type, raw -> unscaled(raw, scale));
  }

  /** Bytes that come as Base64 text. */
  public static FieldEncoding base64() {
    return of(
        BinaryType.get(),
        raw -> raw instanceof String ? Base64.getDecoder().decode((String) raw) : raw);
  }

  /** A struct. As in every type built here, the field ids are placeholders. */
  public static FieldEncoding struct(Map<String, FieldEncoding> fields, Set<String> required) {
    List<NestedField> types = new ArrayList<>();
    fields.forEach(
        (name, field) ->
            types.add(NestedField.of(types.size(), !required.contains(name), name, field.type)));
    if (fields.values().stream().allMatch(FieldEncoding::isPlain)) {
      return plain(StructType.of(types));
    }
    Map<String, FieldEncoding> encoded =
        new HashMap<>(Maps.filterValues(fields, f -> !f.isPlain()));
    return of(
        StructType.of(types),
        raw -> {
          RawRecord record = RawRecord.of(raw);
          return record == null ? raw : record.decode(encoded);
        });
  }

  public static FieldEncoding list(FieldEncoding element) {
    UnaryOperator<Object> decoder =
        raw -> {
          List<?> list = RawValues.list(raw);
          return list == null ? raw : list.stream().map(element::decode).collect(toList());
        };
    return new FieldEncoding(
        ListType.ofOptional(0, element.type), element.isPlain() ? null : decoder);
  }

  public static FieldEncoding map(FieldEncoding value) {
    UnaryOperator<Object> decoder =
        raw -> {
          Map<?, ?> map = RawValues.map(raw);
          if (map == null) {
            return raw;
          }
          Map<Object, Object> decoded = new LinkedHashMap<>();
          map.forEach((key, entry) -> decoded.put(key, value.decode(entry)));
          return decoded;
        };
    return new FieldEncoding(
        MapType.ofOptional(0, 1, StringType.get(), value.type), value.isPlain() ? null : decoder);
  }

  /** The same decoding, for a column of another type. */
  public FieldEncoding as(Type other) {
    return new FieldEncoding(other, decoder);
  }

  public Type type() {
    return type;
  }

  /** Whether {@link #decode} changes nothing. */
  public boolean isPlain() {
    return decoder == null;
  }

  public @Nullable Object decode(@Nullable Object raw) {
    if (decoder == null || raw == null) {
      return raw;
    }
    try {
      return decoder.apply(raw);
    } catch (DateTimeException | IllegalArgumentException e) {
      return new Undecodable(raw);
    }
  }

  private static Object unscaled(Object raw, int scale) {
    byte[] bytes =
        raw instanceof String ? Base64.getDecoder().decode((String) raw) : RawValues.bytes(raw);
    if (bytes == null) {
      return raw;
    }
    return bytes.length > MAX_DECIMAL_BYTES
        ? new Undecodable(raw)
        : new BigDecimal(new BigInteger(bytes), scale);
  }

  private static Object variant(Object raw) {
    RawRecord parts = RawRecord.of(raw);
    byte[] metadata = parts == null ? null : RawValues.bytes(parts.get(EncodedVariant.METADATA));
    byte[] value = parts == null ? null : RawValues.bytes(parts.get(EncodedVariant.VALUE));
    return metadata == null || value == null ? raw : new EncodedVariant(metadata, value);
  }

  private static Object variableScale(Object raw) {
    RawRecord parts = RawRecord.of(raw);
    if (parts == null) {
      return raw;
    }
    Object scale = parts.get("scale");
    Object value = parts.get("value");
    return scale instanceof Integer && value != null
        ? unscaled(value, (Integer) scale)
        : new Undecodable(raw);
  }
}
