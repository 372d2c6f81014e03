package io.icefloe.nifi.write.upsert;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import com.google.common.primitives.UnsignedBytes;
import io.icefloe.nifi.spill.ExternalSorter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Iterator;
import javax.annotation.Nullable;
import org.apache.iceberg.io.CloseableIterator;

/** One pass over a sorter's entries that can look ahead, as a merge needs to. */
final class SortedCursor implements AutoCloseable {
  private final CloseableIterator<ExternalSorter.Entry> source;
  private final PeekingIterator<ExternalSorter.Entry> entries;

  SortedCursor(ExternalSorter sorter) {
    this.source = sorter.sorted();
    this.entries = Iterators.peekingIterator(source);
  }

  boolean hasNext() {
    return entries.hasNext();
  }

  ExternalSorter.Entry peek() {
    return entries.peek();
  }

  ExternalSorter.Entry next() {
    return entries.next();
  }

  boolean nextStartsWith(byte[] prefix) {
    return hasNext()
        && peek().key().length >= prefix.length
        && ByteBuffer.wrap(peek().key(), 0, prefix.length).equals(ByteBuffer.wrap(prefix));
  }

  /** The next entries, for as long as their keys start with the prefix. */
  Iterator<ExternalSorter.Entry> whileStartsWith(byte[] prefix) {
    return new AbstractIterator<ExternalSorter.Entry>() {
      @Override
      protected @Nullable ExternalSorter.Entry computeNext() {
        return nextStartsWith(prefix) ? entries.next() : endOfData();
      }
    };
  }

  void skipTo(byte[] key) {
    while (hasNext() && UnsignedBytes.lexicographicalComparator().compare(peek().key(), key) < 0) {
      next();
    }
  }

  @Override
  public void close() {
    try {
      source.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
