package io.icefloe.nifi.processors.scan;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.icefloe.nifi.scan.plan.Split;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/**
 * The threads that fill sessions with splits.
 *
 * <p>A session is not thread-safe, so each batch has its own, which is handed to one worker and
 * back. Workers never commit, which makes it safe to interrupt them: an interrupt during a commit
 * can close the files of NiFi's repositories.
 */
final class SplitWorkers implements AutoCloseable {
  private static final long POLL_MILLIS = 50;
  private static final long GRACE_SECONDS = 4;

  private final SplitEmitter emitter;
  private final ScanAttributes attributes;
  private final ExecutorService threads;
  private final BlockingQueue<Batch> finished = new LinkedBlockingQueue<>();
  private int busy;
  private boolean closed;

  SplitWorkers(SplitEmitter emitter, ScanAttributes attributes) {
    this.emitter = emitter;
    this.attributes = attributes;
    this.threads =
        Executors.newFixedThreadPool(
            emitter.threads,
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat("iceberg-scan-%d").build());
  }

  boolean isIdle() {
    return busy == 0;
  }

  boolean hasRoom() {
    return busy < emitter.threads;
  }

  void start(ProcessSession session, List<Split> splits) {
    ClassLoader nar = Thread.currentThread().getContextClassLoader();
    Batch batch = new Batch(session, splits);
    threads.execute(
        () -> {
          Thread.currentThread().setContextClassLoader(nar);
          fill(batch);
        });
    busy++;
  }

  /** Waits a moment for a batch to finish. The caller commits its session or rolls it back. */
  @Nullable
  Batch poll() {
    try {
      Batch batch = finished.poll(POLL_MILLIS, TimeUnit.MILLISECONDS);
      busy -= batch == null ? 0 : 1;
      return batch;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new CancellationException();
    }
  }

  /**
   * Rolls back the batches that have not been polled. A worker that is still blocked in storage
   * after the grace period rolls back its own session when it returns.
   */
  @Override
  public void close() {
    MoreExecutors.shutdownAndAwaitTermination(threads, GRACE_SECONDS, TimeUnit.SECONDS);
    synchronized (this) {
      closed = true;
    }
    finished.forEach(batch -> batch.session.rollback());
  }

  private void fill(Batch batch) {
    try {
      for (Split split : batch.splits) {
        batch.flowFiles.addAll(emitter.emit(batch.session, split, attributes));
      }
    } catch (Throwable thrown) {
      batch.failure = thrown;
    }
    synchronized (this) {
      if (closed) {
        Thread.interrupted();
        batch.session.rollback();
      } else {
        finished.add(batch);
      }
    }
  }

  /** Splits that are released together, and what became of them. */
  static final class Batch {
    final ProcessSession session;
    final List<Split> splits;
    final List<FlowFile> flowFiles = new ArrayList<>();
    @Nullable Throwable failure;

    private Batch(ProcessSession session, List<Split> splits) {
      this.session = session;
      this.splits = splits;
    }
  }
}
