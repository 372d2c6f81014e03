package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.choice.Choice;

/** What an incremental scan does at a snapshot that is more than an append. */
public enum OnRowChanges implements Choice {
  @Means("Stops before that snapshot and reports an error, so that no change goes unnoticed.")
  FAIL,
  @Means("Skips the whole snapshot with a warning. The rows that it added are skipped too.")
  SKIP
}
