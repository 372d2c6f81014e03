package io.icefloe.nifi.scan.output;

import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import javax.annotation.Nullable;

/**
 * Enforces Max Record Rate and Max Data Rate. A scan calls it all the time, so it is also where the
 * scan notices that its processor has stopped, and throws a {@link CancellationException}.
 */
public final class RateLimiter {
  public static final RateLimiter UNLIMITED = new RateLimiter(() -> true, null, null);

  private static final long MIN_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(2);
  private static final long MAX_SLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

  private final BooleanSupplier running;
  private final @Nullable Throttle records;
  private final @Nullable Throttle bytes;

  public RateLimiter(
      BooleanSupplier running, @Nullable Throttle records, @Nullable Throttle bytes) {
    this.running = running;
    this.records = records;
    this.bytes = bytes;
  }

  public void throwIfStopped() {
    if (!running.getAsBoolean()) {
      throw new CancellationException();
    }
  }

  /** Waits until {@code count} more records may be written. */
  void records(int count) {
    throwIfStopped();
    if (records != null) {
      await(records, count);
    }
  }

  /** The stream, slowed to the data rate. */
  OutputStream limit(OutputStream stream) {
    Throttle throttle = bytes;
    if (throttle == null) {
      return stream;
    }
    return new FilterOutputStream(stream) {
      @Override
      public void write(int value) throws IOException {
        await(throttle, 1);
        out.write(value);
      }

      @Override
      public void write(byte[] values, int offset, int length) throws IOException {
        await(throttle, length);
        out.write(values, offset, length);
      }
    };
  }

  private void await(Throttle throttle, long amount) {
    long now = System.nanoTime();
    long end = now + throttle.take(amount, now);
    for (long left = end - now; left > MIN_SLEEP_NANOS; left = end - System.nanoTime()) {
      throwIfStopped();
      LockSupport.parkNanos(Math.min(left, MAX_SLEEP_NANOS));
    }
  }
}
