package io.icefloe.nifi.processors.maintain;

import io.icefloe.nifi.choice.Choice;

/** What MaintainIceberg does to a table. */
public enum MaintenanceOperation implements Choice {
  @Means("Compacts, rewrites manifests and expires snapshots, each only where it pays.")
  ROUTINE,
  @Means("Packs small files into large ones, and folds deletes in.")
  COMPACT,
  @Means("Merges small manifests, so that scans are planned faster.")
  REWRITE_MANIFESTS,
  @Means("Forgets old snapshots, and deletes the files that only they used.")
  EXPIRE_SNAPSHOTS,
  @Means("Deletes old files under the table's location that nothing refers to.")
  REMOVE_ORPHANS,
  @Means("Makes an earlier snapshot the current one. Needs an incoming FlowFile.")
  ROLLBACK
}
