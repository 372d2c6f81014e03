package io.icefloe.nifi.scan.deletes;

import static com.google.common.base.Preconditions.checkElementIndex;

import com.google.common.primitives.Ints;
import java.util.AbstractList;
import java.util.Arrays;
import java.util.List;

/**
 * Some elements of a shared list, stored as runs of indexes. In an upserted table nearly all later
 * delete files apply to each data file, so plain lists would take space quadratic in the number of
 * commits. {@code ScaleTest} plans 100,000 files with 200 delete files each in a heap of 512 MB.
 */
final class ListSubset<T> extends AbstractList<T> {
  private final List<T> all;

  /** For each run, where it starts in the shared list and in this one. */
  private int[] sources = new int[1];

  private int[] starts = new int[1];
  private int runs;
  private int size;

  ListSubset(List<T> all) {
    this.all = all;
  }

  /** Appends the element at {@code index} of the shared list. */
  void select(int index) {
    if (runs == 0 || index != sources[runs - 1] + size - starts[runs - 1]) {
      sources = Ints.ensureCapacity(sources, runs + 1, runs / 2);
      starts = Ints.ensureCapacity(starts, runs + 1, runs / 2);
      sources[runs] = index;
      starts[runs] = size;
      runs++;
    }
    size++;
  }

  @Override
  public T get(int index) {
    checkElementIndex(index, size);
    int found = Arrays.binarySearch(starts, 0, runs, index);
    int run = found >= 0 ? found : -found - 2;
    return all.get(sources[run] + index - starts[run]);
  }

  @Override
  public int size() {
    return size;
  }
}
