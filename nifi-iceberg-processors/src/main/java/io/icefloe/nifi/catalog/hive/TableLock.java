package io.icefloe.nifi.catalog.hive;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.ExponentialBackoff;
import java.lang.management.ManagementFactory;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.hive.metastore.api.CheckLockRequest;
import org.apache.hadoop.hive.metastore.api.HeartbeatRequest;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockResponse;
import org.apache.hadoop.hive.metastore.api.LockState;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.NoSuchLockException;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.thrift.TException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The exclusive metastore lock that every Iceberg writer takes for one commit.
 *
 * <p>Many metastores never expire a lock, so one that is left behind would block the table for
 * good. Each request therefore carries a name in its agent info, by which this bundle recognises
 * its own locks. A leftover from this JVM is released at once. One from another NiFi is released
 * when its last heartbeat is older than the metastore's lock timeout. Another program's lock is
 * never touched.
 */
final class TableLock implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(TableLock.class);
  private static final String ANY_NIFI = "nifi-iceberg-1 ";
  private static final String THIS_JVM = ANY_NIFI + UUID.randomUUID() + " ";
  private static final AtomicLong REQUESTS = new AtomicLong();
  private static final Set<String> IN_USE = ConcurrentHashMap.newKeySet();

  /** The name of this process, in the form pid@host. */
  private static final Supplier<String> PROCESS =
      Suppliers.memoize(() -> ManagementFactory.getRuntimeMXBean().getName());

  private final MetastoreClient metastore;
  private final MetastoreSettings settings;
  private final String database;
  private final String table;
  private final String name = THIS_JVM + REQUESTS.incrementAndGet();
  private @Nullable Long id;

  /** Does not lock yet. Close this object whether or not {@link #acquire} succeeds. */
  TableLock(MetastoreClient metastore, MetastoreSettings settings, String database, String table) {
    this.metastore = metastore;
    this.settings = settings;
    this.database = database;
    this.table = table;
  }

  void acquire(String user) throws TException {
    LockComponent component = new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, database);
    component.setTablename(table);
    String host = StringUtils.substringAfter(PROCESS.get(), "@");
    LockRequest request = new LockRequest(Collections.singletonList(component), user, host);
    request.setAgentInfo(name);
    IN_USE.add(name);
    LockResponse response = metastore.attempt(client -> client.lock(request));
    long lock = response.getLockid();
    id = lock;
    ExponentialBackoff backoff = MetastoreSettings.polling();

    while (response.getState() == LockState.WAITING) {
      List<ShowLocksResponseElement> locks = locks();
      if (!releaseLeftovers(locks, lock) && !backoff.sleepWithin(settings.lockTimeoutMillis)) {
        throw stillLocked(locks, lock);
      }
      response = stillOurs(client -> client.check_lock(new CheckLockRequest(lock)));
    }
    if (response.getState() != LockState.ACQUIRED) {
      throw Fault.temporary("the metastore did not grant the table's lock. See its log.");
    }
  }

  /** Sends a heartbeat, which restarts the lock's timeout. Throws if the lock has expired. */
  void confirm() throws TException {
    HeartbeatRequest request = new HeartbeatRequest();
    request.setLockid(id == null ? 0 : id);
    stillOurs(
        client -> {
          client.heartbeat(request);
          return true;
        });
  }

  private <T> T stillOurs(MetastoreClient.Call<T> call) throws TException {
    try {
      return metastore.read(call);
    } catch (NoSuchLockException e) {
      throw Fault.temporary(
          "the metastore lock expired before the commit. If this lasts, raise hive.txn.timeout.",
          e);
    }
  }

  /** Lists the locks on this table, and those on its whole database. */
  private List<ShowLocksResponseElement> locks() throws TException {
    ShowLocksRequest request = new ShowLocksRequest();
    request.setDbname(database);
    return metastore.read(client -> client.show_locks(request)).getLocks().stream()
        .filter(lock -> lock.getTablename() == null || table.equalsIgnoreCase(lock.getTablename()))
        .collect(Collectors.toList());
  }

  private boolean releaseLeftovers(List<ShowLocksResponseElement> locks, long ours)
      throws TException {
    // Take the time from our own lock's heartbeat, so that ages are measured on the metastore's
    // clock and clock skew does not matter.
    long now =
        locks.stream()
            .filter(lock -> lock.getLockid() == ours)
            .mapToLong(ShowLocksResponseElement::getLastheartbeat)
            .max()
            .orElse(0);
    boolean released = false;
    for (ShowLocksResponseElement lock : locks) {
      String owner = Strings.nullToEmpty(lock.getAgentInfo());
      boolean leftover =
          owner.startsWith(THIS_JVM)
              ? !IN_USE.contains(owner)
              : owner.startsWith(ANY_NIFI)
                  && now - lock.getLastheartbeat() > settings.lockExpiryMillis;
      if (leftover) {
        LOG.info(
            "Releasing leftover metastore lock {} on {}.{}", lock.getLockid(), database, table);
        released |= release(lock.getLockid());
      }
    }
    return released;
  }

  private boolean release(long lock) throws TException {
    try {
      return metastore.read(
          client -> {
            client.unlock(new UnlockRequest(lock));
            return true;
          });
    } catch (NoSuchLockException e) {
      return false;
    }
  }

  private Fault stillLocked(List<ShowLocksResponseElement> locks, long ours) {
    String holder =
        locks.stream()
            .filter(lock -> lock.getLockid() != ours)
            .min(
                Comparator.comparing(
                        (ShowLocksResponseElement lock) -> lock.getState() != LockState.ACQUIRED)
                    .thenComparing(ShowLocksResponseElement::getLockid))
            .map(
                lock ->
                    String.format(
                        "metastore lock %s, held by %s on %s with its last heartbeat at %s",
                        lock.getLockid(),
                        lock.getUser(),
                        lock.getHostname(),
                        Instant.ofEpochMilli(lock.getLastheartbeat())))
            .orElse("a metastore lock");
    return Fault.temporary(
        String.format(
            "the commit waited %s ms for %s. If that writer is dead, remove the lock from the"
                + " metastore's HIVE_LOCKS table; if it is slow, raise %s.",
            settings.lockTimeoutMillis, holder, MetastoreSettings.LOCK_TIMEOUT));
  }

  /** Never throws, since the commit's outcome is already decided. */
  @Override
  public void close() {
    try {
      if (id != null) {
        release(id);
      } else {
        // The request may have been granted though its reply was lost.
        for (ShowLocksResponseElement lock : locks()) {
          if (name.equals(lock.getAgentInfo())) {
            release(lock.getLockid());
          }
        }
      }
    } catch (Fault unreachable) {
      // Try again later, unless the metastore cannot lock at all. Then there is no lock to release,
      // and every commit attempt would queue another unlock.
      if (id != null || !MetastoreConnection.isInternalError(unreachable.getCause())) {
        LOG.warn("Will unlock {}.{} when the metastore answers again", database, table);
        metastore.postpone(this::close);
      }
    } catch (TException | RuntimeException e) {
      LOG.warn("Could not unlock {}.{}; the next commit will try", database, table, e);
    } finally {
      IN_USE.remove(name);
    }
  }
}
