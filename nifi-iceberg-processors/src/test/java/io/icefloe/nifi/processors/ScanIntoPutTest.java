package io.icefloe.nifi.processors;

import static io.icefloe.nifi.processors.testing.ScanFlow.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** ScanIceberg into PutIceberg, with the copy judged by Iceberg's own reader. */
class ScanIntoPutTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final ScanFlow flow = ScanFlow.scan(warehouse);

  @Test
  void overwriteTakesEachRowOnceThoughACrashRepeatedSplits() {
    Table source = ScanTables.orders(warehouse, "orders", 3);
    Table copy = ScanTables.orders(warehouse, "copy", 5);
    Map<String, String> atCrash = new HashMap<>();
    flow.fileByFile().set("split-key", "note").set("split-count", 2);
    flow.atFile(2, () -> atCrash.putAll(flow.state(Scope.CLUSTER)));
    TestRunner put = put(Map.of("write-mode", "OVERWRITE"));
    List<MockFlowFile> beforeCrash = flow.run();

    deliver(beforeCrash.subList(0, beforeCrash.size() - 1), put);
    assertThat(Warehouse.rows(copy)).hasSize(50);
    deliver(flow.restarted().state(Scope.CLUSTER, atCrash).run(), put);

    assertThat(Warehouse.rows(copy)).containsExactlyInAnyOrderElementsOf(Warehouse.rows(source));
    assertThat(copy.snapshots()).hasSize(2);
  }

  @Test
  void queueBatchTakesEachRowOnceThoughACrashRepeatedSplits() {
    Table source = ScanTables.orders(warehouse, "orders", 3);
    Table copy = ScanTables.orders(warehouse, "copy", 0);
    Map<String, String> atCrash = new HashMap<>();
    flow.fileByFile().set("split-key", "note").set("split-count", 2);
    flow.atFile(2, () -> atCrash.putAll(flow.state(Scope.CLUSTER)));
    TestRunner put = put(Map.of("batch-by", "QUEUE"));

    // NiFi's writer gives each file another sync marker.
    ScanFlow again = flow.restarted().service("record-writer", new AvroRecordSetWriter());
    deliver(flow.service("record-writer", new AvroRecordSetWriter()).run(), put);
    deliver(again.state(Scope.CLUSTER, atCrash).run(), put);

    assertThat(Warehouse.rows(copy)).containsExactlyInAnyOrderElementsOf(Warehouse.rows(source));
    assertThat(put.getCounterValue("Replays skipped")).isPositive();
  }

  @Test
  void queueBatchTakesOtherRowsUnderTheAttributesOfASplit() {
    ScanTables.orders(warehouse, "orders", 2);
    Table copy = ScanTables.orders(warehouse, "copy", 0);
    List<MockFlowFile> splits = flow.fileByFile().run();
    TestRunner put = put(Map.of("batch-by", "QUEUE"));

    splits.forEach(split -> put.enqueue(split.toByteArray(), splits.get(0).getAttributes()));
    put.run();

    put.assertAllFlowFilesTransferred("success", 2);
    assertThat(Warehouse.rows(copy)).hasSize(20).doesNotHaveDuplicates();
  }

  @Test
  void changelogKeepsACopyEqualToItsSource() {
    Table source = ScanTables.orders(warehouse, "orders", 2);
    Table copy = ScanTables.orders(warehouse, "copy", 0);
    flow.set("scan-mode", "CHANGELOG")
        .set("split-size", "1 B")
        .set("split-key", "id")
        .set("split-count", 2);
    TestRunner put =
        put(Map.of("write-mode", "UPSERT", "key-columns", "id", "change-format", "FIELD"));
    deliver(flow.run(), put);

    DataFile first = source.currentSnapshot().addedDataFiles(source.io()).iterator().next();
    ScanTables.upsert(source, 3, "once");
    ScanTables.upsert(source, 3, "twice");
    source.newDelete().deleteFile(first).commit();
    ScanTables.upsert(source, 4, "back");
    deliver(
        flow.run().stream().sorted(Comparator.comparing(ScanFlow::index).reversed()).toList(), put);

    assertThat(Warehouse.rows(copy))
        .hasSize(12)
        .containsExactlyInAnyOrderElementsOf(Warehouse.rows(source));
  }

  private TestRunner put(Map<String, String> properties) {
    TestRunner put = TestRunners.newTestRunner(PutIceberg.class);
    Runners.register(put, warehouse);
    put.setProperty("table-name", "copy");
    properties.forEach(put::setProperty);
    return put;
  }

  private static void deliver(List<MockFlowFile> flowFiles, TestRunner put) {
    for (MockFlowFile flowFile : flowFiles) {
      put.enqueue(flowFile.toByteArray(), flowFile.getAttributes());
      put.run();
    }
    put.assertQueueEmpty();
    assertThat(values(put.getFlowFilesForRelationship("failure"), "iceberg.error")).isEmpty();
  }
}
