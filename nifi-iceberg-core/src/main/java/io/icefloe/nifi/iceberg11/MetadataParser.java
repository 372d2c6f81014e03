package io.icefloe.nifi.iceberg11;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.MetadataFile;
import io.icefloe.nifi.table.MetadataKeys;
import io.icefloe.nifi.table.types.ColumnDefaults;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.util.JsonUtil;

/**
 * Parses table metadata that newer writers may have produced. JSON that Iceberg 1.1.0 cannot parse
 * is repaired in memory, or else refused with an explanation. If a commit by 1.1.0 would drop part
 * of the metadata, the table is marked read-only.
 */
final class MetadataParser {
  private static final Set<String> TYPE_KEYS = ImmutableSet.of("type", "element", "key", "value");
  private static final Pattern DECIMAL =
      Pattern.compile("decimal\\(\\s*(\\d+)\\s*,\\s*(\\d+)\\s*\\)");

  /** A hidden overload, because the public ones lose the file's location or parse it again. */
  private static final DynMethods.StaticMethod FROM_JSON =
      DynMethods.builder("fromJson")
          .hiddenImpl(TableMetadataParser.class, String.class, JsonNode.class)
          .buildStatic();

  private MetadataParser() {}

  static MetadataFile parse(String location, ObjectNode json) {
    int version = JsonUtil.getInt("format-version", json);
    if (version > 2) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "the table has format version "
              + version
              + ", and Iceberg 1.1 reads versions 1 and 2. For version 3, "
              + IcebergLibrary.USE_LATEST_NAR
              + ".");
    }
    String unknown = MetadataKeys.COMMON.firstUnknown(json);
    fillInOptionalKeys(json);
    respellDecimals(json.path("schema"));
    respellDecimals(json.path("schemas"));
    Schema schema = currentSchema(json);
    checkPartitionSources(json, schema);
    String whyReadOnly = dropBrokenSortOrders(json, schema);
    if (unknown != null) {
      whyReadOnly =
          "the table's metadata holds \""
              + unknown
              + "\", which a commit by Iceberg 1.1 would erase, so it can be read but not"
              + " written here. For partition statistics and column defaults, "
              + IcebergLibrary.USE_LATEST_NAR
              + ". Otherwise remove it with the engine that added it.";
    }
    ColumnDefaults.keepBesideSchemas(json, value -> true);
    return new MetadataFile(FROM_JSON.invoke(location, json), whyReadOnly);
  }

  /**
   * Iceberg 1.1.0 insists on keys that other writers leave out. Without an operation it would drop
   * a snapshot's whole summary.
   */
  private static void fillInOptionalKeys(ObjectNode json) {
    json.putIfAbsent("current-snapshot-id", json.numberNode(-1L));
    json.putIfAbsent("properties", json.objectNode());
    json.putIfAbsent("snapshots", json.arrayNode());
    for (JsonNode snapshot : json.get("snapshots")) {
      if (snapshot.path("summary").isObject()) {
        ((ObjectNode) snapshot.get("summary"))
            .putIfAbsent("operation", json.textNode(DataOperations.OVERWRITE));
      }
    }
  }

  /** The specification allows decimal(9,2), but 1.1.0 needs the space. Unnecessary from 1.2.0. */
  private static void respellDecimals(JsonNode node) {
    for (String key : TYPE_KEYS) {
      Matcher decimal = DECIMAL.matcher(node.path(key).asText());
      if (decimal.matches()) {
        ((ObjectNode) node).put(key, decimal.replaceFirst("decimal($1, $2)"));
      }
    }
    node.forEach(MetadataParser::respellDecimals);
  }

  private static Schema currentSchema(ObjectNode json) {
    for (JsonNode schema : json.path("schemas")) {
      if (schema.path("schema-id").equals(json.path("current-schema-id"))) {
        return SchemaParser.fromJson(schema);
      }
    }
    return SchemaParser.fromJson(JsonUtil.get("schema", json));
  }

  /**
   * Refuses a spec whose source column was dropped, on which scans and commits would throw a
   * NullPointerException. Unnecessary from 1.10.0.
   */
  private static void checkPartitionSources(ObjectNode json, Schema schema) {
    for (JsonNode spec : json.path("partition-specs")) {
      JsonNode field = droppedSource(spec, schema);
      if (field != null) {
        throw Fault.permanent(
            ErrorCode.UNSUPPORTED,
            String.format(
                "the partition field \"%s\" of spec %s comes from a column that was dropped, and"
                    + " Iceberg 1.1 can neither scan nor write such a table. To use it, %s.",
                field.path("name").asText(), spec.path("spec-id"), IcebergLibrary.USE_LATEST_NAR));
      }
    }
  }

  /**
   * Removes old sort orders that name a dropped column, which 1.1.0 fails to parse and reads do not
   * need. Returns why the table is then read-only, or null if none was removed. Unnecessary from
   * 1.2.0.
   */
  private static @Nullable String dropBrokenSortOrders(ObjectNode json, Schema schema) {
    return Iterables.removeIf(
            json.path("sort-orders"), order -> droppedSource(order, schema) != null)
        ? "a former sort order of the table names a column that was dropped, and a commit by"
            + " Iceberg 1.1 would erase that order, so the table can be read but not written here."
            + " To write it, "
            + IcebergLibrary.USE_LATEST_NAR
            + "."
        : null;
  }

  private static @Nullable JsonNode droppedSource(JsonNode specOrOrder, Schema schema) {
    for (JsonNode field : specOrOrder.path("fields")) {
      if (schema.findField(field.path("source-id").asInt()) == null) {
        return field;
      }
    }
    return null;
  }
}
