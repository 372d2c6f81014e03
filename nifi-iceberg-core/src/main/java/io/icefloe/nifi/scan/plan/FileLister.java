package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.changelog.ChangelogPlanner;
import io.icefloe.nifi.scan.changelog.ChangelogTask;
import io.icefloe.nifi.scan.changelog.SnapshotRange;
import io.icefloe.nifi.scan.keyrange.FilterBounds;
import io.icefloe.nifi.scan.keyrange.KeyBounds;
import io.icefloe.nifi.scan.keyrange.SplitKey;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.ScanTask;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.io.CloseableIterable;

/** Lists the files of a scan in a fixed order, reading manifests only. */
final class FileLister {
  private final BoundScan scan;
  private final Expression pruning;
  private final RateLimiter limiter;
  private final KeyBounds wanted;
  private final List<Long> skipped = new ArrayList<>();

  FileLister(BoundScan scan, Expression pruning, RateLimiter limiter) {
    this.scan = scan;
    this.pruning = pruning;
    this.limiter = limiter;
    this.wanted =
        scan.key == null ? KeyBounds.ANY : FilterBounds.of(scan.key, scan.schema, pruning);
  }

  List<ListedFile> files() {
    return scan.scope.commits ? changes() : contents();
  }

  /** The files that hold the snapshot's live rows, oldest first where the table records it. */
  List<ListedFile> contents() {
    List<ListedFile> files = new ArrayList<>();
    Snapshot snapshot = scan.scope.snapshot(scan.table);
    if (snapshot != null && scan.request.metadataTable() == null) {
      add(
          FilePlanner.files(scan.table, snapshot, scan.schema, pruning),
          scan.request.mode == ScanMode.CHANGELOG
              ? part -> ChangelogTask.insert(part, 0, snapshot.snapshotId())
              : part -> part,
          files);
    }
    files.sort(Comparator.comparingLong(file -> file.task.parts().get(0).sequenceNumber()));
    return files;
  }

  /** The snapshots that {@link #files} passed over because they changed rows. */
  List<Long> skipped() {
    return skipped;
  }

  private List<ListedFile> changes() {
    List<ListedFile> files = new ArrayList<>();
    ChangelogPlanner planner = new ChangelogPlanner(scan.table, scan.schema, pruning);
    int ordinal = 0;
    for (Snapshot commit :
        SnapshotRange.between(scan.table, scan.scope.after, scan.scope.snapshot(scan.table))) {
      limiter.check();
      if (scan.request.mode == ScanMode.CHANGELOG) {
        List<ChangelogTask> changes = planner.changelog(commit, ordinal);
        for (ChangelogTask change : changes) {
          files.add(new ListedFile(change, 0, changedKeys()));
        }
        ordinal += changes.isEmpty() ? 0 : 1;
      } else if (planner.changesRows(commit)) {
        skipped.add(commit.snapshotId());
      } else {
        add(planner.appended(commit), part -> part, files);
      }
    }
    return files;
  }

  private KeyBounds changedKeys() {
    SplitKey key = scan.key;
    if (key == null) {
      return wanted;
    }
    return narrow(key.column().isOptional() ? KeyBounds.ANY : KeyBounds.between(null, null), key);
  }

  /** Never rules a file out: that is for the planner, which knows which statistics to trust. */
  private KeyBounds narrow(KeyBounds keys, SplitKey key) {
    KeyBounds narrowed = keys.and(wanted, key);
    return narrowed.hasValues || narrowed.hasNulls ? narrowed : keys;
  }

  /** Stops once the files so far are sure to hold Max Records rows. */
  private void add(
      CloseableIterable<PlannedFile> found,
      Function<DataFileTask, ScanTask> task,
      List<ListedFile> files) {
    Long limit = scan.request.maxRecords;
    AtomicLong certainRows = new AtomicLong();
    Closing.anyMatch(
        found,
        planned -> {
          limiter.check();
          long rows = planned.file().recordCount();
          files.add(listed(task.apply(DataFileTask.of(planned)), planned));
          return limit != null && givesEveryRow(planned) && certainRows.addAndGet(rows) >= limit;
        });
  }

  private ListedFile listed(ScanTask task, PlannedFile planned) {
    SplitKey key = scan.key;
    DataFile file = planned.file();
    return key == null
        ? new ListedFile(task, file.recordCount(), wanted)
        : new ListedFile(
            task,
            file.recordCount(),
            narrow(KeyBounds.of(key, file, planned.spec()), key),
            narrow(KeyBounds.likely(key, file, planned.spec()), key));
  }

  private boolean givesEveryRow(PlannedFile planned) {
    return planned.deletes().isEmpty()
        && scan.filter.matchesEveryRow(planned.file(), planned.spec());
  }
}
