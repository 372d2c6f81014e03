package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.choice.Choice;

/** How an upsert takes the old row of a key out of the table. */
public enum UpsertStrategy implements Choice {
  @Means("Takes the cheapest strategy that is correct for the table and key. Verify says which.")
  AUTO,
  @Means(
      "Writes the keys to delete files without reading the table. Fastest to write; readers pay"
          + " until the table is compacted. Needs format version 2 or 3.")
  EQUALITY_DELETES,
  @Means(
      "Looks the keys up and marks their rows as deleted. Serves any key and partitioning, and is"
          + " cheap to read. Needs format version 2; in version 3 it writes deletion vectors.")
  POSITION_DELETES,
  @Means(
      "Looks the keys up and writes their files again. Slowest to write and fastest to read;"
          + " serves format version 1 too.")
  REWRITE
}
