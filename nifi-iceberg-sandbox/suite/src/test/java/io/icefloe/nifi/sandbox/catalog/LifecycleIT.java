package io.icefloe.nifi.sandbox.catalog;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.sandbox.launcher.Wait;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.MockProcessSession;
import org.apache.nifi.util.SharedSessionState;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Threads, connections, file handles and heap stay flat in a NiFi that runs for months. */
@Tag("full")
class LifecycleIT {
  private static final int COMMITS = 10_000;
  private static final int SETTLING_ROUNDS = 6;
  private static final int ROWS_KEPT = 25;

  /** Each of these takes four transactions in the sandbox metastore's Derby. */
  private static final int METASTORE_COMMITS = Integer.getInteger("metastore.commits", 100);

  /** Keeps the table itself from growing. */
  private static final Map<String, String> FORGETFUL =
      Map.of(
          "write.metadata.delete-after-commit.enabled", "true",
          "write.metadata.previous-versions-max", "2");

  @RegisterExtension final Services services = new Services();

  private static void assertFlat(String what, int times, IntConsumer step) {
    AtomicInteger number = new AtomicInteger();
    IntConsumer repeat =
        count -> IntStream.range(0, count).forEach(i -> step.accept(number.getAndIncrement()));
    ResourceUsage before = settle(repeat, times);
    repeat.accept(times);
    ResourceUsage after = settle(repeat, times);
    System.out.printf("%s %s: %s, then %s%n", times, what, before, after);

    after.assertWithin(before, what);
  }

  /**
   * Iceberg's Avro decoder cache lets go of collected entries only a few at a time, as it is used
   * again, so the live heap swings by megabytes. The lowest of several readings is the floor under
   * those swings, and a leak raises it.
   */
  private static ResourceUsage settle(IntConsumer repeat, int times) {
    System.gc();
    ResourceUsage settled = null;
    for (int round = 0; round < SETTLING_ROUNDS; round++) {
      repeat.accept(Math.max(5, times / 100));
      ResourceUsage now = ResourceUsage.now();
      settled = settled == null ? now : now.withSmallerHeapOf(settled);
    }
    return settled;
  }

  /** Loads the table afresh, as a processor does. Every tenth commit adds a file. */
  private static void commit(Catalog catalog, TableIdentifier name, int number) {
    Table table = catalog.loadTable(name);
    switch (number % 10) {
      case 0 ->
          table
              .newReplacePartitions()
              .addFile(Orders.file(table, FileFormat.PARQUET, number))
              .commit();
      case 1 -> table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
      default -> table.updateProperties().set("number", Integer.toString(number)).commit();
    }
  }

  @Test
  void enablingAndDisablingLeavesNothingBehind() {
    HadoopCluster cluster = Clusters.plain();
    TableIdentifier name = TableIdentifier.of("default", "cycled");
    try (MetastoreProxy proxy = new MetastoreProxy(cluster.metastore())) {
      Map<String, String> properties = cluster.byShortcut();
      properties.put("hive-metastore-uri", proxy.uri());
      var service = new HiveCatalogService();
      Orders.append(services.enable(service, properties).createTable(name, Orders.SCHEMA), 1);

      assertFlat(
          "cycles",
          100,
          cycle -> {
            assertThat(Orders.ids(service.catalog().loadTable(name))).containsExactly(1L);
            services.runner().disableControllerService(service);
            services.runner().enableControllerService(service);
          });

      Wait.until("the metastore has no client left", () -> proxy.connections() == 0);
    }
  }

  @Test
  void commitsToAMetastoreOnHdfsLeaveNothingBehind() {
    TableIdentifier name = TableIdentifier.of("default", "busy");
    Map<String, String> properties = Clusters.plain().byShortcut();
    // On a busy machine, half of the time would go to pauses while HDFS closes files.
    properties.put("dfs.client.block.write.locateFollowingBlock.initial.delay.ms", "2");
    properties.put("dfs.client.block.write.locateFollowingBlock.retries", "14");
    try (CsvFlow put = CsvFlow.put(name).on(properties)) {
      put.catalog().createTable(name, Orders.SCHEMA, null, FORGETFUL);
      // A reader that infers logs each schema, and nifi-mock keeps every message.
      put.add("header", new CSVReader(), Map.of("schema-access-strategy", "csv-header-derived"));
      put.set("record-reader", "header").runner.run(0, false, true);

      assertFlat(
          "metastore commits",
          METASTORE_COMMITS,
          number -> {
            append(put.runner, number);
            if ((number + 1) % ROWS_KEPT == 0) {
              Table table = put.catalog().loadTable(name);
              assertThat(Orders.ids(table))
                  .isEqualTo(CsvFlow.ids(number + 1 - ROWS_KEPT, number + 1));
              table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
              table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
            }
          });

      put.runner.stop();
    }
  }

  /** In a session of its own, since the runner keeps every session that it makes. */
  private static void append(TestRunner runner, long id) {
    var state = new SharedSessionState(runner.getProcessor(), new AtomicLong());
    var session = new MockProcessSession(state, runner.getProcessor(), runner.getStateManager());
    var row = new MockFlowFile(state.nextFlowFileId());
    row.setData(CsvFlow.csv(id, id + 1).getBytes(UTF_8));
    state.getFlowFileQueue().offer(row);

    runner.getProcessor().onTrigger(runner.getProcessContext(), () -> session);

    session.assertAllFlowFilesTransferred("success", 1);
  }

  @Test
  void commitsToAFolderLeaveNothingBehind(@TempDir Path folder) {
    Catalog catalog = services.folder(folder);
    catalog.createTable(Orders.NAME, Orders.SCHEMA, null, FORGETFUL);

    assertFlat("folder commits", COMMITS, number -> commit(catalog, Orders.NAME, number));
  }
}
