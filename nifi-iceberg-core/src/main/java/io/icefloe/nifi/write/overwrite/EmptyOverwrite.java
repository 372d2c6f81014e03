package io.icefloe.nifi.write.overwrite;

import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;

/** What an overwrite does when its batch has no rows. */
public enum EmptyOverwrite implements Choice {
  @Means("Routes the FlowFile to failure and keeps the table's rows.")
  FAIL,
  @Means(
      "Deletes the rows that Overwrite Scope covers. If that is Partitions, nothing"
          + " is deleted, as an empty batch has rows for no partition.")
  TRUNCATE,
  @Means("Routes the FlowFile to success and keeps the table's rows.")
  SKIP;

  /** Called for an overwrite with no rows; under {@link #FAIL} that is a fault. */
  public void requireAllowed() {
    if (this == FAIL) {
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS,
          "the overwrite has no rows, so nothing was replaced. If that is expected, set"
              + " Empty Overwrite to Truncate to delete the old rows, or to Skip to keep them.");
    }
  }
}
