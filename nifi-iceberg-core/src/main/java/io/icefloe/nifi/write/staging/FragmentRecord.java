package io.icefloe.nifi.write.staging;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.commit.GroupStart;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import javax.annotation.Nullable;

/**
 * The JSON file that marks one fragment as staged. It is written after the payload, so a readable
 * record implies a complete payload. Version 1 records lack the fields of {@link FragmentOrigin},
 * and never belong to a declared group. See docs/contributing/staging.md.
 */
public final class FragmentRecord {
  static final Comparator<FragmentRecord> BY_ARRIVAL =
      Comparator.<FragmentRecord>comparingLong(fragment -> fragment.json.path("queued").asLong())
          .thenComparingLong(fragment -> fragment.json.path("queueIndex").asLong())
          .thenComparing(FragmentRecord::start, GroupStart.ORDER);

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int VERSION = 2;

  /** Only the changes of a partial update have this version, so older releases open all others. */
  private static final int PARTIAL_VERSION = 3;

  private static final String CHECKSUM = "checksum";

  private final String path;
  private final JsonNode json;

  private FragmentRecord(String path, JsonNode json) {
    this.path = path;
    this.json = json;
  }

  static FragmentRecord of(
      String path,
      FragmentId fragmentId,
      FragmentOrigin origin,
      Payload payload,
      RecordCounts counts) {
    ObjectNode json =
        JSON.createObjectNode()
            .put("version", payload.partial ? PARTIAL_VERSION : VERSION)
            .put("identifier", fragmentId.identifier)
            .put("index", fragmentId.index)
            .put("count", fragmentId.count)
            .put("declared", fragmentId.declared)
            .put("content", origin.content)
            .put("page", origin.page)
            .put("queued", origin.queued)
            .put("queueIndex", origin.queueIndex)
            .put("entered", fragmentId.entryDate)
            .put("written", System.currentTimeMillis())
            .put("records", counts.records())
            .put("invalid", counts.invalid())
            .put("firstReason", counts.firstReason());
    json.putObject("payload")
        .put("path", payload.path)
        .put("length", payload.length)
        .put("checksum", payload.checksum)
        .put("specId", payload.specId);
    json.put(CHECKSUM, checksum(json));
    return new FragmentRecord(path, json);
  }

  /**
   * Returns null for a record that is still being written, that a crash cut short, or that is
   * damaged. Its fragment then counts as missing, and can be sent again.
   */
  static @Nullable FragmentRecord parse(String path, byte[] content) {
    JsonNode json;
    try {
      json = JSON.readTree(new String(content, StandardCharsets.UTF_8));
    } catch (JsonProcessingException e) {
      return null;
    }
    if (!json.isObject() || (json.has(CHECKSUM) && json.get(CHECKSUM).asLong() != checksum(json))) {
      return null;
    }
    int version = json.path("version").asInt();
    if (version < 1 || version > PARTIAL_VERSION) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          path
              + " was staged by a newer release of this bundle. Install the newer release"
              + " again.");
    }
    return new FragmentRecord(path, json);
  }

  private static long checksum(JsonNode record) {
    String others = record.<ObjectNode>deepCopy().without(CHECKSUM).toString();
    return Hashing.crc32().hashString(others, StandardCharsets.UTF_8).padToLong();
  }

  byte[] toBytes() {
    return json.toString().getBytes(StandardCharsets.UTF_8);
  }

  String path() {
    return path;
  }

  /** The hash of its FlowFile's content, or null in a record of version 1. */
  public @Nullable String content() {
    return json.path("content").textValue();
  }

  /**
   * The page of a database extract, as in {@link FragmentOrigin}, or null in a version 1 record.
   */
  public @Nullable String page() {
    return json.path("page").textValue();
  }

  public HashCode member() {
    return id().member(content());
  }

  public FragmentId id() {
    return new FragmentId(
        json.path("identifier").asText(),
        json.path("index").asLong(),
        json.path("count").asInt(),
        json.path("entered").asLong(),
        json.path("declared").asBoolean());
  }

  public GroupStart start() {
    return new GroupStart(json.path("entered").asLong(), json.path("written").asLong());
  }

  public RecordCounts counts() {
    return new RecordCounts(
        json.path("records").asLong(),
        json.path("invalid").asLong(),
        json.path("firstReason").textValue());
  }

  public Payload payload() {
    JsonNode payload = json.path("payload");
    return new Payload(
        payload.path("path").asText(),
        payload.path("length").asLong(),
        payload.hasNonNull(CHECKSUM) ? payload.path(CHECKSUM).asLong() : null,
        payload.hasNonNull("specId") ? payload.path("specId").asInt() : null,
        json.path("version").asInt() == PARTIAL_VERSION);
  }
}
