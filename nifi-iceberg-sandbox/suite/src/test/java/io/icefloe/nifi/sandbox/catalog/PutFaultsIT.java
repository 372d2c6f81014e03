package io.icefloe.nifi.sandbox.catalog;

import static io.icefloe.nifi.sandbox.catalog.MetastoreProxy.ALTER;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.SharedMetastore;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** PutIceberg on a real metastore that misbehaves, judged by Iceberg's own catalog and reader. */
class PutFaultsIT {
  private static final String DATABASE = "put_faults";
  private static final AtomicInteger TABLES = new AtomicInteger();
  private static Metastore metastore;

  private final TableIdentifier name = TableIdentifier.of(DATABASE, "t" + TABLES.incrementAndGet());
  @AutoClose private final MetastoreProxy proxy = new MetastoreProxy(metastore);

  @AutoClose
  private final CsvFlow put =
      CsvFlow.put(name)
          .on(
              Map.of(
                  "hive-metastore-uri", proxy.uri(),
                  "iceberg.hive.lock-timeout-ms", "300",
                  "iceberg.hive.lost-reply-wait-ms", "300"));

  @BeforeAll
  static void createDatabase() {
    metastore = SharedMetastore.get();
    metastore.catalog().createNamespace(Namespace.of(DATABASE));
  }

  @BeforeEach
  void createTable() {
    metastore.catalog().createTable(name, Orders.SCHEMA, null, Map.of("format-version", "2"));
  }

  private List<Long> stored() {
    return Orders.ids(metastore.catalog().loadTable(name));
  }

  private void assertWrittenOnce() {
    put.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(stored()).isEqualTo(CsvFlow.ids(0, 100));
    assertThat(metastore.catalog().loadTable(name).snapshots()).hasSize(1);
    assertThat(Hive.locks(metastore, name)).isEmpty();
  }

  private static void assertFlowFileWaits(CsvFlow flow, String why) {
    flow.runner.enqueue(CsvFlow.csv(0, 100));
    flow.runner.run();
    flow.runner.assertTransferCount("success", 0);
    flow.runner.assertTransferCount("failure", 0);
    flow.runner.assertQueueNotEmpty();
    assertThat(flow.bulletins()).contains(why);
  }

  @Test
  void writesEachRowOnceWhenTheCommitsReplyIsLost() {
    proxy.loseReply(ALTER);

    put.send(CsvFlow.csv(0, 100));

    assertThat(proxy.alters()).isEqualTo(1);
    assertWrittenOnce();
  }

  @ParameterizedTest
  @ValueSource(strings = {"APPEND", "OVERWRITE", "UPSERT"})
  void writesEachRowOnceWhenTheMetastoreVanishesWithTheReply(String mode) {
    put.set("write-mode", mode);
    if (mode.equals("UPSERT")) {
      put.set("key-columns", "id");
    }
    proxy.beforeReply(
        ALTER,
        () -> {
          proxy.down();
          return false;
        });
    assertFlowFileWaits(put, "did not say whether the commit went through");

    proxy.up();
    put.runner.run();

    put.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(stored()).isEqualTo(CsvFlow.ids(0, 100));
    assertThat(proxy.alters()).isEqualTo(1);
    // It could not be released during the outage, and would keep other engines waiting.
    assertThat(Hive.locks(metastore, name)).isEmpty();
  }

  @Test
  void writesEachRowOnceWhenTheCommitItselfIsLost() {
    proxy.loseRequest(ALTER);

    put.send(CsvFlow.csv(0, 100));

    assertWrittenOnce();
  }

  @Test
  void waitsForADeadWritersLockAndNamesIt() {
    long lock = Hive.lock(metastore, name, "spark");
    assertFlowFileWaits(put, "metastore lock " + lock + ", held by carol");
    assertThat(stored()).isEmpty();

    Hive.unlock(metastore, lock);
    put.runner.run();

    assertWrittenOnce();
  }

  @Test
  void returnsItsThreadWhenTheMetastoreNeverAnswers() throws IOException {
    try (ServerSocket silent = new ServerSocket(0, 0, InetAddress.getLoopbackAddress());
        CsvFlow flow =
            CsvFlow.put(name)
                .on(
                    Map.of(
                        "hive-metastore-uri",
                        "127.0.0.1:" + silent.getLocalPort(),
                        "hive.metastore.client.socket.timeout",
                        "200ms"))) {
      assertFlowFileWaits(flow, "timed out");
    }
  }
}
