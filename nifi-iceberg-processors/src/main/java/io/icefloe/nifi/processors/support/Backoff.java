package io.icefloe.nifi.processors.support;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Makes one table wait after a temporary fault, longer each time, while the others keep flowing.
 * Penalizing its FlowFiles instead would let later ones overtake them.
 */
public final class Backoff {
  private static final long FIRST_NANOS = TimeUnit.MILLISECONDS.toNanos(500);
  private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(30);

  private final Map<String, Pause> pauses = new ConcurrentHashMap<>();

  public boolean isWaiting(String table) {
    Pause pause = pauses.get(table);
    return pause != null && System.nanoTime() - pause.start < pause.length;
  }

  public void failed(String table) {
    pauses.compute(
        table,
        (key, last) ->
            new Pause(last == null ? FIRST_NANOS : Math.min(2 * last.length, LONGEST_NANOS)));
  }

  public void succeeded(String table) {
    pauses.remove(table);
  }

  /** Forgets all pauses, so that restarting a processor retries at once. */
  public void clear() {
    pauses.clear();
  }

  private static final class Pause {
    final long start = System.nanoTime();
    final long length;

    Pause(long length) {
      this.length = length;
    }
  }
}
