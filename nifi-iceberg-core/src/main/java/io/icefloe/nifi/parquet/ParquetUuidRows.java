package io.icefloe.nifi.parquet;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Prepares rows for a Parquet writer that takes a UUID only as bytes, while everything else wants
 * {@link UUID}.
 */
public final class ParquetUuidRows {
  private ParquetUuidRows() {}

  /** Returns a function that copies the parts of a row that hold a UUID, and shares the rest. */
  public static UnaryOperator<Record> toBytes(Schema schema) {
    UnaryOperator<Object> conversion = conversion(schema.asStruct());
    return row -> (Record) conversion.apply(row);
  }

  private static UnaryOperator<Object> conversion(Type type) {
    if (!holdsUuid(type)) {
      return value -> value;
    }
    UnaryOperator<Object> present = ofPresent(type);
    return value -> value == null ? null : present.apply(value);
  }

  private static boolean holdsUuid(Type type) {
    return type.isNestedType()
        ? type.asNestedType().fields().stream().anyMatch(field -> holdsUuid(field.type()))
        : type.typeId() == Type.TypeID.UUID;
  }

  private static UnaryOperator<Object> ofPresent(Type type) {
    switch (type.typeId()) {
      case STRUCT:
        List<UnaryOperator<Object>> fields = new ArrayList<>();
        type.asStructType().fields().forEach(field -> fields.add(conversion(field.type())));
        GenericRecord empty = GenericRecord.create(type.asStructType());
        return value -> {
          Record copy = empty.copy();
          for (int i = 0; i < fields.size(); i++) {
            copy.set(i, fields.get(i).apply(((Record) value).get(i)));
          }
          return copy;
        };
      case LIST:
        UnaryOperator<Object> elements = conversion(type.asListType().elementType());
        return value -> {
          List<Object> copy = new ArrayList<>((Collection<?>) value);
          copy.replaceAll(elements);
          return copy;
        };
      case MAP:
        UnaryOperator<Object> keys = conversion(type.asMapType().keyType());
        UnaryOperator<Object> values = conversion(type.asMapType().valueType());
        return value -> {
          Map<Object, Object> copy = new LinkedHashMap<>();
          ((Map<?, ?>) value).forEach((k, v) -> copy.put(keys.apply(k), values.apply(v)));
          return copy;
        };
      default:
        return value -> UUIDUtil.convert((UUID) value);
    }
  }
}
