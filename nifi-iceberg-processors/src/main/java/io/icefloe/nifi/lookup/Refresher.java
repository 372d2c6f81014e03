package io.icefloe.nifi.lookup;

import com.google.common.base.Stopwatch;
import com.google.common.base.Ticker;
import com.google.common.collect.Comparators;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.index.TableIndex;
import io.icefloe.nifi.processors.support.Bulletins;
import java.time.Duration;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.apache.nifi.logging.ComponentLog;

/** Refreshes an index at intervals on a thread of its own, and reports when it cannot. */
final class Refresher {
  /** A long Refresh Interval must not keep a brief outage's stale rows for as long. */
  private static final Duration LONGEST_RETRY = Duration.ofMinutes(1);

  private final String table;
  private final Duration interval;
  private final ComponentLog log;
  private final Stopwatch failing;
  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1,
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("iceberg-lookup-%d").build(),
          new ThreadPoolExecutor.DiscardPolicy());

  Refresher(String table, Duration interval, ComponentLog log, Ticker clock) {
    this.table = table;
    this.interval = interval;
    this.log = log;
    this.failing = Stopwatch.createUnstarted(clock);
    thread.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
  }

  void start(TableIndex index) {
    schedule(index, interval);
  }

  boolean isRunning() {
    return !thread.isShutdown();
  }

  /** Does not interrupt, which would close connections that the catalog's other users share. */
  void stop() {
    thread.shutdown();
  }

  /** Tries once, and returns how long to wait for the next try. */
  synchronized Duration refresh(TableIndex index) {
    try {
      if (index.refresh()) {
        log.info("{}: holds {}.", table, index.current().describe());
      }
      failing.reset();
      return interval;
    } catch (RuntimeException | Error e) {
      if (isRunning()) {
        report(Fault.of(e), index);
      }
      return Comparators.min(interval, LONGEST_RETRY);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A refresh reports its own failure.
  private void schedule(TableIndex index, Duration delay) {
    thread.schedule(() -> schedule(index, refresh(index)), delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  private void report(Fault fault, TableIndex index) {
    if (!failing.isRunning()) {
      failing.start();
    }
    String message = fault.about(table) + " Look-ups still use " + index.current().describe() + ".";
    if (fault.isTemporary()) {
      Bulletins.retrying(log, message, fault, failing.elapsed());
    } else {
      Bulletins.error(log, message, fault);
    }
  }
}
