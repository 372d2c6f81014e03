package io.icefloe.nifi.io;

import com.google.common.base.Stopwatch;

/**
 * The pauses between the tries of something that may fail again: each twice the last, up to a
 * limit.
 */
public final class ExponentialBackoff {
  private final Stopwatch age = Stopwatch.createStarted();
  private final long longestMillis;
  private long nextMillis;

  public ExponentialBackoff(long firstMillis, long longestMillis) {
    this.nextMillis = firstMillis;
    this.longestMillis = longestMillis;
  }

  public long nextMillis() {
    long millis = nextMillis;
    nextMillis = Math.min(2 * millis, longestMillis);
    return millis;
  }

  /**
   * Sleeps for the next pause. Returns false if {@code limitMillis} have passed since this object
   * was made, or if the thread is interrupted.
   */
  public boolean sleepWithin(long limitMillis) {
    long left = limitMillis - age.elapsed().toMillis();
    if (left <= 0) {
      return false;
    }
    try {
      Thread.sleep(Math.min(left, nextMillis()));
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }
}
