package io.icefloe.nifi.maintain.clean;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import io.icefloe.nifi.commit.BatchSummary;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.FrozenTable;
import io.icefloe.nifi.write.staging.StagingArea;
import io.icefloe.nifi.write.staging.StagingCleaner;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.annotation.Nullable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * What an expiry has to do and tell besides, so that rows deleted before an {@link ErasureMark} are
 * in no file under the table. See docs/erasure.md.
 */
public final class Erasure {
  private final Table table;
  private final Table before;
  private final List<Snapshot> marks;
  private final Runnable cancelCheck;

  private Erasure(Table table, Table before, List<Snapshot> marks, Runnable cancelCheck) {
    this.table = table;
    this.before = before;
    this.marks = marks;
    this.cancelCheck = cancelCheck;
  }

  /** Looks at the table before an expiry. Returns null if none of its snapshots has the mark. */
  public static @Nullable Erasure find(Table table, Runnable cancelCheck) {
    Table before = FrozenTable.latest(table);
    List<Snapshot> marks =
        ImmutableList.copyOf(before.snapshots()).stream()
            .filter(ErasureMark::isOn)
            .sorted(Comparator.comparingLong(Snapshot::timestampMillis).reversed())
            .collect(toList());
    return marks.isEmpty() ? null : new Erasure(table, before, marks, cancelCheck);
  }

  /** Deletes what committed groups have left in staging, while their snapshots can still tell. */
  public void beforeExpiry() {
    ReachableFiles.checkMayDelete(before);
    BatchSummary.writers(before).forEach(writer -> StagingCleaner.deleteCommitted(before, writer));
  }

  /** Takes the expired snapshots' values out of the old metadata files, whoever expired them. */
  public void clearOldSummaries() {
    Table now = FrozenTable.latest(table);
    if (ReachableFiles.mayDelete(now)
        && marks.stream().anyMatch(mark -> now.snapshot(mark.parentId()) == null)) {
      new OldSummaries(table, cancelCheck).clear();
    }
  }

  /** Tells what may still hold a row that was deleted before the latest mark. */
  public ObjectNode report() {
    Snapshot mark = marks.get(0);
    Table now = FrozenTable.latest(table);
    Set<Long> holding = Sets.union(notDescendedFrom(mark, now), abandoned(now));
    Set<String> refs =
        new TreeSet<>(
            Maps.filterValues(now.refs(), ref -> holding.contains(ref.snapshotId())).keySet());
    long filesLeft = ErasureMark.filesLeft(mark);
    long staged = StagingArea.countFragments(now);

    List<String> todo = new ArrayList<>();
    if (filesLeft > 0) {
      todo.add(
          "Some data files still hold deleted rows: compact again with Compact Files set"
              + " to With deletes, and without a Filter.");
    }
    if (!refs.isEmpty()) {
      todo.add("Drop or replace the tags and branches " + String.join(", ", refs) + ".");
    }
    if (!holding.isEmpty()) {
      todo.add(
          "Expire the older snapshots: run Expire snapshots once Max Snapshot Age and Min"
              + " Snapshots no longer keep them.");
    }
    if (staged > 0) {
      todo.add(
          "PutIceberg holds staged rows of incomplete groups: wait until those groups"
              + " complete or reach Fragment Timeout.");
    }
    ObjectNode report =
        JsonNodeFactory.instance
            .objectNode()
            .put("complete", false)
            .put("snapshotId", Long.toString(mark.snapshotId()))
            .put("filesLeft", filesLeft)
            .put("olderSnapshots", holding.size())
            .put("stagedFragments", staged);
    refs.forEach(report.putArray("olderRefs")::add);
    // The search for orphans lists the whole table, so it waits until nothing else is in the way.
    if (todo.isEmpty()) {
      findOrphans(mark, report, todo);
    }
    return todo.isEmpty()
        ? report.put("complete", true)
        : report.put("advice", "Deleted rows may still be stored. " + String.join(" ", todo));
  }

  private void findOrphans(Snapshot mark, ObjectNode report, List<String> todo) {
    Duration age = Duration.ofMillis(System.currentTimeMillis() - mark.timestampMillis());
    try {
      long orphans =
          new OrphanCleaner(table, age, cancelCheck)
              .find().stream().filter(file -> !MetadataCleaner.isMetadata(file.location())).count();
      report.put("orphanFiles", orphans);
      if (orphans > 0) {
        todo.add(
            "Run the operation Remove orphans, once the leftover files are older than"
                + " Orphan Min Age.");
      }
    } catch (Fault fault) {
      if (fault.isTemporary()) {
        throw fault;
      }
      todo.add("Orphan files could not be looked for: " + fault.getMessage());
    }
  }

  /** The ids of the snapshots whose rows a rollback, or the drop of a branch, has taken away. */
  private static Set<Long> abandoned(Table now) {
    Set<Long> ids = new HashSet<>();
    now.snapshots().forEach(snapshot -> ids.add(snapshot.snapshotId()));
    for (SnapshotRef ref : now.refs().values()) {
      SnapshotUtil.ancestorsOf(ref.snapshotId(), now::snapshot)
          .forEach(snapshot -> ids.remove(snapshot.snapshotId()));
    }
    return ids;
  }

  /** The ids of the retained snapshots that the mark says nothing about. */
  private Set<Long> notDescendedFrom(Snapshot mark, Table now) {
    Set<Long> descended = new HashSet<>();
    descended.add(mark.snapshotId());
    // A parent is listed before its children. The earlier version has those that just expired.
    for (Table version : ImmutableList.of(before, now)) {
      for (Snapshot snapshot : version.snapshots()) {
        if (descended.contains(snapshot.parentId())) {
          descended.add(snapshot.snapshotId());
        }
      }
    }
    Set<Long> others = new HashSet<>();
    now.snapshots().forEach(snapshot -> others.add(snapshot.snapshotId()));
    others.removeAll(descended);
    return others;
  }
}
