package io.icefloe.nifi.write.staging;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.commit.Start;
import io.icefloe.nifi.fault.Fault;
import java.nio.charset.StandardCharsets;
import javax.annotation.Nullable;

/** The record that one fragment is staged. It is written last, so its payload is whole. */
public final class Fragment {
  private static final ObjectMapper JSON = new ObjectMapper();
  private static final int VERSION = 1;

  private final String path;
  private final JsonNode json;

  private Fragment(String path, JsonNode json) {
    this.path = path;
    this.json = json;
  }

  static Fragment of(String path, Slot slot, Payload payload, Tally tally) {
    ObjectNode json =
        JSON.createObjectNode()
            .put("version", VERSION)
            .put("identifier", slot.identifier)
            .put("index", slot.index)
            .put("count", slot.count)
            .put("entered", slot.entryDate)
            .put("written", System.currentTimeMillis())
            .put("records", tally.records())
            .put("invalid", tally.invalid())
            .put("firstReason", tally.firstReason());
    json.putObject("payload")
        .put("path", payload.path)
        .put("length", payload.length)
        .put("specId", payload.specId);
    return new Fragment(path, json);
  }

  /** Returns null for a record that is still being written, or that a crash cut short. */
  static @Nullable Fragment parse(String path, byte[] content) {
    JsonNode json;
    try {
      json = JSON.readTree(new String(content, StandardCharsets.UTF_8));
    } catch (JsonProcessingException e) {
      return null;
    }
    if (json.isMissingNode()) {
      return null;
    }
    if (json.path("version").asInt() != VERSION) {
      throw Fault.permanent(
          path + " was staged by a newer release of this bundle. Install that release again.");
    }
    return new Fragment(path, json);
  }

  byte[] toBytes() {
    return json.toString().getBytes(StandardCharsets.UTF_8);
  }

  String path() {
    return path;
  }

  Slot slot() {
    return new Slot(
        json.path("identifier").asText(),
        json.path("index").asInt(),
        json.path("count").asInt(),
        json.path("entered").asLong());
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
        payload.hasNonNull("specId") ? payload.path("specId").asInt() : null);
  }
}
