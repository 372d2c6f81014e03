package io.icefloe.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.launcher.Wait;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** The main jobs, against the real metastore. */
class ScanAndPutIT {
  private static final Namespace NAMESPACE = Namespace.of("scan_and_put");
  private static final Map<String, String> CREATE =
      Map.of("create-table", "true", "partition-by", "city");

  @BeforeAll
  static void createNamespace() {
    SharedMetastore.get().catalog().createNamespace(NAMESPACE);
  }

  @Test
  void appendAddsToTheTableItCreated() {
    MockFlow flow = flow("appended");

    flow.put(CREATE, row(1, "Oslo"), row(2, "Lima"));
    flow.put(Map.of(), row(3, "Oslo"));

    assertThat(stored(flow)).containsExactlyInAnyOrder("[1, Oslo]", "[2, Lima]", "[3, Oslo]");
    assertThat(table(flow).snapshots()).hasSize(2);
  }

  @Test
  void scanReturnsTheChosenColumnsOfTheMatchingRows() {
    MockFlow flow = flow("scanned");
    flow.put(CREATE, row(1, "Oslo"), row(2, "Lima"), row(3, "Oslo"));

    assertThat(flow.rows(Map.of("columns", "id AS n", "filter", "city = 'Oslo' AND id > 1")))
        .containsExactly("{\"n\":3}");
  }

  @Test
  void upsertMovesARowToItsNewPartition() {
    MockFlow flow = flow("upserted");
    flow.put(CREATE, row(1, "Oslo"), row(2, "Lima"));

    flow.put(Map.of("write-mode", "UPSERT", "key-columns", "id"), row(1, "Pune"), row(3, "Oslo"));

    assertThat(stored(flow)).containsExactlyInAnyOrder("[1, Pune]", "[2, Lima]", "[3, Oslo]");
  }

  @Test
  void scanOfManySplitsOverwritesItsTargetOnce() {
    MockFlow source = flow("source");
    MockFlow target = flow("target");
    source.put(
        CREATE, IntStream.range(0, 100).mapToObj(i -> row(i, "c" + i % 3)).toArray(String[]::new));
    target.put(CREATE, row(-1, "Stale"));
    List<MockFlowFile> splits = source.splits(Map.of("split-key", "id", "split-count", "4"));
    TestRunner overwrite = target.avroWriter(Map.of("write-mode", "OVERWRITE"));

    splits.forEach(split -> overwrite.enqueue(split.toByteArray(), split.getAttributes()));
    MockFlow.drain(overwrite);

    assertThat(splits).hasSizeGreaterThan(1);
    assertThat(MockFlow.succeeded(overwrite)).hasSize(1);
    assertThat(stored(target)).hasSize(100).containsExactlyInAnyOrderElementsOf(stored(source));
    assertThat(table(target).snapshots()).hasSize(2);
  }

  @Test
  void missingTableFailsTheFlowFileByName() {
    TestRunner runner = flow("absent").writer(Map.of());

    runner.enqueue(row(1, "Oslo"));
    runner.run();

    runner.assertAllFlowFilesTransferred("failure", 1);
    assertThat(runner.getFlowFilesForRelationship("failure").get(0).getAttribute("iceberg.error"))
        .contains("scan_and_put.absent");
  }

  @Test
  void flowFileWaitsWhileTheMetastoreIsDown() {
    MockFlow flow = flow("waited_for");
    flow.put(CREATE, row(1, "Oslo"));
    TestRunner runner = flow.writer(Map.of());
    runner.enqueue(row(2, "Lima"));

    SharedMetastore.get().kill();
    try {
      runner.run(1, false, true);
      runner.assertTransferCount("failure", 0);
      runner.assertTransferCount("success", 0);
      runner.assertQueueNotEmpty();
    } finally {
      SharedMetastore.get().start();
    }
    Wait.until(
        "the back-off ends",
        () -> {
          runner.run(1, false, false);
          return runner.isQueueEmpty();
        });

    assertThat(MockFlow.succeeded(runner)).hasSize(1);
    assertThat(stored(flow)).containsExactlyInAnyOrder("[1, Oslo]", "[2, Lima]");
  }

  private static MockFlow flow(String table) {
    return new MockFlow(TableIdentifier.of(NAMESPACE, table));
  }

  private static String row(int id, String city) {
    return "{\"id\":%d,\"city\":\"%s\"}".formatted(id, city);
  }

  private static Table table(MockFlow flow) {
    return SharedMetastore.get().catalog().loadTable(flow.table());
  }

  private static List<String> stored(MockFlow flow) {
    return Rows.of(table(flow)).stream().map(Object::toString).toList();
  }
}
