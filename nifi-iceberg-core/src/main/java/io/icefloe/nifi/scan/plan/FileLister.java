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
    return scan.snapshot.commits ? changes() : contents();
  }

  /** The files that hold the snapshot's live rows, oldest first where the table records it. */
  List<ListedFile> contents() {
    List<ListedFile> files = new ArrayList<>();
    Snapshot snapshot = scan.snapshot.findIn(scan.table);
    if (snapshot != null && scan.request.metadataTable() == null) {
      add(
          FilePlanner.files(scan.table, snapshot, scan.schema, pruning),
          scan.request.mode == ScanMode.CHANGELOG
              ? task -> ChangelogTask.insert(task, 0, snapshot.snapshotId())
              : task -> task,
          files);
    }
    files.sort(Comparator.comparingLong(file -> file.task.files().get(0).sequenceNumber()));
    return files;
  }

  /** The snapshots that {@link #files} skipped because they updated or deleted rows. */
  List<Long> skipped() {
    return skipped;
  }

  private List<ListedFile> changes() {
    List<ListedFile> files = new ArrayList<>();
    ChangelogPlanner planner = new ChangelogPlanner(scan.table, scan.schema, pruning);
    int ordinal = 0;
    for (Snapshot commit :
        SnapshotRange.between(scan.table, scan.snapshot.after, scan.snapshot.findIn(scan.table))) {
      limiter.throwIfStopped();
      if (scan.request.mode == ScanMode.CHANGELOG) {
        List<ChangelogTask> changes = planner.changelog(commit, ordinal);
        for (ChangelogTask change : changes) {
          files.add(new ListedFile(change, 0, changedKeys()));
        }
        ordinal += changes.isEmpty() ? 0 : 1;
      } else if (planner.changesRows(commit)) {
        skipped.add(commit.snapshotId());
      } else {
        add(planner.appended(commit), task -> task, files);
      }
    }
    return files;
  }

  /** The split keys that a changelog task can have. Such a task keeps no statistics. */
  private KeyBounds changedKeys() {
    SplitKey key = scan.key;
    if (key == null) {
      return wanted;
    }
    return narrow(key.column().isOptional() ? KeyBounds.ANY : KeyBounds.between(null, null), key);
  }

  /**
   * Narrows a file's key bounds to those that the filter allows. If nothing would be left, the
   * bounds stay as they are, because only the planner knows which statistics may exclude a file.
   */
  private KeyBounds narrow(KeyBounds keys, SplitKey key) {
    KeyBounds narrowed = keys.and(wanted, key);
    return narrowed.hasValues || narrowed.hasNulls ? narrowed : keys;
  }

  /** Adds the files that were found, and stops once they are sure to hold Max Records rows. */
  private void add(
      CloseableIterable<PlannedFile> found,
      Function<DataFileTask, ScanTask> toTask,
      List<ListedFile> files) {
    Long limit = scan.request.maxRecords;
    AtomicLong certainRows = new AtomicLong();
    Closing.anyMatch(
        found,
        planned -> {
          limiter.throwIfStopped();
          long rows = planned.file().recordCount();
          files.add(listed(toTask.apply(DataFileTask.of(planned)), planned));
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
