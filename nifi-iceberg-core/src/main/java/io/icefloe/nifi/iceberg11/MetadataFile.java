package io.icefloe.nifi.iceberg11;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.InitialDefaults;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import javax.annotation.Nullable;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableMetadataParser.Codec;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.JsonUtil;

/**
 * A table's metadata JSON, read with an eye for what newer writers put in it. What Iceberg 1.1.0
 * cannot parse is repaired or explained, and what its next commit would drop makes the table
 * read-only.
 */
public final class MetadataFile {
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
    try (InputStream in = open(file)) {
      JsonNode json = JsonUtil.mapper().readTree(in);
      Preconditions.checkArgument(json.isObject(), "it is not a JSON object");
      return parse(file.location(), (ObjectNode) json);
    } catch (JsonProcessingException
        | ZipException
        | EOFException
        | CharConversionException
        | IllegalArgumentException
        | ValidationException e) {
      throw Fault.permanent(
          String.format(
              "Iceberg 1.1 cannot read the metadata file %s (%s). If it is damaged, restore it or"
                  + " register the table at an earlier metadata file.",
              file.location(), Fault.describe(e)),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to read " + file.location(), e);
    }
  }

  /** Visits every text in the file, at any depth and under any key. */
  public static void forEachText(InputFile file, Consumer<String> visitor) {
    try (InputStream in = open(file);
        JsonParser json = JsonUtil.factory().createParser(in)) {
      for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
        if (token == JsonToken.VALUE_STRING) {
          visitor.accept(json.getText());
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to read " + file.location(), e);
    }
  }

  /** The file's JSON, unpacked if its name says that it is compressed. */
  public static InputStream open(InputFile file) throws IOException {
    if (Codec.fromFileName(file.location()) != Codec.GZIP) {
      return file.newStream();
    }
    try (InputStream packed = file.newStream()) {
      return new GZIPInputStream(new ByteArrayInputStream(ByteStreams.toByteArray(packed)));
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
    String unknown = MetadataKeys.firstUnknown(json);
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
              + " written here. Remove that with the engine that added it, or write to another"
              + " table.";
    }
    InitialDefaults.keepIn(json);
    return new MetadataFile(FROM_JSON.invoke(location, json), whyReadOnly);
  }

  /**
   * Iceberg 1.1.0 insists on keys that other writers leave out. Without an operation it would drop
   * a snapshot's whole summary, and without the main branch it would expire the current snapshot.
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
    long current = json.get("current-snapshot-id").asLong();
    if (current != -1 && json.path("refs").isObject()) {
      ((ObjectNode) json.get("refs"))
          .putIfAbsent(
              SnapshotRef.MAIN_BRANCH,
              json.objectNode().put("snapshot-id", current).put("type", "branch"));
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
