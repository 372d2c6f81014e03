package io.icefloe.nifi.processors.put;

import static java.util.stream.Collectors.toList;

import com.google.common.base.Suppliers;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.CommitRequest;
import io.icefloe.nifi.commit.Committer;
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
import io.icefloe.nifi.write.RefusedRecords;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.WriteOperation;
import io.icefloe.nifi.write.staging.FragmentId;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;

/**
 * Writes and commits FlowFiles that need no staging because one task holds them all: a batch from
 * the queue, or a group of a single FlowFile.
 */
final class BatchPut {

  /**
   * The limit on splitting a failing batch. It is enough to halve the largest batch down to one
   * FlowFile, and stops early when the fault is not in any FlowFile.
   */
  private static final int MOST_FAILURES_IN_A_ROW = 32;

  private final PutSettings settings;
  private final IdempotentCommitter committer;
  private final OverwriteGuard guard;
  private final FlowFileReader reader;
  private final WaitingFlowFiles waiting;
  private final Table table;
  private final @Nullable FragmentId fragmentId;
  private final @Nullable GroupStart start;
  private int failuresInARow;

  /**
   * Prepares a commit.
   *
   * @param fragmentId the id of a FlowFile that is a whole group by itself, or else null
   * @param start when the group began, or null for a batch from the queue
   */
  BatchPut(
      PutSettings settings,
      IdempotentCommitter committer,
      OverwriteGuard guard,
      FlowFileReader reader,
      WaitingFlowFiles waiting,
      Table table,
      @Nullable FragmentId fragmentId,
      @Nullable GroupStart start) {
    this.settings = settings;
    this.committer = committer;
    this.guard = guard;
    this.reader = reader;
    this.waiting = waiting;
    this.table = table;
    this.fragmentId = fragmentId;
    this.start = start;
  }

  /** Gives every FlowFile an outcome, or throws a fault. */
  void writeAndCommit(List<PendingFlowFile> flowFiles) {
    Map<HashCode, PendingFlowFile> distinct = new LinkedHashMap<>();
    List<PendingFlowFile> duplicates = new ArrayList<>();
    for (PendingFlowFile pending : flowFiles) {
      if (pending.tryStep(() -> identity(pending))
          && distinct.putIfAbsent(identity(pending).id(), pending) != null) {
        duplicates.add(pending);
      }
    }
    List<PendingFlowFile> fresh = skipReplays(new ArrayList<>(distinct.values()));
    if (reader.mayEvolveLate() && !fresh.isEmpty()) {
      commitIfAllFit(fresh, flowFiles);
      fresh = PendingFlowFile.undecided(fresh);
    }
    evolveAndWrite(fresh, flowFiles);
    if (!duplicates.isEmpty()) {
      // Now that their originals are committed, the duplicates are recognised as replays.
      writeAndCommit(duplicates);
    }
  }

  /**
   * Does all that a write would, short of storing rows. Replays and FlowFiles that would fail get
   * their outcome, and the others their counts. Those are not yet held to Max Invalid Percent.
   */
  void check(List<PendingFlowFile> flowFiles) {
    flowFiles.forEach(pending -> pending.tryStep(() -> identity(pending)));
    List<PendingFlowFile> fresh = skipReplays(PendingFlowFile.undecided(flowFiles));
    // Columns are added only in memory, for the FlowFiles after the one that brings them.
    Table[] evolved = {table};
    Supplier<Table> preview =
        Suppliers.memoize(() -> evolved[0] = new Committer(table).dryRun(base -> {}));
    Set<String> writable = new HashSet<>();
    for (PendingFlowFile pending : fresh) {
      pending.tryStep(
          () -> {
            reader.evolveSchema(
                pending,
                evolved[0],
                addsColumn -> {
                  pending.noteEvolution();
                  return preview.get();
                });
            WriteOperation operation =
                settings.operation(evolved[0], pending.flowFile().getAttributes());
            if (!writable.contains(operation.signature())) {
              reader.requireWritable(pending, evolved[0], operation);
              writable.add(operation.signature());
            }
            read(pending, evolved[0], operation, ChangeSink.NOWHERE);
          });
    }
  }

