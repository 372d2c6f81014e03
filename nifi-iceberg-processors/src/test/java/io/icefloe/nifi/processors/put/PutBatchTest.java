package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.ORDERS;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.Snapshot;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class PutBatchTest {
  private PutFlow flow;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    flow = new PutFlow(folder);
    flow.create(FLAT, 2);
  }

  @Test
  void thousandFlowFilesMakeOneFileAndOneSnapshot() {
    enqueue(1000);
    flow.runner.run();

    flow.runner.assertAllFlowFilesTransferred("success", 1000);
    assertThat(flow.rows()).hasSize(1000).doesNotHaveDuplicates();
    assertThat(flow.files("data")).hasSize(1);
    assertThat(flow.snapshots()).hasSize(1);
    assertThat(flow.runner.getCounterValue("Commits")).isEqualTo(1);
    assertThat(flow.runner.getCounterValue("Records written")).isEqualTo(1000);
  }

  @Test
  void batchSummaryDoesNotGrowWithTheBatch() {
    enqueue(2);
    flow.runner.run();
    enqueue(500);
    flow.runner.run();

    assertThat(flow.snapshots().get(1).summary().toString().length())
        .isLessThan(flow.snapshots().get(0).summary().toString().length() + 20);
  }

  @Test
  void successCarriesAttributesAndProvenance() {
    flow.set("snapshot-property.source", "${origin}");
    flow.runner.enqueue(json("1,eu,a", "2,us,b"), Map.of("origin", "erp", "iceberg.error", "old"));
    flow.run();

    Snapshot snapshot = flow.table().currentSnapshot();
    assertThat(flow.out("success").get(0).getAttributes())
        .containsEntry("iceberg.record.count", "2")
        .containsEntry("iceberg.invalid.count", "0")
        .containsEntry("iceberg.snapshot.id", "" + snapshot.snapshotId())
        .containsEntry("iceberg.namespace", "sales")
        .containsEntry("iceberg.table", "orders")
        .doesNotContainKey("iceberg.error");
    assertThat(snapshot.summary()).containsEntry("source", "erp");
    assertThat(flow.runner.getProvenanceEvents())
        .singleElement()
        .satisfies(
            event -> {
              assertThat(event.getEventType()).isEqualTo(ProvenanceEventType.SEND);
              assertThat(event.getTransitUri()).endsWith("sales/orders");
              assertThat(event.getDetails()).contains("" + snapshot.snapshotId());
            });
  }

  @ParameterizedTest
  @CsvSource({"batch-max-flowfiles,2,3", "batch-max-size,80 B,3", "batch-max-size,1 B,5"})
  void limitsCutTheQueueIntoBatches(String limit, String value, int batches) {
    flow.set(limit, value);
    enqueue(5);
    flow.run();

    assertThat(flow.snapshots()).hasSize(batches);
    assertThat(flow.rows()).hasSize(5);
  }

  @Test
  void batchWaitsInTheQueueUntilItIsFullOrOldEnough() throws InterruptedException {
    flow.set("batch-max-wait", "1 hour", "batch-max-flowfiles", "3");
    enqueue(2);
    flow.run();
    assertThat(flow.snapshots()).isEmpty();

    enqueue(1);
    flow.run();
    flow.runner.assertAllFlowFilesTransferred("success", 3);

    enqueue(1);
    flow.set("batch-max-wait", "1 ms");
    Thread.sleep(5);
    flow.run();
    flow.runner.assertAllFlowFilesTransferred("success", 1);
  }

  @Test
  void flowFileThatFailsHalfwayLeavesNothingAndTheRestCommit() {
    flow.runner.enqueue(json("1,eu,a"));
    flow.runner.enqueue(json("2,eu,b", "x,eu,c"));
    flow.runner.enqueue(json("3,eu,d"));
    flow.runner.enqueue("[{\"id\": 4}, {\"id\"");
    flow.runner.enqueue(json("5,eu,e"));
    flow.runner.run();

    assertThat(flow.rows()).containsExactly("1,eu,a", "3,eu,d", "5,eu,e");
    assertThat(flow.errors()).hasSize(2).allMatch(error -> error.startsWith("sales.orders: "));
    assertThat(flow.files("data")).hasSize(1);
    assertThat(flow.snapshots()).hasSize(1);
  }

  @Test
  void badRecordsComeOutOnceWhenTheBatchStartsAgain() {
    flow.set("max-invalid-records", "1");
    flow.runner.enqueue(json("1,eu,a", "x,eu,b"));
    flow.runner.enqueue(json("y,eu,c", "z,eu,d"));
    flow.runner.run();

    assertThat(flow.rows()).containsExactly("1,eu,a");
    flow.runner.assertTransferCount("invalid", 1);
    flow.runner.assertTransferCount("failure", 1);
    flow.out("success").get(0).assertAttributeEquals("iceberg.invalid.count", "1");
  }

  @Test
  void invalidRelationshipExistsOnlyWhileBadRecordsAreAllowed() {
    assertThat(relationships()).containsExactlyInAnyOrder("success", "failure", "staged");
    flow.set("max-invalid-percent", "5");
    assertThat(relationships()).contains("invalid");
    flow.runner.removeProperty("max-invalid-percent");
    assertThat(relationships()).doesNotContain("invalid");
  }

  @Test
  void emptyFlowFileSucceedsWithoutASnapshot() {
    flow.put().assertAttributeNotExists("iceberg.snapshot.id");

    assertThat(flow.snapshots()).isEmpty();
  }

  @Test
  void eachTableGetsItsOwnBatchAndAMissingOneFailsAlone() {
    flow.warehouse.create("returns", ORDERS, FLAT, Map.of());
    flow.set("table-name", "${table}");
    for (String table : List.of("orders", "returns", "ordres", "orders", "")) {
      flow.runner.enqueue(json("1,eu,a"), Map.of("table", table));
    }
    flow.run();

    assertThat(flow.rows()).hasSize(2);
    assertThat(flow.snapshots()).hasSize(1);
    assertThat(Warehouse.rows(flow.warehouse.load("returns"))).hasSize(1);
    assertThat(flow.errors())
        .satisfiesExactly(
            error ->
                assertThat(error).startsWith("sales.ordres: ").contains("orders", "Create Table"),
            error -> assertThat(error).contains("Table Name", "evaluates to nothing"));
  }

  @Test
  void outageHoldsOneTableInItsQueueWhileOthersFlow() {
    flow.warehouse.create("returns", ORDERS, FLAT, Map.of());
    flow.set("table-name", "${table}");
    new FaultInjectingCatalog(flow.runner).failAt(0);
    flow.runner.enqueue(json("1,eu,a"), Map.of("table", "orders"));
    flow.runner.enqueue(json("2,eu,b"), Map.of("table", "returns"));
    flow.run();

    assertThat(flow.errors()).isEmpty();
    flow.out("success").get(0).assertAttributeEquals("iceberg.table", "returns");
    assertThat(flow.runner.getPenalizedFlowFiles()).isEmpty();

    flow.run();
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void concurrentTasksTakeTurnsAtTheCommit() {
    FaultInjectingCatalog faults = new FaultInjectingCatalog(flow.runner);
    AtomicInteger commits = new AtomicInteger();
    faults.onStep(step -> commits.addAndGet(step.equals(FaultInjectingCatalog.COMMIT) ? 1 : 0));
    flow.set("batch-max-flowfiles", "2");
    flow.runner.setThreadCount(4);
    enqueue(24);
    flow.run();

    assertThat(flow.rows()).hasSize(24).doesNotHaveDuplicates();
    assertThat(commits).hasValue(flow.snapshots().size());
  }

  @Test
  void replayIsNotWrittenAgainHoweverTheBatchIsComposed() {
    enqueue(3);
    flow.runner.run();
    List<MockFlowFile> committed = flow.out("success");

    flow.runner.enqueue(committed.get(2));
    flow.runner.enqueue(json("7,eu,new"));
    flow.runner.enqueue(committed.get(0));
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 3);
    assertThat(flow.rows()).hasSize(4).doesNotHaveDuplicates();
    assertThat(flow.runner.getCounterValue("Replays skipped")).isEqualTo(2);
  }

  @Test
  void replayStillYieldsItsBadRecords() {
    flow.set("max-invalid-records", "1");
    flow.runner.enqueue(flow.put("1,eu,a", "x,eu,b"));
    flow.run();

    assertThat(flow.rows()).containsExactly("1,eu,a");
    flow.runner.assertTransferCount("invalid", 1);
  }

  @Test
  void sameRowsInAnotherFlowFileOrProcessorAreWritten() {
    MockFlowFile first = flow.put("1,eu,a");
    flow.put("1,eu,a");
    PutFlow other = new PutFlow(flow.warehouse.folder());
    other.runner.enqueue(first);
    other.run();

    assertThat(flow.rows()).hasSize(3);
  }

  @Test
  void flowFileThatComesRoundALoopWithNewContentIsWritten() {
    MockFlowFile first = flow.put("1,eu,a");
    MockFlowFile again = new MockFlowFile(first.getId() + 1000, first);
    again.setData(json("2,eu,b").getBytes(StandardCharsets.UTF_8));
    flow.runner.enqueue(again);
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
  }

  @Test
  void splitThatAScanEmitsAgainIsNotWrittenAgain() {
    flow.set("batch-by", "QUEUE");
    Map<String, String> split = PutFlow.splitAttributes("scan", 0, 2);
    flow.runner.enqueue(json("1,eu,a"), split);
    flow.runner.enqueue(json("1,eu,a"), split);
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 2);
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void flowFileOfARolledBackCommitCanBeSentAgain() {
    flow.put("1,eu,a");
    long before = flow.table().currentSnapshot().snapshotId();
    MockFlowFile undone = flow.put("2,eu,b");
    flow.table().manageSnapshots().rollbackTo(before).commit();
    flow.runner.enqueue(undone);
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
  }

  @Test
  void lostIdentityFileIsAFailureAndNotAGuess() throws IOException {
    enqueue(2);
    flow.runner.run();
    Files.delete(flow.files("_nifi/commits").get(0));
    flow.runner.enqueue(flow.out("success").get(0));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("unknown whether snapshot");
    assertThat(flow.rows()).hasSize(2);
  }

  @ParameterizedTest
  @CsvSource({"1024,true", "256 mb,true", "' 1 GB ',true", "0,false", "large,false"})
  void fileSizeIsBytesOrADataSize(String size, boolean valid) {
    assertThat(flow.set("maximum-file-size", size).isValid()).isEqualTo(valid);
  }

  @ParameterizedTest
  @CsvSource({
    "snapshot-property.total-amount,true",
    "snapshot-property.total-records,false",
    "snapshot-property.nifi.batch.id,false",
    "snapshot-propery.source,false",
    "bizdate,true"
  })
  void dynamicPropertyMustMeanSomething(String name, boolean valid) {
    assertThat(flow.set(name, "x").isValid()).isEqualTo(valid);
  }

  private void enqueue(int flowFiles) {
    IntStream.range(0, flowFiles).forEach(id -> flow.runner.enqueue(json(id + ",eu,a")));
  }

  private List<String> relationships() {
    return flow.runner.getProcessor().getRelationships().stream()
        .map(Relationship::getName)
        .toList();
  }
}
