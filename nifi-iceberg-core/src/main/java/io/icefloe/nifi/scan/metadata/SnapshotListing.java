package io.icefloe.nifi.scan.metadata;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import com.google.common.collect.Iterables;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Set;
import java.util.TreeMap;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.util.SnapshotUtil;

/**
 * The rows of the snapshots, history and refs tables, which come from the table's metadata file
 * alone. {@link MetadataTable} says why Iceberg's own tables are not used.
 */
final class SnapshotListing {
  static final Schema SNAPSHOTS =
      new Schema(
          required(1, "committed_at", Types.TimestampType.withZone()),
          required(2, "snapshot_id", Types.LongType.get()),
          optional(3, "parent_id", Types.LongType.get()),
          optional(4, "operation", Types.StringType.get()),
          optional(5, "manifest_list", Types.StringType.get()),
          optional(
              6,
              "summary",
              MapType.ofRequired(7, 8, Types.StringType.get(), Types.StringType.get())));

  static final Schema HISTORY =
      new Schema(
          required(1, "made_current_at", Types.TimestampType.withZone()),
          required(2, "snapshot_id", Types.LongType.get()),
          optional(3, "parent_id", Types.LongType.get()),
          required(4, "is_current_ancestor", Types.BooleanType.get()));

  static final Schema REFS =
      new Schema(
          required(1, "name", Types.StringType.get()),
          required(2, "type", Types.StringType.get()),
          required(3, "snapshot_id", Types.LongType.get()),
          optional(4, "max_reference_age_in_ms", Types.LongType.get()),
          optional(5, "min_snapshots_to_keep", Types.IntegerType.get()),
          optional(6, "max_snapshot_age_in_ms", Types.LongType.get()));

  private SnapshotListing() {}

  static Iterable<Record> snapshots(Table table) {
    return Iterables.transform(
        table.snapshots(),
        snapshot -> {
          Record row = GenericRecord.create(SNAPSHOTS);
          row.setField("committed_at", time(snapshot.timestampMillis()));
          row.setField("snapshot_id", snapshot.snapshotId());
          row.setField("parent_id", snapshot.parentId());
          row.setField("operation", snapshot.operation());
          row.setField("manifest_list", snapshot.manifestListLocation());
          row.setField("summary", snapshot.summary());
          return row;
        });
  }

  static Iterable<Record> history(Table table) {
    Set<Long> ancestors = new HashSet<>(SnapshotUtil.currentAncestorIds(table));
    return Iterables.transform(
        table.history(),
        entry -> {
          Snapshot snapshot = table.snapshot(entry.snapshotId());
          Record row = GenericRecord.create(HISTORY);
          row.setField("made_current_at", time(entry.timestampMillis()));
          row.setField("snapshot_id", entry.snapshotId());
          row.setField("parent_id", snapshot == null ? null : snapshot.parentId());
          row.setField("is_current_ancestor", ancestors.contains(entry.snapshotId()));
          return row;
        });
  }

  static Iterable<Record> refs(Table table) {
    return Iterables.transform(
        new TreeMap<>(table.refs()).entrySet(),
        named -> {
          SnapshotRef ref = named.getValue();
          Record row = GenericRecord.create(REFS);
          row.setField("name", named.getKey());
          row.setField("type", ref.isBranch() ? "BRANCH" : "TAG");
          row.setField("snapshot_id", ref.snapshotId());
          row.setField("max_reference_age_in_ms", ref.maxRefAgeMs());
          row.setField("min_snapshots_to_keep", ref.minSnapshotsToKeep());
          row.setField("max_snapshot_age_in_ms", ref.maxSnapshotAgeMs());
          return row;
        });
  }

  private static OffsetDateTime time(long millis) {
    return Instant.ofEpochMilli(millis).atOffset(ZoneOffset.UTC);
  }
}
