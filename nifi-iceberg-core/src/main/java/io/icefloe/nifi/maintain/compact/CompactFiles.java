package io.icefloe.nifi.maintain.compact;

import io.icefloe.nifi.choice.Choice;

/** Which data files a compaction rewrites. */
public enum CompactFiles implements Choice {
  @Means(
      "Small files, and files with so many deletes that reading is slow. Files that"
          + " would gain little are left alone.")
  WORTHWHILE,
  @Means(
      "Also every file that has a deleted row, so that no delete file (a list of"
          + " deleted rows) is left. Choose this to erase deleted rows, or for readers that"
          + " cannot apply deletes.")
  WITH_DELETES,
  @Means(
      "Every file, at every run. Choose this for one run after changing the table's"
          + " partitioning or sort order, to apply it to the existing rows.")
  ALL;

  /** Whether the compaction leaves no trace of a deleted row in the current snapshot. */
  public boolean erases() {
    return this != WORTHWHILE;
  }
}
