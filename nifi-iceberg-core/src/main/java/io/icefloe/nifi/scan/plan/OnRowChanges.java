package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.choice.Choice;

/** What an incremental scan does at a snapshot that is more than an append. */
public enum OnRowChanges implements Choice {
  @Means("Stops before that snapshot and reports an error, so that no change goes unnoticed.")
  FAIL,
  @Means("Passes over the whole snapshot, its new rows too, with a warning.")
  SKIP
}
