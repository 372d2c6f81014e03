package io.icefloe.nifi.maintain.compact;

import io.icefloe.nifi.choice.Choice;

/** Which data files a compaction rewrites. */
public enum CompactFiles implements Choice {
  @Means("Small files, and those whose deletes slow a scan down, where rewriting pays.")
  WORTHWHILE,
  @Means(
      "Also every file that has a deleted row, so that no delete file is left. Choose this to erase"
          + " deleted rows, or for readers that cannot apply deletes.")
  WITH_DELETES,
  @Means("Every file, into the table's current partitioning and sort order, at every run.")
  ALL;

  /** Whether the compaction leaves no trace of a deleted row in the current snapshot. */
  public boolean erases() {
    return this != WORTHWHILE;
  }
}
