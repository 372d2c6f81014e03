package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.write.FileChanges;
import io.icefloe.nifi.write.StoredFiles.Stored;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.PrimitiveIterator;

/**
 * The base of the strategies that delete rows by position. It sorts the addresses that {@link
 * StoredKeys} found, and passes them to the subclass one data file at a time.
 */
abstract class LookedUpDeletes implements DeleteStrategy {
  private static final byte[] NOTHING = {};

  private final List<Stored> files;
  private final ExternalSorter addresses;

  LookedUpDeletes(List<Stored> files, long memory) {
    this.files = files;
    this.addresses = new ExternalSorter(memory);
  }

  @Override
  public final void deleteByAddress(byte[] address) {
    addresses.add(address, NOTHING);
  }

  @Override
  public final void writeTo(FileChanges changes) {
    try (SortedCursor sorted = new SortedCursor(addresses)) {
      while (sorted.hasNext()) {
        byte[] file = Arrays.copyOf(sorted.peek().key(), Integer.BYTES);
        remove(files.get(ByteBuffer.wrap(file).getInt()), positions(sorted, file), changes);
      }
    }
  }

  @Override
  public void close() {
    addresses.close();
  }

  /** Deletes these rows of one file. The positions ascend, and all of them must be consumed. */
  abstract void remove(Stored file, PrimitiveIterator.OfLong positions, FileChanges changes);

  private static PrimitiveIterator.OfLong positions(SortedCursor sorted, byte[] file) {
    return new PrimitiveIterator.OfLong() {
      @Override
      public boolean hasNext() {
        return sorted.nextStartsWith(file);
      }

      @Override
      public long nextLong() {
        return ByteBuffer.wrap(sorted.next().key()).getLong(Integer.BYTES);
      }
    };
  }
}
