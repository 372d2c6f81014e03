package io.icefloe.nifi.scan.changelog;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import com.google.common.collect.PeekingIterator;
import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.spill.RowCodec;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.Iterator;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.CloseableIterator;

/**
 * The difference between the rows before and after a rewrite. An external sort brings equal rows
 * together in bounded memory, and each removed row cancels one equal added row.
 */
final class NetChanges implements Closeable {
  private static final byte[] REMOVED = {-1};
  private static final byte[] ADDED = {1};

  private final RowCodec codec;
  private final CloseableIterable<Record> before;
  private final CloseableIterable<Record> after;
  private final ExternalSorter sorter;
  private final CloseableGroup resources = new CloseableGroup();
  private boolean loaded;

  NetChanges(
      Schema schema,
      CloseableIterable<Record> before,
      CloseableIterable<Record> after,
      long memory) {
    this.codec = new RowCodec(schema);
    this.before = before;
    this.after = after;
    this.sorter = new ExternalSorter(memory);
    resources.addCloseable(before);
    resources.addCloseable(after);
  }

  CloseableIterable<Record> deleted() {
    return CloseableIterable.combine(() -> surplus(REMOVED[0]), this);
  }

  CloseableIterable<Record> inserted() {
    return CloseableIterable.combine(() -> surplus(ADDED[0]), this);
  }

  /** The rows that are left on one side, removed or added, once equal rows have cancelled out. */
  private Iterator<Record> surplus(int sign) {
    if (!loaded) {
      before.forEach(row -> sorter.add(codec.encode(row), REMOVED));
      after.forEach(row -> sorter.add(codec.encode(row), ADDED));
      loaded = true;
    }
    CloseableIterator<ExternalSorter.Entry> sorted = sorter.sorted();
    resources.addCloseable(sorted);
    PeekingIterator<ExternalSorter.Entry> entries = Iterators.peekingIterator(sorted);
    return new AbstractIterator<Record>() {
      private byte[] row = {};
      private long copies;

      @Override
      protected @Nullable Record computeNext() {
        while (copies <= 0) {
          if (!entries.hasNext()) {
            return endOfData();
          }
          row = entries.peek().key();
          copies = 0;
          while (entries.hasNext() && Arrays.equals(entries.peek().key(), row)) {
            copies += (long) sign * entries.next().value()[0];
          }
        }
        copies--;
        return codec.decode(row);
      }
    };
  }

  @Override
  public void close() throws IOException {
    try {
      resources.close();
    } finally {
      sorter.close();
    }
  }
}
