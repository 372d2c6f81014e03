package io.icefloe.nifi.processors.scan;

import com.google.common.collect.Iterators;
import io.icefloe.nifi.processors.support.Counters;
import io.icefloe.nifi.scan.plan.Split;
import java.util.BitSet;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;

/**
 * Hands a scan's splits to {@link SplitWorkers}, and releases each as it finishes. To release a
 * split is to commit its session, which makes its FlowFiles visible downstream.
 */
public final class SplitRelease {
  /**
   * How long a scan without input waits out back pressure before it returns NiFi's thread. It does
   * not return at once, because its next scheduled run may be a day away.
   */
  private static final long SOURCE_WAIT_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final ProcessContext context;
  private final ProcessSessionFactory sessions;
  private final Relationship success;
  private final BooleanSupplier running;
  private final long maxWaitNanos;
  private @Nullable Throwable failure;

  public SplitRelease(
      ProcessContext context,
      ProcessSessionFactory sessions,
      Relationship success,
      BooleanSupplier running) {
    this.context = context;
    this.sessions = sessions;
    this.success = success;
    this.running = running;
    this.maxWaitNanos =
        context.hasNonLoopConnection() && context.hasIncomingConnection() ? 0 : SOURCE_WAIT_NANOS;
  }

  /**
   * Releases the splits that are not in {@code done}, and passes their indexes to {@code released}
   * after each commit. Returns false if a stop or back pressure interrupted the work.
   */
  public boolean run(
      SplitEmitter emitter, ScanAttributes attributes, BitSet done, Consumer<BitSet> released) {
    Iterator<List<Split>> batches =
        Iterators.partition(
            Iterators.filter(emitter.plan.splits().iterator(), split -> !done.get(split.index())),
            emitter.batchSize);
    try (SplitWorkers workers = new SplitWorkers(emitter, attributes)) {
      long lastActive = System.nanoTime();
      while (running.getAsBoolean()) {
        boolean more = failure == null && batches.hasNext();
        if (more && workers.hasRoom() && context.getAvailableRelationships().contains(success)) {
          workers.start(sessions.createSession(), batches.next());
          continue;
        }
        if (workers.isIdle() && (!more || System.nanoTime() - lastActive >= maxWaitNanos)) {
          if (failure != null) {
            throw ScanFaults.of(failure);
          }
          return !more;
        }
        SplitWorkers.Batch batch = workers.poll();
        if (batch != null && !running.getAsBoolean()) {
          batch.session.rollback();
        } else if (batch != null) {
          finish(batch, emitter.plan.scan().request.label(), released);
          lastActive = System.nanoTime();
        }
      }
      return false;
    }
  }

  /**
   * Commits a finished batch, or rolls it back. A failure is kept and thrown only when all workers
   * are idle, so that the splits they are reading are still released and need not be read again.
   */
  private void finish(SplitWorkers.Batch batch, String table, Consumer<BitSet> released) {
    Throwable thrown = batch.failure;
    if (thrown == null) {
      try {
        commit(batch, table, released);
      } catch (RuntimeException | Error e) {
        thrown = e;
      }
    }
    if (thrown != null) {
      batch.session.rollback();
      failure = failure == null ? thrown : failure;
    }
  }

  private void commit(SplitWorkers.Batch batch, String table, Consumer<BitSet> released) {
    batch.session.transfer(batch.flowFiles, success);
    Counters.add(batch.session, "Splits Released", table, batch.splits.size());
    // Despite its name, commitAsync has stored the FlowFiles when it returns, so the splits can be
    // recorded next. Only stateless NiFi defers the commit.
    batch.session.commitAsync();
    BitSet indexes = new BitSet();
    batch.splits.forEach(split -> indexes.set(split.index()));
    released.accept(indexes);
  }
}
