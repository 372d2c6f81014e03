package io.icefloe.nifi.processors;

import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.commit.Ledger;
import io.icefloe.nifi.fault.Fault;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/** PutIceberg from a start to a stop: takes work, has it written, and routes or returns it. */
final class PutRun implements AutoCloseable {
  /** Yielding for a table that another task has would hold that task up too. */
  private static final long BUSY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final ProcessContext context;
  private final ComponentLog log;
  private final PutSettings settings;
  private final PutQueue queue;
  private final Ledger ledger;
  private final GroupWatch watch;

  PutRun(ProcessContext context, String processorId, ComponentLog log) {
    this.context = context;
    this.log = log;
    this.settings = new PutSettings(context, log);
    this.queue = new PutQueue(context);
    this.ledger = new Ledger(processorId);
    this.watch = new GroupWatch(context, ledger, log);
    watch.start();
  }

  void trigger(ProcessSession session) {
    try (PutQueue.Work work = queue.take(session)) {
      if (!work.flowFiles().isEmpty()) {
        putOrReturn(session, work);
      } else if (work.metBusyTable()) {
        LockSupport.parkNanos(BUSY_PAUSE_NANOS);
      } else if (work.leftSome()) {
        context.yield();
      }
    }
  }

  @Override
  public void close() {
    watch.close();
  }

  /** Rolls back here, so the FlowFiles are in their places before another task has the table. */
  private void putOrReturn(ProcessSession session, PutQueue.Work work) {
    boolean routed = false;
    try {
      put(session, work);
      routed = true;
      work.succeeded();
    } catch (Fault temporary) {
      log.warn("{} The FlowFiles stay in their queue.", temporary.about(work.table()), temporary);
    } finally {
      if (!routed) {
        work.backOff();
        session.rollback();
      }
    }
  }

  private void put(ProcessSession session, PutQueue.Work work) {
    PutRouter router = new PutRouter(context, session, log, work.table());
    List<Parcel> parcels =
        Lineage.inOrder(work.flowFiles()).stream()
            .map(flowFile -> new Parcel(session, settings, flowFile))
            .collect(toList());
    try {
      TableIdentifier name =
          TableAddress.identifier(context, parcels.get(0).flowFile().getAttributes());
      PutTask task =
          new PutTask(
              session,
              settings,
              ledger,
              name,
              table -> {
                router.opened(table);
                watch.keep(name, table);
              });
      if (work.isFragment()) {
        task.putFragment(parcels.get(0), () -> queue.takeAll(session, work.table()));
      } else {
        task.putBatch(parcels);
      }
    } catch (RuntimeException e) {
      Fault fault = Fault.of(e);
      Parcel.open(parcels).forEach(parcel -> parcel.fail(fault));
    }
    parcels.forEach(router::route);
  }
}
