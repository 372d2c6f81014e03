package io.icefloe.nifi.table;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Preconditions;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.ByteArrayInputStream;
import java.io.CharConversionException;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.zip.GZIPInputStream;
import java.util.zip.ZipException;
import javax.annotation.Nullable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser.Codec;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.util.JsonUtil;

/**
 * A table's metadata JSON as the library has parsed it, and whether a commit on top of it is safe.
 */
public final class MetadataFile {
  private final TableMetadata metadata;
  private final @Nullable String whyReadOnly;

  public MetadataFile(TableMetadata metadata, @Nullable String whyReadOnly) {
    this.metadata = metadata;
    this.whyReadOnly = whyReadOnly;
  }

  public static MetadataFile read(InputFile file) {
    try (InputStream in = open(file)) {
      return parse(file.location(), JsonUtil.mapper().readTree(in));
    } catch (JsonProcessingException
        | ZipException
        | EOFException
        | CharConversionException
        | IllegalArgumentException
        | ValidationException e) {
      throw Fault.permanent(
          ErrorCode.DAMAGED,
          String.format(
              "this bundle cannot read the metadata file %s (%s). If it is damaged, restore it or"
                  + " register the table at an earlier metadata file.",
              file.location(), Fault.describe(e)),
          e);
    } catch (IOException e) {
      throw new UncheckedIOException("Failed to read " + file.location(), e);
    }
  }

  /** Parses the content of a metadata file, wherever it has come from. May change the JSON. */
  public static MetadataFile parse(String location, JsonNode json) {
    Preconditions.checkArgument(json.isObject(), "it is not a JSON object");
    refuseEncryption(json);
    fillInMainBranch(json);
    return IcebergLibrary.INSTANCE.parseMetadata(location, (ObjectNode) json);
  }

  private static void refuseEncryption(JsonNode json) {
    if (!json.path("encryption-keys").isEmpty()
        || json.path("properties").has("encryption.key-id")) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "the table uses Iceberg's table encryption, which this bundle does not support. Use an engine that has its keys.");
    }
  }

  /** Some writers list no main branch, and Iceberg would then expire the current snapshot. */
  private static void fillInMainBranch(JsonNode json) {
    long current = json.path("current-snapshot-id").asLong(-1);
    if (current != -1 && json.path("refs").isObject()) {
      ObjectNode refs = (ObjectNode) json.get("refs");
      refs.putIfAbsent(
          SnapshotRef.MAIN_BRANCH,
          refs.objectNode().put("snapshot-id", current).put("type", "branch"));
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

  /** Throws if the file belongs to another table than the one that was loaded under its name. */
  public void checkSameTable(@Nullable String knownUuid) {
    if (!Objects.equals(knownUuid, metadata.uuid())) {
      throw Fault.temporary(
          "the table was dropped and created again while it was in use. Check that it is"
              + " the right table, and try again.");
    }
  }

  /** Throws if a commit on top of this file would damage the table. */
  public void checkWritable() {
    if (whyReadOnly != null) {
      throw Fault.permanent(ErrorCode.UNSUPPORTED, whyReadOnly);
    }
  }
}
