package io.icefloe.nifi.processors.put;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.CommitRequest;
import io.icefloe.nifi.commit.GroupStart;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.group.GroupReplays;
import io.icefloe.nifi.processors.put.group.LoadPart;
import io.icefloe.nifi.processors.put.group.OverwriteGuard;
import io.icefloe.nifi.processors.put.queue.WaitingFlowFiles;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.WriteOperation;
import io.icefloe.nifi.write.staging.FragmentId;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;

/** Commits FlowFiles that are all at hand: a batch from the queue, or a group of one. */
final class BatchPut {

  /** Enough to halve the largest batch down to one FlowFile, with some to spare. */
  private static final int MOST_FAILURES_IN_A_ROW = 32;

  private final PutSettings settings;
  private final IdempotentCommitter committer;
  private final OverwriteGuard guard;
  private final WaitingFlowFiles waiting;
  private final Table table;
  private final @Nullable FragmentId fragmentId;
  private final @Nullable GroupStart start;
  private int failuresInARow;

  /**
   * Prepares a commit.
   *
   * @param slot the place of a FlowFile that is its whole group, or else null
   * @param start when the group began, or null for a batch from the queue
   */
  BatchPut(
      PutSettings settings,
      IdempotentCommitter committer,
      OverwriteGuard guard,
      WaitingFlowFiles waiting,
      Table table,
      @Nullable FragmentId fragmentId,
      @Nullable GroupStart start) {
    this.settings = settings;
    this.committer = committer;
    this.guard = guard;
    this.waiting = waiting;
    this.table = table;
    this.fragmentId = fragmentId;
    this.start = start;
  }

  /** Settles every parcel, or throws a fault. */
  void put(List<PendingFlowFile> pendingFlowFiles) {
    Map<HashCode, PendingFlowFile> originals = new LinkedHashMap<>();
    List<PendingFlowFile> twins = new ArrayList<>();
    for (PendingFlowFile pending : pendingFlowFiles) {
      if (pending.tryStep(() -> identity(pending))
          && originals.putIfAbsent(identity(pending).id(), pending) != null) {
        twins.add(pending);
      }
    }
    List<PendingFlowFile> fresh = withoutReplays(new ArrayList<>(originals.values()));
    fresh.removeIf(pending -> !pending.tryStep(() -> pending.evolve(table)));
    bySignature(fresh).forEach(batch -> putTogether(batch, pendingFlowFiles));
    if (!twins.isEmpty()) {
      put(twins);
    }
  }

  private List<PendingFlowFile> withoutReplays(List<PendingFlowFile> pendingFlowFiles) {
    Map<HashCode, Long> committed = committer.find(table, identities(pendingFlowFiles));
    for (PendingFlowFile pending : pendingFlowFiles) {
      Long snapshotId = committed.get(identity(pending).id());
      if (snapshotId != null && pending.tryStep(() -> requireMember(pending, snapshotId))) {
        pending.committedEarlier(table, snapshotId);
      }
    }
    return PendingFlowFile.open(pendingFlowFiles);
  }

  private void requireMember(PendingFlowFile pending, long snapshotId) {
    if (fragmentId != null) {
      new GroupReplays(committer, table, settings.warnings(table))
          .requireMember(pending, fragmentId, snapshotId);
    }
  }

  /** FlowFiles whose attributes give different keys or filters cannot share a commit. */
  private Iterable<List<PendingFlowFile>> bySignature(List<PendingFlowFile> pendingFlowFiles) {
    Map<String, List<PendingFlowFile>> batches = new LinkedHashMap<>();
    for (PendingFlowFile pending : pendingFlowFiles) {
      Map<String, String> attributes = pending.flowFile().getAttributes();
      pending.tryStep(
          () -> {
            // A value that is missing is to fail this FlowFile alone.
            settings.snapshotProperties(attributes);
            String signature = settings.intent(table, attributes).signature();
            batches.computeIfAbsent(signature, unused -> new ArrayList<>()).add(pending);
          });
    }
    return batches.values();
  }

