package io.icefloe.nifi.processors.scan;

import java.util.BitSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import javax.annotation.Nullable;

/**
 * What a processor keeps in memory of unfinished scans from one trigger to the next: the plans of
 * scans that back pressure has paused, and released splits that could not be stored yet.
 */
public final class IdleScans {
  private static final int MAX_PAUSED = 4;

  private final Map<String, SplitEmitter> paused = new LinkedHashMap<>();
  private final Map<String, BitSet> unsaved = new ConcurrentHashMap<>();

  /** Keeps a paused scan's emitter, so that the scan need not be planned again after each pause. */
  public synchronized void pause(SplitEmitter emitter) {
    paused.put(emitter.scanId, emitter);
    if (paused.size() > MAX_PAUSED) {
      Iterator<SplitEmitter> eldest = paused.values().iterator();
      SplitEmitter dropped = eldest.next();
      eldest.remove();
      dropped.close();
    }
  }

  public synchronized @Nullable SplitEmitter resume(String scanId) {
    return paused.remove(scanId);
  }

  public synchronized void closeAll() {
    paused.values().forEach(SplitEmitter::close);
    paused.clear();
  }

  /** The splits of a scan that are released, but which the state provider failed to store. */
  BitSet unsaved(String scanId) {
    return unsaved.computeIfAbsent(scanId, id -> new BitSet());
  }

  void forgetUnsaved(String scanId) {
    unsaved.remove(scanId);
  }
}
