package io.icefloe.nifi.scan.split;

import java.util.Objects;
import javax.annotation.Nullable;

/** The snapshot up to which a table has been read. */
public final class Position {
  /** Null if the table had none. */
  @Nullable Long snapshotId;

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof Position && Objects.equals(snapshotId, ((Position) other).snapshotId);
  }

  @Override
  public int hashCode() {
    return Objects.hashCode(snapshotId);
  }
}
