package io.icefloe.nifi.spill;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import io.icefloe.nifi.spill.ExternalSorter.Entry;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import javax.annotation.Nullable;

/**
 * Many sequences of byte arrays that are written in turns, and then read one at a time. They share
 * one limit on memory and one temporary file, so their number costs neither buffers nor handles.
 */
public final class Spool implements Closeable {
  private static final byte[] NO_KEY = {};

  /** The heap that an entry takes beyond its bytes. */
  private static final int OVERHEAD = 48;

  private final long memory;
  private final List<Sequence> unwritten = new ArrayList<>();
  private long heldBytes;
  private @Nullable SpillFile file;

  public Spool(long memory) {
    this.memory = memory;
  }

  @Override
  public void close() {
    if (file != null) {
      file.close();
    }
  }

  private void spill() {
    SpillFile to = file == null ? new SpillFile() : file;
    file = to;
    for (Sequence sequence : unwritten) {
      to.append(sequence.held.iterator());
      sequence.runs.add(to.runs().size() - 1);
      sequence.held = new ArrayList<>();
    }
    unwritten.clear();
    heldBytes = 0;
  }

  /** One sequence, which gives its arrays back in the order in which they were added. */
  public final class Sequence implements Iterable<byte[]> {
    private final List<Integer> runs = new ArrayList<>();
    private List<Entry> held = new ArrayList<>();

    /** The array is kept, so it must not change afterwards. */
    public void add(byte[] value) {
      if (held.isEmpty()) {
        unwritten.add(this);
      }
      held.add(new Entry(NO_KEY, value));
      heldBytes += value.length + OVERHEAD;
      if (heldBytes >= memory) {
        spill();
      }
    }

    @Override
    public Iterator<byte[]> iterator() {
      Iterator<Entry> spilled =
          Iterators.concat(
              Iterators.transform(runs.iterator(), run -> requireNonNull(file).runs().get(run)));
      return Iterators.transform(Iterators.concat(spilled, held.iterator()), Entry::value);
    }
  }
}
