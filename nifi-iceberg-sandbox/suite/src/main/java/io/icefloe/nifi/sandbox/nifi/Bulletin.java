package io.icefloe.nifi.sandbox.nifi;

import com.fasterxml.jackson.databind.JsonNode;

/**
 * A message on the canvas.
 *
 * @param id higher for a later bulletin
 * @param source the name of the component that posted it
 */
public record Bulletin(long id, String source, String level, String message) {
  static Bulletin of(JsonNode json) {
    return new Bulletin(
        json.get("id").asLong(),
        json.path("sourceName").asText(),
        json.get("level").asText(),
        json.get("message").asText());
  }

  public boolean isError() {
    return level.equals("ERROR");
  }
}
