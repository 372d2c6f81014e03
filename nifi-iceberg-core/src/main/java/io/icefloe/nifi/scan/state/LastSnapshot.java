package io.icefloe.nifi.scan.state;

import com.google.common.collect.Iterables;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;

/** The snapshot up to which a table has been read. */
public final class LastSnapshot {
  /** Null if the table had none. */
  @Nullable public Long snapshotId;

  /** Whether the table has this snapshot or, after its expiry, still has the one that followed. */
  public boolean isIn(Table table) {
    return snapshotId != null
        && Iterables.any(
            table.snapshots(),
            snapshot ->
                Objects.equals(snapshotId, snapshot.snapshotId())
                    || Objects.equals(snapshotId, snapshot.parentId()));
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof LastSnapshot
        && Objects.equals(snapshotId, ((LastSnapshot) other).snapshotId);
  }

  @Override
  public int hashCode() {
    return Objects.hashCode(snapshotId);
  }
}
