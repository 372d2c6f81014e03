package io.icefloe.nifi.processors.scan;

import io.icefloe.nifi.scan.output.SplitCopier;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * A cache of the {@link SplitCopier}s of the last few scans whose splits this node fetched. All
 * splits of a scan share a copier, so a node loads the table and each delete file only once.
 */
public final class FetchedScans {
  private static final int MAX_SCANS = 4;

  private final Map<String, Entry> scans = new LinkedHashMap<>(16, 0.75f, true);

  /**
   * Returns a scan's entry, which the caller must {@link #release}. A missing entry is opened
   * outside the lock, so that a slow catalog does not block the tasks that read other scans.
   */
  public Entry acquire(String key, Supplier<SplitCopier> open) {
    synchronized (this) {
      Entry known = scans.get(key);
      if (known != null) {
        known.users++;
        return known;
      }
    }
    Entry opened = new Entry(open.get());
    synchronized (this) {
      Entry entry = scans.computeIfAbsent(key, absent -> opened);
      entry.users++;
      if (entry != opened) {
        release(opened);
      } else if (scans.size() > MAX_SCANS) {
        forget(scans.keySet().iterator().next());
      }
      return entry;
    }
  }

  public synchronized void release(Entry entry) {
    if (--entry.users == 0) {
      entry.copier.close();
    }
  }

  /** Makes the next split of this scan load the table again. */
  public synchronized void forget(String key) {
    Entry entry = scans.remove(key);
    if (entry != null) {
      release(entry);
    }
  }

  /** Closes every copier, which cancels the reads that are running. */
  public synchronized void abort() {
    scans.values().forEach(entry -> entry.copier.close());
  }

  public synchronized void clear() {
    scans.values().forEach(this::release);
    scans.clear();
  }

  /** A copier that stays open while a task or the cache uses it. */
  public static final class Entry {
    public final SplitCopier copier;

    /** True until a task has used this entry, so that only the first logs the scan's warnings. */
    public final AtomicBoolean fresh = new AtomicBoolean(true);

    /** The cache counts as one user for as long as it holds the entry. */
    private int users = 1;

    private Entry(SplitCopier copier) {
      this.copier = copier;
    }
  }
}
