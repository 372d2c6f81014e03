package io.icefloe.nifi.scan.output;

import java.util.concurrent.TimeUnit;

/** A rate that threads share. Unlike Guava's, it leaves the waiting to them, so they can stop. */
public final class Throttle {
  /** Unused time is saved up to this long, which makes up for sleeping too long. */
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
