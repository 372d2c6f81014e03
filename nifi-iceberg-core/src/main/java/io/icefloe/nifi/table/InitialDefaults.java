package io.icefloe.nifi.table;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import io.icefloe.nifi.error.Fault;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;

/** The values that columns have in the files which were written before those columns were added. */
public final class InitialDefaults {
  public static final InitialDefaults NONE =
      new InitialDefaults(JsonNodeFactory.instance.objectNode());

  private final JsonNode byFieldId;

  private InitialDefaults(JsonNode byFieldId) {
    this.byFieldId = byFieldId;
  }

  public static InitialDefaults of(Table table) {
    return new InitialDefaults(IcebergLibrary.INSTANCE.initialDefaults(table));
  }

  /** A new generic value for a field that a file lacks, or null if it has no default. */
  public @Nullable Object valueOf(NestedField field) {
    JsonNode json = byFieldId.get(Integer.toString(field.fieldId()));
    try {
      return value(field.type(), json);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw Fault.permanent(
          String.format(
              "the column %s has the default %s, which is not a %s. Correct it with the engine"
                  + " that added the column.",
              field.name(), json, field.type()),
          e);
    }
  }

  private @Nullable Object value(Type type, @Nullable JsonNode json) {
    if (json == null || json.isNull()) {
      return null;
    }
    switch (type.typeId()) {
      case STRUCT:
        Record struct = GenericRecord.create(type.asStructType());
        for (NestedField field : type.asStructType().fields()) {
          JsonNode given = json.get(Integer.toString(field.fieldId()));
          struct.setField(
              field.name(), given == null ? valueOf(field) : value(field.type(), given));
        }
        return struct;
      case LIST:
        List<Object> list = new ArrayList<>();
        json.forEach(element -> list.add(value(type.asListType().elementType(), element)));
        return list;
      case MAP:
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int i = 0; i < json.path("keys").size(); i++) {
          map.put(
              value(type.asMapType().keyType(), json.get("keys").get(i)),
              value(type.asMapType().valueType(), json.path("values").get(i)));
        }
        return map;
      case FLOAT:
        return Float.valueOf(json.asText());
      case DOUBLE:
        return Double.valueOf(json.asText());
      case FIXED:
        return ByteBuffers.toByteArray((ByteBuffer) SingleValueParser.fromJson(type, json));
      default:
        return IdentityPartitionConverters.convertConstant(
            type, SingleValueParser.fromJson(type, json));
    }
  }
}
