package io.icefloe.nifi.scan.deletes;

import io.icefloe.nifi.error.Fault;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.commons.lang3.SystemUtils;

/**
 * A growing array of longs that lives on the heap up to a budget, and beyond it in a memory-mapped
 * temporary file. Callers do the locking.
 */
final class SpillingLongs implements Closeable {
  private static final int PAGE_SHIFT = 13;
  private static final int PAGE_LONGS = 1 << PAGE_SHIFT;
  private static final int PAGE_BYTES = PAGE_LONGS * Long.BYTES;
  private static final int PAGES_PER_MAPPING = 256;

  private final long heapPages;
  private final List<LongBuffer> pages = new ArrayList<>();
  private @Nullable FileChannel file;

  /** Index 0 is never given out, so that it can mean "none". */
  private long size = 1;

  SpillingLongs(long memory) {
    this.heapPages = memory / PAGE_BYTES;
  }

  /** Adds {@code count} zeros and returns the index of the first. */
  long allocate(long count) {
    while ((long) pages.size() * PAGE_LONGS < size + count) {
      if (pages.size() < heapPages) {
        pages.add(LongBuffer.allocate(PAGE_LONGS));
      } else {
        mapPages();
      }
    }
    size += count;
    return size - count;
  }

  long get(long index) {
    return pages.get((int) (index >>> PAGE_SHIFT)).get((int) index & (PAGE_LONGS - 1));
  }

  void set(long index, long value) {
    pages.get((int) (index >>> PAGE_SHIFT)).put((int) index & (PAGE_LONGS - 1), value);
  }

  private void mapPages() {
    try {
      if (file == null) {
        file =
            FileChannel.open(
                Files.createTempFile("nifi-iceberg-deletes-", ".tmp"),
                StandardOpenOption.READ,
                StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE);
      }
      long start = file.position();
      long length = (long) PAGES_PER_MAPPING * PAGE_BYTES;
      // Writing first makes a full disk an IOException here, not a crash at some later access.
      ByteBuffer zeros = ByteBuffer.allocate(PAGE_BYTES);
      while (file.position() < start + length) {
        zeros.clear();
        file.write(zeros);
      }
      LongBuffer mapped =
          file.map(FileChannel.MapMode.READ_WRITE, start, length)
              .order(ByteOrder.nativeOrder())
              .asLongBuffer();
      for (int page = 0; page < PAGES_PER_MAPPING; page++) {
        mapped.position(page * PAGE_LONGS);
        pages.add(mapped.slice());
      }
    } catch (IOException e) {
      throw Fault.temporary(
          "the table's lists of deleted rows do not fit in memory, and writing them to "
              + System.getProperty("java.io.tmpdir")
              + " failed: "
              + Fault.describe(e)
              + ". Make room there, or compact the table with MaintainIceberg.",
          e);
    }
  }

  @Override
  public void close() {
    pages.clear();
    try (FileChannel spilled = file) {
      // A mapping holds its disk space until it is garbage collected, so the file is truncated to
      // free the space now. Windows does not allow that.
      if (spilled != null && spilled.isOpen() && !SystemUtils.IS_OS_WINDOWS) {
        spilled.truncate(0);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
