package io.icefloe.nifi.catalog.table;

import java.util.Objects;
import javax.annotation.Nullable;

/** Which metadata file is a table's current one. */
public final class MetadataPointer {
  private final String location;
  private final long stamp;

  /** For file names that are never used twice. */
  public MetadataPointer(String location) {
    this(location, 0);
  }

  /**
   * The stamp, such as a modification time, tells apart two files of the same name, as when a table
   * is dropped and created again.
   */
  public MetadataPointer(String location, long stamp) {
    this.location = location;
    this.stamp = stamp;
  }

  public String location() {
    return location;
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof MetadataPointer
        && location.equals(((MetadataPointer) other).location)
        && stamp == ((MetadataPointer) other).stamp;
  }

  @Override
  public int hashCode() {
    return Objects.hash(location, stamp);
  }
}
