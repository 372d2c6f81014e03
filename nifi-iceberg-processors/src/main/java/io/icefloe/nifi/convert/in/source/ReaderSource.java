package io.icefloe.nifi.convert.in.source;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.in.Fields;
import io.icefloe.nifi.convert.in.RecordLayout;
import io.icefloe.nifi.fault.Fault;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.serialization.record.Record;

/** Reads records through any NiFi Record Reader. */
final class ReaderSource implements RecordSource {
  private final OpenReader reader;
  private final boolean json;
  private final RecordLayout layout;
  private long number;

  ReaderSource(OpenReader reader, boolean json) {
    this.reader = reader;
    this.json = json;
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
    return reader.decode(layout.arrange(record.toMap()));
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
      } catch (Fault fault) {
        if (!StringUtils.contains(fault.getMessage(), "but got a token of type VALUE_NULL)")) {
          throw fault;
        }
        number++;
      }
      first = false;
    }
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
