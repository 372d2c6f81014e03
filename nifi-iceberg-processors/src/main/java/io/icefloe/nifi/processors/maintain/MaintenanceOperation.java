package io.icefloe.nifi.processors.maintain;

import io.icefloe.nifi.choice.Choice;

/** What MaintainIceberg does to a table. */
public enum MaintenanceOperation implements Choice {
  @Means(
      "Routine upkeep: does Compact, Rewrite manifests and Expire snapshots, each"
          + " only where it is needed.")
  ROUTINE,
  @Means(
      "Merges small data files into large ones and leaves deleted rows out of them,"
          + " so that reading is faster. The table's rows stay the same.")
  COMPACT,
  @Means(
      "Merges small manifests (the table's lists of its files), so that reading"
          + " starts sooner.")
  REWRITE_MANIFESTS,
  @Means(
      "Removes old snapshots (earlier versions of the table), and deletes the files"
          + " that only they used.")
  EXPIRE_SNAPSHOTS,
  @Means(
      "Deletes old files in the table's folder that are not part of the table, such"
          + " as those that a crashed write left.")
  REMOVE_ORPHANS,
  @Means(
      "Puts the table back as it was in an earlier snapshot (version). Needs an"
          + " incoming FlowFile.")
  ROLLBACK
}
