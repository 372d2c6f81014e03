package io.icefloe.nifi.processors.support;

import com.google.common.base.Ticker;
import io.icefloe.nifi.io.ExponentialBackoff;
import java.time.Duration;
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

  private final Ticker clock;

  public Backoff() {
    this(Ticker.systemTicker());
  }

  Backoff(Ticker clock) {
    this.clock = clock;
  }

  public boolean isWaiting(String table) {
    Pause pause = pauses.get(table);
    return pause != null && clock.read() - pause.endNanos < 0;
  }

  /** How long ago the table first failed since its last success. */
  public Duration failingFor(String table) {
    Pause pause = pauses.get(table);
    return pause == null ? Duration.ZERO : Duration.ofNanos(clock.read() - pause.firstFailureNanos);
  }

  public void failed(String table) {
    long now = clock.read();
    pauses.compute(
        table,
        (key, last) ->
            last == null
                ? new Pause(new ExponentialBackoff(FIRST_MILLIS, LONGEST_MILLIS), now, now)
                : new Pause(last.backoff, last.firstFailureNanos, now));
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
    final long firstFailureNanos;
    final long endNanos;

    Pause(ExponentialBackoff backoff, long firstFailureNanos, long now) {
      this.firstFailureNanos = firstFailureNanos;
      this.backoff = backoff;
      this.endNanos = now + TimeUnit.MILLISECONDS.toNanos(backoff.nextMillis());
    }
  }
}
