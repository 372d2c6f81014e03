package io.icefloe.nifi.io;

import com.google.common.collect.AbstractIterator;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collections;
import java.util.Iterator;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.io.CloseableGroup;
import org.apache.iceberg.io.CloseableIterable;

/**
 * The elements of many sources, with one source open at a time. Iceberg's own concatenation throws
 * when closed before its first source has opened.
 */
public final class Concatenation<S, T> extends AbstractIterator<T> implements Closeable {
  private final Iterator<S> sources;
  private final Function<S, CloseableIterable<T>> open;
  private CloseableIterable<T> current = CloseableIterable.empty();
  private Iterator<T> elements = Collections.emptyIterator();

  private Concatenation(Iterator<S> sources, Function<S, CloseableIterable<T>> open) {
    this.sources = sources;
    this.open = open;
  }

  public static <S, T> CloseableIterable<T> of(
      Iterable<S> sources, Function<S, CloseableIterable<T>> open) {
    CloseableGroup iterators = new CloseableGroup();
    return CloseableIterable.combine(
        () -> {
          Concatenation<S, T> iterator = new Concatenation<>(sources.iterator(), open);
          iterators.addCloseable(iterator);
          return iterator;
        },
        iterators);
  }

  @Override
  protected @Nullable T computeNext() {
    while (!elements.hasNext()) {
      close();
      if (!sources.hasNext()) {
        return endOfData();
      }
      current = open.apply(sources.next());
      elements = current.iterator();
    }
    return elements.next();
  }

  @Override
  public void close() {
    try {
      current.close();
      current = CloseableIterable.empty();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
