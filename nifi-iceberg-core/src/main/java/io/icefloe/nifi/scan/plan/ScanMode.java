package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.choice.Choice;

/** Which rows a scan reads. */
public enum ScanMode implements Choice {
  @Means("Every scan reads the whole table.")
  FULL,
  @Means("Every scan reads only the rows that were appended since the last scan.")
  INCREMENTAL,
  @Means(
      "Every scan reads the rows that were inserted and deleted since the last scan,"
          + " and adds the fields _change_type, _change_ordinal and _commit_snapshot_id. An"
          + " update comes as a delete and an insert.")
  CHANGELOG
}
