package io.icefloe.nifi.write.staging;

import javax.annotation.Nullable;

/** How many good and bad records a fragment, or a whole group, has. */
public final class RecordCounts {
  private final long records;
  private final long invalid;
  private final @Nullable String firstReason;

  public RecordCounts(long records, long invalid, @Nullable String firstReason) {
    this.records = records;
    this.invalid = invalid;
    this.firstReason = firstReason;
  }

  public RecordCounts plus(RecordCounts other) {
    return new RecordCounts(
        records + other.records,
        invalid + other.invalid,
        firstReason == null ? other.firstReason : firstReason);
  }

  public long records() {
    return records;
  }

  /** The good and the bad records together. */
  public long all() {
    return records + invalid;
  }

  public long invalid() {
    return invalid;
  }

  public @Nullable String firstReason() {
    return firstReason;
  }
}
