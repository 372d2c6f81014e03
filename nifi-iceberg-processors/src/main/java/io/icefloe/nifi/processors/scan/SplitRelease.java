package io.icefloe.nifi.processors.scan;

import com.google.common.collect.Iterators;
import io.icefloe.nifi.processors.AbstractScanProcessor;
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

/** Hands a scan's splits to the workers, and commits each one as it finishes. */
public final class SplitRelease {
  /**
   * How long a scan without input waits for room in its queue before it gives NiFi's thread back.
   * It cannot do so at once: its next trigger may be a day away.
   */
  private static final long PATIENCE_NANOS = TimeUnit.MINUTES.toNanos(1);

  private final ProcessContext context;
  private final ProcessSessionFactory sessions;
  private final BooleanSupplier running;
  private final long patience;
  private @Nullable Throwable failure;

  SplitRelease(ProcessContext context, ProcessSessionFactory sessions, BooleanSupplier running) {
    this.context = context;
    this.sessions = sessions;
    this.running = running;
    this.patience =
        context.hasNonLoopConnection() && context.hasIncomingConnection() ? 0 : PATIENCE_NANOS;
  }

  public static boolean hasRoom(ProcessContext context) {
    return context.getAvailableRelationships().contains(AbstractScanProcessor.SUCCESS);
  }

  /**
   * Releases the splits that are not {@code done}, and tells {@code released} of each once it is
   * durable. Returns false if a stop or back pressure came first.
   */
  boolean run(ScanRun run, ScanAttributes attributes, BitSet done, Consumer<BitSet> released) {
    Iterator<List<Split>> batches =
        Iterators.partition(
            Iterators.filter(run.plan.splits().iterator(), split -> !done.get(split.index())),
            run.emitter.batchSize());
    try (SplitWorkers workers = new SplitWorkers(run.emitter, attributes)) {
      long lastActive = System.nanoTime();
      while (running.getAsBoolean()) {
        boolean more = failure == null && batches.hasNext();
        if (more && workers.hasRoom() && hasRoom(context)) {
          workers.start(sessions.createSession(), batches.next());
          continue;
        }
        if (workers.isIdle() && (!more || System.nanoTime() - lastActive >= patience)) {
          if (failure != null) {
            throw ScanFaults.of(failure);
          }
          return !more;
        }
        SplitWorkers.Batch batch = workers.poll();
        if (batch != null && !running.getAsBoolean()) {
          batch.session.rollback();
        } else if (batch != null) {
          finish(batch, released);
          lastActive = System.nanoTime();
        }
      }
      return false;
    }
  }

  /** After a failure the other workers still finish their splits, which need not be read again. */
  private void finish(SplitWorkers.Batch batch, Consumer<BitSet> released) {
    Throwable thrown = batch.failure;
    if (thrown == null) {
      try {
        commit(batch, released);
      } catch (RuntimeException | Error e) {
        thrown = e;
      }
    }
    if (thrown != null) {
      batch.session.rollback();
      failure = failure == null ? thrown : failure;
    }
  }

  private void commit(SplitWorkers.Batch batch, Consumer<BitSet> released) {
    batch.session.transfer(batch.flowFiles, AbstractScanProcessor.SUCCESS);
    batch.session.adjustCounter("Splits Released", batch.splits.size(), false);
    // NiFi's repositories have the FlowFiles when this returns; only stateless NiFi defers it.
    batch.session.commitAsync();
    BitSet indexes = new BitSet();
    batch.splits.forEach(split -> indexes.set(split.index()));
    released.accept(indexes);
  }
}
