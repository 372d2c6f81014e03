package io.icefloe.nifi.catalog.hive;

import com.google.common.base.Stopwatch;
import java.util.concurrent.TimeUnit;

/** The pauses of a bounded wait, each longer than the last. */
final class Patience {
  private static final long LONGEST_PAUSE_MILLIS = 1000;

  private final Stopwatch watch = Stopwatch.createStarted();
  private final long limitMillis;
  private long pauseMillis = 20;

  Patience(long limitMillis) {
    this.limitMillis = limitMillis;
  }

  /** Returns false when the time is up or the thread is interrupted. */
  boolean pause() {
    long left = limitMillis - watch.elapsed(TimeUnit.MILLISECONDS);
    if (left <= 0) {
      return false;
    }
    try {
      Thread.sleep(Math.min(left, pauseMillis));
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
    pauseMillis = Math.min(pauseMillis * 3 / 2, LONGEST_PAUSE_MILLIS);
    return true;
  }
}
