package io.icefloe.nifi.commit;

import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * Tells whether one snapshot descends from another. An expiry can remove the snapshots between main
 * and a branch that waits to be published, after which nothing would show that a fast-forward is
 * safe. Keeping those snapshots would hold up an erasure, so a table property keeps only the fact.
 */
public final class Ancestry {
  /** The key ends with a snapshot's id, and the value is the id of one of its ancestors. */
  private static final String PREFIX = "nifi.ancestor-of.";

  private Ancestry() {}

  public static boolean descends(Table table, long snapshotId, long ancestorId) {
    Set<String> ids = ids(table, table.snapshot(snapshotId));
    String ancestor = Long.toString(ancestorId);
    return ids.contains(ancestor)
        || ids.stream().anyMatch(id -> ancestor.equals(table.properties().get(PREFIX + id)));
  }

  /** Runs an expiry on a pinned table, and notes each branch that it has cut off from main. */
  public static void keepThrough(Table base, Runnable expiry) {
    Snapshot main = base.currentSnapshot();
    Map<String, SnapshotRef> ahead =
        new HashMap<>(
            Maps.filterValues(
                base.refs(),
                ref ->
                    main != null
                        && ref.isBranch()
                        && descends(base, ref.snapshotId(), main.snapshotId())));
    expiry.run();
    Map<String, String> facts = new HashMap<>();
    for (SnapshotRef branch : ahead.values()) {
      Snapshot head = base.snapshot(branch.snapshotId());
      String ancestor = Long.toString(base.currentSnapshot().snapshotId());
      if (head != null && !ids(base, head).contains(ancestor)) {
        facts.put(PREFIX + head.snapshotId(), ancestor);
      }
    }
    replaceProperties(
        base, Maps.filterKeys(base.properties(), key -> key.startsWith(PREFIX)), facts);
  }

  /** The ids of a snapshot and its ancestors, up to and with the first that has expired. */
  static Set<String> ids(Table table, @Nullable Snapshot head) {
    if (head == null) {
      return Collections.emptySet();
    }
    Set<String> ids = Sets.newHashSet(Long.toString(head.snapshotId()));
    SnapshotUtil.ancestorsOf(head.snapshotId(), table::snapshot)
        .forEach(snapshot -> ids.add(String.valueOf(snapshot.parentId())));
    return ids;
  }

  /** Unlike {@code updateProperties}, this has no objection to the table's other properties. */
  static void replaceProperties(Table base, Map<String, String> old, Map<String, String> wanted) {
    if (!wanted.equals(old)) {
      TableOperations ops = ((HasTableOperations) base).operations();
      ops.commit(
          ops.current(),
          TableMetadata.buildFrom(ops.current())
              .removeProperties(Sets.difference(old.keySet(), wanted.keySet()).immutableCopy())
              .setProperties(wanted)
              .build());
    }
  }
}
