package io.icefloe.nifi.scan.changelog;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.filter.pruning.Pruner;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.io.Concatenation;
import io.icefloe.nifi.scan.deletes.DeleteIndex;
import io.icefloe.nifi.scan.plan.PlannedFile;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.table.ManifestEntry;
import io.icefloe.nifi.table.ManifestLists;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import java.util.stream.Stream;
import org.apache.iceberg.DataOperations;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Plans incremental and changelog reads, a commit at a time. Use one per scan, on one thread, and
 * give it the commits in order, so that it reads each delete manifest once.
 *
 * <p>Iceberg 1.1.0's own incremental scans do not cover the cases in {@code ChangesTest}: its
 * changelog scan refuses delete files, and its append scan silently skips overwrites.
 */
public final class ChangelogPlanner {
  private final Table table;
  private final Pruner pruner;
  private final Pruner everything;
  private DeleteIndex deletes = DeleteIndex.EMPTY;

  /** The names in {@code pruning} are those of {@code schema}. */
  public ChangelogPlanner(Table table, Schema schema, Expression pruning) {
    this.table = table;
    this.pruner = new Pruner(table, schema, pruning);
    this.everything = new Pruner(table, schema, Expressions.alwaysTrue());
  }

  /** The fault for an incremental scan that meets a commit which {@link #changesRows}. */
  public static Fault rowsChanged(Snapshot commit) {
    return Fault.permanent(
        ErrorCode.TABLE_CHANGED,
        "snapshot "
            + commit.snapshotId()
            + " updated or deleted rows, which an incremental scan cannot express. Set Scan"
            + " Mode to Changelog to read such changes, or On Row Changes to Skip to skip the"
            + " whole snapshot, with its new rows.");
  }

  /**
   * Whether a commit may have updated or deleted rows, whatever the filter. It goes by the files,
   * since Flink labels even a commit of nothing but inserts an overwrite.
   */
  public boolean changesRows(Snapshot commit) {
    if (isAppend(commit) || isCompaction(commit)) {
      return false;
    }
    if (parentHasExpired(commit)) {
      return true;
    }
    CommitDiff diff = diff(commit, everything);
    return !diff.removed.isEmpty() || !diff.lost.isEmpty() || mayHitRows(diff.gained);
  }

  /**
   * Whether new delete files may remove a live row. Position deletes are cheap to check. Equality
   * deletes are assumed to remove one, because checking them would mean reading the table.
   */
  private boolean mayHitRows(Map<DataFileTask, List<DeleteFile>> gained) {
    if (Iterables.any(
        Iterables.concat(gained.values()),
        file -> file.content() == FileContent.EQUALITY_DELETES)) {
      return true;
    }
    try (RowReader reader = new RowReader(table, new Schema(), RowFilter.ALL)) {
      return Closing.anyMatch(
          Concatenation.of(
              gained.entrySet(), file -> reader.readDeletedBy(file.getKey(), file.getValue())),
          hit -> true);
    }
  }

  /** The files that a commit added, with their statistics; none for a compaction. */
  public CloseableIterable<PlannedFile> appended(Snapshot commit) {
    if (isCompaction(commit)) {
      return CloseableIterable.empty();
    }
    // Only position deletes of the same commit can apply, and an append has none.
    DeleteIndex own = isAppend(commit) ? DeleteIndex.EMPTY : deletesAt(commit, pruner);
    Iterable<ManifestFile> written =
        Iterables.filter(
            ManifestLists.data(table, commit),
            manifest ->
                manifest.hasAddedFiles()
                    && Objects.equals(manifest.snapshotId(), commit.snapshotId()));
    return CloseableIterable.transform(
        CloseableIterable.filter(
            pruner.entries(written), entry -> entry.status() == ManifestEntry.Status.ADDED),
        entry -> new PlannedFile(entry, pruner.spec(entry.file().specId()), own));
  }

  /** What a commit changed: deletes, then rewrites, then inserts. Nothing for a compaction. */
  public List<ChangelogTask> changelog(Snapshot commit, int ordinal) {
    long id = commit.snapshotId();
    List<ChangelogTask> changes = new ArrayList<>();
    if (isAppend(commit) || isCompaction(commit)) {
      Closing.forEach(
          appended(commit),
          file -> changes.add(ChangelogTask.insert(DataFileTask.of(file), ordinal, id)));
      return changes;
    }
    if (parentHasExpired(commit)) {
      throw SnapshotRange.expired(
          "snapshot "
              + commit.parentId()
              + " has expired, so the rows that the next commit deleted cannot be read.");
    }
    CommitDiff diff = diff(commit, pruner);
    List<DataFileTask> none = ImmutableList.of();
    diff.gained.forEach(
        (task, by) ->
            changes.add(new ChangelogTask(ordinal, id, ImmutableList.of(task), none, by)));
    diff.lost.forEach(
        (task, by) ->
            changes.add(new ChangelogTask(ordinal, id, none, ImmutableList.of(task), by)));
    for (ChangelogTask group : byPartition(diff, ordinal, id)) {
      changes.addAll(group.split(Long.MAX_VALUE));
    }
    changes.sort(
        Comparator.comparing((ChangelogTask change) -> change.deleted().isEmpty())
            .thenComparing(ChangelogTask::isRewrite));
    return changes;
  }

  /**
   * Groups removed and added files by partition, so that unchanged rows can cancel out within each
   * group. A copied row stays in its partition, unless the files have different specs.
   */
  private static List<ChangelogTask> byPartition(CommitDiff diff, int ordinal, long id) {
    boolean oneSpec =
        Stream.concat(diff.removed.stream(), diff.added.stream())
                .map(task -> task.spec().specId())
                .distinct()
                .count()
            == 1;
    Function<DataFileTask, Object> group = task -> oneSpec ? task.partition() : "all";
    ListMultimap<Object, DataFileTask> removed = Multimaps.index(diff.removed, group::apply);
    ListMultimap<Object, DataFileTask> added = Multimaps.index(diff.added, group::apply);
    return Sets.union(removed.keySet(), added.keySet()).stream()
        .map(
            key ->
                new ChangelogTask(
                    ordinal, id, removed.get(key), added.get(key), ImmutableList.of()))
        .collect(toList());
  }

  private CommitDiff diff(Snapshot commit, Pruner chosen) {
    Snapshot parent = commit.parentId() == null ? null : table.snapshot(commit.parentId());
    return new CommitDiff(
        chosen,
        parent == null ? ImmutableList.of() : ManifestLists.data(table, parent),
        parent == null ? DeleteIndex.EMPTY : deletesAt(parent, chosen),
        ManifestLists.data(table, commit),
        deletesAt(commit, chosen));
  }

  private DeleteIndex deletesAt(Snapshot snapshot, Pruner chosen) {
    deletes = deletes.at(table, snapshot, chosen);
    return deletes;
  }

  private boolean parentHasExpired(Snapshot commit) {
    return commit.parentId() != null && table.snapshot(commit.parentId()) == null;
  }

  private static boolean isAppend(Snapshot commit) {
    return DataOperations.APPEND.equals(commit.operation());
  }

  private static boolean isCompaction(Snapshot commit) {
    return DataOperations.REPLACE.equals(commit.operation());
  }
}