  /**
   * Where an absent column fails a FlowFile, the batch is cut in front of one that adds a column.
   * The earlier ones cannot be expected to have it, and must not be overtaken for that.
   */
  private void evolveAndWrite(List<PendingFlowFile> flowFiles, List<PendingFlowFile> all) {
    List<PendingFlowFile> ready = new ArrayList<>();
    Runnable writeReady =
        () -> {
          bySignature(ready).forEach(batch -> writeOneSnapshot(batch, all));
          ready.clear();
        };
    boolean cuts = reader.refusesAbsentColumns() && settings.mode() != WriteMode.OVERWRITE;
    FlowFileReader.Target beforeEvolving =
        addsColumn -> {
          if (cuts && addsColumn) {
            writeReady.run();
          }
          return table;
        };
    for (PendingFlowFile pending : flowFiles) {
      if (pending.tryStep(() -> reader.evolveSchema(pending, table, beforeEvolving))) {
        ready.add(pending);
      }
    }
    writeReady.run();
  }

  /** Gives an outcome to the FlowFiles that are committed already, and returns the others. */
  private List<PendingFlowFile> skipReplays(List<PendingFlowFile> flowFiles) {
    Map<HashCode, Long> committed = committer.find(table, identities(flowFiles));
    for (PendingFlowFile pending : flowFiles) {
      Long snapshotId = committed.get(identity(pending).id());
      if (snapshotId != null && pending.tryStep(() -> requireMember(pending, snapshotId))) {
        reader.acceptReplay(pending, table, snapshotId);
      }
    }
    return PendingFlowFile.undecided(flowFiles);
  }

  private void requireMember(PendingFlowFile pending, long snapshotId) {
    if (fragmentId != null) {
      GroupReplays.requireMember(
          committer,
          table,
          snapshotId,
          fragmentId,
          reader.contentHash(pending),
          settings.warnings(table));
    }
  }

  /** FlowFiles whose attributes give different keys or filters cannot share a commit. */
  private Iterable<List<PendingFlowFile>> bySignature(List<PendingFlowFile> flowFiles) {
    Map<String, List<PendingFlowFile>> batches = new LinkedHashMap<>();
    for (PendingFlowFile pending : flowFiles) {
      pending.tryStep(
          () ->
              batches
                  .computeIfAbsent(signature(pending), unused -> new ArrayList<>())
                  .add(pending));
    }
    return batches.values();
  }

  private String signature(PendingFlowFile pending) {
    Map<String, String> attributes = pending.flowFile().getAttributes();
    // Evaluated here so that a missing attribute fails this FlowFile and not its batch.
    settings.snapshotProperties(attributes);
    return settings.operation(table, attributes).signature();
  }

  /**
   * Writes and commits the FlowFiles without evolving the table, if every record fits it as it is.
   * If anything at all goes wrong, they stay undecided and take the usual steps, which report it.
   */
  private void commitIfAllFit(List<PendingFlowFile> flowFiles, List<PendingFlowFile> all) {
    try {
      if (flowFiles.stream().map(this::signature).distinct().count() > 1) {
        return;
      }
      WriteOperation operation =
          settings.operation(table, flowFiles.get(0).flowFile().getAttributes());
      try (WriteBatch batch = operation.begin(table, settings.options())) {
        int written =
            writeRows(
                batch,
                flowFiles,
                (pending, sink) -> reader.readRowsIfTheyFit(pending, table, operation, sink));
        if (written == flowFiles.size()) {
          flowFiles.forEach(this::refuseIfOvertaken);
          commitBatch(batch, flowFiles, all);
        }
      }
    } catch (IdempotentCommitter.AlreadyCommitted e) {
      skipReplays(flowFiles);
    } catch (RuntimeException | Error e) {
      if (Fault.of(e).isTemporary()) {
        throw e;
      }
    }
  }

  /**
   * Writes the FlowFiles and commits them together. They share data files, so when one fails
   * halfway the files are deleted and the write starts again without it. Before the first such
   * restart, the remaining FlowFiles are read without being written, so that many bad FlowFiles
   * cost one restart and not one each.
   */
  private void writeOneSnapshot(List<PendingFlowFile> flowFiles, List<PendingFlowFile> all) {
    boolean checked = false;
    for (List<PendingFlowFile> left = flowFiles;
        !left.isEmpty();
        left = PendingFlowFile.undecided(left)) {
      try {
        WriteOperation operation =
            settings.operation(table, left.get(0).flowFile().getAttributes());
        int written;
        try (WriteBatch batch = operation.begin(table, settings.options())) {
          written = writeRows(batch, left, (pending, sink) -> tryRead(pending, operation, sink));
          if (written == left.size()) {
            commitBatch(batch, left, all);
            return;
          }
        }
        if (!checked) {
          left.subList(written + 1, left.size())
              .forEach(p -> tryRead(p, operation, ChangeSink.NOWHERE));
          checked = true;
        }
      } catch (IdempotentCommitter.AlreadyCommitted e) {
        skipReplays(left);
      } catch (RuntimeException | Error e) {
        failOrHalve(PendingFlowFile.undecided(left), all, Fault.of(e));
      }
    }
  }

