package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.choice.Choice;

/** Where an incremental or changelog scan begins when no position is stored for its table. */
public enum StartFrom implements Choice {
  @Means("The live rows, and then what follows.")
  CURRENT_CONTENTS,
  @Means("Only what is committed after the first run.")
  NOW,
  @Means("What was committed after Start Snapshot ID.")
  SNAPSHOT
}
