package io.icefloe.nifi.table.types;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;

/**
 * Replaces the values of one kind of type in rows, at any depth. It copies the parts of a row that
 * hold such a value, and shares the rest.
 */
public final class LeafMapper {
  private final TypeKind kind;
  private final UnaryOperator<Object> leaf;

  private LeafMapper(TypeKind kind, UnaryOperator<Object> leaf) {
    this.kind = kind;
    this.leaf = leaf;
  }

  /** {@code leaf} is given each value of that kind which is not null. */
  public static UnaryOperator<Record> of(Schema schema, TypeKind kind, UnaryOperator<Object> leaf) {
    UnaryOperator<Object> conversion = new LeafMapper(kind, leaf).conversion(schema.asStruct());
    return row -> (Record) conversion.apply(row);
  }

  private UnaryOperator<Object> conversion(Type type) {
    if (!holdsLeaf(type)) {
      return value -> value;
    }
    UnaryOperator<Object> present = ofPresent(type);
    return value -> value == null ? null : present.apply(value);
  }

  private boolean holdsLeaf(Type type) {
    return type.isNestedType()
        ? type.asNestedType().fields().stream().anyMatch(field -> holdsLeaf(field.type()))
        : TypeKind.of(type) == kind;
  }

  private UnaryOperator<Object> ofPresent(Type type) {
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
        return leaf;
    }
  }
}
