package io.icefloe.nifi.scan.plan;

import io.icefloe.nifi.scan.keyrange.KeyRange;
import io.icefloe.nifi.scan.read.ScanTask;
import java.util.List;

/**
 * The unit of a scan's work: some tasks that one thread reads, once. A split becomes one FlowFile
 * for each key range that its tasks can touch. Those FlowFiles are released together, and have
 * consecutive fragment indexes.
 */
public final class Split {
  private final int index;
  private final int firstFragment;
  private final List<ScanTask> tasks;
  private final List<KeyRange> ranges;

  public Split(int index, int firstFragment, List<ScanTask> tasks, List<KeyRange> ranges) {
    this.index = index;
    this.firstFragment = firstFragment;
    this.tasks = tasks;
    this.ranges = ranges;
  }

  public int index() {
    return index;
  }

  public int firstFragment() {
    return firstFragment;
  }

  public List<ScanTask> tasks() {
    return tasks;
  }

  /** The data-file bytes to read. */
  public long length() {
    return tasks.stream().mapToLong(ScanTask::length).sum();
  }

  /** Adjacent ranges in rising order, then the null range if there is one. Never empty. */
  public List<KeyRange> ranges() {
    return ranges;
  }
}
