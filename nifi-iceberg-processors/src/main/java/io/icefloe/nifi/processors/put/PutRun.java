package io.icefloe.nifi.processors.put;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Multimap;
import io.icefloe.nifi.commit.AppliedScans;
import io.icefloe.nifi.commit.AppliedScans.Gap;
import io.icefloe.nifi.commit.GroupStart;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.group.FragmentPut;
import io.icefloe.nifi.processors.put.group.Grouping;
import io.icefloe.nifi.processors.put.group.OverwriteGuard;
import io.icefloe.nifi.processors.put.group.StagingCleanerTimer;
import io.icefloe.nifi.processors.put.input.PutInput;
import io.icefloe.nifi.processors.put.input.PutTables;
import io.icefloe.nifi.processors.put.queue.BatchOrder;
import io.icefloe.nifi.processors.put.queue.OrderedQueue;
import io.icefloe.nifi.processors.put.queue.PutQueue;
import io.icefloe.nifi.processors.put.queue.WaitingFlowFiles;
import io.icefloe.nifi.processors.put.route.RecordSplitter;
import io.icefloe.nifi.processors.put.route.RouteField;
import io.icefloe.nifi.processors.support.Bulletins;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.write.staging.FragmentId;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;

/**
 * PutIceberg's work between one start and the next stop. Each trigger goes through these stages:
 *
 * <ol>
 *   <li>Take a batch, or one fragment of a group, from the queue: {@link PutQueue}.
 *   <li>Open or create the table: {@link TableOpener}.
 *   <li>Write the rows and commit them: {@link BatchPut}, or {@link FragmentPut} for a fragment.
 *       With a Route Field, {@link RoutedPut} does this step and the one before for each table.
 *   <li>Route the FlowFiles: {@link PutRouter}.
 * </ol>
 *
 * <p>A permanent fault sends the FlowFiles that it concerns to failure. A temporary fault ends the
 * trigger, and all of its FlowFiles go back to the queue.
 */
public final class PutRun implements AutoCloseable {
  /**
   * The pause when another task is busy with the table. Yielding instead would stop that task too,
   * because NiFi yields the whole processor.
   */
  private static final long BUSY_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(20);

  private final ProcessContext context;
  private final ComponentLog log;
  private final PutSettings settings;
  private final PutInput input;
  private final PutTables tables;
  private final TableOpener opener;
  private final @Nullable RecordSplitter splitter;
  private final Grouping grouping;
  private final PutQueue queue;
  private final OverwriteGuard guard;
  private final IdempotentCommitter committer;
  private final StagingCleanerTimer groupWatch;
  private final GapLog gapLog;

  public PutRun(
      ProcessContext context, String processorId, ComponentLog log, OrderedQueue incoming) {
    this.context = context;
    this.log = log;
    this.settings = new PutSettings(context, log);
    this.input = new PutInput(context, settings, log);
    this.tables = new PutTables(context, settings, input);
    this.grouping = new Grouping(context);
    this.queue = new PutQueue(context, grouping, incoming);
    this.guard = new OverwriteGuard(settings, grouping);
    this.committer =
        new IdempotentCommitter(
            processorId,
            new AppliedScans(processorId, settings.scanOrder(), text -> log.warn("{}", text)));
    this.groupWatch = new StagingCleanerTimer(context, committer, log);
    this.opener = new TableOpener(settings, tables, groupWatch);
    this.splitter = RouteField.isSet(context) ? new RecordSplitter(context, settings, log) : null;
    this.gapLog = new GapLog(log, Duration.ofMinutes(1));
    groupWatch.start();
  }

  /**
   * Takes one batch or fragment from the queue and processes it. If it is from a changelog scan
   * that must wait for an earlier scan, it is put back and the next one is taken.
   */
  public void trigger(ProcessSessionFactory sessions, ProcessSession session) {
    Multimap<String, Gap> gaps = ArrayListMultimap.create();
    while (true) {
      try (PutQueue.Work work = queue.take(session, gaps)) {
        if (work.flowFiles().isEmpty()) {
          pause(work);
          return;
        }
        Gap gap = processOrRequeue(sessions, session, work);
        if (gap == null) {
          return;
        }
        gapLog.report(work.table(), gap);
        gaps.put(work.table(), gap);
      }
    }
  }

  /**
   * Processes the work, or returns its FlowFiles to the queue. They are returned here, before the
   * work is closed, so that no other task can take later FlowFiles for the table ahead of them.
   *
   * @return the gap between changelog scans that the work has to wait behind, if any
   */
  private @Nullable Gap processOrRequeue(
      ProcessSessionFactory sessions, ProcessSession session, PutQueue.Work work) {
    List<PendingFlowFile> flowFiles =
        BatchOrder.of(work.flowFiles()).stream().map(PendingFlowFile::new).collect(toList());
    FlowFileReader reader = new FlowFileReader(session, settings, input, tables);
    try {
      Gap gap = process(session, work, reader, flowFiles);
      if (gap == null) {
        work.succeeded();
      } else {
        session.rollback();
      }
      return gap;
    } catch (Fault temporary) {
      Bulletins.retrying(
          log,
          temporary.about(work.table()) + " The FlowFiles stay in their queue.",
          temporary,
          work.failingFor());
      work.backOff();
      flowFiles.forEach(reader::discardReading);
      work.putBack(sessions);
      return null;
    } catch (RuntimeException | Error unexpected) {
      // Errors in writing have all become faults by now, so this one comes from the NiFi session.
      work.backOff();
      session.rollback();
      throw unexpected;
    }
  }

