package io.icefloe.nifi.processors.put.group;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.CommitRequest;
import io.icefloe.nifi.commit.GroupStart;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.PendingFlowFile;
import io.icefloe.nifi.processors.put.PutSettings;
import io.icefloe.nifi.processors.put.queue.WaitingFlowFiles;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.WriteOperation;
import io.icefloe.nifi.write.staging.FragmentId;
import io.icefloe.nifi.write.staging.FragmentOrigin;
import io.icefloe.nifi.write.staging.FragmentRecord;
import io.icefloe.nifi.write.staging.Payload;
import io.icefloe.nifi.write.staging.PayloadWriter;
import io.icefloe.nifi.write.staging.RecordCounts;
import io.icefloe.nifi.write.staging.StagedGroup;
import io.icefloe.nifi.write.staging.StagingArea;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;

/** Stages one fragment of a group, and commits the group if that completes it. */
public final class FragmentPut {

  private final PutSettings settings;
  private final IdempotentCommitter committer;
  private final OverwriteGuard guard;
  private final WaitingFlowFiles waiting;
  private final Table table;
  private final PendingFlowFile pending;
  private final FragmentId fragmentId;
  private final List<InputIdentity> identity;
  private final List<ScanNumber> scan;
  private final StagingArea area;

  public FragmentPut(
      PutSettings settings,
      IdempotentCommitter committer,
      OverwriteGuard guard,
      WaitingFlowFiles waiting,
      Table table,
      PendingFlowFile pending,
      FragmentId fragmentId) {

    this.settings = settings;
    this.committer = committer;
    this.guard = guard;
    this.waiting = waiting;
    this.table = table;
    this.pending = pending;
    this.fragmentId = fragmentId;
    this.identity = ImmutableList.of(fragmentId.groupIdentity());
    ScanNumber number = settings.scanNumber(pending.flowFile());
    this.scan = number == null ? ImmutableList.of() : ImmutableList.of(number);
    this.area = new StagingArea(table, committer.writer());
  }

  /** Settles the parcel, or throws a fault. */
  public void put() {
    Long earlier = committedIn();
    if (earlier != null) {
      requireMember(earlier);
      pending.committedEarlier(table, earlier);
      return;
    }
    Fault fault = null;
    try {
      if (stageAndCommit()) {
        return;
      }
    } catch (RuntimeException | Error e) {
      fault = Fault.of(e);
      if (fault.isTemporary()) {
        throw e;
      }
    }
    // Another task may have completed the group meanwhile, with this FlowFile or without it.
    table.refresh();
    Long meanwhile = committedIn();
    if (meanwhile != null) {
      requireMember(meanwhile);
    } else if (area.isFinished(fragmentId)) {
      requireNoRows();
    } else if (fault != null) {
      throw fault;
    }
    pending.staged();
  }

  /** Returns whether the parcel is settled. If not, it is staged and its group is incomplete. */
  private boolean stageAndCommit() {
    FlowFile flowFile = pending.flowFile();
    Map<String, String> summary = settings.snapshotProperties(flowFile.getAttributes());
    guard.admit(table, flowFile, fragmentId, waiting);
    pending.evolve(table);
    WriteOperation operation = settings.intent(table, flowFile.getAttributes());
    // The ordinals of two changelog scans cannot be compared, so a declared group holds only one.
    StagedGroup group =
        area.group(fragmentId, operation.signature() + (fragmentId.isDeclared() ? scan : ""));
    if (group.isFinished()) {
      requireNoRows();
      pending.committedEarlier(table, null);
      return true;
    }
    scan.forEach(number -> committer.scans().refuseIfOvertaken(table, number));
    FragmentRecord staged = group.admit(pending.content());
    FragmentRecord own = staged == null ? stage(group, operation) : recognise(staged, operation);
    try {
      List<FragmentRecord> fragments =
          group.allFragments(
              fragmentId.isDeclared()
                  && waiting.anyMatches(settings.grouping().sameDeclaredGroup(flowFile)));
      if (fragments != null) {
        summary.putAll(
            guard.check(
                table,
                () -> ImmutableList.of(LoadPart.ofGroup(flowFile, fragments)),
                waiting,
                ImmutableList.of()));
        commit(group, operation, fragments, summary);
      }
      return fragments != null;
    } catch (RuntimeException | Error e) {
      if (!Fault.of(e).isTemporary()) {
        group.withdraw(own);
      }
      throw e;
    }
  }

