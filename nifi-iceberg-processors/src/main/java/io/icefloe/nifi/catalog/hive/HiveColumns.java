package io.icefloe.nifi.catalog.hive;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.table.types.TypeKind;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.hive.metastore.api.FieldSchema;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;

/**
 * A table's columns as the metastore lists them, spelled as Iceberg's HiveSchemaUtil spells them.
 * That class passes nested types through Hive's type parser, which needs more of Hive than the
 * bundle has, and which rejects a nested field with a name such as {@code user-agent}. {@code
 * HiveColumnsTest} shows both the agreement and that rejection.
 */
final class HiveColumns {
  private HiveColumns() {}

  static List<FieldSchema> of(Schema schema) {
    return schema.columns().stream()
        .map(column -> new FieldSchema(column.name(), spell(column.type()), column.doc()))
        .collect(toList());
  }

  private static String spell(Type type) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
      case INTEGER:
      case FLOAT:
      case DOUBLE:
      case DATE:
        return type.toString();
      case LONG:
        return "bigint";
      case TIME:
      case STRING:
      case UUID:
        return "string";
      case TIMESTAMP:
        return "timestamp";
      case FIXED:
      case BINARY:
      case GEOSPATIAL:
        return "binary";
      case VARIANT:
        // Iceberg says "unknown" here, which a Hive 3 metastore refuses. This is the form in which
        // files store a variant.
        return "struct<metadata:binary,value:binary>";
      case UNKNOWN:
        return "void";
      case DECIMAL:
        DecimalType decimal = (DecimalType) type;
        return "decimal(" + decimal.precision() + "," + decimal.scale() + ")";
      case STRUCT:
        return type.asStructType().fields().stream()
            .map(field -> field.name() + ":" + spell(field.type()))
            .collect(joining(",", "struct<", ">"));
      case LIST:
        return "array<" + spell(type.asListType().elementType()) + ">";
      case MAP:
        String key = spell(type.asMapType().keyType());
        return "map<" + key + "," + spell(type.asMapType().valueType()) + ">";
      default:
        throw new IllegalArgumentException("Hive has no type for " + type);
    }
  }
}
