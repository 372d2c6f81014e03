package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.choice.Choice;

/** How an upsert takes the old row of a key out of the table. */
public enum UpsertStrategy implements Choice {
  @Means(
      "Chooses the fastest strategy that is correct for the table and its key. Verify shows which.")
  AUTO,
  @Means(
      "Writes a small file that lists the keys whose old rows no longer count, without reading the table. Fastest to write, but reading slows down until MaintainIceberg compacts the table. Needs table format version 2 or 3.")
  EQUALITY_DELETES,
  @Means(
      "Finds the old rows, and writes a small file that marks them as deleted. Works with any key and partitioning, and slows reading little. Needs table format version 2, or 3, where these files are called deletion vectors.")
  POSITION_DELETES,
  @Means(
      "Finds the old rows, and rewrites the data files that hold them. Slowest to write and fastest to read. Also works with table format version 1.")
  REWRITE
}
