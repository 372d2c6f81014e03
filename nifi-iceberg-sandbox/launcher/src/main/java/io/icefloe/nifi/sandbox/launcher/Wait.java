package io.icefloe.nifi.sandbox.launcher;

import java.time.Duration;
import java.util.function.BooleanSupplier;

/** Polls for something that another process does. */
public final class Wait {
  /** Long enough for a busy machine. It only bounds a run that is going to fail. */
  private static final Duration PATIENCE = Duration.ofMinutes(10);

  private static final Duration INTERVAL = Duration.ofMillis(200);

  private Wait() {}

  public static void until(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (System.nanoTime() - deadline > 0) {
        throw new IllegalStateException("Gave up waiting until " + what);
      }
      pause(INTERVAL);
    }
  }

  public static void pause(Duration duration) {
    try {
      Thread.sleep(duration.toMillis());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException("Interrupted", e);
    }
  }
}
