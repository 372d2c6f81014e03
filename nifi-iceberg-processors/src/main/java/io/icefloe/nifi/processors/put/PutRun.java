package io.icefloe.nifi.processors.put;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import io.icefloe.nifi.commit.AppliedScans;
import io.icefloe.nifi.commit.AppliedScans.Gap;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.group.GroupWatch;
import io.icefloe.nifi.processors.put.group.OverwriteGuard;
import io.icefloe.nifi.processors.put.queue.BatchOrder;
import io.icefloe.nifi.processors.put.queue.OrderedQueue;
import io.icefloe.nifi.processors.put.queue.PutQueue;
import io.icefloe.nifi.processors.support.Bulletins;
import io.icefloe.nifi.processors.support.TableAddress;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.annotation.Nullable;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;

/** PutIceberg from a start to a stop: takes work, has it written, and routes or returns it. */
public final class PutRun implements AutoCloseable {
  /** Yielding for a table that another task has would hold that task up too. */
  private static final long BUSY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final ProcessContext context;
  private final ComponentLog log;
  private final PutSettings settings;
  private final PutQueue queue;
  private final OverwriteGuard guard;
  private final IdempotentCommitter committer;
  private final GroupWatch watch;
  private final GapLog gapLog;

  public PutRun(
      ProcessContext context, String processorId, ComponentLog log, OrderedQueue incoming) {
    this.context = context;
    this.log = log;
    this.settings = new PutSettings(context, log);
    this.queue = new PutQueue(context, settings.grouping(), incoming);
    this.guard = new OverwriteGuard(settings);
    this.committer =
        new IdempotentCommitter(
            processorId,
            new AppliedScans(processorId, settings.scanOrder(), text -> log.warn("{}", text)));
    this.watch = new GroupWatch(context, committer, log);
    this.gapLog = new GapLog(log, Duration.ofMinutes(1));
    watch.start();
  }

  /** Does one piece of work. A changelog scan that has to wait is put back, and does not count. */
  public void trigger(ProcessSessionFactory sessions, ProcessSession session) {
    Multimap<String, Gap> gaps = ArrayListMultimap.create();
    while (true) {
      try (PutQueue.Work work = queue.take(session, gaps)) {
        if (work.flowFiles().isEmpty()) {
          pause(work);
          return;
        }
        Gap gap = putOrReturn(sessions, session, work);
        if (gap == null) {
          return;
        }
        gapLog.met(work.table(), gap);
        gaps.put(work.table(), gap);
      }
    }
  }

  @Override
  public void close() {
    watch.close();
  }

  private void pause(PutQueue.Work nothing) {
    if (nothing.metBusyTable()) {
      LockSupport.parkNanos(BUSY_PAUSE_NANOS);
    } else if (nothing.leftSome()) {
      context.yield();
    }
  }

  /**
   * Puts the FlowFiles back here, so that they are in their places before another task has the
   * table. Returns the gap that they wait behind, if that is why.
   */
  private @Nullable Gap putOrReturn(
      ProcessSessionFactory sessions, ProcessSession session, PutQueue.Work work) {
    List<PendingFlowFile> pendingFlowFiles =
        BatchOrder.of(work.flowFiles()).stream()
            .map(flowFile -> new PendingFlowFile(session, settings, flowFile))
            .collect(toList());
    try {
      put(session, work, pendingFlowFiles);
      work.succeeded();
    } catch (Gap gap) {
      session.rollback();
      return gap;
    } catch (Fault temporary) {
      Bulletins.warn(
          log, temporary.about(work.table()) + " The FlowFiles stay in their queue.", temporary);
      work.backOff();
      pendingFlowFiles.forEach(PendingFlowFile::forgetReading);
      work.putBack(sessions);
    } catch (RuntimeException | Error unexpected) {
      // Whatever goes wrong in the writing fails a FlowFile, so this is the session's own trouble.
      work.backOff();
      session.rollback();
      throw unexpected;
    }
    return null;
  }

  private void put(
      ProcessSession session, PutQueue.Work work, List<PendingFlowFile> pendingFlowFiles) {
    PutRouter router = new PutRouter(context, session, log, work.table());
    try {
      TableIdentifier name =
          TableAddress.identifier(context, pendingFlowFiles.get(0).flowFile().getAttributes());
      PutTask task =
          new PutTask(
              session,
              settings,
              committer,
              guard,
              work,
              name,
              table -> {
                router.opened(table);
                watch.keep(name, table);
              });
      if (work.isFragment()) {
        task.putFragment(pendingFlowFiles.get(0));
      } else {
        task.putBatch(pendingFlowFiles);
      }
    } catch (Gap gap) {
      throw gap;
    } catch (RuntimeException | Error e) {
      Fault fault = Fault.of(e);
      PendingFlowFile.open(pendingFlowFiles).forEach(pending -> pending.fail(fault));
    }
    pendingFlowFiles.forEach(router::route);
  }
}
