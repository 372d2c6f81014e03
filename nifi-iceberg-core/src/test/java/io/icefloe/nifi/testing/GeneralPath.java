package io.icefloe.nifi.testing;

import io.icefloe.nifi.parquet.FastPaths;
import java.util.function.Supplier;

/** Switches the fast paths off for one step, to compare its result with theirs. */
public final class GeneralPath {
  private GeneralPath() {}

  public static <T> T during(Supplier<T> step) {
    System.setProperty(FastPaths.PROPERTY, "false");
    try {
      return step.get();
    } finally {
      System.clearProperty(FastPaths.PROPERTY);
    }
  }
}
