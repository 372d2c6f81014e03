package io.icefloe.nifi.sandbox.catalog;

import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import java.util.List;
import org.apache.hadoop.hive.metastore.api.LockComponent;
import org.apache.hadoop.hive.metastore.api.LockLevel;
import org.apache.hadoop.hive.metastore.api.LockRequest;
import org.apache.hadoop.hive.metastore.api.LockType;
import org.apache.hadoop.hive.metastore.api.ShowLocksRequest;
import org.apache.hadoop.hive.metastore.api.ShowLocksResponseElement;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
import org.apache.hadoop.hive.metastore.api.UnlockRequest;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.transport.TSocket;

/** Talks to a metastore directly, as another program would. */
final class Hive {
  interface Call<T> {
    T on(Client client) throws TException;
  }

  interface Command {
    void on(Client client) throws TException;
  }

  private Hive() {}

  static <T> T call(Metastore metastore, Call<T> call) {
    try (TSocket socket = new TSocket(Loopback.HOST, metastore.port())) {
      socket.open();
      return call.on(new Client(new TBinaryProtocol(socket)));
    } catch (TException e) {
      throw new IllegalStateException(e);
    }
  }

  static void run(Metastore metastore, Command command) {
    call(
        metastore,
        client -> {
          command.on(client);
          return true;
        });
  }

  /** Takes the table's lock as a writer that then dies. */
  static long lock(Metastore metastore, TableIdentifier table, String agent) {
    var component =
        new LockComponent(LockType.EXCLUSIVE, LockLevel.TABLE, table.namespace().toString());
    component.setTablename(table.name());
    var request = new LockRequest(List.of(component), "carol", "worker9");
    request.setAgentInfo(agent);
    return call(metastore, client -> client.lock(request)).getLockid();
  }

  static void unlock(Metastore metastore, long lock) {
    run(metastore, client -> client.unlock(new UnlockRequest(lock)));
  }

  static List<ShowLocksResponseElement> locks(Metastore metastore, TableIdentifier table) {
    var request = new ShowLocksRequest();
    request.setDbname(table.namespace().toString());
    request.setTablename(table.name());
    return call(metastore, client -> client.show_locks(request)).getLocks();
  }
}
