package io.icefloe.nifi.scan.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.databind.DatabindException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.hash.Hashing;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.apache.iceberg.util.JsonUtil;

/** The versioned JSON of state and descriptors. The names of the fields are the stored format. */
public final class VersionedJson {
  private static final int VERSION = 1;

  /** Version 2 adds a checksum. Only descriptors have it, as other processors can change them. */
  private static final int WITH_CHECKSUM = 2;

  private static final String CHECKSUM = "checksum";

  /**
   * Limits the heap that parsing takes, at up to a hundred bytes for each name, value and bracket.
   * It allows for about 200,000 files.
   */
  private static final int MAX_TOKENS = 2_000_000;

  private static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxTokenCount(MAX_TOKENS)
                          .maxStringLength(8 << 20)
                          .build())
                  .build())
          .setVisibility(PropertyAccessor.ALL, Visibility.NONE)
          .setVisibility(PropertyAccessor.FIELD, Visibility.ANY)
          .setDefaultSetterInfo(JsonSetter.Value.forValueNulls(Nulls.FAIL))
          .setSerializationInclusion(JsonInclude.Include.NON_NULL);

  private VersionedJson() {}

  public static String write(Object value) {
    ObjectNode fields = MAPPER.valueToTree(value);
    return MAPPER.createObjectNode().put("version", VERSION).setAll(fields).toString();
  }

  static String writeWithChecksum(Object value) {
    // The JSON is parsed first, so that the checksum sees numbers as the reader will print them.
    ObjectNode json = (ObjectNode) JsonUtil.parse(write(value), parsed -> parsed);
    json.put("version", WITH_CHECKSUM);
    return json.put(CHECKSUM, checksum(json)).toString();
  }

  /**
   * Parses a stored value. A fault names the value as {@code what}, and ends with {@code advice}.
   */
  static <T> T read(InputStream text, Class<T> type, String what, String advice) {
    return read(text, VERSION, type, what, advice);
  }

  static <T> T readWithChecksum(InputStream text, Class<T> type, String what, String advice) {
    return read(text, WITH_CHECKSUM, type, what, advice);
  }

  private static <T> T read(
      InputStream text, int newest, Class<T> type, String what, String advice) {

    try {
      JsonNode json = MAPPER.readTree(text);
      if (!json.has("version")) {
        throw Fault.permanent(ErrorCode.BAD_CONTENT, what + " has no version number. " + advice);
      }
      ObjectNode fields = (ObjectNode) json;
      JsonNode version = fields.get("version");
      if (!version.isInt() || version.intValue() < VERSION || version.intValue() > newest) {
        throw Fault.permanent(
            ErrorCode.UNSUPPORTED,
            String.format(
                "%s has version %s, and this bundle reads up to version %d. Install the bundle that wrote"
                    + " it. %s",
                what, version, newest, advice));
      }
      JsonNode stated = fields.remove(CHECKSUM);
      if (stated == null
          ? version.intValue() == WITH_CHECKSUM
          : !stated.asText().equals(checksum(fields))) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT, what + " has been changed since it was written. " + advice);
      }
      fields.remove("version");
      return MAPPER.treeToValue(json, type);
    } catch (StreamConstraintsException e) {
      throw Fault.permanent(
          ErrorCode.TOO_LARGE,
          what + " is past the limit of two million JSON tokens, or 8 MB in one of them. " + advice,
          e);
    } catch (JsonProcessingException | CharConversionException e) {
      throw Fault.permanent(
          ErrorCode.BAD_CONTENT, what + " cannot be read (" + reason(e) + "). " + advice, e);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static String checksum(JsonNode json) {
    return Hashing.crc32().hashString(json.toString(), UTF_8).toString();
  }

  /** Replaces Jackson's message, which names Java classes that mean nothing to a user. */
  private static String reason(IOException e) {
    return e instanceof DatabindException
        ? "a field is unknown, or has the wrong kind of value"
        : "it is not JSON";
  }
}
