package io.icefloe.nifi.convert.in;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.util.JsonParserDelegate;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefloe.nifi.table.types.EncodedVariant;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.LocalDateTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/** Reads JSON text that stands for a nested value, and writes any incoming value as JSON. */
public final class JsonValues {
  private static final ObjectMapper MAPPER =
      new ObjectMapper(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxNestingDepth(RawValues.MAX_DEPTH).build())
                  .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
                  .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS);

  /** Matches the parts of Jackson's messages that name a Java class or a parser feature. */
  private static final Pattern JAVA_NAMES =
      Pattern.compile(
          "Source: [^;]*; |: enable `[^`]*` to allow|, from `[^`]*`| \\(not recognized as one [^)]*\\)");

  private JsonValues() {}

  /** Removes from a JSON parser's error message the parts that a user cannot act on. */
  public static String withoutJavaNames(String complaint) {
    return JAVA_NAMES.matcher(complaint).replaceAll("");
  }

  /** Parses text into maps, lists and exact numbers. Blank text is null. */
  public static @Nullable Object read(String text) {
    try (JsonParser parser = new ExactNumbers(MAPPER.createParser(text))) {
      return StringUtils.isBlank(text) ? null : MAPPER.readValue(parser, Object.class);
    } catch (JsonProcessingException e) {
      throw RawValues.reject(
          text, "is not JSON (" + withoutJavaNames(e.getOriginalMessage()) + ")");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a value as JSON. Dates and times become ISO-8601 text, and bytes become Base64. */
  public static String write(@Nullable Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator out = MAPPER.createGenerator(text)) {
      write(value, out, 0);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(@Nullable Object value, JsonGenerator out, int depth)
      throws IOException {
    RawValues.checkDepth(depth);
    byte[] bytes = RawValues.bytes(value);
    List<?> list = RawValues.list(value);
    Map<?, ?> map = RawValues.map(value);
    if (value instanceof JsonNumber) {
      out.writeNumber(value.toString());
    } else if (value == null || value instanceof Number || value instanceof Boolean) {
      out.writeObject(value);
    } else if (bytes != null) {
      out.writeBinary(bytes);
    } else if (list != null) {
      out.writeStartArray();
      for (Object element : list) {
        write(element, out, depth + 1);
      }
      out.writeEndArray();
    } else if (map != null) {
      out.writeStartObject();
      for (Map.Entry<?, ?> entry : map.entrySet()) {
        out.writeFieldName(String.valueOf(entry.getKey()));
        write(entry.getValue(), out, depth + 1);
      }
      out.writeEndObject();
    } else if (value instanceof EncodedVariant) {
      out.writeRawValue(((EncodedVariant) value).toJson());
    } else if (value instanceof LocalDateTime) {
      out.writeString(DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) value));
    } else {
      out.writeString(value.toString());
    }
  }

  /**
   * Gives a number with a fraction as a BigDecimal, except -0.0, whose sign only a double keeps.
   */
  private static final class ExactNumbers extends JsonParserDelegate {
    private static final Pattern NEGATIVE_ZERO = Pattern.compile("-0(?:\\.0+)?(?:[eE].*)?");

    ExactNumbers(JsonParser parser) {
      super(parser);
    }

    @Override
    public NumberTypeFP getNumberTypeFP() throws IOException {
      return NEGATIVE_ZERO.matcher(getText()).matches()
          ? NumberTypeFP.DOUBLE64
          : NumberTypeFP.BIG_DECIMAL;
    }
  }
}
