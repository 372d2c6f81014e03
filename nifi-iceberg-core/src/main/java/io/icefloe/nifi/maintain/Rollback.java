package io.icefloe.nifi.maintain;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.scan.plan.TableVersion;
import io.icefloe.nifi.table.FrozenTable;
import java.util.Objects;
import java.util.function.Function;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.util.SnapshotUtil;

/** Makes an earlier state of a table the current one. It deletes nothing. */
final class Rollback {
  private final Table table;
  private final Function<Table, TableVersion> target;

  Rollback(Table table, Function<Table, TableVersion> target) {
    this.table = table;
    this.target = target;
  }

  ObjectNode preview() {
    return report(targetIn(FrozenTable.latest(table)));
  }

  ObjectNode run() {
    Snapshot current =
        new Committer(table)
            .commit(
                base -> {
                  Snapshot snapshot = targetIn(base);
                  if (!snapshot.equals(base.currentSnapshot())) {
                    base.manageSnapshots().setCurrentSnapshot(snapshot.snapshotId()).commit();
                  }
                })
            .currentSnapshot();
    return report(Objects.requireNonNull(current));
  }

  /** Any state that the table has had will do, so that a rollback can itself be undone. */
  private Snapshot targetIn(Table version) {
    Snapshot snapshot = Objects.requireNonNull(target.apply(version).snapshot());
    long id = snapshot.snapshotId();
    if (!SnapshotUtil.currentAncestorIds(version).contains(id)
        && version.history().stream().noneMatch(entry -> entry.snapshotId() == id)) {
      throw Fault.permanent(
          ErrorCode.NOT_FOUND,
          "snapshot "
              + id
              + " is not in the table's history; it may belong to another branch, or never have"
              + " been published. To find a Snapshot ID, add $history to the table's name and"
              + " read that with ScanIceberg.");
    }
    return snapshot;
  }

  private static ObjectNode report(Snapshot snapshot) {
    return JsonNodeFactory.instance
        .objectNode()
        .put("snapshotId", Long.toString(snapshot.snapshotId()));
  }
}
