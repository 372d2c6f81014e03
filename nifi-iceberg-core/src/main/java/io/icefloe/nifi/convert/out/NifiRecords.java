package io.icefloe.nifi.convert.out;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.nifi.serialization.SimpleRecordSchema;
import org.apache.nifi.serialization.record.DataType;
import org.apache.nifi.serialization.record.MapRecord;
import org.apache.nifi.serialization.record.RecordField;
import org.apache.nifi.serialization.record.RecordFieldType;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.serialization.record.SchemaIdentifier;

/** Maps Iceberg's types and values to NiFi's. The converters are thread-safe. */
final class NifiRecords {
  /** Converts the values of one field. */
  interface Converter {
    Object convert(Object value);

    default @Nullable Object orNull(@Nullable Object value) {
      return value == null ? null : convert(value);
    }
  }

  private final ZoneId zone;
  private final boolean forAvro;
  private final Supplier<Midnights> midnights = Suppliers.memoize(Midnights::new);

  /**
   * Set {@code forAvro} for Record Writers that are built on Avro, to give them legal field names
   * and a ready-made Avro schema. If they derive the schema themselves, they drop nested fields
   * whose names are illegal in Avro, and fail on a null in a list.
   */
  NifiRecords(ZoneId zone, boolean forAvro) {
    this.zone = zone;
    this.forAvro = forAvro;
  }

  RecordSchema schema(StructType row) {
    return forAvro
        ? new SimpleRecordSchema(
            fields(row), AvroSchemas.inMillis(row).toString(), "avro", SchemaIdentifier.EMPTY)
        : new SimpleRecordSchema(fields(row));
  }

  Converter[] converters(StructType struct) {
    return struct.fields().stream()
        .map(f -> converter(f.name(), f.type()))
        .toArray(Converter[]::new);
  }

  private List<RecordField> fields(StructType struct) {
    List<String> names =
        forAvro ? AvroSchemas.names(struct) : Lists.transform(struct.fields(), NestedField::name);
    List<RecordField> fields = new ArrayList<>();
    for (NestedField field : struct.fields()) {
      fields.add(new RecordField(names.get(fields.size()), type(field.type()), field.isOptional()));
    }
    return fields;
  }

  private DataType type(Type type) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
        return RecordFieldType.BOOLEAN.getDataType();
      case INTEGER:
        return RecordFieldType.INT.getDataType();
      case LONG:
        return RecordFieldType.LONG.getDataType();
      case FLOAT:
        return RecordFieldType.FLOAT.getDataType();
      case DOUBLE:
        return RecordFieldType.DOUBLE.getDataType();
      case DATE:
        return RecordFieldType.DATE.getDataType();
      case TIME:
        return RecordFieldType.TIME.getDataType();
      case TIMESTAMP:
        return RecordFieldType.TIMESTAMP.getDataType();
      case DECIMAL:
        Types.DecimalType decimal = (Types.DecimalType) type;
        return RecordFieldType.DECIMAL.getDecimalDataType(decimal.precision(), decimal.scale());
      case FIXED:
      case BINARY:
      case GEOSPATIAL:
        return RecordFieldType.ARRAY.getArrayDataType(RecordFieldType.BYTE.getDataType());
      case STRUCT:
        return RecordFieldType.RECORD.getRecordDataType(
            new SimpleRecordSchema(fields(type.asStructType())));
      case LIST:
        return RecordFieldType.ARRAY.getArrayDataType(
            type(type.asListType().elementType()), type.asListType().isElementOptional());
      case MAP:
        MapType map = type.asMapType();
        return AvroSchemas.hasStringKeys(map)
            ? RecordFieldType.MAP.getMapDataType(type(map.valueType()), map.isValueOptional())
            : RecordFieldType.ARRAY.getArrayDataType(type(StructType.of(map.fields())));
      default:
        return RecordFieldType.STRING.getDataType();
    }
  }

  private Converter converter(String column, Type type) {
    switch (TypeKind.of(type)) {
      case DATE:
        SqlTimes dates = new SqlTimes(column, zone);
        Midnights known = midnights.get();
        return value -> dates.date((LocalDate) value, known);
      case TIME:
        return forAvro
            ? value -> SqlTimes.timeInUtc((LocalTime) value)
            : value -> SqlTimes.timeInJvmZone((LocalTime) value);
      case TIMESTAMP:
        SqlTimes timestamps = new SqlTimes(column, zone);
        return TimestampCodec.of(type).isZoned()
            ? value -> timestamps.timestamp(((OffsetDateTime) value).toInstant())
            : value -> timestamps.timestamp((LocalDateTime) value);
      case UUID:
      case VARIANT:
        return Object::toString;
      case FIXED:
        return value -> ArrayUtils.toObject((byte[]) value);
      case BINARY:
      case GEOSPATIAL:
        return value -> ArrayUtils.toObject(ByteBuffers.toByteArray((ByteBuffer) value));
      case STRUCT:
        return struct(column, type.asStructType());
      case LIST:
        Converter element = converter(column, type.asListType().elementType());
        return value -> ((List<?>) value).stream().map(element::orNull).toArray();
      case MAP:
        return map(column, type.asMapType());
      default:
        return value -> value;
    }
  }

  private Converter struct(String column, StructType struct) {
    RecordSchema schema = new SimpleRecordSchema(fields(struct));
    List<String> names = schema.getFieldNames();
    Converter[] members =
        struct.fields().stream()
            .map(field -> converter(column + "." + field.name(), field.type()))
            .toArray(Converter[]::new);
    return value -> {
      Map<String, Object> values = Maps.newLinkedHashMapWithExpectedSize(members.length);
      for (int i = 0; i < members.length; i++) {
        values.put(names.get(i), members[i].orNull(((Record) value).get(i)));
      }
      return new MapRecord(schema, values);
    };
  }

  private Converter map(String column, MapType map) {
    if (AvroSchemas.hasStringKeys(map)) {
      Converter values = converter(column, map.valueType());
      return value -> {
        Map<String, Object> converted = new LinkedHashMap<>();
        ((Map<?, ?>) value).forEach((k, v) -> converted.put(k.toString(), values.orNull(v)));
        return converted;
      };
    }
    Record template = GenericRecord.create(StructType.of(map.fields()));
    Converter entries = struct(column, template.struct());
    return value -> {
      Record pair = template.copy();
      List<Object> converted = new ArrayList<>();
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        pair.set(0, entry.getKey());
        pair.set(1, entry.getValue());
        converted.add(entries.convert(pair));
      }
      return converted.toArray();
    };
  }
}
