package io.icefloe.nifi.convert.in.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import io.icefloe.nifi.error.Fault;
import java.io.CharConversionException;
import java.io.IOException;
import java.io.InputStream;
import java.util.BitSet;
import java.util.function.Supplier;

/**
 * What stands in the place of records in JSON content. NiFi's readers stop or fail at a value that
 * is not an object, and those of NiFi 2 silently drop the object after it.
 */
final class JsonOutline {
  /** Takes whatever a reader can be set to take, so that the reader alone judges the syntax. */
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

  /** Reads the content through, and refuses a number, text or boolean in a record's place. */
  static JsonOutline of(Supplier<InputStream> content) {
    JsonOutline outline = new JsonOutline();
    try (InputStream in = content.get();
        JsonParser parser = JSON.createParser(in)) {
      outline.read(parser);
    } catch (JsonProcessingException | CharConversionException malformed) {
      // The reader gets there too, and reports it.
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

  /** The place, from 1, of the next record that is not null. */
  long after(long place) {
    return place < nulls.length() ? nulls.nextClearBit((int) place + 1) : place + 1;
  }

  private void read(JsonParser parser) throws IOException {
    long place = 0;
    for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
      if (token == JsonToken.START_OBJECT) {
        place++;
        readObject(parser);
      } else if (token == JsonToken.VALUE_NULL) {
        nulls.set(Math.toIntExact(++place));
      } else if (token.isScalarValue()) {
        throw Fault.permanent(
            String.format(
                "record %d is a single JSON value, not an object. Send objects, whose fields name"
                    + " the columns.",
                place + 1));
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
