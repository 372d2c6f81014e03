package io.icefloe.nifi.scan.output;

import com.google.common.io.Closer;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.AvroOutput;
import io.icefloe.nifi.convert.out.EncodedRow;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.RowOutput;
import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.spill.RowCodec;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.HashMap;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterator;

/**
 * The outputs of one split, one for each range. The first few are written as rows arrive; rows for
 * the others wait on local disk, so that memory and open files do not grow with the ranges.
 */
final class RangeOutputs implements Closeable {
  static final int MAX_OPEN = 32;
  private static final long SPILL_MEMORY = 16 << 20;

  private final int count;
  private final Schema schema;
  private final OutputFormat format;
  private final SplitSink sink;
  private final RateLimiter limiter;
  private final Output[] open;
  private @Nullable Waiting waiting;

  RangeOutputs(int count, Schema schema, OutputFormat format, SplitSink sink, RateLimiter limiter) {
    this.count = count;
    this.schema = schema;
    this.format = format;
    this.sink = sink;
    this.limiter = limiter;
    this.open = new Output[Math.min(count, MAX_OPEN)];
  }

  void write(int range, Record row) throws IOException {
    if (range < open.length) {
      output(range).write(row);
      return;
    }
    if (format instanceof AvroFormat) {
      write(range, out -> ((AvroFormat) format).encode(row, out));
    } else {
      Waiting queue = waiting();
      queue.sorter.add(Ints.toByteArray(range), queue.codec.encode(row));
    }
  }

  /** For the built-in Avro format only, whose rows wait as they will be written. */
  void write(int range, EncodedRow row) throws IOException {
    if (range < open.length) {
      output(range).write(row);
      return;
    }
    Waiting queue = waiting();
    queue.avro.clear();
    row.writeTo(queue.avro);
    queue.sorter.add(Ints.toByteArray(range), queue.avro.toByteArray());
  }

  private Waiting waiting() {
    limiter.check();
    if (waiting == null) {
      waiting = new Waiting(schema);
    }
    return waiting;
  }

  /** Completes every range, the empty ones too. */
  void finish() throws IOException {
    int next = 0;
    if (waiting != null) {
      try (CloseableIterator<ExternalSorter.Entry> entries = waiting.sorter.sorted()) {
        while (entries.hasNext()) {
          ExternalSorter.Entry entry = entries.next();
          for (int range = Ints.fromByteArray(entry.key()); next < range; next++) {
            finish(next);
          }
          byte[] row = entry.value();
          if (format instanceof AvroFormat) {
            output(next).write(out -> out.append(row, 0, row.length));
          } else {
            output(next).write(waiting.codec.decode(row));
          }
        }
      }
    }
    for (; next < count; next++) {
      finish(next);
    }
  }

  @Override
  public void close() throws IOException {
    try (Closer closer = Closer.create()) {
      for (Output output : open) {
        closer.register(output);
      }
      if (waiting != null) {
        closer.register(waiting.sorter);
      }
    }
  }

  /** A range that waited takes the slot of one that is finished by then. */
  private Output output(int range) throws IOException {
    int slot = range % open.length;
    if (open[slot] == null || open[slot].range != range) {
      open[slot] = new Output(range);
    }
    return open[slot];
  }

  private void finish(int range) throws IOException {
    limiter.check();
    output(range).finish();
  }

  private final class Output implements Closeable {
    private final int range;
    private final OutputStream stream;
    private final RowOutput rows;
    private long records;
    private boolean closed;

    Output(int range) throws IOException {
      this.range = range;
      this.stream = sink.open(range);
      try {
        this.rows = format.open(limiter.limit(stream), sink.attributes(range));
      } catch (RuntimeException | Error e) {
        stream.close();
        throw e;
      }
    }

    void write(Record row) {
      limiter.records(1);
      rows.write(row);
      records++;
    }

    void write(EncodedRow row) {
      limiter.records(1);
      ((AvroOutput) rows).write(row);
      records++;
    }

    void finish() throws IOException {
      Map<String, String> attributes = new HashMap<>(rows.finish());
      attributes.put("mime.type", rows.mimeType());
      String extension = rows.extension();
      close();
      sink.written(range, records, extension, attributes);
    }

    @Override
    public void close() throws IOException {
      if (!closed) {
        closed = true;
        try (Closer closer = Closer.create()) {
          closer.register(stream);
          closer.register(rows);
        }
      }
    }
  }

  private static final class Waiting {
    final ExternalSorter sorter = new ExternalSorter(SPILL_MEMORY);
    final AvroBuffer avro = new AvroBuffer();
    final RowCodec codec;

    Waiting(Schema schema) {
      this.codec = new RowCodec(schema);
    }
  }
}