  /**
   * FlowFiles share data files, so one that fails halfway spoils them. The others are then checked
   * without being written, so that many bad FlowFiles cost one more start and not one each.
   */
  private void putTogether(List<PendingFlowFile> pendingFlowFiles, List<PendingFlowFile> all) {
    boolean checked = false;
    for (List<PendingFlowFile> left = pendingFlowFiles;
        !left.isEmpty();
        left = PendingFlowFile.open(left)) {
      try {
        WriteOperation operation = settings.intent(table, left.get(0).flowFile().getAttributes());
        int failed = write(operation, left, all);
        if (failed >= 0 && !checked) {
          left.subList(failed + 1, left.size())
              .forEach(p -> read(p, operation, ChangeSink.NOWHERE));
          checked = true;
        }
      } catch (IdempotentCommitter.AlreadyCommitted e) {
        withoutReplays(left);
      } catch (RuntimeException | Error e) {
        failOrHalve(PendingFlowFile.open(left), all, Fault.of(e));
      }
    }
  }

  /**
   * Rows are buffered, so one FlowFile can cause a fault that shows only when the batch is
   * finished. Halving the batch finds it and lets the others through. An overwrite cannot be
   * halved.
   */
  private void failOrHalve(
      List<PendingFlowFile> pendingFlowFiles, List<PendingFlowFile> all, Fault fault) {
    if (fault.isUnexpected()
        && ++failuresInARow < MOST_FAILURES_IN_A_ROW
        && pendingFlowFiles.size() > 1
        && settings.mode() != WriteMode.OVERWRITE) {
      Lists.partition(pendingFlowFiles, (pendingFlowFiles.size() + 1) / 2)
          .forEach(half -> putTogether(half, all));
    } else {
      pendingFlowFiles.forEach(pending -> pending.fail(fault));
    }
  }

  /**
   * Commits all of the parcels and returns -1, or none and returns the place of one that failed.
   */
  private int write(
      WriteOperation operation, List<PendingFlowFile> pendingFlowFiles, List<PendingFlowFile> all) {
    try (WriteBatch batch = operation.begin(table, settings.options())) {
      Map<String, Integer> scanPlaces = new HashMap<>();
      for (int place = 0; place < pendingFlowFiles.size(); place++) {
        PendingFlowFile pending = pendingFlowFiles.get(place);
        String scan = pending.flowFile().getAttribute(Attributes.SCAN_ID);
        Integer scanPlace = scan == null ? null : scanPlaces.putIfAbsent(scan, place);
        if (!read(pending, operation, batch.sink(place, scanPlace == null ? place : scanPlace))) {
          return place;
        }
      }
      Map<String, String> summary =
          settings.snapshotProperties(pendingFlowFiles.get(0).flowFile().getAttributes());
      List<FlowFile> failed =
          all.stream()
              .filter(p -> p.fault() != null)
              .map(PendingFlowFile::flowFile)
              .collect(toList());
      summary.putAll(guard.check(table, () -> LoadPart.ofBatch(pendingFlowFiles), waiting, failed));
      List<HashCode> members =
          fragmentId == null
              ? ImmutableList.of()
              : ImmutableList.of(fragmentId.member(pendingFlowFiles.get(0).content()));
      Long snapshotId =
          batch.commit(
              committer,
              new CommitRequest(
                  identities(pendingFlowFiles), members, start, scans(pendingFlowFiles), summary));
      failuresInARow = 0;
      long records =
          pendingFlowFiles.stream().mapToLong(pending -> pending.tally().records()).sum();
      pendingFlowFiles.forEach(pending -> pending.committed(snapshotId, records));
      return -1;
    }
  }

  private boolean read(PendingFlowFile pending, WriteOperation operation, ChangeSink sink) {
    return pending.tryStep(
        () -> {
          RecordCounts counts = pending.read(table, operation, sink);
          settings.input().limit().check(counts);
          ScanNumber scan = settings.scanNumber(pending.flowFile());
          if (scan != null && counts.records() > 0) {
            committer.scans().refuseIfOvertaken(table, scan);
          }
        });
  }

  private List<ScanNumber> scans(List<PendingFlowFile> pendingFlowFiles) {
    List<ScanNumber> scans = new ArrayList<>();
    for (PendingFlowFile pending : pendingFlowFiles) {
      ScanNumber scan = settings.scanNumber(pending.flowFile());
      if (scan != null && committer.scans().notes(table, scan, pending.tally().records())) {
        scans.add(scan);
      }
    }
    return scans;
  }

  private InputIdentity identity(PendingFlowFile pending) {
    return fragmentId == null ? pending.identity() : fragmentId.groupIdentity();
  }

  private List<InputIdentity> identities(List<PendingFlowFile> pendingFlowFiles) {
    return pendingFlowFiles.stream().map(this::identity).collect(toList());
  }
}
