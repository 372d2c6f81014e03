package io.icefloe.nifi.scan.split;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.fault.Fault;

/** The versioned JSON of state and descriptors. The names of the fields are the stored format. */
final class VersionedJson {
  private static final int VERSION = 1;
  private static final ObjectMapper MAPPER =
      new ObjectMapper()
          .setVisibility(PropertyAccessor.ALL, Visibility.NONE)
          .setVisibility(PropertyAccessor.FIELD, Visibility.ANY)
          .setDefaultSetterInfo(JsonSetter.Value.forValueNulls(Nulls.FAIL))
          .setSerializationInclusion(JsonInclude.Include.NON_NULL);

  private VersionedJson() {}

  static String write(Object value) {
    ObjectNode fields = MAPPER.valueToTree(value);
    return MAPPER.createObjectNode().put("version", VERSION).setAll(fields).toString();
  }

  /** For its faults, takes what the text should be and what to do if it is not. */
  static <T> T read(String text, Class<T> type, String what, String advice) {
    try {
      JsonNode json = MAPPER.readTree(text);
      if (!json.has("version")) {
        throw Fault.permanent(what + " has no version number. " + advice);
      }
      JsonNode version = ((ObjectNode) json).remove("version");
      if (!version.isInt() || version.intValue() != VERSION) {
        throw Fault.permanent(
            String.format(
                "%s has version %s, and this bundle reads version %d. Install the bundle that wrote"
                    + " it. %s",
                what, version, VERSION, advice));
      }
      return MAPPER.treeToValue(json, type);
    } catch (JsonProcessingException e) {
      throw Fault.permanent(
          what + " cannot be read (" + e.getOriginalMessage() + "). " + advice, e);
    }
  }
}
