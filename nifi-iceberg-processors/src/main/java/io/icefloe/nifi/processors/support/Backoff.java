package io.icefloe.nifi.processors.support;

import io.icefloe.nifi.io.ExponentialBackoff;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;

/**
 * Makes one table wait after a temporary fault, longer each time, while the others keep flowing.
 * Penalizing its FlowFiles instead would let later ones overtake them.
 */
public final class Backoff {
  private static final long FIRST_MILLIS = 500;
  private static final long LONGEST_MILLIS = 30_000;

  private final Map<String, Pause> pauses = new ConcurrentHashMap<>();

  public boolean isWaiting(String table) {
    Pause pause = pauses.get(table);
    return pause != null && System.nanoTime() - pause.endNanos < 0;
  }

  public void failed(String table) {
    pauses.compute(
        table,
        (key, last) ->
            new Pause(
                last == null
                    ? new ExponentialBackoff(FIRST_MILLIS, LONGEST_MILLIS)
                    : last.backoff));
  }

  public void succeeded(String table) {
    pauses.remove(table);
  }

  /** Forgets all pauses, so that restarting a processor retries at once. */
  public void clear() {
    pauses.clear();
  }

  private static final class Pause {
    final ExponentialBackoff backoff;
    final long endNanos;

    Pause(ExponentialBackoff backoff) {
      this.backoff = backoff;
      this.endNanos = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(backoff.nextMillis());
    }
  }
}
