package io.icefloe.nifi.maintain.compact;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.io.Closing;
import io.icefloe.nifi.scan.plan.FilePlanner;
import io.icefloe.nifi.table.DeletionVector;
import io.icefloe.nifi.table.FrozenTable;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Drops the delete files that apply to no data file any more. Iceberg itself drops only those that
 * are older than every data file, so one old file anywhere in a table keeps them all.
 */
final class DanglingDeletes {
  private DanglingDeletes() {}

  /**
   * The delete files, by identity, that would apply to nothing once the {@code leaving} data files
   * are removed.
   */
  static Map<String, DeleteFile> find(Table table, Set<String> leaving) {
    Map<String, DeleteFile> dangling = live(table);
    if (!dangling.isEmpty()) {
      Closing.forEach(
          FilePlanner.files(
              table, table.currentSnapshot(), table.schema(), Expressions.alwaysTrue()),
          task -> {
            if (!leaving.contains(task.file().path().toString())) {
              task.deletes().forEach(delete -> dangling.remove(DeletionVector.identity(delete)));
            }
          });
    }
    return dangling;
  }

  static void drop(Table table, Committer committer) {
    Table seen = FrozenTable.latest(table);
    Set<String> found = find(seen, Collections.emptySet()).keySet();
    if (found.isEmpty()) {
      return;
    }
    committer.commit(
        base -> {
          // Later commits cannot give a delete new rows to remove, but a rollback can.
          Map<String, DeleteFile> dangling;
          if (SnapshotUtil.currentAncestorIds(base).contains(seen.currentSnapshot().snapshotId())) {
            dangling = live(base);
            dangling.keySet().retainAll(found);
          } else {
            dangling = find(base, Collections.emptySet());
          }
          if (!dangling.isEmpty()) {
            base.newRewrite()
                .rewriteFiles(
                    ImmutableSet.of(),
                    new HashSet<>(dangling.values()),
                    ImmutableSet.of(),
                    ImmutableSet.of())
                .commit();
          }
        });
  }

  /** The table's delete files, by identity. */
  static Map<String, DeleteFile> live(Table table) {
    Map<String, DeleteFile> files = new HashMap<>();
    Snapshot current = table.currentSnapshot();
    if (current != null) {
      Closing.forEach(
          FilePlanner.deleteFiles(table, current),
          entry ->
              files.put(DeletionVector.identity(entry.file()), entry.file().copyWithoutStats()));
    }
    return files;
  }
}
