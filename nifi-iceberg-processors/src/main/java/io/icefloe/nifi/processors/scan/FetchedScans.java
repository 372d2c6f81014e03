package io.icefloe.nifi.processors.scan;

import io.icefloe.nifi.scan.output.SplitCopier;
import io.icefloe.nifi.scan.plan.BoundScan;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * The last few scans whose splits this node fetched. Their splits share a copier, so a node loads a
 * scan's table and each of its delete files once.
 */
public final class FetchedScans {
  private static final int MAX_SCANS = 4;

  private final Map<String, Scan> scans = new LinkedHashMap<>(16, 0.75f, true);

  /** Returns the scan, to be given back with {@link #release}; opening it blocks no other task. */
  public Scan acquire(String key, Supplier<Scan> open) {
    synchronized (this) {
      Scan known = scans.get(key);
      if (known != null) {
        known.users++;
        return known;
      }
    }
    Scan opened = open.get();
    synchronized (this) {
      Scan scan = scans.computeIfAbsent(key, absent -> opened);
      scan.users++;
      if (scan != opened) {
        release(opened);
      } else if (scans.size() > MAX_SCANS) {
        forget(scans.keySet().iterator().next());
      }
      return scan;
    }
  }

  public synchronized void release(Scan scan) {
    if (--scan.users == 0) {
      scan.copier.close();
    }
  }

  /** Makes the next split of this scan load the table again. */
  public synchronized void forget(String key) {
    Scan scan = scans.remove(key);
    if (scan != null) {
      release(scan);
    }
  }

  /** Ends the reads in progress. */
  public synchronized void abort() {
    scans.values().forEach(scan -> scan.copier.close());
  }

  public synchronized void clear() {
    scans.values().forEach(this::release);
    scans.clear();
  }

  /** A scan that stays open while a task or the cache uses it. */
  public static final class Scan {
    public final BoundScan bound;
    public final SplitCopier copier;
    public final AtomicBoolean fresh = new AtomicBoolean(true);
    private int users = 1;

    public Scan(BoundScan bound, SplitCopier copier) {
      this.bound = bound;
      this.copier = copier;
    }
  }
}
