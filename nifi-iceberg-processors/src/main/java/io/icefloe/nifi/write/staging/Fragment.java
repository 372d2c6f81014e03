package io.icefloe.nifi.write.staging;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.commit.Start;
import io.icefloe.nifi.fault.Fault;
import java.nio.charset.StandardCharsets;
import java.util.Comparator;
import javax.annotation.Nullable;

/**
 * The record that one fragment is staged. It is written last, so its payload is whole. A record of
 * version 1 lacks what {@link Arrival} gives, and is never of a declared group.
 */
public final class Fragment {
  static final Comparator<Fragment> BY_ARRIVAL =
      Comparator.<Fragment>comparingLong(fragment -> fragment.json.path("queued").asLong())
          .thenComparingLong(fragment -> fragment.json.path("queueIndex").asLong())
          .thenComparing(Fragment::start, Start.ORDER);

  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int VERSION = 2;
  private static final String CHECKSUM = "checksum";

  private final String path;
  private final JsonNode json;

  private Fragment(String path, JsonNode json) {
    this.path = path;
    this.json = json;
  }

  static Fragment of(String path, Slot slot, Arrival arrival, Payload payload, Tally tally) {
    ObjectNode json =
        JSON.createObjectNode()
            .put("version", VERSION)
            .put("identifier", slot.identifier)
            .put("index", slot.index)
            .put("count", slot.count)
            .put("declared", slot.declared)
            .put("content", arrival.content)
            .put("page", arrival.page)
            .put("queued", arrival.queued)
            .put("queueIndex", arrival.queueIndex)
            .put("entered", slot.entryDate)
            .put("written", System.currentTimeMillis())
            .put("records", tally.records())
            .put("invalid", tally.invalid())
            .put("firstReason", tally.firstReason());
    json.putObject("payload")
        .put("path", payload.path)
        .put("length", payload.length)
        .put("checksum", payload.checksum)
        .put("specId", payload.specId);
    json.put(CHECKSUM, checksum(json));
    return new Fragment(path, json);
  }

  /**
   * Returns null for a record that is still being written, that a crash cut short, or that is
   * damaged. Its fragment then counts as missing, and can be sent again.
   */
  static @Nullable Fragment parse(String path, byte[] content) {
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
    if (version < 1 || version > VERSION) {
      throw Fault.permanent(
          path + " was staged by a newer release of this bundle. Install that release again.");
    }
    return new Fragment(path, json);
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

  /** Null in a record of version 1. */
  public @Nullable String page() {
    return json.path("page").textValue();
  }

  public HashCode member() {
    return slot().member(content());
  }

  public Slot slot() {
    return new Slot(
        json.path("identifier").asText(),
        json.path("index").asLong(),
        json.path("count").asInt(),
        json.path("entered").asLong(),
        json.path("declared").asBoolean());
  }

  public Start start() {
    return new Start(json.path("entered").asLong(), json.path("written").asLong());
  }

  public Tally tally() {
    return new Tally(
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
        payload.hasNonNull("specId") ? payload.path("specId").asInt() : null);
  }
}
