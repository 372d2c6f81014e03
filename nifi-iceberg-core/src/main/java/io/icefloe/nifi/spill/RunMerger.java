package io.icefloe.nifi.spill;

import io.icefloe.nifi.spill.ExternalSorter.Entry;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;

/**
 * Merges sorted runs. Of equal keys, the one from the earlier run comes first. Guava's {@code
 * Iterators.mergeSorted} does not keep that order, which {@code
 * SpillTest.sortingIsStableAndRepeatableWhateverTheMemory} requires.
 */
final class RunMerger implements Iterator<Entry> {
  private final PriorityQueue<Head> heads =
      new PriorityQueue<>(
          Comparator.comparing((Head head) -> head.entry, ExternalSorter.ORDER)
              .thenComparingInt(head -> head.index));

  RunMerger(List<Iterator<Entry>> runs) {
    for (Iterator<Entry> run : runs) {
      if (run.hasNext()) {
        heads.add(new Head(heads.size(), run));
      }
    }
  }

  @Override
  public boolean hasNext() {
    return !heads.isEmpty();
  }

  @Override
  public Entry next() {
    Head head = heads.remove();
    Entry entry = head.entry;
    if (head.rest.hasNext()) {
      head.entry = head.rest.next();
      heads.add(head);
    }
    return entry;
  }

  private static final class Head {
    final int index;
    final Iterator<Entry> rest;
    Entry entry;

    Head(int index, Iterator<Entry> run) {
      this.index = index;
      this.rest = run;
      this.entry = run.next();
    }
  }
}
