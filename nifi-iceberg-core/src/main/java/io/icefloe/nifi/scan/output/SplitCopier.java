package io.icefloe.nifi.scan.output;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.io.Closer;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.EncodedRow;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.ReadAhead;
import io.icefloe.nifi.parquet.read.VectorizedReader;
import io.icefloe.nifi.parquet.read.VectorizedRows;
import io.icefloe.nifi.scan.changelog.ChangelogReader;
import io.icefloe.nifi.scan.changelog.ChangelogTask;
import io.icefloe.nifi.scan.keyrange.RangeRouter;
import io.icefloe.nifi.scan.keyrange.SplitKey;
import io.icefloe.nifi.scan.metadata.MetadataTable;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanMode;
import io.icefloe.nifi.scan.plan.Split;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.scan.read.ScanTask;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Copies the rows of splits into their outputs. Each task is read once, and each of its rows goes
 * to the output of its key range. All threads of a scan share one copier, so that each delete file
 * is loaded once.
 */
public final class SplitCopier implements Closeable {
  private final BoundScan scan;
  private final OutputFormat format;

  /** The output's columns, followed by the split key if it is not among them. */
  private final Schema projection;

  private final int keyPosition;
  private final Closer readers = Closer.create();
  private @Nullable RowReader rows;
  private @Nullable VectorizedReader vectorized;
  private @Nullable ChangelogReader changes;
  private volatile boolean closed;

  public SplitCopier(BoundScan scan, OutputFormat format) {
    this.scan = scan;
    this.format = format;
    Schema output = scan.columns.projection();
    List<NestedField> fields = new ArrayList<>(output.columns());
    SplitKey key = scan.key;
    if (key != null && output.findField(key.column().fieldId()) == null) {
      fields.add(key.column());
    }
    this.keyPosition =
        key == null
            ? -1
            : Iterables.indexOf(fields, field -> field.fieldId() == key.column().fieldId());
    this.projection = fields.size() == output.columns().size() ? output : new Schema(fields);
    if (scan.request.mode == ScanMode.CHANGELOG) {
      changes =
          readers.register(new ChangelogReader(scan.table, scan.schema, projection, scan.filter));
    } else if (scan.request.metadataTable() == null) {
      rows = readers.register(new RowReader(scan.table, scan.schema, projection, scan.filter));
      vectorized = new VectorizedReader(scan.filter, rows, format);
    }
  }

  public BoundScan scan() {
    return scan;
  }

  public OutputFormat format() {
    return format;
  }

  /** Writes every range of the split to the sink, or throws and leaves no stream open. */
  public void copy(Split split, SplitSink sink, RateLimiter limiter) {
    try (RangeOutputs outputs =
        new RangeOutputs(split.ranges().size(), projection, format, sink, limiter)) {
      Copy copy = new Copy(split, outputs);
      MetadataTable metadata = scan.request.metadataTable();
      if (metadata != null) {
        copy.copyRows(
            metadata.rows(scan.table, scan.snapshot.findIn(scan.table), projection, scan.filter),
            scan.request.table);
      }
      for (Iterator<ScanTask> tasks = fetchedAhead(split.tasks());
          copy.remaining > 0 && tasks.hasNext(); ) {
        limiter.throwIfStopped();
        copy.copyTask(tasks.next());
      }
      outputs.finish();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The next small files are downloaded while one is being copied. */
  private Iterator<ScanTask> fetchedAhead(List<ScanTask> tasks) {
    return tasks.stream().anyMatch(task -> task.bytesToFetch() > 0)
        ? ReadAhead.of(tasks, ScanTask::bytesToFetch, task -> task.fetch(scan.table)).iterator()
        : tasks.iterator();
  }

  /**
   * Closes the readers. Copies that are running are cancelled, even if no row passes the filter.
   */
  @Override
  public synchronized void close() {
    closed = true;
    try {
      readers.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void checkOpen() {
    if (closed) {
      throw new CancellationException("The copier is closed");
    }
  }

  /** The copying of one split. */
  private final class Copy {
    private final RangeOutputs outputs;
    private final @Nullable RangeRouter router;

    private long remaining;

    Copy(Split split, RangeOutputs outputs) {
      this.outputs = outputs;
      this.router = scan.key == null ? null : new RangeRouter(scan.key, split.ranges());
      this.remaining = scan.request.maxRecords == null ? Long.MAX_VALUE : scan.request.maxRecords;
    }

    /**
     * Copies one task, with the vectorized reader if that can read it and else with the row reader.
     */
    void copyTask(ScanTask task) throws IOException {
      String path = task.files().get(0).path();
      if (task instanceof ChangelogTask) {
        copyRows(requireNonNull(changes).read((ChangelogTask) task), path);
        return;
      }
      DataFileTask file = (DataFileTask) task;
      try (VectorizedRows found =
          vectorized == null ? null : vectorized.open(file, SplitCopier.this::checkOpen)) {
        if (found == null) {
          copyRows(requireNonNull(rows).read(file), path);
        } else if (format instanceof AvroFormat) {
          copyAsAvro(found, path);
        } else {
          copyAsRecords(found, path);
        }
      }
    }

    void copyRows(CloseableIterable<Record> found, String source) throws IOException {
      try (CloseableIterable<Record> records = found;
          CloseableIterator<Record> iterator = records.iterator()) {
        for (; remaining > 0 && iterator.hasNext(); remaining--) {
          write(iterator.next(), source);
        }
      }
    }

    private void copyAsAvro(VectorizedRows found, String source) throws IOException {
      Supplier<Object> key = scan.key == null ? null : found.column(scan.key.column().fieldId());
      EncodedRow row = found.avro((AvroFormat) format);
      for (; remaining > 0 && found.next(); remaining--) {
        outputs.write(key == null ? 0 : range(key.get(), source), row);
      }
    }

    private void copyAsRecords(VectorizedRows found, String source) throws IOException {
      Supplier<Record> row =
          format.takesPackedRows() ? found.packed(projection) : found.record(projection);
      for (; remaining > 0 && found.next(); remaining--) {
        write(row.get(), source);
      }
    }

    private void write(Record row, String source) throws IOException {
      outputs.write(keyPosition < 0 ? 0 : range(row.get(keyPosition), source), row);
    }

    private int range(@Nullable Object key, String source) {
      int range = requireNonNull(router).route(key);
      if (range == RangeRouter.NONE) {
        throw Fault.permanent(
            ErrorCode.DAMAGED,
            String.format(
                "the file %s has the key %s, which its statistics rule out: the table lists a"
                    + " wrong lowest or highest value for it. Clear Split Key, or have that file"
                    + " rewritten.",
                source, key));
      }
      return range;
    }
  }
}
