package io.icefloe.nifi.processors.put.group;

import static java.util.Objects.requireNonNull;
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
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.FlowFileReader;
import io.icefloe.nifi.processors.put.PendingFlowFile;
import io.icefloe.nifi.processors.put.PutSettings;
import io.icefloe.nifi.processors.put.WriteMode;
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
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;

/**
 * Stages one fragment of a group, and commits the group if that completes it. The protocol is
 * described in docs/contributing/staging.md.
 */
public final class FragmentPut {

  private final PutSettings settings;
  private final Grouping grouping;
  private final IdempotentCommitter committer;
  private final OverwriteGuard guard;
  private final FlowFileReader reader;
  private final WaitingFlowFiles waiting;
  private final Table table;
  private final PendingFlowFile pending;
  private final FragmentId fragmentId;
  private final List<InputIdentity> identity;

  /** The changelog scan that the FlowFile is from, or empty if it is from none. */
  private final List<ScanNumber> scan;

  private final StagingArea area;

  public FragmentPut(
      PutSettings settings,
      Grouping grouping,
      IdempotentCommitter committer,
      OverwriteGuard guard,
      FlowFileReader reader,
      WaitingFlowFiles waiting,
      Table table,
      PendingFlowFile pending,
      FragmentId fragmentId) {
    this.settings = settings;
    this.grouping = grouping;
    this.committer = committer;
    this.guard = guard;
    this.reader = reader;
    this.waiting = waiting;
    this.table = table;
    this.pending = pending;
    this.fragmentId = fragmentId;
    this.identity = ImmutableList.of(fragmentId.groupIdentity());
    ScanNumber number = settings.scanNumber(pending.flowFile());
    this.scan = number == null ? ImmutableList.of() : ImmutableList.of(number);
    this.area = new StagingArea(table, committer.writer());
  }

  /** Gives the FlowFile an outcome, or throws a fault. */
  public void stageAndCommit() {
    Long earlier = findGroupSnapshot();
    if (earlier != null) {
      requireMember(earlier);
      reader.acceptReplay(pending, table, earlier);
      return;
    }
    FlowFile flowFile = pending.flowFile();
    StagedGroup group = null;
    Fault fault = null;
    try {
      Map<String, String> summary = settings.snapshotProperties(flowFile.getAttributes());
      guard.checkBeforeStaging(table, flowFile, fragmentId, waiting);
      // Only an append is the same operation whatever columns the table gains.
      boolean evolvesLate = reader.mayEvolveLate() && settings.mode() == WriteMode.APPEND;
      if (!evolvesLate) {
        reader.evolveSchema(pending, table);
      }
      WriteOperation operation = settings.operation(table, flowFile.getAttributes());
      // The change ordinals of two changelog scans cannot be compared, so all FlowFiles of a
      // group that Group ID and Group Size define must be from the same scan.
      group = area.group(fragmentId, operation.signature() + (fragmentId.isDeclared() ? scan : ""));
      if (group.endedWithoutSnapshot()) {
        requireNoRows();
        reader.acceptReplay(pending, table, null);
        return;
      }
      scan.forEach(number -> committer.scans().refuseIfOvertaken(table, number));
      FragmentRecord staged = group.checkAndFindStaged(reader.contentHash(pending));
      FragmentRecord own =
          staged == null
              ? stage(group, operation, evolvesLate)
              : requireSameRows(staged, operation);
      if (commitIfComplete(group, own, operation, summary)) {
        return;
      }
    } catch (RuntimeException | Error e) {
      fault = Fault.of(e);
      if (fault.isTemporary()) {
        throw e;
      }
    }

    // Another task may have completed the group meanwhile, with this FlowFile or without it. Its
    // clean-up would explain both a group that looks incomplete and a fault about missing files.
    table.refresh();
    Long meanwhile = findGroupSnapshot();
    if (meanwhile != null) {
      requireMember(meanwhile);
    } else if ((group == null || !group.isKnownIncomplete()) && area.isFinished(fragmentId)) {
      requireNoRows();
    } else if (fault != null) {
      throw fault;
    }
    pending.staged();
  }

  /** Writes the fragment's payload, and then the record that makes it count as staged. */
  private FragmentRecord stage(StagedGroup group, WriteOperation operation, boolean evolvesLate) {
    Payload payload = null;
    if (evolvesLate) {
      payload =
          write(
              group, operation, sink -> reader.readRowsIfTheyFit(pending, table, operation, sink));
      if (payload == null) {
        reader.evolveSchema(pending, table);
      }
    }
    if (payload == null) {
      payload = requireNonNull(write(group, operation, sink -> readAll(group, operation, sink)));
    }
    FlowFile flowFile = pending.flowFile();
    FragmentOrigin origin =
        new FragmentOrigin(
            reader.contentHash(pending),
            QueryAttributes.page(flowFile),
            flowFile.getLastQueueDate(),
            flowFile.getQueueDateIndex());
    return group.add(origin, payload, pending.counts());
  }

