package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.scan.keyrange.KeyBounds;
import io.icefloe.nifi.scan.read.ScanTask;

/**
 * A task with the two statistics that dividing a scan needs: its row count and its split key's
 * bounds. The rest of a {@link PlannedFile}'s statistics is dropped, so that the plan of a large
 * table fits in memory.
 */
public final class ListedFile {
  final ScanTask task;
  public final long rows;

  /** Bounds that are certain, which decide the key ranges that the task's rows can go to. */
  final KeyBounds keys;

  /** Bounds that may be wrong, which are used only to choose ranges of similar size. */
  public final KeyBounds likelyKeys;

  public ListedFile(ScanTask task, long rows, KeyBounds keys) {
    this(task, rows, keys, keys);
  }

  ListedFile(ScanTask task, long rows, KeyBounds keys, KeyBounds likelyKeys) {
    this.likelyKeys = likelyKeys;

    this.task = task;
    this.rows = rows;
    this.keys = keys;
  }
}
