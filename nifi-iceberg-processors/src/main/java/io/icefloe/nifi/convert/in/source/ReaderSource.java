package io.icefloe.nifi.convert.in.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.in.Fields;
import io.icefloe.nifi.convert.in.RecordLayout;
import io.icefloe.nifi.fault.Fault;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.serialization.record.Record;

/** Reads records through any NiFi Record Reader. */
final class ReaderSource implements RecordSource {
  private static final JsonFactory JSON = new JsonFactory();

  private final Function<InputStream, OpenReader> opener;
  private final Supplier<InputStream> content;
  private final boolean json;
  private final boolean utc;
  private final RecordLayout layout;
  private OpenReader reader;
  private long number;

  ReaderSource(
      OpenReader reader,
      String name,
      Supplier<InputStream> content,
      Function<InputStream, OpenReader> opener) {
    this.opener = opener;
    this.reader = reader;
    this.content = content;
    this.json = name.contains("Json");
    this.utc = StringUtils.containsAny(name, "Avro", "Parquet");
    this.layout = new RecordLayout(reader.recordSchema(), ImmutableMap.of());
  }

  @Override
  public @Nullable Fields next() {
    Record record = json ? nextJson() : reader.next(number + 1);
    if (record == null) {
      return null;
    }
    number++;
    // In a running NiFi the record is a proxy, on which each call is slow, so this is the only one.
    return reader.decode(layout.arrange(record.toMap()), utc);
  }

  /**
   * Passes over each JSON null, which is a Kafka tombstone. NiFi's readers take one at the start
   * for the end of the content, and fail at one further on; either way they can go on.
   */
  private @Nullable Record nextJson() {
    boolean first = number == 0;
    while (true) {
      try {
        Record record = reader.next(number + 1);
        if (record != null || !first) {
          return record;
        }
        // A session gives one stream at a time, so the reader makes way and then returns here.
        reader.close();
        refuseLeadingScalar();
        reader = opener.apply(content.get());
        reader.next(1);
      } catch (Fault fault) {
        if (!StringUtils.contains(fault.getMessage(), "but got a token of type VALUE_NULL)")) {
          throw fault;
        }
        number++;
      }
      first = false;
    }
  }

  /** The readers also take a number, text or boolean at the start for the end of the content. */
  private void refuseLeadingScalar() {
    try (InputStream in = content.get();
        JsonParser parser = JSON.createParser(in)) {
      JsonToken token = parser.nextToken();
      if (token == JsonToken.START_ARRAY) {
        token = parser.nextToken();
      }
      if (token != null && token.isScalarValue() && token != JsonToken.VALUE_NULL) {
        throw Fault.permanent(
            "record 1 is a single JSON value, not an object. Send objects, whose fields name the"
                + " columns.");
      }
    } catch (IOException e) {
      throw Unreadable.reader(e, 1);
    }
  }

  @Override
  public boolean countsInUtc() {
    return utc;
  }

  @Override
  public long number() {
    return number;
  }

  @Override
  public SourceSchema schema() {
    return reader.describe(layout.layout(), SourceSchema.Origin.VALUES);
  }

  @Override
  public void close() {
    reader.close();
  }
}
