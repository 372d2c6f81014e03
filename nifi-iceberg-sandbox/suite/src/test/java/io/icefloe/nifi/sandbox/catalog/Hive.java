package io.icefloe.nifi.sandbox.catalog;

import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.Client;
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
}
