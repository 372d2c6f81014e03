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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import javax.annotation.Nullable;

/**
 * Reads many small files a few at a time, and gives the results in order. On remote storage nearly
 * all the time of such a read is spent waiting for the reply.
 */
public final class ReadAhead {
  private static final int FEW = 8;
  private static final int IN_FLIGHT = 32;
  private static final long BYTES_IN_FLIGHT = 16 << 20;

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

  /**
   * A failure is thrown when its turn comes. With only a few files, no other thread is used.
   *
   * @param bytes about how much memory a file takes once it is read
   */
  public static <S, T> Iterable<T> of(List<S> files, ToLongFunction<S> bytes, Function<S, T> read) {
    if (files.size() <= FEW) {
      return Iterables.transform(files, read::apply);
    }
    return () -> {
      Iterator<S> waiting = files.iterator();
      Iterator<S> due = files.iterator();
      Queue<Future<T>> started = new ArrayDeque<>();
      return new AbstractIterator<T>() {
        private long held;

        @Override
        protected @Nullable T computeNext() {
          while (started.size() < IN_FLIGHT && held < BYTES_IN_FLIGHT && waiting.hasNext()) {
            S file = waiting.next();
            held += bytes.applyAsLong(file);
            started.add(THREADS.submit(() -> read.apply(file)));
          }
          if (started.isEmpty()) {
            return endOfData();
          }
          held -= bytes.applyAsLong(due.next());
          return await(started.remove());
        }
      };
    };
  }

  /**
   * The same for reads that give no result. Returns once all have ended, or throws the first
   * failure.
   */
  public static <S> void forEach(List<S> files, ToLongFunction<S> bytes, Consumer<S> read) {
    of(
            files,
            bytes,
            file -> {
              read.accept(file);
              return file;
            })
        .forEach(file -> {});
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
