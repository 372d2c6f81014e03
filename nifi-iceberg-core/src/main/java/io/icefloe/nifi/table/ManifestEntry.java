package io.icefloe.nifi.table;

import javax.annotation.Nullable;

/** A data or delete file, with what its manifest says about it. */
public final class ManifestEntry<F> {
  /** What the commit that wrote the manifest did with a file, in the format's order. */
  public enum Status {
    EXISTING,
    ADDED,
    DELETED
  }

  private final Status status;
  private final @Nullable Long snapshotId;
  private final long sequenceNumber;
  private final @Nullable Long firstRowId;
  private final F file;

  ManifestEntry(
      Status status,
      @Nullable Long snapshotId,
      long sequenceNumber,
      @Nullable Long firstRowId,
      F file) {
    this.firstRowId = firstRowId;
    this.snapshotId = snapshotId;
    this.status = status;
    this.sequenceNumber = sequenceNumber;
    this.file = file;
  }

  public Status status() {
    return status;
  }

  /** The snapshot that added or deleted the file; null if that is the manifest's own. */
  @Nullable
  Long snapshotId() {
    return snapshotId;
  }

  /** The data sequence number, which decides what deletes apply. */
  public long sequenceNumber() {
    return sequenceNumber;
  }

  /** The id of a data file's first row. It is null until the table's first commit in format 3. */
  public @Nullable Long firstRowId() {
    return firstRowId;
  }

  /** The file, with its column statistics. */
  public F file() {
    return file;
  }
}
