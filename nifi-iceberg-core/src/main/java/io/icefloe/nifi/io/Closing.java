package io.icefloe.nifi.io;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.apache.iceberg.io.CloseableIterable;

/**
 * Iterates over a {@link CloseableIterable} and then closes it, which its own {@code forEach} does
 * not.
 */
public final class Closing {
  private Closing() {}

  public static <T> void forEach(CloseableIterable<T> rows, Consumer<T> action) {
    anyMatch(
        rows,
        row -> {
          action.accept(row);
          return false;
        });
  }

  public static <T> boolean anyMatch(CloseableIterable<T> rows, Predicate<T> test) {
    try (CloseableIterable<T> open = rows) {
      return Iterables.any(open, test::test);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