  private void requireMember(long snapshotId) {
    area.clear(fragmentId);
    new GroupReplays(committer, table, settings.warnings(table))
        .requireMember(pending, fragmentId, snapshotId);
  }

  /** A group that committed nothing had no rows, so a FlowFile with rows is no replay of it. */
  private void requireNoRows() {
    WriteOperation operation = settings.intent(table, pending.flowFile().getAttributes());
    if (pending.read(table, operation, ChangeSink.NOWHERE).records() > 0) {
      throw Fault.permanent(
          fragmentId
              + " has rows, but that group was already complete without any. "
              + fragmentId.adviceForOtherContent());
    }
  }

  private FragmentRecord stage(StagedGroup group, WriteOperation operation) {
    PayloadWriter writer = operation.stage(table, settings.options(), group.newPayloadPath());
    Payload payload = null;
    try {
      RecordCounts counts = pending.read(table, operation, writer.sink());
      if (counts.invalid() > 0) {
        settings
            .input()
            .limit()
            .checkSoFar(counts.plus(new RecordCounts(0, group.invalidInOthers(), null)));
      }
      payload = writer.finish();
    } catch (Fault fault) {
      if (fault.getCause() instanceof BadRecord) {
        group.reject();
      }
      throw fault;
    } finally {
      if (payload == null) {
        writer.abort();
      }
    }
    FlowFile flowFile = pending.flowFile();
    FragmentOrigin origin =
        new FragmentOrigin(
            pending.content(),
            QueryAttributes.page(flowFile),
            flowFile.getLastQueueDate(),
            flowFile.getQueueDateIndex());
    return group.add(origin, payload, pending.tally());
  }

  /**
   * Reads a fragment that came again, for its counts and its bad records. If it was staged without
   * a hash of its content, the count is all that can tell it from another with the same index.
   */
  private FragmentRecord recognise(FragmentRecord staged, WriteOperation operation) {
    boolean replay =
        (staged.content() == null || pending.content().equals(staged.content()))
            && pending.read(table, operation, ChangeSink.NOWHERE).all() == staged.tally().all();
    if (!replay) {
      throw guard.refuseGroup(table, pending.flowFile(), fragmentId.otherContentIsStaged());
    }
    return staged;
  }

  private void commit(
      StagedGroup group,
      WriteOperation operation,
      List<FragmentRecord> fragments,
      Map<String, String> summary) {
    RecordCounts total =
        fragments.stream().map(FragmentRecord::tally).reduce(RecordCounts::plus).get();
    settings.input().limit().check(total);
    GroupStart start = fragments.stream().map(FragmentRecord::start).min(GroupStart.ORDER).get();
    List<Payload> payloads = fragments.stream().map(FragmentRecord::payload).collect(toList());
    List<ScanNumber> noted =
        scan.stream()
            .filter(number -> committer.scans().notes(table, number, total.records()))
            .collect(toList());
    List<HashCode> members = fragments.stream().map(FragmentRecord::member).collect(toList());
    group.beginCommit(fragments);
    Long snapshotId;
    try (WriteBatch batch = operation.resume(table, settings.options(), payloads)) {
      snapshotId =
          batch.commit(committer, new CommitRequest(identity, members, start, noted, summary));
    }
    if (snapshotId == null) {
      group.finished();
    } else {
      area.clear(fragmentId);
    }
    pending.committed(snapshotId, total.records());
  }

  private @Nullable Long committedIn() {
    return Iterables.getFirst(committer.find(table, identity).values(), null);
  }
}
