package io.icefloe.nifi.write.overwrite;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import java.time.ZoneId;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;

/** A filter with the values that it was bound to, as text that can be kept with a snapshot. */
final class FilterText {
  private static final ObjectMapper JSON = new ObjectMapper();

  /** A longer filter is kept as its hash, and then counts as overlapping every other. */
  private static final int LONGEST = 2000;

  private final RowFilter filter;
  private final String text;
  private final String hash;

  FilterText(String condition, Schema schema, Function<String, String> bindings, ZoneId zone) {
    ObjectNode json = JSON.createObjectNode().put("filter", condition).put("zone", zone.getId());
    ObjectNode values = json.putObject("values");
    this.filter =
        RowFilter.parse(
            condition,
            schema,
            name -> {
              String value = bindings.apply(name);
              values.put(name, value);
              return value;
            },
            zone);
    String whole = json.toString();
    this.hash = Hashing.sha256().hashUnencodedChars(whole).toString();
    this.text = whole.length() <= LONGEST ? whole : hash;
  }

  /**
   * Parses stored text back into a filter. Returns null if the text is a hash or not a filter, or
   * if the filter no longer fits the schema.
   */
  static @Nullable RowFilter parse(String text, Schema schema) {
    if (!text.startsWith("{")) {
      return null;
    }
    try {
      JsonNode json = JSON.readTree(text);
      return RowFilter.parse(
          json.path("filter").asText(),
          schema,
          name -> json.path("values").path(name).textValue(),
          ZoneId.of(json.path("zone").asText()));
    } catch (JsonProcessingException | Fault e) {
      return null;
    }
  }

  RowFilter filter() {
    return filter;
  }

  String text() {
    return text;
  }

  String hash() {
    return hash;
  }
}
