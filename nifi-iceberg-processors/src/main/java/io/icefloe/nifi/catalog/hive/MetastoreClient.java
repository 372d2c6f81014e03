package io.icefloe.nifi.catalog.hive;

import com.google.common.net.HostAndPort;
import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.catalog.storage.HadoopUser;
import io.icefloe.nifi.error.Fault;
import java.io.Closeable;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.Collectors;
import javax.annotation.Nullable;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.thrift.TException;

/**
 * One catalog service's pool of metastore connections, with failover between the addresses.
 *
 * <p>Hive's retrying client is not used, because it sends a call again when the reply is lost, and
 * a commit must be sent at most once. Here each caller says whether its call may be repeated: see
 * {@link #read} and {@link #send}. {@code
 * MetastoreFaultsIT.aCommitWhoseReplyIsLostSucceedsWithoutBeingSentAgain} covers that.
 */
final class MetastoreClient implements Closeable {
  private static final int MOST_IDLE = 8;

  /** A Thrift call. */
  interface Call<T> {
    T on(Client client) throws TException;
  }

  /** A Thrift call with no result. */
  interface Command {
    void on(Client client) throws TException;
  }

  /** Remembers what this metastore has shown that it can do. */
  final ConditionalAlter conditionalAlter = new ConditionalAlter();

  private final MetastoreConnector connector;

  /** The addresses in the order in which to try them. One that fails moves to the end. */
  private final List<HostAndPort> addresses;

  private final Deque<MetastoreConnection> idle = new ArrayDeque<>();
  private final Set<MetastoreConnection> open = new HashSet<>();
  private final Queue<Runnable> postponed = new ConcurrentLinkedQueue<>();
  private boolean closed;

  MetastoreClient(MetastoreSettings settings, HadoopUser user) {
    this.connector = new MetastoreConnector(settings, user);
    this.addresses = new ArrayList<>(settings.addresses());
  }

  /**
   * Makes a call that is safe to repeat, and repeats it if the connection breaks.
   *
   * @throws TException the metastore's answer
   */
  <T> T read(Call<T> call) throws TException {
    for (int retries = addresses().size(); ; retries--) {
      MetastoreConnection connection = borrow();
      try {
        return use(connection, call);
      } catch (TException e) {
        if (!MetastoreConnection.isBroken(e)) {
          throw e;
        }
        if (retries == 0) {
          throw connector.explain(connection.address, e);
        }
      }
    }
  }

  /**
   * Makes a call exactly once.
   *
   * @throws Fault if it was not sent
   * @throws TException if it was sent; see {@link MetastoreConnection#isBroken}
   */
  void send(Command command) throws TException {
    use(
        borrow(),
        client -> {
          command.on(client);
          return true;
        });
  }

  /**
   * Makes a call once, like {@link #send}, but turns a broken connection into a temporary fault.
   */
  <T> T attempt(Call<T> call) throws TException {
    MetastoreConnection connection = borrow();
    try {
      return use(connection, call);
    } catch (TException e) {
      if (MetastoreConnection.isBroken(e)) {
        throw connector.explain(connection.address, e);
      }
      throw e;
    }
  }

  /** Queues a clean-up that failed, such as an unlock, for {@link #catchUp} to try again. */
  void postpone(Runnable cleanUp) {
    postponed.add(cleanUp);
  }

  /** Runs each postponed clean-up once. Call this when the metastore has just answered. */
  void catchUp() {
    for (int left = postponed.size(); left > 0; left--) {
      Runnable cleanUp = postponed.poll();
      if (cleanUp != null) {
        cleanUp.run();
      }
    }
  }

  private <T> T use(MetastoreConnection connection, Call<T> call) throws TException {
    boolean healthy = false;
    try {
      T result = call.on(connection.client);
      healthy = true;
      return result;
    } catch (TException e) {
      healthy = !MetastoreConnection.isBroken(e);
      throw e;
    } finally {
      giveBack(connection, healthy);
    }
  }

  private MetastoreConnection borrow() {
    MetastoreConnection pooled = takeIdle();
    if (pooled != null) {
      return pooled;
    }
    List<Fault> faults = new ArrayList<>();
    for (HostAndPort address : addresses()) {
      try {
        return adopt(connector.open(address));
      } catch (Fault fault) {
        faults.add(fault);
        demote(address);
      }
    }
    throw Fault.temporary(
        faults.stream().map(Fault::getMessage).distinct().collect(Collectors.joining(" Also, ")),
        faults.get(0));
  }

  private synchronized List<HostAndPort> addresses() {
    return new ArrayList<>(addresses);
  }

  private synchronized void demote(HostAndPort address) {
    Collections.rotate(addresses.subList(addresses.indexOf(address), addresses.size()), -1);
  }

  private synchronized @Nullable MetastoreConnection takeIdle() {
    if (closed) {
      throw DoAsFileIO.disabled();
    }
    return idle.pollFirst();
  }

  private synchronized MetastoreConnection adopt(MetastoreConnection connection) {
    if (closed) {
      connection.close();
      throw DoAsFileIO.disabled();
    }
    open.add(connection);
    return connection;
  }

  private synchronized void giveBack(MetastoreConnection connection, boolean healthy) {
    if (healthy && !closed && idle.size() < MOST_IDLE) {
      idle.addFirst(connection);
      return;
    }
    drop(connection);
    if (!healthy) {
      // Whatever broke this one has probably broken the others.
      idle.forEach(this::drop);
      idle.clear();
      demote(connection.address);
    }
  }

  private void drop(MetastoreConnection connection) {
    open.remove(connection);
    connection.close();
  }

  /** Also ends the calls that are still waiting for an answer. */
  @Override
  public synchronized void close() {
    closed = true;
    open.forEach(MetastoreConnection::close);
    open.clear();
    idle.clear();
  }
}
