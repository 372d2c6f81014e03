package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.choice.Choice;

/** Which rows a scan reads. */
public enum ScanMode implements Choice {
  @Means("Every scan reads all live rows of one snapshot.")
  FULL,
  @Means("Every scan reads the rows that were appended since the last one.")
  INCREMENTAL,
  @Means(
      "Every scan reads the rows that were inserted and deleted since the last one, with the fields"
          + " _change_type, _change_ordinal and _commit_snapshot_id. An update is both.")
  CHANGELOG
}
