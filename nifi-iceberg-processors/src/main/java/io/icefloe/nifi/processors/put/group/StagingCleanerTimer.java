package io.icefloe.nifi.processors.put.group;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.collect.ImmutableMap;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.PutProperties;
import io.icefloe.nifi.processors.put.PutProperties.BatchBy;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.write.staging.StagingArea;
import io.icefloe.nifi.write.staging.StagingCleaner;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;

/**
 * Runs the {@link StagingCleaner} on the tables that PutIceberg writes to. It has its own timer
 * because NiFi does not trigger a processor with an empty queue, and the queue is empty when the
 * fragment that a group waits for has been lost.
 */
public final class StagingCleanerTimer implements AutoCloseable {
  private static final long SHORTEST_PERIOD_MILLIS = 100;

  /** NiFi shows a bulletin for five minutes, so this period keeps a warning visible. */
  private static final long LONGEST_PERIOD_MILLIS = Duration.ofMinutes(5).toMillis();

  private final ProcessContext context;
  private final IdempotentCommitter committer;
  private final ComponentLog log;
  private final boolean stagesFragments;
  private final long timeoutMillis;
  private final long periodMillis;
  private final Map<TableIdentifier, Long> lastCleaned = new ConcurrentHashMap<>();
  private final ScheduledExecutorService timer =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setNameFormat("PutIceberg-groups-%d").setDaemon(true).build());

  public StagingCleanerTimer(
      ProcessContext context, IdempotentCommitter committer, ComponentLog log) {
    this.context = context;
    this.committer = committer;
    this.log = log;
    this.stagesFragments =
        PropertyValues.choice(context, PutProperties.BATCH_BY, BatchBy.class) != BatchBy.QUEUE;
    this.timeoutMillis =
        stagesFragments
            ? context.getProperty(PutProperties.FRAGMENT_TIMEOUT).asTimePeriod(MILLISECONDS)
            : Long.MAX_VALUE;
    this.periodMillis =
        Longs.constrainToRange(timeoutMillis / 10, SHORTEST_PERIOD_MILLIS, LONGEST_PERIOD_MILLIS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The task reports its own faults.
  public void start() {
    if (!stagesFragments) {
      return;
    }
    if (!context.getProperty(TableAddress.NAMESPACE).isExpressionLanguagePresent()
        && !context.getProperty(TableAddress.TABLE).isExpressionLanguagePresent()) {
      lastCleaned.put(TableAddress.identifier(context, ImmutableMap.of()), 0L);
    }
    timer.scheduleWithFixedDelay(this::cleanAll, periodMillis, periodMillis, MILLISECONDS);
  }

  /** Watches a table from now on, and runs the cleaner on it at once if that is due. */
  public void watch(TableIdentifier name, Table table) {
    if (stagesFragments) {
      lastCleaned.putIfAbsent(name, 0L);
      cleanIfDue(name, () -> table);
    }
  }

  @Override
  public void close() {
    timer.shutdownNow();
  }

  private void cleanAll() {
    for (TableIdentifier name : lastCleaned.keySet()) {
      cleanIfDue(name, () -> TableAddress.catalog(context).loadTable(name));
    }
  }

  private void cleanIfDue(TableIdentifier name, Supplier<Table> table) {
    long now = System.currentTimeMillis();
    Long last = lastCleaned.get(name);
    if (last == null || now - last < periodMillis || !lastCleaned.replace(name, last, now)) {
      return;
    }
    try {
      new StagingCleaner(
              committer,
              Duration.ofMillis(timeoutMillis),
              warning -> log.warn("{}: {}", name, warning),
              error -> log.error("{}: {}", name, error))
          .run(new StagingArea(table.get(), committer.writer()));
    } catch (NoSuchTableException e) {
      lastCleaned.remove(name);
    } catch (RuntimeException | Error e) {
      if (!timer.isShutdown()) {
        log.warn("{}: could not look for incomplete groups: {}", name, Fault.of(e).getMessage());
      }
    }
  }
}
