package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.time.Instant;
import java.util.Set;
import java.util.TreeSet;
import javax.annotation.Nullable;
import org.apache.iceberg.HistoryEntry;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;

/**
 * Looks up a snapshot by id, time, branch or tag, with the schema to read it under. Scans and
 * maintenance share it. A scan keeps only the two ids, in its {@link ScanSnapshot}.
 */
public final class TableVersion {
  private final @Nullable Snapshot snapshot;
  private final Schema schema;

  private TableVersion(@Nullable Snapshot snapshot, Schema schema) {
    this.snapshot = snapshot;
    this.schema = schema;
  }

  /** The current snapshot under the current schema, which may be newer than the snapshot. */
  public static TableVersion current(Table table) {
    return new TableVersion(table.currentSnapshot(), table.schema());
  }

  public static TableVersion ofId(Table table, long snapshotId) {
    Snapshot snapshot = table.snapshot(snapshotId);
    if (snapshot == null) {
      throw Fault.permanent(
          ErrorCode.NOT_FOUND,
          "the table has no snapshot "
              + snapshotId
              + ", which may have expired. To see those that remain, add $snapshots to the"
              + " table's name and scan that.");
    }
    // Old writers did not record a snapshot's schema.
    Schema schema = snapshot.schemaId() == null ? null : table.schemas().get(snapshot.schemaId());
    return new TableVersion(snapshot, schema == null ? table.schema() : schema);
  }

  /** The snapshot that was current at a time. Rollbacks count; commits to other branches do not. */
  public static TableVersion asOf(Table table, long millis) {
    // Writers' clocks differ, so the log need not be in order of time.
    HistoryEntry found = null;
    for (HistoryEntry entry : table.history()) {
      if (entry.timestampMillis() <= millis) {
        found = entry;
      }
    }
    if (found == null) {
      throw Fault.permanent(
          ErrorCode.NOT_FOUND,
          "the table has no snapshot as of "
              + Instant.ofEpochMilli(millis)
              + (table.history().isEmpty()
                  ? ", nor of any other time."
                  : ". Its history begins at "
                      + Instant.ofEpochMilli(table.history().get(0).timestampMillis())
                      + "; choose a later time."));
    }
    return ofId(table, found.snapshotId());
  }

  /** The snapshot of a branch or tag. The main branch is the same as {@link #current}. */
  public static TableVersion ofRef(Table table, String name) {
    if (name.equals(SnapshotRef.MAIN_BRANCH)) {
      return current(table);
    }
    SnapshotRef ref = table.refs().get(name);
    if (ref == null) {
      Set<String> names = new TreeSet<>(table.refs().keySet());
      names.add(SnapshotRef.MAIN_BRANCH);
      throw Fault.permanent(
          ErrorCode.NOT_FOUND,
          String.format(
              "the table has no branch or tag \"%s\". Choose one of %s.",
              name, String.join(", ", names)));
    }
    // As in Iceberg, a branch can still be written to, and so has the table's present columns.
    return ref.isBranch()
        ? new TableVersion(table.snapshot(ref.snapshotId()), table.schema())
        : ofId(table, ref.snapshotId());
  }

  /** Null if nothing has been written to the table yet. */
  public @Nullable Snapshot snapshot() {
    return snapshot;
  }

  public Schema schema() {
    return schema;
  }
}
