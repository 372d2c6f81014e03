package io.icefloe.nifi.convert.in.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.function.Supplier;

/**
 * The result of a first pass over JSON content, which finds values that are not objects where a
 * record is expected. NiFi's readers stop or fail at such a value, and those of NiFi 2 silently
 * drop the object after it.
 */
final class JsonOutline {
  /**
   * A parser as lenient as a Record Reader can be configured to be, so that only the reader decides
   * what is a syntax error.
   */
  static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxStringLength(Integer.MAX_VALUE)
                  .maxNumberLength(Integer.MAX_VALUE)
                  .build())
          .build();

  private final BitSet nulls = new BitSet();
  private boolean mixedLists;

  private JsonOutline() {}

  /** Reads all the content, and throws a fault if a number, string or boolean replaces a record. */
  static JsonOutline of(Supplier<InputStream> content) {
    JsonOutline outline = new JsonOutline();
    try (InputStream in = content.get();
        JsonParser parser = JSON.createParser(in)) {
      outline.read(parser);
    } catch (JsonProcessingException | CharConversionException malformed) {
      // The Record Reader meets the same syntax error, and reports it.
      return outline;
    } catch (IOException e) {
      throw ReadFaults.reader(e, 0);
    }
    return outline;
  }

  /** Whether a null, which is a Kafka tombstone, stands in the place of any record. */
  boolean hasNulls() {
    return !nulls.isEmpty();
  }

  /**
   * Whether a list inside an object mixes objects, which could be the records, with other values.
   */
  boolean hasMixedLists() {
    return mixedLists;
  }

  /**
   * The number, counted from 1, of the first record after {@code recordNumber} that is not null.
   */
  long nextNonNull(long recordNumber) {
    return recordNumber < nulls.length()
        ? nulls.nextClearBit((int) recordNumber + 1)
        : recordNumber + 1;
  }

  private void read(JsonParser parser) throws IOException {
    long recordNumber = 0;
    for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
      if (token == JsonToken.START_OBJECT) {
        recordNumber++;
        readObject(parser);
      } else if (token == JsonToken.VALUE_NULL) {
        nulls.set(Math.toIntExact(++recordNumber));
      } else if (token.isScalarValue()) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT,
            String.format(
                "record %d is a single JSON value, not an object. Send objects, whose fields name"
                    + " the columns.",
                recordNumber + 1));
      }
    }
  }

  private void readObject(JsonParser parser) throws IOException {
    JsonStreamContext outside = parser.getParsingContext().getParent();
    JsonToken previous = JsonToken.START_OBJECT;
    while (!parser.getParsingContext().equals(outside)) {
      JsonToken token = parser.nextToken();
      mixedLists |=
          (previous == JsonToken.END_OBJECT && token.isScalarValue())
              || (previous.isScalarValue() && token == JsonToken.START_OBJECT);
      previous = token;
    }
  }
}
