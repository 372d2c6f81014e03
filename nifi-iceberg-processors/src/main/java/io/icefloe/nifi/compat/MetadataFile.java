package io.icefloe.nifi.compat;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.fault.Fault;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableMetadataParser.Codec;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.JsonUtil;

/**
 * A table's metadata JSON, read with an eye for what newer writers put in it. What Iceberg 1.1.0
 * cannot parse is repaired or explained, and what its next commit would drop makes the table
 * read-only.
 */
public final class MetadataFile {
  /** The top-level keys that 1.1.0 writes back. It silently drops any other. */
  private static final Set<String> KEPT =
      ImmutableSet.of(
          "format-version",
          "table-uuid",
          "location",
          "last-sequence-number",
          "last-updated-ms",
          "last-column-id",
          "schema",
          "schemas",
          "current-schema-id",
          "partition-spec",
          "partition-specs",
          "default-spec-id",
          "last-partition-id",
          "default-sort-order-id",
          "sort-orders",
          "properties",
          "current-snapshot-id",
          "refs",
          "snapshots",
          "snapshot-log",
          "metadata-log",
          "statistics");

  private static final Set<String> TYPE_KEYS = ImmutableSet.of("type", "element", "key", "value");
  private static final Pattern DECIMAL =
      Pattern.compile("decimal\\(\\s*(\\d+)\\s*,\\s*(\\d+)\\s*\\)");

  /** The public forms would lose the location or parse twice. */
  private static final DynMethods.StaticMethod FROM_JSON =
      DynMethods.builder("fromJson")
          .hiddenImpl(TableMetadataParser.class, String.class, JsonNode.class)
          .buildStatic();

  private final TableMetadata metadata;
  private final @Nullable String whyReadOnly;

  private MetadataFile(TableMetadata metadata, @Nullable String whyReadOnly) {
    this.metadata = metadata;
    this.whyReadOnly = whyReadOnly;
  }

  public static MetadataFile read(InputFile file) {
    boolean zipped = Codec.fromFileName(file.location()) == Codec.GZIP;
    try (InputStream raw = file.newStream();
        InputStream in = zipped ? new GZIPInputStream(raw) : raw) {
      JsonNode json = JsonUtil.mapper().readTree(in);
      Preconditions.checkArgument(json.isObject(), "it is not a JSON object");
      return parse(file.location(), (ObjectNode) json);
    } catch (JsonProcessingException | IllegalArgumentException e) {
      throw Fault.permanent(
          String.format(
              "Iceberg 1.1 cannot read the metadata file %s (%s). If it is damaged, restore it or"
                  + " register the table at an earlier metadata file.",
              file.location(), e.getMessage()),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to read " + file.location(), e);
    }
  }

  public TableMetadata metadata() {
    return metadata;
  }

  /** Throws if a commit on top of this file would damage the table. */
  public void checkWritable() {
    if (whyReadOnly != null) {
      throw Fault.permanent(whyReadOnly);
    }
  }

  private static MetadataFile parse(String location, ObjectNode json) {
    int version = JsonUtil.getInt("format-version", json);
    if (version > 2) {
      throw Fault.permanent(
          "the table has format version "
              + version
              + ", and Iceberg 1.1 reads versions 1 and 2. Copy it to a table created with"
              + " format-version=2.");
    }
    fillInOptionalKeys(json);
    respellDecimals(json.path("schema"));
    respellDecimals(json.path("schemas"));
    Schema schema = currentSchema(json);
    checkPartitionSources(json, schema);
    String whyReadOnly = dropBrokenSortOrders(json, schema);
    for (Map.Entry<String, JsonNode> entry : json.properties()) {
      JsonNode value = entry.getValue();
      if (!KEPT.contains(entry.getKey()) && !(value.isContainerNode() && value.isEmpty())) {
        whyReadOnly =
            "the table's metadata holds \""
                + entry.getKey()
                + "\", which a commit by Iceberg 1.1 would erase, so it can be read but not"
                + " written here. Remove that with the engine that added it, or write to another"
                + " table.";
      }
    }
    return new MetadataFile(FROM_JSON.invoke(location, json), whyReadOnly);
  }

  /** PyIceberg and Iceberg 1.8.0 leave these out of an empty table. Unnecessary from 1.4.0. */
  private static void fillInOptionalKeys(ObjectNode json) {
    json.properties().removeIf(entry -> entry.getValue().isNull());
    json.putIfAbsent("current-snapshot-id", json.numberNode(-1L));
    json.putIfAbsent("properties", json.objectNode());
    json.putIfAbsent("snapshots", json.arrayNode());
  }

  /** The specification allows decimal(9,2), but 1.1.0 needs the space. Unnecessary from 1.2.0. */
  private static void respellDecimals(JsonNode node) {
    for (String key : TYPE_KEYS) {
      Matcher decimal = DECIMAL.matcher(node.path(key).asText());
      if (decimal.matches()) {
        ((ObjectNode) node).put(key, decimal.replaceFirst("decimal($1, $2)"));
      }
    }
    node.forEach(MetadataFile::respellDecimals);
  }

  private static Schema currentSchema(ObjectNode json) {
    for (JsonNode schema : json.path("schemas")) {
      if (schema.path("schema-id").equals(json.path("current-schema-id"))) {
        return SchemaParser.fromJson(schema);
      }
    }
    return SchemaParser.fromJson(JsonUtil.get("schema", json));
  }

  /** Scans and commits would meet a null pointer. Unnecessary from 1.10.0. */
  private static void checkPartitionSources(ObjectNode json, Schema schema) {
    for (JsonNode spec : json.path("partition-specs")) {
      JsonNode field = droppedSource(spec, schema);
      if (field != null) {
        throw Fault.permanent(
            String.format(
                "the partition field \"%s\" of spec %s comes from a column that was dropped, and"
                    + " Iceberg 1.1 can neither scan nor write such a table. Copy it to a new table"
                    + " with a newer engine.",
                field.path("name").asText(), spec.path("spec-id")));
      }
    }
  }

  /** Reading needs no former sort order, but 1.1.0 fails on them. Unnecessary from 1.2.0. */
  private static @Nullable String dropBrokenSortOrders(ObjectNode json, Schema schema) {
    return Iterables.removeIf(
            json.path("sort-orders"), order -> droppedSource(order, schema) != null)
        ? "a former sort order of the table names a column that was dropped, and a commit by"
            + " Iceberg 1.1 would erase that order, so the table can be read but not written here."
            + " Write to another table."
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
