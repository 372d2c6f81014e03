package io.icefloe.nifi.convert.in.source;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.convert.in.NifiRecordAdapter;
import io.icefloe.nifi.convert.in.RawRecord;
import javax.annotation.Nullable;
import org.apache.nifi.serialization.record.Record;

/**
 * Reads records through any NiFi Record Reader. Subclasses work around defects of specific readers.
 */
class ReaderSource implements RecordSource {
  private final OpenReader reader;
  private final ContentSyntax syntax;
  private final NifiRecordAdapter adapter;
  private long count;

  ReaderSource(OpenReader reader, ContentSyntax syntax) {
    this.reader = reader;
    this.syntax = syntax;
    this.adapter = new NifiRecordAdapter(reader.recordSchema(), ImmutableMap.of());
  }

  @Override
  public final @Nullable RawRecord next() {
    Record record = read(reader);
    if (record == null) {
      // A session allows one open stream per FlowFile, and the next call may read the content
      // again, so the reader is closed first.
      reader.close();
      requireAllRead(count);
      return null;
    }
    count++;
    // In a running NiFi the record is a proxy on which every call is slow, so toMap() is the only
    // call made on it.
    return reader.decode(adapter.arrange(record.toMap()), countsInUtc());
  }

  /** The reader's next record, or null at the end. */
  @Nullable
  Record read(OpenReader from) {
    return from.next(count + 1);
  }

  /** Fails if the content holds more than the records that the reader handed over. */
  void requireAllRead(long records) {}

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
        adapter.rawSchema(),
        syntax == ContentSyntax.XML ? SourceSchema.Origin.TEXT : SourceSchema.Origin.VALUES);
  }

  @Override
  public void close() {
    reader.close();
  }
}
