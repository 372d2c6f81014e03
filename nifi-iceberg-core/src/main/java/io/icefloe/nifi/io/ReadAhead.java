package io.icefloe.nifi.io;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayDeque;
import java.util.Iterator;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import javax.annotation.Nullable;

/**
 * Reads many small files a few at a time, and gives the results in order. On remote storage nearly
 * all the time of such a read is spent waiting for the reply.
 */
public final class ReadAhead {
  private static final int IN_FLIGHT = 8;

  /** Idle threads end, so that none outlives the bundle's work. */
  private static final ExecutorService THREADS =
      new ThreadPoolExecutor(
          0,
          Integer.MAX_VALUE,
          1,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          new ThreadFactoryBuilder()
              .setDaemon(true)
              .setNameFormat("iceberg-read-ahead-%d")
              .build());

  private ReadAhead() {}

  /** A failure is thrown when its turn comes. With only a few files, no other thread is used. */
  public static <S, T> Iterable<T> of(List<S> files, Function<S, T> read) {
    if (files.size() <= IN_FLIGHT) {
      return Iterables.transform(files, read::apply);
    }
    return () -> {
      Iterator<S> waiting = files.iterator();
      Queue<Future<T>> started = new ArrayDeque<>();
      return new AbstractIterator<T>() {
        @Override
        protected @Nullable T computeNext() {
          while (started.size() < IN_FLIGHT && waiting.hasNext()) {
            S file = waiting.next();
            started.add(THREADS.submit(() -> read.apply(file)));
          }
          return started.isEmpty() ? endOfData() : await(started.remove());
        }
      };
    };
  }

  private static <T> T await(Future<T> result) {
    try {
      return result.get();
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw Fault.of(e);
    } catch (ExecutionException e) {
      Throwable cause = requireNonNull(e.getCause());
      Throwables.throwIfUnchecked(cause);
      throw Fault.of(cause);
    }
  }
}