  /** Opens the table, writes, commits and routes. If it returns a gap, it has written nothing. */
  private @Nullable Gap process(
      ProcessSession session,
      PutQueue.Work work,
      FlowFileReader reader,
      List<PendingFlowFile> flowFiles) {
    PutRouter router = new PutRouter(session, log, work.table());
    try {
      if (splitter == null) {
        writeOneTable(session, work, reader, flowFiles);
      } else {
        refuseIfPartOfGroup(work, reader, flowFiles.get(0));
        new RoutedPut(
                settings,
                committer,
                guard,
                opener,
                session,
                reader,
                router,
                work,
                work.isFragment() ? groupStart(flowFiles.get(0)) : null)
            .writeAndCommit(splitter, flowFiles);
      }
    } catch (Gap gap) {
      return gap;
    } catch (RuntimeException | Error e) {
      Fault fault = Fault.of(e);
      PendingFlowFile.undecided(flowFiles).forEach(pending -> pending.fail(fault));
    }
    for (PendingFlowFile pending : flowFiles) {
      if (pending.fault() != null) {
        // It goes to failure whole, with its bad records still in it.
        reader.discardReading(pending);
      } else if (splitter == null) {
        router.count(pending);
        router.reportInvalid(pending);
      }
    }
    router.route(flowFiles);
    return null;
  }

  private void writeOneTable(
      ProcessSession session,
      PutQueue.Work work,
      FlowFileReader reader,
      List<PendingFlowFile> flowFiles) {
    // Find out from the attributes where the FlowFiles go.
    PendingFlowFile first = flowFiles.get(0);
    TableIdentifier name = TableAddress.identifier(context, first.flowFile().getAttributes());
    String branch = TableAddress.branch(context, first.flowFile().getAttributes());
    flowFiles.forEach(p -> p.tryStep(() -> guard.refuseIfSetAside(p.flowFile(), name)));
    boolean fragment = work.isFragment() && first.fault() == null;
    FragmentId id = fragment ? grouping.fragmentId(first, reader) : null;
    ScanNumber scan = fragment ? scanToApplyInOrder(first.flowFile()) : null;
    GroupStart start = fragment ? groupStart(first) : null;
    boolean staged = id != null && !id.isWholeGroup();

    // Open the table.
    Table table = opener.open(session, name, branch, PendingFlowFile.undecided(flowFiles));
    Destination destination =
        new Destination(work.table(), name, table == null ? work.table() : table.location());
    flowFiles.forEach(pending -> pending.setDestination(destination));
    if (table != null && scan != null) {
      committer.scans().requirePredecessor(table, scan);
    }

    // Write the rows and commit them.
    List<PendingFlowFile> left = PendingFlowFile.undecided(flowFiles);
    if (table != null && id != null && staged) {
      new FragmentPut(settings, grouping, committer, guard, reader, work, table, first, id)
          .stageAndCommit();
    } else if (table != null) {
      new BatchPut(settings, committer, guard, reader, work, table, id, start).writeAndCommit(left);
    } else if (!left.isEmpty() && (staged || scan != null)) {
      throw createTableFromLaterFlowFile(session, name, work);
    } else {
      opener.acceptWithoutTable(left);
    }
  }

  /**
   * A group is staged under one table, and a routed fragment cannot know its group's other tables.
   */
  private void refuseIfPartOfGroup(
      PutQueue.Work work, FlowFileReader reader, PendingFlowFile first) {
    FragmentId id = work.isFragment() ? grouping.fragmentId(first, reader) : null;
    if (id != null && !id.isWholeGroup()) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          "this FlowFile is "
              + id
              + ", and with a Route Field a group cannot be committed whole. Merge the group into one FlowFile first, as MergeRecord does with the strategy Defragment.");
    }
  }

  private static GroupStart groupStart(PendingFlowFile first) {
    return new GroupStart(first.flowFile().getEntryDate(), System.currentTimeMillis());
  }

  /** The FlowFile's changelog scan, if that scan must wait until the one before it is applied. */
  private @Nullable ScanNumber scanToApplyInOrder(FlowFile flowFile) {
    ScanNumber scan = settings.scanNumber(flowFile);
    return FlowFileOrigin.isFromScan(flowFile) && committer.scans().waits() ? scan : null;
  }

  /**
   * An empty fragment still has to be recorded, or its group never completes. The record is stored
   * under the table, so the table is created from a FlowFile that is still queued. The returned
   * fault is temporary even if that worked, which puts all the FlowFiles back in their original
   * order.
   */
  private Fault createTableFromLaterFlowFile(
      ProcessSession session, TableIdentifier name, WaitingFlowFiles waiting) {
    List<PendingFlowFile> later =
        waiting.borrow().stream().map(PendingFlowFile::new).collect(toList());
    return Fault.temporary(
        opener.open(session, name, null, later) == null
            ? "the table does not exist, and an empty fragment has no columns to create it"
                + " from. The fragment waits for one with rows."
            : "the table was created from a later FlowFile, as the first fragment was empty.");
  }

  private void pause(PutQueue.Work nothing) {
    if (nothing.metBusyTable()) {
      LockSupport.parkNanos(BUSY_PAUSE_NANOS);
    } else if (nothing.leftSome()) {
      context.yield();
    }
  }

  @Override
  public void close() {
    groupWatch.close();
  }
}
