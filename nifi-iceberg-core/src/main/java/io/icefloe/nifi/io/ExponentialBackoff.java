package io.icefloe.nifi.io;

import java.time.Duration;
import java.time.Instant;

/**
 * The pauses between the tries of something that may fail again: each twice the last, up to a
 * limit.
 */
public final class ExponentialBackoff {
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
   * Sleeps for the next pause. Returns false if the deadline has passed or the thread is
   * interrupted.
   */
  public boolean sleepUnlessPast(Instant deadline) {
    long left = Duration.between(Instant.now(), deadline).toMillis();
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
