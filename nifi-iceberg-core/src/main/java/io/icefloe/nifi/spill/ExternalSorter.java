package io.icefloe.nifi.spill;

import com.google.common.collect.Lists;
import com.google.common.primitives.UnsignedBytes;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.io.CloseableIterator;

/**
 * Sorts more entries than fit in memory, by the unsigned bytes of their keys. Entries with equal
 * keys stay in the order in which they were added. The disk is used only once memory is full.
 *
 * <p>Iceberg's core and Guava have no external sort, and Hadoop's {@code SequenceFile.Sorter} works
 * on named files, which a killed process leaves behind. {@code SpillTest} has the requirements, in
 * {@code spillsHaveNoNameOnDiskAndGoWithTheSorter} and {@code
 * sortingIsStableAndRepeatableWhateverTheMemory}.
 */
public final class ExternalSorter implements Closeable {
  static final Comparator<Entry> ORDER =
      Comparator.comparing(Entry::key, UnsignedBytes.lexicographicalComparator());

  /** The heap that an entry takes beyond its bytes: three object headers, padding, references. */
  private static final int OVERHEAD = 72;

  private final long memory;
  private List<Entry> held = new ArrayList<>();
  private long heldBytes;
  private long largestEntry;
  private @Nullable SpillFile spill;

  public ExternalSorter(long memory) {
    this.memory = memory;
  }

  /** Adds an entry. The arrays are kept, so they must not change afterwards. */
  public void add(byte[] key, byte[] value) {
    long size = (long) key.length + value.length + OVERHEAD;
    held.add(new Entry(key, value));
    heldBytes += size;
    largestEntry = Math.max(largestEntry, size);
    if (heldBytes >= memory) {
      spillHeld();
    }
  }

  /**
   * Iterates over all entries so far, in order. It may be called again, but adding an entry
   * invalidates earlier iterators.
   */
  public CloseableIterator<Entry> sorted() {
    if (spill == null) {
      held.sort(ORDER);
      return CloseableIterator.withClose(held.iterator());
    }
    SpillFile file = spillHeld();
    // Each run being merged holds a buffer and an entry.
    int width = (int) Math.max(2, Math.min(1024, memory / (SpillFile.BUFFER + largestEntry)));
    while (file.runs().size() > width) {
      file = mergeRuns(file, width);
      spill = file;
    }
    return CloseableIterator.withClose(new RunMerger(file.runs()));
  }

  /** Frees the memory and the disk space. */
  @Override
  public void close() {
    held = new ArrayList<>();
    heldBytes = 0;
    if (spill != null) {
      spill.close();
      spill = null;
    }
  }

  private SpillFile spillHeld() {
    if (spill == null) {
      spill = new SpillFile();
    }
    if (!held.isEmpty()) {
      held.sort(ORDER);
      spill.append(held.iterator());
      held = new ArrayList<>();
      heldBytes = 0;
    }
    return spill;
  }

  private static SpillFile mergeRuns(SpillFile from, int width) {
    SpillFile to = new SpillFile();
    try {
      for (List<Iterator<Entry>> runs : Lists.partition(from.runs(), width)) {
        to.append(new RunMerger(runs));
      }
    } catch (RuntimeException e) {
      to.close();
      throw e;
    }
    from.close();
    return to;
  }

  /** A key and the value that goes with it. */
  public static final class Entry {
    private final byte[] key;
    private final byte[] value;

    Entry(byte[] key, byte[] value) {
      this.key = key;
      this.value = value;
    }

    public byte[] key() {
      return key;
    }

    public byte[] value() {
      return value;
    }
  }
}
