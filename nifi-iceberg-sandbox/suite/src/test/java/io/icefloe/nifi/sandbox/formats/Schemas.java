package io.icefloe.nifi.sandbox.formats;

import static org.apache.iceberg.types.Types.NestedField.optional;

import io.icefloe.nifi.testing.RandomRows;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.ListType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Schemas with every Iceberg type. Their first column is a required {@code id}. */
enum Schemas {
  /** Every primitive type, which Parquet's fast paths take. */
  FLAT,
  /** Those types also inside a struct, a list and a map, which the general paths take. */
  NESTED;

  Schema original() {
    List<NestedField> all = RandomRows.EVERY_TYPE.columns();
    List<NestedField> flat = all.stream().filter(field -> field.type().isPrimitiveType()).toList();
    if (this == FLAT) {
      return numbered(flat);
    }
    StructType primitives = StructType.of(flat.subList(1, flat.size()));
    Type longs = ListType.ofOptional(0, Types.LongType.get());
    List<NestedField> columns = new ArrayList<>(all);
    columns.add(optional(0, "inner", primitives));
    columns.add(optional(0, "items", ListType.ofOptional(0, primitives)));
    columns.add(
        optional(0, "by_name", MapType.ofOptional(0, 0, Types.StringType.get(), primitives)));
    columns.add(optional(0, "matrix", ListType.ofOptional(0, longs)));
    return numbered(columns);
  }

  /** At every depth, each field is widened if it can be, and gains a sibling of its old type. */
  Schema evolved() {
    return numbered(evolve(original().asStruct()).asStructType().fields());
  }

  /** The type of each primitive field by its full name, whatever its id and place. */
  static Map<String, Type> leaves(Schema schema) {
    Map<String, Type> leaves = new TreeMap<>();
    TypeUtil.indexNameById(schema.asStruct())
        .forEach((id, name) -> leaves.put(name, schema.findType(id)));
    leaves.values().removeIf(Type::isNestedType);
    return leaves;
  }

  private static Type evolve(Type type) {
    return switch (type.typeId()) {
      case INTEGER -> Types.LongType.get();
      case FLOAT -> Types.DoubleType.get();
      case DECIMAL -> Types.DecimalType.of(38, ((Types.DecimalType) type).scale());
      case LIST -> ListType.ofOptional(0, evolve(type.asListType().elementType()));
      case MAP ->
          MapType.ofOptional(
              0, 0, type.asMapType().keyType(), evolve(type.asMapType().valueType()));
      case STRUCT -> {
        List<NestedField> fields = new ArrayList<>();
        for (NestedField field : type.asStructType().fields()) {
          fields.add(NestedField.of(0, field.isOptional(), field.name(), evolve(field.type())));
          fields.add(optional(0, "new_" + field.name(), field.type()));
        }
        yield StructType.of(fields);
      }
      default -> type;
    };
  }

  private static Schema numbered(List<NestedField> columns) {
    Type struct =
        TypeUtil.assignFreshIds(StructType.of(columns), new AtomicInteger()::incrementAndGet);
    return new Schema(struct.asStructType().fields());
  }
}
