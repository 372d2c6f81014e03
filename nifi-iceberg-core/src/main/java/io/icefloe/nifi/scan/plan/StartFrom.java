package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.choice.Choice;

/** Where an incremental or changelog scan begins when no position is stored for its table. */
public enum StartFrom implements Choice {
  @Means("The first scan reads all rows that the table has, and later scans read what follows.")
  CURRENT_CONTENTS,
  @Means(
      "Skips the rows that the table has now, and reads only what is written after"
          + " the first run.")
  NOW,
  @Means("Reads what was written after the snapshot (table version) in Start Snapshot ID.")
  SNAPSHOT
}
