package io.icefloe.nifi.commit;

import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.util.concurrent.Uninterruptibles;
import io.icefloe.nifi.error.Fault;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/**
 * Commits to a table so that whatever was checked still holds at the swap. Iceberg's own retry
 * moves an operation onto a newer base without telling the caller; here each try starts afresh, on
 * the very base that it will replace.
 */
public final class Committer {
  private static final int DEFAULT_RETRIES = 12;
  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long LONGEST_PAUSE_MILLIS = 2000;

  /** A swap that fails this slowly waited for a lock, and another try would only wait again. */
  private static final Duration SLOW_SWAP = Duration.ofSeconds(10);

  /** Tasks of one NiFi take turns at a table, so they only ever contend with other processes. */
  private static final LoadingCache<String, Lock> TURNS =
      CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new ReentrantLock(true)));

  /** One try at a commit. */
  public interface Attempt {
    /**
     * Commits any number of Iceberg operations to {@code base}, which no other writer can change.
     * They are published together afterwards. An exception ends the commit.
     */
    void apply(Table base);
  }

  private final String name;
  private final TableOperations ops;

  public Committer(Table table) {
    this.name = table.name();
    this.ops = ((HasTableOperations) table).operations();
  }

  /**
   * Runs the attempt until it is published, and returns the table's metadata as of then.
   *
   * @throws CommitStateUnknownException if it may yet turn out to be published, so that its files
   *     must stay. After any other exception it surely was not.
   */
  public TableMetadata commit(Attempt attempt) {
    Lock turn = TURNS.getUnchecked(ops.current().location() + ops.current().uuid());
    turn.lock();
    try {
      return commitInTurn(attempt);
    } finally {
      turn.unlock();
    }
  }

  private TableMetadata commitInTurn(Attempt attempt) {
    for (int retry = 0; ; retry++) {
      TableMetadata base = refresh();
      PinnedOperations pinned = new PinnedOperations(ops, base, name);
      long swapStart = 0;
      try {
        attempt.apply(pinned.table());
        swapStart = System.nanoTime();
        swap(base, pinned.current());
        return pinned.current();
      } catch (CommitStateUnknownException unknown) {
        throw unknown;
      } catch (Error error) {
        // As a fault, it tells the callers that nothing was published and their files can go.
        pinned.deleteMetadataFiles();
        throw Fault.of(error);
      } catch (RuntimeException e) {
        pinned.deleteMetadataFiles();
        if (!(e instanceof CommitFailedException)
            || System.nanoTime() - swapStart > SLOW_SWAP.toNanos()
            || retry >= base.propertyAsInt(TableProperties.COMMIT_NUM_RETRIES, DEFAULT_RETRIES)) {
          throw e;
        }
      }
      long longest = Math.min(FIRST_PAUSE_MILLIS << Math.min(retry, 16), LONGEST_PAUSE_MILLIS);
      Uninterruptibles.sleepUninterruptibly(
          Duration.ofMillis(ThreadLocalRandom.current().nextLong(longest)));
    }
  }

  private TableMetadata refresh() {
    try {
      return ops.refresh();
    } catch (Error error) {
      throw Fault.of(error);
    }
  }

  @SuppressWarnings("ReferenceEquality") // How Iceberg itself tells that nothing has changed.
  private void swap(TableMetadata base, TableMetadata next) {
    if (next == base) {
      return;
    }
    try {
      ops.commit(base, next);
    } catch (RuntimeException | Error failure) {
      // Even a plain failure can follow a swap that worked, as when a client repeats its call.
      if (!isPublished(base, next, failure)) {
        throw failure;
      }
    }
  }

  private boolean isPublished(TableMetadata base, TableMetadata next, Throwable failure) {
    Snapshot added = next.currentSnapshot();
    if (added == null || base.snapshot(added.snapshotId()) != null) {
      return false;
    }
    try {
      return ops.refresh().snapshot(added.snapshotId()) != null;
    } catch (RuntimeException | Error e) {
      CommitStateUnknownException unknown = new CommitStateUnknownException(failure);
      unknown.addSuppressed(e);
      throw unknown;
    }
  }
}
