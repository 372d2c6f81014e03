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
 * The outputs of one split, one for each key range. The first few ranges are written as rows
 * arrive. Rows for the others are spilled to a sorter and written at the end, so that memory and
 * open streams do not grow with the number of ranges.
 */
final class RangeOutputs implements Closeable {

  private static final long SPILL_MEMORY = 16 << 20;

  private final int count;
  private final Schema schema;
  private final OutputFormat format;
  private final SplitSink sink;
  private final RateLimiter limiter;
  private final Output[] open;
  private @Nullable Spill spill;

  RangeOutputs(int count, Schema schema, OutputFormat format, SplitSink sink, RateLimiter limiter) {
    this.count = count;
    this.schema = schema;
    this.format = format;
    this.sink = sink;
    this.limiter = limiter;
    this.open = new Output[Math.min(count, format.mostOpen())];
  }

  void write(int range, Record row) throws IOException {
    if (range < open.length) {
      output(range).write(row);
      return;
    }
    if (format instanceof AvroFormat) {
      write(range, out -> ((AvroFormat) format).encode(row, out));
    } else {
      Spill spilled = spill();
      spilled.sorter.add(Ints.toByteArray(range), spilled.codec.encode(row));
    }
  }

  /** Writes a row of the built-in Avro format, which is spilled in its final encoding. */
  void write(int range, EncodedRow row) throws IOException {
    if (range < open.length) {
      output(range).write(row);
      return;
    }
    Spill spilled = spill();
    spilled.avro.clear();
    row.writeTo(spilled.avro);
    spilled.sorter.add(Ints.toByteArray(range), spilled.avro.toByteArray());
  }

  private Spill spill() {
    limiter.throwIfStopped();
    if (spill == null) {
      spill = new Spill(schema);
    }
    return spill;
  }

  /** Completes every range, the empty ones too. */
  void finish() throws IOException {
    int next = 0;
    if (spill != null) {
      try (CloseableIterator<ExternalSorter.Entry> entries = spill.sorter.sorted()) {
        while (entries.hasNext()) {
          ExternalSorter.Entry entry = entries.next();
          for (int range = Ints.fromByteArray(entry.key()); next < range; next++) {
            finish(next);
          }
          byte[] row = entry.value();
          if (format instanceof AvroFormat) {
            output(next).write(out -> out.append(row, 0, row.length));
          } else {
            output(next).write(spill.codec.decode(row));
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
      if (spill != null) {
        closer.register(spill.sorter);
      }
    }
  }

  /** The output of a range. A spilled range reuses the slot of a range that is already finished. */
  private Output output(int range) throws IOException {
    int slot = range % open.length;
    if (open[slot] == null || open[slot].range != range) {
      open[slot] = new Output(range);
    }
    return open[slot];
  }

  private void finish(int range) throws IOException {
    limiter.throwIfStopped();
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

  private static final class Spill {
    final ExternalSorter sorter = new ExternalSorter(SPILL_MEMORY);
    final AvroBuffer avro = new AvroBuffer();
    final RowCodec codec;

    Spill(Schema schema) {
      this.codec = new RowCodec(schema);
    }
  }
}
