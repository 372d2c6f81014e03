package io.icefloe.nifi.catalog.rest;

import com.fasterxml.jackson.annotation.JsonCreator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.MissingNode;
import com.google.common.collect.Streams;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.MetadataFile;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.rest.RESTResponse;

/**
 * What a REST catalog sends for a table. It is kept as JSON, so that the metadata gets the checks
 * of {@link MetadataFile}.
 */
final class TableReply implements RESTResponse {
  private final JsonNode json;

  @JsonCreator(mode = JsonCreator.Mode.DELEGATING)
  TableReply(JsonNode json) {
    this.json = json;
  }

  @Override
  public void validate() {}

  String metadataLocation() {
    return json.path("metadata-location").asText("");
  }

  MetadataFile metadata() {
    try {
      return MetadataFile.parse(metadataLocation(), json.path("metadata"));
    } catch (IllegalArgumentException | ValidationException e) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "this bundle cannot read the metadata that the catalog sent (" + Fault.describe(e) + ").",
          e);
    }
  }

  /**
   * The table's settings, under those of the storage credential with the longest prefix of {@code
   * location}.
   */
  Map<String, String> config(String location) {
    Map<String, String> config = new HashMap<>();
    // A catalog may spell its prefixes with s3a://, or be as brief as "s3".
    Comparator<JsonNode> fit =
        Comparator.comparingInt(
            credential -> {
              String prefix = credential.path("prefix").asText();
              return asS3(location).startsWith(asS3(prefix)) ? prefix.length() : -1;
            });
    JsonNode credential =
        Streams.stream(json.path("storage-credentials"))
            .filter(each -> each.path("prefix").asText().startsWith("s3"))
            .max(fit)
            .orElse(MissingNode.getInstance());
    for (JsonNode settings : List.of(json.path("config"), credential.path("config"))) {
      settings
          .properties()
          .forEach(setting -> config.put(setting.getKey(), setting.getValue().asText()));
    }
    return config;
  }

  private static String asS3(String location) {
    return location.replaceFirst("^s3[an]:", "s3:");
  }

  /** The same without the metadata, which can be large, for a holder of the keys. */
  TableReply onlyConfig() {
    return new TableReply(
        JsonNodeFactory.instance
            .objectNode()
            .setAll(
                Map.of(
                    "config",
                    json.path("config"),
                    "storage-credentials",
                    json.path("storage-credentials"))));
  }
}