  /** Returns null, and leaves no file, if {@code read} gives up. */
  private @Nullable Payload write(
      StagedGroup group, WriteOperation operation, Predicate<ChangeSink> read) {
    PayloadWriter writer = operation.stage(table, settings.options(), group.newPayloadPath());
    Payload payload = null;
    try {
      payload = read.test(writer.sink()) ? writer.finish() : null;
      return payload;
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
  }

  private boolean readAll(StagedGroup group, WriteOperation operation, ChangeSink sink) {
    RecordCounts counts = reader.readRows(pending, table, operation, sink);
    if (counts.invalid() > 0) {
      settings
          .invalidLimit()
          .checkSoFar(counts.plus(new RecordCounts(0, group.invalidInOthers(), null)));
    }
    return true;
  }

  /**
   * Checks that the FlowFile is a replay of the fragment that is staged under its index, and reads
   * it for its counts and bad records. A fragment record in staging format 1 has no content hash,
   * so there only the number of records can be compared.
   */
  private FragmentRecord requireSameRows(FragmentRecord staged, WriteOperation operation) {
    boolean replay =
        (staged.content() == null || reader.contentHash(pending).equals(staged.content()))
            && reader.readRows(pending, table, operation, ChangeSink.NOWHERE).all()
                == staged.counts().all();
    if (!replay) {
      throw guard.refuseGroup(table, pending.flowFile(), fragmentId.otherContentIsStaged());
    }
    return staged;
  }

  /**
   * Returns false if fragments are still missing. After a permanent fault the FlowFile goes to
   * failure, which promises that its rows stay out of the table, so its own record is withdrawn.
   */
  private boolean commitIfComplete(
      StagedGroup group,
      FragmentRecord own,
      WriteOperation operation,
      Map<String, String> summary) {
    FlowFile flowFile = pending.flowFile();
    try {
      boolean moreToCome =
          fragmentId.isDeclared() && waiting.anyMatches(grouping.sameDeclaredGroup(flowFile));
      List<FragmentRecord> fragments = group.allFragments(moreToCome);
      if (fragments == null) {
        return false;
      }
      summary.putAll(
          guard.checkBeforeCommit(
              table,
              () -> ImmutableList.of(LoadPart.ofGroup(flowFile, fragments)),
              waiting,
              ImmutableList.of()));
      commitGroup(group, operation, fragments, summary);
      return true;
    } catch (RuntimeException | Error e) {
      if (!Fault.of(e).isTemporary()) {
        group.withdraw(own);
      }
      throw e;
    }
  }

  private void commitGroup(
      StagedGroup group,
      WriteOperation operation,
      List<FragmentRecord> fragments,
      Map<String, String> summary) {
    RecordCounts total =
        fragments.stream().map(FragmentRecord::counts).reduce(RecordCounts::plus).get();
    settings.invalidLimit().check(total);
    GroupStart start = fragments.stream().map(FragmentRecord::start).min(GroupStart.ORDER).get();
    List<Payload> payloads = fragments.stream().map(FragmentRecord::payload).collect(toList());
    List<ScanNumber> noted =
        scan.stream()
            .filter(
                number -> committer.scans().shouldRecordAsApplied(table, number, total.records()))
            .collect(toList());
    List<HashCode> members = fragments.stream().map(FragmentRecord::member).collect(toList());
    group.beginCommit(fragments);
    Long snapshotId;
    try (WriteBatch batch = operation.resume(table, settings.options(), payloads)) {
      snapshotId =
          batch.commit(committer, new CommitRequest(identity, members, start, noted, summary));
      pending.deleted(batch.deletedRows());
    }
    if (snapshotId == null) {
      group.finishWithoutSnapshot();
    } else {
      area.clear(fragmentId);
    }
    pending.committed(snapshotId, total.records());
  }

  /** The id of the snapshot that committed this group, or null if there is none. */
  private @Nullable Long findGroupSnapshot() {
    return Iterables.getFirst(committer.find(table, identity).values(), null);
  }

  /** Deletes what a committed group has left, and throws if this FlowFile was not part of it. */
  private void requireMember(long snapshotId) {
    area.clear(fragmentId);
    GroupReplays.requireMember(
        committer,
        table,
        snapshotId,
        fragmentId,
        reader.contentHash(pending),
        settings.warnings(table));
  }

  /**
   * A group that ended without a snapshot had no rows, so a FlowFile with rows is not its replay.
   */
  private void requireNoRows() {
    WriteOperation operation = settings.operation(table, pending.flowFile().getAttributes());
    if (reader.readRows(pending, table, operation, ChangeSink.NOWHERE).records() > 0) {
      throw Fault.permanent(
          ErrorCode.BAD_GROUP,
          fragmentId
              + " has rows, but that group was already complete without any. "
              + fragmentId.adviceForOtherContent());
    }
  }
}
