package io.icefloe.nifi.processors.scan;

import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.annotation.Nullable;

/** What a processor remembers of unfinished scans between triggers, beyond its stored state. */
public final class IdleScans {
  private static final int MAX_PAUSED = 4;

  private final Map<String, ScanRun> paused = new LinkedHashMap<>();
  private final Map<String, BitSet> unsaved = new ConcurrentHashMap<>();

  /** Keeps a scan's plan, to save making it again after every pause. */
  synchronized void pause(ScanRun run) {
    paused.put(run.id, run);
    if (paused.size() > MAX_PAUSED) {
      Iterator<ScanRun> eldest = paused.values().iterator();
      ScanRun dropped = eldest.next();
      eldest.remove();
      dropped.close();
    }
  }

  synchronized @Nullable ScanRun resume(String scanId) {
    return paused.remove(scanId);
  }

  public synchronized void closeAll() {
    paused.values().forEach(ScanRun::close);
    paused.clear();
  }

  /** The splits of a scan that are released, but which the state provider failed to store. */
  BitSet unsaved(String scanId) {
    return unsaved.computeIfAbsent(scanId, id -> new BitSet());
  }

  void saved(String scanId) {
    unsaved.remove(scanId);
  }
}
