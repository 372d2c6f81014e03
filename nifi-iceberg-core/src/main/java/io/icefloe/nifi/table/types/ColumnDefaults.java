package io.icefloe.nifi.table.types;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.IcebergLibrary;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SingleValueParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IdentityPartitionConverters;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.JsonUtil;

/**
 * The values that columns have where none is given: in files that were written before a column was
 * added, or in records that lack it.
 */
public final class ColumnDefaults {
  public static final ColumnDefaults NONE = new ColumnDefaults(field -> null);

  /** For the fields of a table's current schema that a record lacks. */
  public static final ColumnDefaults FOR_WRITES =
      new ColumnDefaults(IcebergLibrary.INSTANCE::writeDefault);

  private static final String INITIAL = "initial-default";

  /**
   * The defaults that the library's schemas have no place for travel in this table property. It
   * exists only in memory, since a table with such defaults is read-only.
   */
  private static final String BESIDE_SCHEMAS = "nifi.initial-defaults";

  private final Source source;

  private ColumnDefaults(Source source) {
    this.source = source;
  }

  /**
   * For the fields that a data file lacks. They are found by id, so they may be of any projection.
   */
  public static ColumnDefaults initial(Table table) {
    JsonNode beside =
        JsonUtil.parse(table.properties().getOrDefault(BESIDE_SCHEMAS, "{}"), json -> json);
    Collection<Schema> history = table.schemas().values();
    Map<Integer, Optional<JsonNode>> found = new ConcurrentHashMap<>();
    return new ColumnDefaults(
        field ->
            found
                .computeIfAbsent(
                    field.fieldId(),
                    id ->
                        beside.has(id.toString())
                            ? Optional.of(beside.get(id.toString()))
                            : inSchemas(history, field))
                .orElse(null));
  }

  /**
   * An initial default never changes, but it is widened with its column, and the float 0.1 is not
   * the double 0.1. So a schema in which the field has the same type is preferred.
   */
  private static Optional<JsonNode> inSchemas(Collection<Schema> history, NestedField field) {
    return history.stream()
        .map(schema -> schema.findField(field.fieldId()))
        .filter(Objects::nonNull)
        .max(Comparator.comparing(known -> known.type().equals(field.type())))
        .map(IcebergLibrary.INSTANCE::initialDefault);
  }

  /**
   * Takes the defaults that the library cannot parse out of a metadata file's schemas, and keeps
   * them for {@link #initial}. Returns whether there were any, in which case a commit would erase
   * them.
   */
  public static boolean keepBesideSchemas(ObjectNode metadata, Predicate<JsonNode> unparsable) {
    ObjectNode defaults = metadata.objectNode();
    boolean any = false;
    for (String key : ImmutableList.of("schema", "schemas")) {
      any |= takeOut(metadata.path(key), unparsable, defaults);
    }
    if (!defaults.isEmpty()) {
      metadata.withObjectProperty("properties").put(BESIDE_SCHEMAS, defaults.toString());
    }
    return any;
  }

  private static boolean takeOut(
      JsonNode node, Predicate<JsonNode> unparsable, ObjectNode defaults) {
    boolean any = false;
    for (String key : ImmutableList.of(INITIAL, "write-default")) {
      if (node.has(key) && unparsable.test(node.get(key))) {
        JsonNode value = ((ObjectNode) node).remove(key);
        if (key.equals(INITIAL)) {
          defaults.set(node.path("id").asText(), value);
        }
        any = true;
      }
    }
    for (JsonNode child : node) {
      any |= takeOut(child, unparsable, defaults);
    }
    return any;
  }

  public boolean has(NestedField field) {
    return source.jsonOf(field) != null;
  }

  /** A new generic value for a field, or null if it has no default. */
  public @Nullable Object valueOf(NestedField field) {
    JsonNode json = source.jsonOf(field);
    try {
      return value(field.type(), json);
    } catch (IllegalArgumentException | DateTimeException e) {
      throw Fault.permanent(
          ErrorCode.DAMAGED,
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
    switch (TypeKind.of(type)) {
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
      case TIMESTAMP:
        // A date column that was promoted to a timestamp keeps its default.
        return TimestampCodec.of(type)
            .value(
                json.asText().contains("T")
                    ? TimestampCodec.of(type).inUtc((Long) SingleValueParser.fromJson(type, json))
                    : LocalDate.parse(json.asText()).atStartOfDay());
      case FIXED:
        return ByteBuffers.toByteArray((ByteBuffer) SingleValueParser.fromJson(type, json));
      default:
        return IdentityPartitionConverters.convertConstant(
            type, SingleValueParser.fromJson(type, json));
    }
  }

  private interface Source {
    @Nullable
    JsonNode jsonOf(NestedField field);
  }
}
