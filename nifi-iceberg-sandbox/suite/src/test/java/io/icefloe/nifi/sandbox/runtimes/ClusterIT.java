package io.icefloe.nifi.sandbox.runtimes;

import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;
import static io.icefloe.nifi.sandbox.Sandbox.onTable;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Definition;
import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.SharedMetastore;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What {@code ./runtimes cluster} runs. Each node's own counters show what it did. */
@Tag("runtimes")
class ClusterIT {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), required(2, "note", Types.StringType.get()));
  private static final int FILE_ROWS = 50;
  private static final int COMMIT_ROWS = 40 * FILE_ROWS;

  private static Cluster cluster;
  private static Metastore metastore;
  private static HiveCatalog catalog;

  @BeforeAll
  static void boot() throws IOException {
    cluster = new Cluster(Scratch.folder("cluster"));
    metastore = SharedMetastore.get();
    catalog = metastore.catalog();
    cluster.start();
  }

  /** NiFi itself logs errors about a node that it has lost. */
  @AfterEach
  void bundleLoggedNoFault() throws IOException {
    for (NiFi node : cluster.nodes()) {
      assertThat(node.loggedFaults())
          .as("%s", node.log())
          .noneMatch(line -> line.matches("(?i).*(iceberg|icefloe).*"));
    }
  }

  @AfterAll
  static void shutDown() {
    if (cluster != null) {
      cluster.close();
    }
  }

  @Test
  void copyThatBothNodesFetchAndWriteIsOneSnapshot() throws IOException {
    Table source = create(TableIdentifier.of("copy", "source"));
    Group group =
        Definition.shipped("cluster-copy.json")
            .set("metastore.uri", metastore.uri())
            .table("source", "copy")
            .table("target", "copy")
            .uploadTo(cluster.primary())
            .enable();

    // In the first run both nodes find the target missing. The second replaces its rows.
    for (int run = 1; run <= 2; run++) {
      append(source, (run - 1) * COMMIT_ROWS, run * COMMIT_ROWS);
      requireCopiedByBothNodes(group, run, rows(0, run * COMMIT_ROWS));
    }
  }

  @Test
  void incrementalScanCarriesOnWhenThePrimaryIsDisconnected() throws IOException {
    requireScanCarriesOn("disconnected", cluster::disconnect, cluster::reconnect);
  }

  @Test
  void incrementalScanCarriesOnWhenThePrimaryIsKilled() throws IOException {
    requireScanCarriesOn("killed", NiFi::kill, cluster::restart);
  }

  @Test
  void triggeredIncrementalScanWaitsOnADisconnectedNode() throws IOException {
    Table source = create(TableIdentifier.of("triggered", "source"));
    Table target = create(TableIdentifier.of("triggered", "target"));
    NiFi stays = cluster.primary();
    NiFi leaves = cluster.other(stays);
    long before = scanned(stays) + scanned(leaves);
    Group group = stays.upload(incrementalFlow("triggered", true)).enable().start();
    group.await("the empty table has been scanned", () -> group.hasDrainedInto("Scan"));
    append(source, 0, FILE_ROWS);
    group.await(
        "the first commit has arrived",
        () -> Rows.of(target).size() >= FILE_ROWS && group.isDrained());

    cluster.disconnect(leaves);
    group.await(
        "the disconnected node has been triggered",
        () -> logged(leaves, "triggered.source: this node is disconnected from its cluster"));
    append(source, FILE_ROWS, 2 * FILE_ROWS);
    group.await("the second has arrived", () -> Rows.of(target).size() >= 2 * FILE_ROWS);
    cluster.reconnect(leaves);
    group.stop("Trigger");
    group.await("the triggers that waited have had their turn", group::isDrained);
    group.stop();

    Rows.requireSame("target", rows(0, 2 * FILE_ROWS), Rows.of(target));
    assertThat(scanned(stays) + scanned(leaves) - before).as("rows read").isEqualTo(2 * FILE_ROWS);
  }

  private static boolean logged(NiFi node, String text) {
    try {
      return Files.readString(node.log(), ISO_8859_1).contains(text);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static void requireCopiedByBothNodes(Group group, int run, List<List<Object>> rows) {
    TableIdentifier name = TableIdentifier.of("copy", "target");
    List<Long> fetched = perNode("FetchIcebergSplit", "Records Read");
    List<Long> written = perNode("PutIceberg", "Records Written");

    group.start();
    group.await(
        "the copy is committed", () -> Tables.snapshots(catalog, name) >= run && group.isDrained());
    group.stop();

    Table target = catalog.loadTable(name);
    Rows.requireSame("target", rows, Rows.of(target));
    assertThat(target.snapshots()).hasSize(run);
    requireShared("fetched", rows.size(), fetched, perNode("FetchIcebergSplit", "Records Read"));
    requireShared("written", rows.size(), written, perNode("PutIceberg", "Records Written"));
  }

  private static void requireShared(String what, int rows, List<Long> before, List<Long> after) {
    long first = after.get(0) - before.get(0);
    long second = after.get(1) - before.get(1);
    System.out.printf("Rows %s by each node: %d and %d%n", what, first, second);
    assertThat(List.of(first, second)).as(what).allMatch(share -> share > 0);
    assertThat(first + second).as(what).isEqualTo(rows);
  }

  /** Three commits: one before the primary is lost, one that it is reading then, and one after. */
  private static void requireScanCarriesOn(
      String namespace, Consumer<NiFi> lose, Consumer<NiFi> regain) throws IOException {
    int first = FILE_ROWS;
    int second = first + COMMIT_ROWS;
    int third = second + FILE_ROWS;
    Table source = create(TableIdentifier.of(namespace, "source"));
    Table target = create(TableIdentifier.of(namespace, "target"));
    NiFi old = cluster.primary();
    NiFi heir = cluster.other(old);
    long readByHeir = scanned(heir);
    Group group = heir.upload(incrementalFlow(namespace, false)).enable().start();

    append(source, 0, first);
    group.await("the first commit has arrived", () -> Rows.of(target).size() >= first);
    long readByOld = scanned(old);
    append(source, first, second);
    group.await("the second is under way", () -> scanned(old) >= readByOld + 5 * FILE_ROWS);
    assertThat(scanned(heir)).as("only the primary scans").isEqualTo(readByHeir);

    lose.accept(old);
    cluster.awaitAloneAndPrimary(heir);
    append(source, second, third);
    group.await("the third has arrived", () -> Rows.of(target).containsAll(rows(second, third)));
    long takenOver = scanned(heir) - readByHeir - (third - second);
    // What the lost node had scanned but not written is still in its queue.
    regain.accept(old);
    group.await("both nodes have emptied their queues", group::isDrained);
    group.stop();

    System.out.printf(
        "Primary %s: its heir read %d of %d rows%n", namespace, takenOver, COMMIT_ROWS);
    assertThat(takenOver).as("rows of the second commit").isStrictlyBetween(0L, (long) COMMIT_ROWS);
    Rows.requireSame("target", rows(0, third), Rows.of(target));
  }

  /** A triggered scan runs on every node, and any other only on the primary. */
  private static Flow incrementalFlow(String namespace, boolean triggered) {
    Flow flow = new Flow(namespace);
    Service hive = metastore.catalogService(flow);
    // The lock of a killed writer is taken over after this long. Hive's default is five minutes.
    hive.set("hive.txn.timeout", "30s");
    TableIdentifier source = TableIdentifier.of(namespace, "source");
    TableIdentifier target = TableIdentifier.of(namespace, "target");
    Processor scan =
        onTable(flow, "Scan", SCAN_ICEBERG, hive, source, Cell.at(0, 0))
            .set("scan-mode", "INCREMENTAL")
            // A file a second, so that there is time to lose the node in the middle of a scan.
            .set("max-record-rate", Integer.toString(FILE_ROWS));
    Processor put =
        onTable(flow, "Append", PUT_ICEBERG, hive, target, Cell.at(0, 1)).terminate("success");
    flow.connect(scan, "success", put);
    if (triggered) {
      Processor trigger =
          flow.processor("Trigger", Kind.GENERATE_FLOW_FILE, Cell.at(1, 0)).every("2 sec");
      flow.connect(trigger, "success", scan);
    }
    return flow;
  }

  private static long scanned(NiFi node) {
    return cluster.counter(node, "ScanIceberg", "Records Read");
  }

  private static List<Long> perNode(String processorType, String counter) {
    return cluster.nodes().stream()
        .map(node -> cluster.counter(node, processorType, counter))
        .toList();
  }

  /** An empty table, each of whose files will be a split of its own. */
  private static Table create(TableIdentifier name) throws IOException {
    Table table = Tables.create(catalog, name, SCHEMA, List.of());
    table.updateProperties().set(TableProperties.SPLIT_SIZE, "1000").commit();
    return table;
  }

  private static void append(Table table, int from, int to) throws IOException {
    Tables.appendFiles(table, Lists.partition(rows(from, to), FILE_ROWS));
  }

  private static List<List<Object>> rows(int from, int to) {
    return LongStream.range(from, to).mapToObj(id -> List.<Object>of(id, "row " + id)).toList();
  }
}
