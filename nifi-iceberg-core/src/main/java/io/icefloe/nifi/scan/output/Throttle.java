package io.icefloe.nifi.scan.output;

import java.util.concurrent.TimeUnit;

/**
 * A token bucket that threads share. Guava's RateLimiter sleeps uninterruptibly, which would delay
 * a stop. This one only says how long to wait, so that the caller can give up early (see the test
 * {@code rateHoldsAScanBackButNotItsStop}).
 */
public final class Throttle {
  /** How much unused time is kept as credit, which makes up for a thread that overslept. */
  private static final long BURST_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final double nanosEach;
  private long paidUntil = System.nanoTime();
  private double fraction;

  public Throttle(double perSecond) {
    this.nanosEach = TimeUnit.SECONDS.toNanos(1) / perSecond;
  }

  /** Takes {@code amount} at time {@code now}, and returns the nanoseconds to wait for it. */
  synchronized long take(long amount, long now) {
    if (now - paidUntil > BURST_NANOS) {
      paidUntil = now - BURST_NANOS;
    }
    double cost = amount * nanosEach + fraction;
    paidUntil += (long) cost;
    fraction = cost % 1;
    return paidUntil - now;
  }
}
