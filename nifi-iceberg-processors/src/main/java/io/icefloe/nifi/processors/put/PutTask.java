package io.icefloe.nifi.processors.put;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.commit.GroupStart;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.group.FragmentPut;
import io.icefloe.nifi.processors.put.group.OverwriteGuard;
import io.icefloe.nifi.processors.put.queue.WaitingFlowFiles;
import io.icefloe.nifi.write.staging.FragmentId;
import java.util.List;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/** Opens the table for one task's FlowFiles, and sends them the way that their batching asks. */
final class PutTask {
  private final ProcessSession session;
  private final PutSettings settings;
  private final IdempotentCommitter committer;
  private final OverwriteGuard guard;
  private final WaitingFlowFiles waiting;
  private final TableIdentifier name;
  private final Consumer<Table> onOpen;
  private @Nullable Table table;

  PutTask(
      ProcessSession session,
      PutSettings settings,
      IdempotentCommitter committer,
      OverwriteGuard guard,
      WaitingFlowFiles waiting,
      TableIdentifier name,
      Consumer<Table> onOpen) {
    this.session = session;
    this.settings = settings;
    this.committer = committer;
    this.guard = guard;
    this.waiting = waiting;
    this.name = name;
    this.onOpen = onOpen;
  }

  void putBatch(List<PendingFlowFile> pendingFlowFiles) {
    pendingFlowFiles.forEach(
        pending -> pending.tryStep(() -> guard.refuseIfSetAside(pending.flowFile(), name)));
    put(PendingFlowFile.open(pendingFlowFiles), null, null);
  }

  void putFragment(PendingFlowFile pending) {
    FlowFile flowFile = pending.flowFile();
    guard.refuseIfSetAside(flowFile, name);
    FragmentId fragmentId = settings.grouping().slot(pending);
    ScanNumber scan = settings.scanNumber(flowFile);
    if (scan != null && FlowFileOrigin.isFromScan(flowFile) && committer.scans().waits()) {
      committer.scans().requirePredecessor(require(flowFile), scan);
    }
    if (fragmentId == null || fragmentId.isWholeGroup()) {
      put(
          ImmutableList.of(pending),
          fragmentId,
          new GroupStart(flowFile.getEntryDate(), System.currentTimeMillis()));
    } else {
      new FragmentPut(settings, committer, guard, waiting, require(flowFile), pending, fragmentId)
          .put();
    }
  }

  private void put(
      List<PendingFlowFile> pendingFlowFiles,
      @Nullable FragmentId fragmentId,
      @Nullable GroupStart start) {
    for (PendingFlowFile pending : pendingFlowFiles) {
      if (!settings.tables().createsMissing()) {
        open(pending.flowFile());
      } else if (table == null) {
        pending.tryStep(() -> open(pending.flowFile()));
      }
    }
    List<PendingFlowFile> open = PendingFlowFile.open(pendingFlowFiles);
    if (table != null) {
      new BatchPut(settings, committer, guard, waiting, table, fragmentId, start).put(open);
      return;
    }
    // No table, and only FlowFiles with neither rows nor a schema to create it from.
    if (settings.mode() == WriteMode.OVERWRITE && !open.isEmpty()) {
      settings.whenEmpty().requireAllowed();
    }
    open.forEach(pending -> pending.committed(null, 0));
  }

  private @Nullable Table open(FlowFile flowFile) {
    if (table == null) {
      table = settings.tables().open(session, flowFile, name);
      if (table != null) {
        onOpen.accept(table);
      }
    }
    return table;
  }

  /**
   * Even an empty fragment needs the table to be noted in, but may not overtake or be overtaken.
   */
  private Table require(FlowFile fragment) {
    Table opened = open(fragment);
    if (opened != null) {
      return opened;
    }
    for (FlowFile other : waiting.borrow()) {
      new PendingFlowFile(session, settings, other).tryStep(() -> open(other));
    }
    throw Fault.temporary(
        table == null
            ? "it does not exist, and an empty fragment has no columns to create it from. The"
                + " fragment waits for one with rows."
            : "it was created from a later FlowFile, as the first fragment was empty.");
  }
}
