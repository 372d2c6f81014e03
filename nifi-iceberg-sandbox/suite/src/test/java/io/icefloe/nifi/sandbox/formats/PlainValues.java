package io.icefloe.nifi.sandbox.formats;

import com.google.common.collect.Streams;
import io.icefloe.nifi.testing.RandomRows;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.avro.generic.GenericRecord;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;

/**
 * Puts Iceberg's rows and a scan's Avro records in one form, so that they compare. A row of an
 * older schema becomes what the given schema should make of it.
 */
final class PlainValues {
  private PlainValues() {}

  static List<List<Object>> of(Schema schema, Iterable<?> rows) {
    return Streams.stream(rows).map(row -> struct(schema.asStruct(), row)).toList();
  }

  private static Object plain(Type type, Object value) {
    if (value == null) {
      return "null";
    }
    return switch (type.typeId()) {
      case STRUCT -> struct(type.asStructType(), value);
      case LIST ->
          ((List<?>) value)
              .stream().map(each -> plain(type.asListType().elementType(), each)).toList();
      case MAP -> map(type.asMapType(), value);
      case LONG -> ((Number) value).longValue();
      case DOUBLE -> ((Number) value).doubleValue();
      case STRING -> "\"" + value + "\"";
      default -> RandomRows.comparable(decoded(type, value));
    };
  }

  /** What Avro's encoding of a logical type stands for. Any other value stays as it is. */
  private static Object decoded(Type type, Object value) {
    return switch (type.typeId()) {
      case DATE -> value instanceof Integer days ? DateTimeUtil.dateFromDays(days) : value;
      case TIME -> value instanceof Long micros ? DateTimeUtil.timeFromMicros(micros) : value;
      case TIMESTAMP -> value instanceof Long micros ? timestamp(type, micros) : value;
      case UUID -> value instanceof CharSequence text ? UUID.fromString(text.toString()) : value;
      case DECIMAL ->
          value instanceof ByteBuffer bytes
              ? new BigDecimal(
                  new BigInteger(ByteBuffers.toByteArray(bytes)),
                  ((Types.DecimalType) type).scale())
              : value;
      default -> value;
    };
  }

  private static Object timestamp(Type type, long micros) {
    return ((Types.TimestampType) type).shouldAdjustToUTC()
        ? DateTimeUtil.timestamptzFromMicros(micros)
        : DateTimeUtil.timestampFromMicros(micros);
  }

  private static List<Object> struct(Types.StructType type, Object value) {
    return type.fields().stream().map(field -> plain(field.type(), get(value, field))).toList();
  }

  private static Object get(Object struct, NestedField field) {
    return struct instanceof Record row
        ? row.getField(field.name())
        : ((GenericRecord) struct).get(field.name());
  }

  /** Avro gives a map whose keys are not strings as a list of pairs. */
  private static Map<String, Object> map(MapType type, Object value) {
    Map<Object, Object> entries = new HashMap<>();
    if (value instanceof Map<?, ?> map) {
      entries.putAll(map);
    } else {
      for (Object pair : (List<?>) value) {
        entries.put(((GenericRecord) pair).get("key"), ((GenericRecord) pair).get("value"));
      }
    }
    Map<String, Object> sorted = new TreeMap<>();
    entries.forEach(
        (key, each) ->
            sorted.put(plain(type.keyType(), key).toString(), plain(type.valueType(), each)));
    return sorted;
  }
}
