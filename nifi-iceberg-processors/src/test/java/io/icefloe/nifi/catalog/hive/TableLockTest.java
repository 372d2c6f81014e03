package io.icefloe.nifi.catalog.hive;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.icefloe.nifi.catalog.storage.HadoopUser;
import io.icefloe.nifi.error.Fault;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.hive.metastore.api.ThriftHiveMetastore.set_ugi_result;
import org.apache.thrift.TApplicationException;
import org.apache.thrift.TException;
import org.apache.thrift.protocol.TBinaryProtocol;
import org.apache.thrift.protocol.TMessage;
import org.apache.thrift.protocol.TMessageType;
import org.apache.thrift.protocol.TProtocol;
import org.apache.thrift.protocol.TProtocolUtil;
import org.apache.thrift.protocol.TType;
import org.apache.thrift.transport.TSocket;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/**
 * A metastore whose database is down or has no lock tables. The lock calls declare no exception for
 * that, so Thrift reports an internal error.
 */
class TableLockTest {
  @AutoClose final ServerSocket server = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
  @AutoClose final MetastoreClient metastore;
  private final MetastoreSettings settings;
  private final List<String> calls = new CopyOnWriteArrayList<>();

  TableLockTest() throws IOException {
    Configuration conf = new Configuration(false);
    conf.set(MetastoreSettings.URIS, "thrift://127.0.0.1:" + server.getLocalPort());
    settings = new MetastoreSettings(conf);
    metastore = new MetastoreClient(settings, HadoopUser.simple("ann"));
  }

  private void serve() {
    while (!server.isClosed()) {
      try (Socket caller = server.accept()) {
        TProtocol protocol = new TBinaryProtocol(new TSocket(caller));
        answer(protocol, TMessageType.REPLY);
        new set_ugi_result(List.of("ann"), null).write(protocol);
        protocol.getTransport().flush();
        answer(protocol, TMessageType.EXCEPTION);
        new TApplicationException(TApplicationException.INTERNAL_ERROR, "Internal error")
            .write(protocol);
        protocol.getTransport().flush();
      } catch (IOException | TException closed) {
        return;
      }
    }
  }

  private void answer(TProtocol protocol, byte type) throws TException {
    TMessage call = protocol.readMessageBegin();
    TProtocolUtil.skip(protocol, TType.STRUCT);
    calls.add(call.name);
    protocol.writeMessageBegin(new TMessage(call.name, type, call.seqid));
  }

  private Fault failToLock() {
    new Thread(this::serve).start();
    try (TableLock lock = new TableLock(metastore, settings, "sales", "orders")) {
      return Fault.of(catchThrowable(() -> lock.acquire("ann")));
    }
  }

  @Test
  void aMetastoreThatCannotLockFailsNoFlowFile() {
    assertThat(failToLock()).matches(Fault::isTemporary).hasMessageContaining("HIVE_LOCKS");
    assertThat(calls).containsOnlyOnce("lock");
  }

  @Test
  void aMetastoreThatCannotLockLeavesNoUnlockToRepeat() {
    assertThat(failToLock()).hasRootCauseInstanceOf(TApplicationException.class);
    calls.clear();

    metastore.catchUp();

    assertThat(calls).isEmpty();
  }
}