  /** Writes FlowFiles in order until one fails, and returns how many were written whole. */
  private static int writeRows(
      WriteBatch batch,
      List<PendingFlowFile> flowFiles,
      BiPredicate<PendingFlowFile, ChangeSink> read) {
    Map<String, Integer> scanPlaces = new HashMap<>();
    for (int place = 0; place < flowFiles.size(); place++) {
      PendingFlowFile pending = flowFiles.get(place);
      String scan = pending.flowFile().getAttribute(Attributes.SCAN_ID);
      Integer scanPlace = scan == null ? null : scanPlaces.putIfAbsent(scan, place);
      if (!read.test(pending, batch.sink(place, scanPlace == null ? place : scanPlace))) {
        return place;
      }
    }
    return flowFiles.size();
  }

  private boolean tryRead(PendingFlowFile pending, WriteOperation operation, ChangeSink sink) {
    return pending.tryStep(() -> read(pending, table, operation, sink));
  }

  private void read(
      PendingFlowFile pending, Table target, WriteOperation operation, ChangeSink sink) {
    RecordCounts counts = reader.readRows(pending, target, operation, sink);
    if (!pending.isJudgedWithOtherParts()) {
      settings.invalidLimit().check(counts);
    }
    refuseIfOvertaken(pending);
  }

  private void refuseIfOvertaken(PendingFlowFile pending) {
    ScanNumber scan = settings.scanNumber(pending.flowFile());
    if (scan != null && pending.counts().records() > 0) {
      committer.scans().refuseIfOvertaken(table, scan);
    }
  }

  private void commitBatch(
      WriteBatch batch, List<PendingFlowFile> flowFiles, List<PendingFlowFile> all) {
    PendingFlowFile first = flowFiles.get(0);
    Map<String, String> summary = settings.snapshotProperties(first.flowFile().getAttributes());
    List<FlowFile> failed =
        all.stream()
            .filter(p -> p.fault() != null)
            .map(PendingFlowFile::flowFile)
            .collect(toList());
    summary.putAll(
        guard.checkBeforeCommit(table, () -> LoadPart.ofBatch(flowFiles), waiting, failed));
    List<HashCode> members =
        fragmentId == null
            ? ImmutableList.of()
            : ImmutableList.of(fragmentId.member(reader.contentHash(first)));
    CommitRequest request =
        new CommitRequest(identities(flowFiles), members, start, scans(flowFiles), summary);
    Long snapshotId = batch.commit(committer, request);
    failuresInARow = 0;
    long records = flowFiles.stream().mapToLong(pending -> pending.counts().records()).sum();
    for (PendingFlowFile pending : flowFiles) {
      pending.committed(snapshotId, records);
      pending.deleted(batch.deletedRows());
    }
  }

  /**
   * Handles a fault of the batch as a whole. Rows are buffered, so one FlowFile can cause an error
   * that shows only when the files are closed. Retrying each half of the batch finds that FlowFile
   * and lets the others through. An overwrite is never halved, because the second half would
   * replace the first.
   */
  private void failOrHalve(
      List<PendingFlowFile> flowFiles, List<PendingFlowFile> all, Fault fault) {
    Map<Integer, Fault> refused = RefusedRecords.byPlace(fault);
    if (!refused.isEmpty()) {
      // The commit has named the FlowFiles at fault. The caller writes the others again.
      refused.forEach((place, own) -> flowFiles.get(place).fail(own));
    } else if (fault.isUnexpected()
        && ++failuresInARow < MOST_FAILURES_IN_A_ROW
        && flowFiles.size() > 1
        && settings.mode() != WriteMode.OVERWRITE) {
      Lists.partition(flowFiles, (flowFiles.size() + 1) / 2)
          .forEach(half -> writeOneSnapshot(half, all));
    } else {
      flowFiles.forEach(pending -> pending.fail(fault));
    }
  }

  private List<ScanNumber> scans(List<PendingFlowFile> flowFiles) {
    List<ScanNumber> scans = new ArrayList<>();
    for (PendingFlowFile pending : flowFiles) {
      ScanNumber scan = settings.scanNumber(pending.flowFile());
      if (scan != null
          && committer.scans().shouldRecordAsApplied(table, scan, pending.counts().records())) {
        scans.add(scan);
      }
    }
    return scans;
  }

  private InputIdentity identity(PendingFlowFile pending) {
    return fragmentId == null ? reader.identity(pending) : fragmentId.groupIdentity();
  }

  private List<InputIdentity> identities(List<PendingFlowFile> flowFiles) {
    return flowFiles.stream().map(this::identity).collect(toList());
  }
}
