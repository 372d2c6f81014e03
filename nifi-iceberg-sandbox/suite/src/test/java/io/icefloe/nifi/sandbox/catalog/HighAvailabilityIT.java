package io.icefloe.nifi.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.icefloe.nifi.catalog.HadoopCatalogService;
import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sandbox.launcher.Wait;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.crypto.key.KeyProvider;
import org.apache.hadoop.crypto.key.KeyProviderFactory;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.SafeModeAction;
import org.apache.hadoop.hdfs.DistributedFileSystem;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.RecordSetWriter;
import org.apache.nifi.serialization.record.RecordSchema;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Tables on real HDFS with two NameNodes. */
@Tag("full")
class HighAvailabilityIT {
  private static final AtomicInteger TABLES = new AtomicInteger();
  private static HadoopCluster cluster;

  @RegisterExtension final Services services = new Services();
  private final TableIdentifier name =
      TableIdentifier.of("default", "ha" + TABLES.incrementAndGet());
  private volatile CompletableFuture<Void> failover;

  @BeforeAll
  static void start() {
    cluster = Clusters.plain();
  }

  @AfterEach
  void restoreTheCluster() {
    if (failover != null) {
      failover.join();
      cluster.restartStoppedNameNode();
    }
  }

  /** Returns with no NameNode active. The standby takes over a little later. */
  private void startFailover() {
    cluster.stopActiveNameNode();
    failover =
        CompletableFuture.runAsync(
            () -> {
              Wait.pause(Duration.ofSeconds(1));
              cluster.promoteStandby();
            });
  }

  private Catalog catalog(Map<String, String> properties) {
    return services.enable(new HiveCatalogService(), properties);
  }

  private static DistributedFileSystem superuser() throws IOException {
    Configuration conf = new Configuration();
    cluster.byDynamicProperties().forEach(conf::set);
    return (DistributedFileSystem) FileSystem.newInstance(conf);
  }

  @ParameterizedTest
  @ValueSource(strings = {"shortcut", "dynamic", "site files"})
  void eachWayToConfigureItFailsOver(String way) {
    Map<String, String> properties =
        switch (way) {
          case "shortcut" -> cluster.byShortcut();
          case "dynamic" -> cluster.byDynamicProperties();
          default -> cluster.bySiteFiles();
        };
    properties.remove("dfs.client.failover.proxy.provider.mycluster");
    Table table = catalog(properties).createTable(name, Orders.SCHEMA);
    Orders.append(table, 1);

    startFailover();
    Orders.append(table, 2);

    assertThat(table.location()).startsWith(HadoopCluster.WAREHOUSE);
    assertThat(Orders.ids(table)).containsExactly(1L, 2L);
  }

  @Test
  void aWriteOutlivesTheActiveNameNode() throws Exception {
    Table table = catalog(cluster.byShortcut()).createTable(name, Orders.SCHEMA);
    int rows = 400_000;
    try (CsvFlow put =
        CsvFlow.put(name).on(cluster.byShortcut()).set("maximum-file-size", "64 KB")) {
      var sent = CompletableFuture.supplyAsync(() -> put.send(CsvFlow.csv(0, rows)));
      while (!sent.isDone() && !table.io().newInputFile(table.location() + "/data").exists()) {
        Wait.pause(Duration.ofMillis(5));
      }
      startFailover();
      assertThat(sent).as("the write, when the NameNode stopped").isNotDone();

      assertThat(sent.get()).hasSize(1);
      assertThat(put.bulletins()).isEmpty();
    }
    assertThat(Orders.ids(table)).isEqualTo(CsvFlow.ids(0, rows));
  }

  @Test
  void aScanOutlivesTheActiveNameNode() {
    Table table = catalog(cluster.byShortcut()).createTable(name, Orders.SCHEMA);
    CsvFlow.ids(0, 8).forEach(id -> Orders.append(table, id));
    AtomicInteger splits = new AtomicInteger();
    var writer =
        new CSVRecordSetWriter() {
          @Override
          public RecordSetWriter createWriter(
              ComponentLog log, RecordSchema schema, OutputStream out, Map<String, String> values)
              throws SchemaNotFoundException, IOException {
            if (splits.incrementAndGet() == 3) {
              startFailover();
            }
            return super.createWriter(log, schema, out, values);
          }
        };

    try (CsvFlow scan = CsvFlow.scan(name).on(cluster.byShortcut())) {
      scan.add("failing-over", writer, Map.of()).set("record-writer", "failing-over");
      scan.set("split-size", "1 B").set("read-threads", "2");

      assertThat(scan.scanIds()).isEqualTo(CsvFlow.ids(0, 8));
    }
    assertThat(splits).hasValueGreaterThan(3);
  }

