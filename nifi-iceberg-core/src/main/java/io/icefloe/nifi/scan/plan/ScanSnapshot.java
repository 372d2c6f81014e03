package io.icefloe.nifi.scan.plan;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.scan.changelog.ChangelogPlanner;
import io.icefloe.nifi.scan.changelog.SnapshotRange;
import io.icefloe.nifi.scan.metadata.MetadataTable;
import io.icefloe.nifi.scan.state.ScanState.LastSnapshot;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.PropertyUtil;

/**
 * What a scan takes from the table when it begins: the snapshot or range of commits to read, the
 * schema id and the split size. Together with the {@link ScanRequest} it fixes the plan, whatever
 * is committed afterwards. The names of the fields are a stored format.
 */
public final class ScanSnapshot {
  /**
   * Limits the size of a plan, since each commit with equality deletes can touch every older file.
   */
  private static final int MAX_CHANGELOG_COMMITS = 100;

  String tableUuid = "";

  /** The snapshot that is read, or the last of the commits. Null if the table has none. */
  @Nullable public Long snapshotId;

  int schemaId;
  long splitSize;

  /** Whether to read the commits that follow {@link #after}, and not the snapshot's live rows. */
  boolean commits;

  /** The last snapshot that was already read, or null to read from the table's first commit. */
  @Nullable Long after;

  /** Whether the table had later commits, which are left for the next scan. */
  public boolean partial;

  /**
   * A changelog scan's {@code ScanNumber}, by which PutIceberg applies scans in order. It is set
   * only once the plan is known to have splits, so that the numbers have no gaps.
   */
  public @Nullable String number;

  /** Chooses what a scan that begins now reads. {@code position} is where the last one ended. */
  static ScanSnapshot choose(Table table, ScanRequest request, @Nullable LastSnapshot position) {
    if (request.metadataTable() != null
        && (request.mode != ScanMode.FULL || request.splitKey != null)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "a metadata table, such as orders$snapshots, is read whole. Set Scan Mode to"
              + " Full, and leave Split Key unset.");
    }
    TableVersion version = version(table, request);
    Snapshot head = version.snapshot();
    ScanSnapshot chosen = new ScanSnapshot();
    chosen.tableUuid = SnapshotRange.uuid(table);
    chosen.snapshotId = head == null ? null : head.snapshotId();
    chosen.schemaId = version.schema().schemaId();
    chosen.splitSize =
        request.splitSize != null
            ? request.splitSize
            : PropertyUtil.propertyAsLong(
                table.properties(), TableProperties.SPLIT_SIZE, TableProperties.SPLIT_SIZE_DEFAULT);
    if (chosen.splitSize <= 0) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the table property " + TableProperties.SPLIT_SIZE + " is not positive. Set Split Size.");
    }
    if (position != null) {
      chosen.follow(table, request, position.snapshotId);
    } else if (request.startFrom == StartFrom.NOW) {
      chosen.follow(table, request, chosen.snapshotId);
    } else if (request.startFrom == StartFrom.SNAPSHOT) {
      long start = requireNonNull(request.startSnapshotId);
      SnapshotRange.requireStart(table, start, head);
      chosen.follow(table, request, start);
    }
    return chosen;
  }

  /**
   * Whether this is the table that the scan began on, and not a new one of the same name. A table
   * in format v1 may have had no UUID then, and gained one since.
   */
  public boolean isOf(Table table) {
    return tableUuid.isEmpty() || tableUuid.equals(SnapshotRange.uuid(table));
  }

  /** Whether this is the same table, and still has the snapshot and schema. */
  public boolean isReadable(Table table) {
    return isOf(table)
        && table.schemas().containsKey(schemaId)
        && (snapshotId == null || table.snapshot(snapshotId) != null);
  }

  @Nullable
  public Snapshot findIn(Table table) {
    return snapshotId == null ? null : table.snapshot(snapshotId);
  }

  public Schema schema(Table table, ScanRequest request) {
    MetadataTable metadata = request.metadataTable();
    return metadata == null
        ? requireNonNull(table.schemas().get(schemaId))
        : metadata.schema(table);
  }

  /**
   * Makes this a scan of the commits after {@code start}. A changelog scan takes a limited number
   * of them, and an incremental scan ends before the first that it has to refuse.
   */
  private void follow(Table table, ScanRequest request, @Nullable Long start) {
    commits = true;
    after = start;
    List<Snapshot> pending = SnapshotRange.between(table, start, findIn(table));
    int count = pending.size();
    if (request.mode == ScanMode.CHANGELOG) {
      count = Math.min(count, MAX_CHANGELOG_COMMITS);
    } else if (request.onRowChanges != OnRowChanges.SKIP) {
      ChangelogPlanner changes =
          new ChangelogPlanner(table, schema(table, request), Expressions.alwaysTrue());
      count = 0;
      while (count < pending.size() && !changes.changesRows(pending.get(count))) {
        count++;
      }
      if (count == 0 && !pending.isEmpty()) {
        throw ChangelogPlanner.rowsChanged(pending.get(0));
      }
    }
    if (count < pending.size()) {
      partial = true;
      snapshotId = pending.get(count - 1).snapshotId();
    }
  }

  private static TableVersion version(Table table, ScanRequest request) {
    if (request.snapshotId != null) {
      return TableVersion.ofId(table, request.snapshotId);
    } else if (request.asOfMillis != null) {
      return TableVersion.asOf(table, request.asOfMillis);
    }
    return request.ref == null
        ? TableVersion.current(table)
        : TableVersion.ofRef(table, request.ref);
  }
}
