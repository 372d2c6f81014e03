package io.icefloe.nifi.scan.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.scan.plan.ScanRequest;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.commons.io.IOUtils;
import org.apache.iceberg.Table;

/**
 * One entry of a processor's state. It outlasts single scans: it holds how far a table has been
 * read, and the {@link ScanCheckpoint} of a scan only while that scan is unfinished. The names of
 * the fields are a stored format.
 */
public final class ScanState {
  /**
   * The table's {@link ScanRequest#tableKey}. Entries are keyed by UUID, so the same name under
   * another UUID shows that the table was dropped and created again.
   */
  public String table = "";

  /** Where the last complete incremental or changelog scan ended; null before the first. */
  public @Nullable LastSnapshot position;

  public @Nullable ScanCheckpoint scan;

  /** The number that the next changelog scan gets; null before the first. */
  public @Nullable String nextNumber;

  /** The node that runs the scan, where FlowFiles on several nodes could trigger it. */
  public @Nullable String node;

  public long updatedMillis;

  public static ScanState parse(String json) {
    return VersionedJson.read(
        IOUtils.toInputStream(json, UTF_8),
        ScanState.class,
        "the processor's state",
        "To start over, clear the processor's state.");
  }

  public String toJson() {
    return VersionedJson.write(this);
  }

  /**
   * Ends the unfinished scan, if any, and moves the position to a snapshot of a table. Returns
   * whether that changed anything.
   */
  public boolean advance(String tableKey, @Nullable Long snapshotId) {
    boolean changed =
        scan != null
            || position == null
            || !Objects.equals(position.snapshotId, snapshotId)
            || !table.equals(tableKey);
    table = tableKey;
    scan = null;
    position = new LastSnapshot();
    position.snapshotId = snapshotId;
    return changed;
  }

  /** The snapshot up to which a table has been read. */
  public static final class LastSnapshot {
    /** Null if the table had no snapshot when it was read. */
    public @Nullable Long snapshotId;

    /**
     * Whether the table has this snapshot or, after its expiry, still has the one that followed.
     */
    public boolean isIn(Table table) {
      return snapshotId != null
          && Iterables.any(
              table.snapshots(),
              snapshot ->
                  Objects.equals(snapshotId, snapshot.snapshotId())
                      || Objects.equals(snapshotId, snapshot.parentId()));
    }
  }
}
