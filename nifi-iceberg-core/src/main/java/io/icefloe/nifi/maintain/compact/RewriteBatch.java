package io.icefloe.nifi.maintain.compact;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.common.util.concurrent.Uninterruptibles;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.read.RowReader;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.iceberg.Table;

/** The groups that are rewritten side by side, and then committed together. */
final class RewriteBatch {
  /** The input of one commit, and so about the most work that a stop or a fault loses. */
  private static final long BYTES = 1L << 30;

  private static final int GROUPS = 100;

  final List<FileGroupRewrite> rewrites = new ArrayList<>();

  private final Table table;
  private final CompactionOptions options;
  private final Runnable cancelCheck;
  private final AtomicReference<Throwable> failure = new AtomicReference<>();

  RewriteBatch(
      Table table,
      List<List<RewriteInput>> groups,
      CompactionOptions options,
      Runnable cancelCheck) {
    this.table = table;
    this.cancelCheck = cancelCheck;
    this.options = options;
    groups.forEach(
        group -> rewrites.add(new FileGroupRewrite(table, group, options.write, this::goOn)));
  }

  /** How many of the leading groups make the next batch. Each thread gets at least one. */
  static int sizeOfNext(List<List<RewriteInput>> groups, int threads) {
    int count = 0;
    long bytes = 0;
    while (count < groups.size() && (count < threads || (count < GROUPS && bytes < BYTES))) {
      bytes += RewriteInput.bytes(groups.get(count++));
    }
    return count;
  }

  /** Writes the new files. However it ends, no thread is still writing afterwards. */
  void run() {
    try (RowReader reader =
        RowReader.forRewrite(table, FileGroupRewrite.projection(table), RowFilter.ALL)) {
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
    }
    Throwable first = failure.get();
    if (first != null) {
      Throwables.throwIfUnchecked(first);
      throw new IllegalStateException(first);
    }
  }

  private void run(FileGroupRewrite rewrite, RowReader reader) {
    try {
      goOn();
      rewrite.run(reader);
    } catch (Throwable e) {
      // Errors too: an unfinished rewrite has no outputs, so committing it would drop its rows.
      failure.compareAndSet(null, e);
    }
  }

  private void goOn() {
    cancelCheck.run();
    if (failure.get() != null) {
      throw new CancellationException("Another group has failed");
    }
  }
}
