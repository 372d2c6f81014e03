package io.icefloe.nifi.convert.in.source;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.in.NifiRecordAdapter;
import io.icefloe.nifi.convert.in.RawRecord;
import javax.annotation.Nullable;
import org.apache.nifi.serialization.record.Record;

/** Reads records through any NiFi Record Reader. A subclass makes up for one reader's lapses. */
class ReaderSource implements RecordSource {
  private final OpenReader reader;
  private final ContentSyntax syntax;
  private final NifiRecordAdapter layout;
  private long count;

  ReaderSource(OpenReader reader, ContentSyntax syntax) {
    this.reader = reader;
    this.syntax = syntax;
    this.layout = new NifiRecordAdapter(reader.recordSchema(), ImmutableMap.of());
  }

  @Override
  public final @Nullable RawRecord next() {
    Record record = read(reader);
    if (record == null) {
      // A session gives one stream at a time, so the reader makes way for the check.
      reader.close();
      requireWhole(count);
      return null;
    }
    count++;
    // In a running NiFi the record is a proxy, on which each call is slow, so this is the only one.
    return reader.decode(layout.arrange(record.toMap()), countsInUtc());
  }

  /** The reader's next record, or null at the end. */
  @Nullable
  Record read(OpenReader from) {
    return from.next(count + 1);
  }

  /** Fails if the content holds more than the records that the reader handed over. */
  void requireWhole(long records) {}

  @Override
  public ContentSyntax syntax() {
    return syntax;
  }

  @Override
  public long number() {
    return count;
  }

  @Override
  public SourceSchema schema() {
    return reader.describe(
        layout.layout(),
        syntax == ContentSyntax.XML ? SourceSchema.Origin.TEXT : SourceSchema.Origin.VALUES);
  }

  @Override
  public void close() {
    reader.close();
  }
}
