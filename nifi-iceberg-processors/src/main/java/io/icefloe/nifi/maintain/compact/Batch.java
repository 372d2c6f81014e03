package io.icefloe.nifi.maintain.compact;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.RowReader;
import io.icefloe.nifi.scan.files.FileRows;
import io.icefloe.nifi.write.Rows;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.io.InputFile;

/** The groups that are rewritten side by side, and then committed together. */
final class Batch {
  /** About the most work that a stop or a fault loses. */
  private static final long BYTES = 1L << 30;

  private static final int GROUPS = 100;

  final List<Rewrite> rewrites = new ArrayList<>();

  private final Table table;
  private final CompactionOptions options;
  private final Runnable checkpoint;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  Batch(Table table, List<List<Input>> groups, CompactionOptions options, Runnable checkpoint) {
    this.table = table;
    this.checkpoint = checkpoint;
    this.options = options;
    groups.forEach(group -> rewrites.add(new Rewrite(table, group, options.write, this::goOn)));
  }

  /** How many of the leading groups make the next batch. Each thread gets at least one. */
  static int sizeOfNext(List<List<Input>> groups, int threads) {
    int count = 0;
    long bytes = 0;
    while (count < groups.size() && (count < threads || (count < GROUPS && bytes < BYTES))) {
      bytes += Input.bytes(groups.get(count++));
    }
    return count;
  }

  /** Writes the new files. However it ends, no thread is still writing afterwards. */
  void run() {
    checkAvroDeletes();
    try (RowReader reader = new RowReader(table, Rewrite.projection(table), RowFilter.ALL)) {
      ExecutorService threads =
          options.threads == 1
              ? MoreExecutors.newDirectExecutorService()
              : Executors.newFixedThreadPool(
                  options.threads,
                  new ThreadFactoryBuilder().setNameFormat("iceberg-compaction-%d").build());
      try {
        rewrites.forEach(rewrite -> threads.execute(() -> run(rewrite, reader)));
      } finally {
        threads.shutdown();
        Uninterruptibles.awaitTerminationUninterruptibly(threads);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    Throwable first = failure.get();
    if (first != null) {
      Throwables.throwIfUnchecked(first);
      throw new IllegalStateException(first);
    }
  }

  /** An Avro file that is cut short just ends early, and the rows it deletes would be kept. */
  private void checkAvroDeletes() {
    Set<String> checked = new HashSet<>();
    for (Rewrite rewrite : rewrites) {
      for (Input input : rewrite.inputs) {
        for (DeleteFile delete : input.part.deletes()) {
          if (delete.format() == FileFormat.AVRO && checked.add(delete.path().toString())) {
            checkpoint.run();
            Rewrite.checkWhole(delete.path().toString(), countRows(delete), delete.recordCount());
          }
        }
      }
    }
  }

  private long countRows(DeleteFile delete) {
    InputFile file = table.io().newInputFile(delete.path().toString());
    long[] rows = {0};
    Rows.forEach(
        new FileRows(file, delete.format(), new Schema(MetadataColumns.ROW_POSITION)).read(),
        row -> rows[0]++);
    return rows[0];
  }

  private void run(Rewrite rewrite, RowReader reader) {
    try {
      goOn();
      rewrite.run(reader);
    } catch (Throwable e) {
      // Errors too: an unfinished rewrite has no outputs, so committing it would drop its rows.
      failure.compareAndSet(null, e);
    }
  }

  private void goOn() {
    checkpoint.run();
    if (failure.get() != null) {
      throw new CancellationException("Another group has failed");
    }
  }
}
