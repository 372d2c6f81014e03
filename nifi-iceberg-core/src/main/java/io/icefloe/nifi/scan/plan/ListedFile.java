package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.scan.keyrange.KeyBounds;
import io.icefloe.nifi.scan.read.ScanTask;

/** A file to read, with the little that a plan keeps of its statistics. */
public final class ListedFile {
  final ScanTask task;
  public final long rows;
  final KeyBounds keys;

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