  @Test
  void aFolderCatalogOutlivesTheActiveNameNode() {
    Map<String, String> properties = cluster.byShortcut();
    properties.remove("hive-metastore-uri");
    properties.put("warehouse-path", "/warehouse/folders");
    Table table =
        services.enable(new HadoopCatalogService(), properties).createTable(name, Orders.SCHEMA);
    Orders.append(table, 1);

    startFailover();
    Orders.append(table, 2);

    assertThat(table.location()).startsWith("hdfs://mycluster/warehouse/folders/");
    assertThat(Orders.ids(table)).containsExactly(1L, 2L);
  }

  @Test
  void aStandbyOrSafeModeNameNodeIsWaitedFor() throws IOException {
    Map<String, String> impatient = cluster.byShortcut();
    impatient.put("dfs.client.failover.max.attempts", "2");
    impatient.put("dfs.client.retry.max.attempts", "1");
    Table table = catalog(impatient).createTable(name, Orders.SCHEMA);
    Fault safeMode;
    try (DistributedFileSystem hdfs = superuser()) {
      hdfs.setSafeMode(SafeModeAction.ENTER, true);
      safeMode = Fault.of(catchThrowable(() -> Orders.append(table, 1)));
      hdfs.setSafeMode(SafeModeAction.LEAVE, true);
    }
    cluster.stopActiveNameNode();
    Fault noneActive = Fault.of(catchThrowable(() -> Orders.append(table, 1)));
    failover = CompletableFuture.runAsync(cluster::promoteStandby);

    assertThat(safeMode).hasMessageContaining("safe mode").matches(Fault::isTemporary);
    assertThat(noneActive).matches(Fault::isTemporary);
  }

  @Test
  void eachServiceActsAsItsOwnUserOnEveryThread() throws IOException {
    Map<String, String> asAnn = cluster.byShortcut();
    asAnn.put("hadoop-user-name", "ann");
    Map<String, String> asBen = cluster.byShortcut();
    asBen.put("hadoop-user-name", "ben");
    TableIdentifier own = TableIdentifier.of("anns", "orders");
    // The metastore makes this folder as its caller, writable by nobody else.
    ((SupportsNamespaces) catalog(asAnn)).createNamespace(own.namespace());
    Table ann = catalog(asAnn).createTable(own, Orders.SCHEMA);
    Table ben = catalog(asBen).loadTable(own);

    List<FileFormat> formats = List.of(FileFormat.PARQUET, FileFormat.ORC, FileFormat.AVRO);
    try (DistributedFileSystem hdfs = superuser()) {
      for (FileFormat format : formats) {
        var file = CompletableFuture.supplyAsync(() -> Orders.file(ann, format, 1)).join();
        assertThat(hdfs.getFileStatus(new Path(file.path().toString())).getOwner())
            .isEqualTo("ann");
        assertThat(Fault.of(catchThrowable(() -> Orders.file(ben, format, 2))))
            .hasMessageContaining("permission was denied")
            .hasMessageContaining("user=ben")
            .matches(fault -> !fault.isTemporary());
      }
    }
  }

  @Test
  void readsAndWritesInAnEncryptionZone() throws Exception {
    Configuration conf = new Configuration();
    try (KeyProvider keys = KeyProviderFactory.get(URI.create(Clusters.kms().uri()), conf);
        DistributedFileSystem hdfs = superuser()) {
      keys.createKey("zone", new KeyProvider.Options(conf));
      Path zone = new Path("/warehouse/" + name.name());
      hdfs.mkdirs(zone);
      hdfs.createEncryptionZone(zone, "zone");
      catalog(cluster.byShortcut()).createTable(name, Orders.SCHEMA);

      for (String format : List.of("PARQUET", "ORC", "AVRO")) {
        try (CsvFlow put = CsvFlow.put(name).on(cluster.byShortcut());
            CsvFlow scan = CsvFlow.scan(name).on(cluster.byShortcut())) {
          put.set("file-format", format).set("write-mode", "OVERWRITE").send(CsvFlow.csv(0, 100));
          assertThat(scan.scanIds()).isEqualTo(CsvFlow.ids(0, 100));
        }
      }
      var files = hdfs.listFiles(new Path(zone, "data"), true);
      assertThat(files.next().isEncrypted()).isTrue();
    }
  }
}
