package io.icefloe.nifi.commit;

import com.google.common.base.Stopwatch;
import com.google.common.cache.CacheBuilder;
import com.google.common.cache.CacheLoader;
import com.google.common.cache.LoadingCache;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.util.concurrent.Uninterruptibles;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.ExponentialBackoff;
import io.icefloe.nifi.table.Branch;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import javax.annotation.Nullable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.BadRequestException;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.exceptions.NotAuthorizedException;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * Makes every change to an existing table, and decides what became of it.
 *
 * <p>Iceberg's own retry moves an operation onto a newer version of the table without telling the
 * caller, so anything that was checked before the commit may no longer hold. Here each try runs on
 * a pinned version, and is published only if that version is still the current one.
 *
 * <p>A commit that throws has an unknown outcome, unless the exception shows that the catalog
 * refused it or never received it. A request that timed out may still be applied later, and
 * deleting its files would then break the table.
 */
public final class Committer {
  private static final int DEFAULT_RETRIES = 12;
  private static final long FIRST_PAUSE_MILLIS = 20;
  private static final long LONGEST_PAUSE_MILLIS = 2000;

  /**
   * A commit that fails this slowly has waited for a lock, and another try would only wait again.
   */
  private static final Duration SLOW_FAILURE = Duration.ofSeconds(10);

  /**
   * The exceptions by which a catalog says that it has not applied a commit, and never will. Our
   * own catalogs throw a {@link Fault} only when that is certain.
   */
  private static final List<Class<? extends RuntimeException>> REFUSALS =
      ImmutableList.of(
          Fault.class,
          CommitFailedException.class,
          ValidationException.class,
          NoSuchTableException.class,
          BadRequestException.class,
          ForbiddenException.class,
          NotAuthorizedException.class);

  /** One lock for each table, so that the tasks of one NiFi contend only with other processes. */
  private static final LoadingCache<String, Lock> LOCKS =
      CacheBuilder.newBuilder().weakValues().build(CacheLoader.from(() -> new ReentrantLock(true)));

  /** One try at a commit. */
  public interface Attempt {
    /**
     * Commits any number of Iceberg operations to {@code base}, which no other writer can change.
     * They are published together afterwards. If this throws, none of them is.
     */
    void apply(Table base);
  }

  private final String name;
  private final String branch;
  private final TableOperations ops;
  private final @Nullable String uuid;
  private final Lock lock;

  /**
   * Records the table's UUID. Construct it before writing any files, so that the commit fails if
   * the table is dropped and created again meanwhile.
   */
  public Committer(Table table) {
    this.name = table.name();
    this.branch = Branch.nameOf(table);
    this.ops = ((HasTableOperations) Branch.wholeTable(table)).operations();
    this.uuid = ops.current().uuid();
    this.lock = LOCKS.getUnchecked(ops.current().location() + uuid);
  }

  /**
   * Runs the attempt until it is published, and returns the table's metadata as of then. If the
   * table is a view of a {@link Branch}, so are the attempt's base and that metadata.
   *
   * @throws CommitStateUnknownException if it may yet turn out to be published, so that its files
   *     must stay. After any other exception it surely was not.
   */
  public TableMetadata commit(Attempt attempt) {
    lock.lock();
    try {
      return commitWithRetries(attempt);
    } finally {
      lock.unlock();
    }
  }

  /**
   * Runs an attempt that writes no file, and returns the table as it would be. Nothing is
   * published.
   */
  public Table dryRun(Attempt attempt) {
    Table base = new PinnedOperations(ops, refresh(), name, branch).table();
    attempt.apply(base);
    return base;
  }

  /** Keeps the other tasks of this NiFi from committing to the table while {@code work} runs. */
  public void exclusively(Runnable work) {
    lock.lock();
    try {
      work.run();
    } finally {
      lock.unlock();
    }
  }

  private TableMetadata commitWithRetries(Attempt attempt) {
    ExponentialBackoff backoff = new ExponentialBackoff(FIRST_PAUSE_MILLIS, LONGEST_PAUSE_MILLIS);
    for (int retry = 0; ; retry++) {
      TableMetadata base = refresh();
      PinnedOperations pinned = new PinnedOperations(ops, base, name, branch);
      Stopwatch sinceSent = Stopwatch.createUnstarted();
      try {
        Table table = pinned.table();
        attempt.apply(table);
        TableMetadata result = ((HasTableOperations) table).operations().current();
        sinceSent.start();
        publish(base, pinned.current());
        return result;
      } catch (CommitStateUnknownException unknown) {
        throw unknown;
      } catch (Error error) {
        // Callers delete their files only after an exception, so the Error is turned into one.
        pinned.deleteMetadataFiles();
        throw Fault.of(error);
      } catch (RuntimeException e) {
        pinned.deleteMetadataFiles();
        if (!(e instanceof CommitFailedException)
            || sinceSent.elapsed().compareTo(SLOW_FAILURE) > 0
            || retry >= base.propertyAsInt(TableProperties.COMMIT_NUM_RETRIES, DEFAULT_RETRIES)) {
          throw e;
        }
      }
      // A random part of the pause keeps two writers from colliding again.
      Uninterruptibles.sleepUninterruptibly(
          Duration.ofMillis(ThreadLocalRandom.current().nextLong(backoff.nextMillis())));
    }
  }

  private TableMetadata refresh() {
    TableMetadata latest;
    try {
      latest = ops.refresh();
    } catch (Error error) {
      throw Fault.of(error);
    }
    if (latest == null || (uuid != null && !uuid.equals(latest.uuid()))) {
      throw Fault.temporary(
          "the table was dropped, or dropped and created again, while it was in use."
              + " Check that the right table exists, and try again.");
    }
    return latest;
  }

  @SuppressWarnings(
      "ReferenceEquality") // Iceberg itself tells by identity that nothing has changed.
  private void publish(TableMetadata base, TableMetadata next) {
    if (next == base) {
      return;
    }
    try {
      ops.commit(base, next);
    } catch (RuntimeException | Error failure) {
      // Even a refusal can follow a commit that worked, as when a client repeats its request.
      if (isPublished(base, next, failure)) {
        return;
      }
      if (failure instanceof CommitStateUnknownException
          || REFUSALS.stream().anyMatch(refusal -> refusal.isInstance(failure))) {
        throw failure;
      }
      throw new CommitStateUnknownException(failure);
    }
  }

  /** Looks for the commit's snapshot. A commit that adds none cannot be recognised. */
  private boolean isPublished(TableMetadata base, TableMetadata next, Throwable failure) {
    Snapshot added = Iterables.getLast(next.snapshots(), null);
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
