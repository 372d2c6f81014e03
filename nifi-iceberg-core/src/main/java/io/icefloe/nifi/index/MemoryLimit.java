package io.icefloe.nifi.index;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Locale;

/** Stops the loading of one index before it passes Max Memory, or leaves NiFi without heap. */
final class MemoryLimit {
  private static final int MEGABYTE = 1 << 20;
  private static final long HEAP = Runtime.getRuntime().maxMemory();

  /** An index's successor is built beside it, and the rest of NiFi needs the last third. */
  private static final long SHARE_OF_HEAP = HEAP / 3;

  private static final long KEPT_FREE = Math.min(HEAP / 8, 64L * MEGABYTE);

  private final long maxBytes;
  private final long storedRows;
  private long nextHeapCheck = MEGABYTE;

  /** {@code storedRows} counts the rows of the files to read, before any filter or delete. */
  MemoryLimit(long maxBytes, long storedRows) {
    this.maxBytes = maxBytes;
    this.storedRows = storedRows;
  }

  void check(KeyedRows rows) {
    long bytes = rows.heapBytes();
    if (bytes > maxBytes) {
      throw Fault.permanent(ErrorCode.TOO_LARGE, full("Max Memory", rows, "Max Memory"));
    }
    if (bytes > SHARE_OF_HEAP) {
      throw Fault.permanent(
          ErrorCode.TOO_LARGE,
          full("a third of NiFi's heap, the most for one table,", rows, "-Xmx in bootstrap.conf"));
    }
    if (bytes >= nextHeapCheck) {
      long spare = spareHeap();
      if (spare < 0) {
        // Other tables and flows share the heap, and may give some back.
        throw Fault.temporary(full("NiFi's heap", rows, "-Xmx in bootstrap.conf"));
      }
      nextHeapCheck = bytes + Math.max(spare / 2, MEGABYTE);
    }
  }

  static long megabytes(long bytes) {
    return (bytes + MEGABYTE - 1) / MEGABYTE;
  }

  /** Garbage counts as used until it is collected, so a heap that looks full is collected first. */
  private static long spareHeap() {
    if (freeHeap() < KEPT_FREE) {
      System.gc();
    }
    return freeHeap() - KEPT_FREE;
  }

  private static long freeHeap() {
    Runtime runtime = Runtime.getRuntime();
    return HEAP - runtime.totalMemory() + runtime.freeMemory();
  }

  private String full(String what, KeyedRows rows, String setting) {
    return String.format(
        Locale.ROOT,
        "%s was full after %,d of at most %,d rows, which may need about %,d MB in all."
            + " Keep fewer columns or rows in memory with Columns or Filter, or raise %s.",
        what,
        rows.size(),
        storedRows,
        megabytes(rows.heapBytes() / Math.max(1, rows.size()) * storedRows),
        setting);
  }
}
