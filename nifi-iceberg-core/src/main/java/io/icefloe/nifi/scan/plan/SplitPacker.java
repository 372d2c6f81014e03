package io.icefloe.nifi.scan.plan;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.scan.keyrange.KeyBounds;
import io.icefloe.nifi.scan.keyrange.KeyRange;
import io.icefloe.nifi.scan.keyrange.SplitKey;
import io.icefloe.nifi.scan.read.ScanTask;
import java.util.AbstractList;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import javax.annotation.Nullable;

/**
 * Cuts large files and combines small ones into splits of about the split size. Files whose key
 * ranges do not overlap go into different splits.
 */
final class SplitPacker {
  /**
   * Limits a split of many small files. Each file takes time to open, and a descriptor has to list
   * each with its delete files.
   */
  private static final int MAX_TASKS = 100;

  private static final int MAX_DELETE_FILES = 10_000;

  /**
   * A file without known row group offsets is cut at fixed byte intervals. With smaller intervals,
   * most tasks would hold no row.
   */
  private static final long SMALLEST_CUT = 4096;

  private final long splitSize;
  private final @Nullable SplitKey key;
  private final List<Object> boundaries;
  private final List<KeyRange> ranges = new ArrayList<>();
  private final List<Placed> placed = new ArrayList<>();

  SplitPacker(
      List<ListedFile> files, long splitSize, @Nullable SplitKey key, List<Object> boundaries) {
    this.splitSize = splitSize;
    this.key = key;
    this.boundaries = boundaries;
    String lower = null;
    for (Object boundary : boundaries) {
      String upper = requireNonNull(key).format(boundary);
      ranges.add(new KeyRange(lower, upper, false));
      lower = upper;
    }
    ranges.add(new KeyRange(lower, null, false));
    files.forEach(this::place);
  }

  /**
   * Sorts the tasks into groups whose key ranges do not overlap, and keeps their order within each
   * group. Scans of commits use this, so that the changes to one key stay in commit order.
   */
  void groupByKey() {
    int[] reach = new int[ranges.size() + 1];
    placed.forEach(one -> reach[one.first] = Math.max(reach[one.first], one.last));
    int[] group = new int[reach.length];
    int furthest = reach[0];
    for (int range = 1; range < group.length; range++) {
      group[range] = range <= furthest ? group[range - 1] : range;
      furthest = Math.max(furthest, reach[range]);
    }
    placed.sort(Comparator.comparingInt(one -> group[one.first]));
  }

  /** Sorts the tasks by key range, so that each split touches few ranges. Ties keep their order. */
  void sortByKey() {
    placed.sort(Comparator.<Placed>comparingInt(p -> p.first).thenComparingInt(p -> p.last));
  }

  List<Split> pack() {
    List<Split> splits = new ArrayList<>();
    int fragments = 0;
    int next = 0;
    while (next < placed.size()) {
      int first = placed.get(next).first;
      int last = placed.get(next).last;
      boolean nulls = false;
      long size = 0;
      long deletes = 0;
      List<ScanTask> tasks = new ArrayList<>();
      for (; next < placed.size() && tasks.size() < MAX_TASKS; next++) {
        Placed one = placed.get(next);
        size += one.task.length();
        deletes += one.task.files().stream().mapToInt(file -> file.deletes().size()).sum();
        boolean full = size > splitSize || deletes > MAX_DELETE_FILES;
        if (!tasks.isEmpty() && (full || one.first > last || one.last < first)) {
          break;
        }
        tasks.add(one.task);
        first = Math.min(first, one.first);
        last = Math.max(last, one.last);
        nulls |= one.nulls;
      }
      List<KeyRange> touched = new TouchedRanges(ranges, first, last, nulls);
      splits.add(new Split(splits.size(), fragments, tasks, touched));
      fragments += touched.size();
      if (fragments < 0) {
        throw ScanPlan.tooManyFragments();
      }
    }
    return splits;
  }

  private void place(ListedFile file) {
    KeyBounds keys = file.keys;

    int first = keys.lower == null ? 0 : rangeOf(keys.lower);
    int last = keys.upper == null ? boundaries.size() : rangeOf(keys.upper);
    if (!keys.hasValues) {
      first = ranges.size();
      last = first;
    }
    boolean nulls = key != null && keys.hasNulls;
    for (ScanTask task : file.task.split(Math.max(splitSize, SMALLEST_CUT))) {
      placed.add(new Placed(task, first, last, nulls));
    }
  }

  private int rangeOf(Object value) {
    int found = Collections.binarySearch(boundaries, value, requireNonNull(key));
    return found >= 0 ? found + 1 : -found - 1;
  }

  /**
   * A task with the indexes of the first and last key range that it can touch. A task with only
   * null keys gets the index after the last range.
   */
  private static final class Placed {
    final ScanTask task;
    final int first;
    final int last;
    final boolean nulls;

    Placed(ScanTask task, int first, int last, boolean nulls) {
      this.task = task;
      this.first = first;
      this.last = last;
      this.nulls = nulls;
    }
  }

  /**
   * The key ranges of one split. This is a view of the scan's list, because a copy for each split
   * would take memory in proportion to splits times ranges.
   */
  private static final class TouchedRanges extends AbstractList<KeyRange> {
    private final List<KeyRange> valued;
    private final boolean nulls;

    TouchedRanges(List<KeyRange> all, int first, int last, boolean nulls) {
      this.valued = all.subList(first, Math.min(last + 1, all.size()));
      this.nulls = nulls;
    }

    @Override
    public KeyRange get(int index) {
      return nulls && index == valued.size() ? KeyRange.NULL : valued.get(index);
    }

    @Override
    public int size() {
      return valued.size() + (nulls ? 1 : 0);
    }
  }
}
