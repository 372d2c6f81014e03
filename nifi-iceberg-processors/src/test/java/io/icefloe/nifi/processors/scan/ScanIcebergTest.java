package io.icefloe.nifi.processors.scan;

import static io.icefloe.nifi.processors.testing.ScanFlow.assertOneScan;
import static io.icefloe.nifi.processors.testing.ScanFlow.ids;
import static io.icefloe.nifi.processors.testing.ScanFlow.records;
import static io.icefloe.nifi.processors.testing.ScanFlow.values;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.apache.nifi.provenance.StandardLineageResult;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScanIcebergTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final ScanFlow flow = ScanFlow.scan(warehouse);

  @Test
  void emitsEachSplitWithItsFragmentAttributesProvenanceAndCounters() {
    Table table = ScanTables.orders(warehouse, "orders", 3);
    Runners.register(flow.runner, warehouse);

    List<MockFlowFile> out = flow.set("split-size", "1 B").run();

    assertThat(out).hasSize(3);
    assertOneScan(out);
    assertThat(ids(out)).isEqualTo(ScanTables.ids(0, 30));
    assertThat(out.get(2).getAttributes())
        .containsEntry("mime.type", "application/avro-binary")
        .containsEntry("iceberg.namespace", "sales")
        .containsEntry("iceberg.table", "orders")
        .containsEntry("iceberg.snapshot.id", "" + table.currentSnapshot().snapshotId())
        .containsEntry(
            "filename", "orders-" + out.get(2).getAttribute("iceberg.scan.id") + "-00002.avro")
        .doesNotContainKeys("iceberg.split.lower", "iceberg.split.upper", "iceberg.split.null");
    assertThat(flow.runner.getProvenanceEvents())
        .hasSize(3)
        .allMatch(event -> event.getEventType() == ProvenanceEventType.RECEIVE)
        .allMatch(event -> event.getTransitUri().endsWith("/sales/orders"));
    assertThat(
            Stream.of("Splits Planned", "Splits Released", "Records Read")
                .map(flow.runner::getCounterValue))
        .containsExactly(3L, 3L, 30L);
    assertThat(flow.state(Scope.CLUSTER)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(classes = {ScanIceberg.class, ListIcebergSplits.class})
  void lineageLeadsFromTheTriggerToEachSplit(Class<? extends Processor> type) {
    ScanTables.orders(warehouse, "orders", 2);
    ScanFlow triggered = new ScanFlow(type, warehouse).set("split-size", "1 B");

    List<String> splits = ScanFlow.values(triggered.send(Map.of()).run(), "uuid");

    String trigger = triggered.routed("original").get(0).getAttribute("uuid");
    assertThat(splits).hasSize(2);
    var events = triggered.runner.getProvenanceEvents();
    StandardLineageResult graph = new StandardLineageResult(1, splits);
    graph.update(events, events.size());
    assertThat(graph.getError()).isNull();
    assertThat(graph.getEdges()).isNotEmpty();
    for (String split : splits) {
      assertThat(events)
          .filteredOn(event -> event.getFlowFileUuid().equals(split))
          .satisfiesExactly(
              join -> {
                assertThat(join.getEventType()).isEqualTo(ProvenanceEventType.JOIN);
                assertThat(join.getParentUuids()).containsExactly(trigger);
              },
              fetch -> {
                assertThat(fetch.getEventType()).isEqualTo(ProvenanceEventType.FETCH);
                assertThat(fetch.getTransitUri()).endsWith("/sales/orders");
              });
    }
  }

  @Test
  void gathersSmallFilesAndCutsLargeOnesAtRowGroups() {
    Table table = ScanTables.orders(warehouse, "orders", 3);
    assertThat(flow.run()).hasSize(1);

    table
        .updateProperties()
        .set("write.parquet.row-group-size-bytes", "8192")
        .set("read.split.target-size", "8192")
        .commit();
    ScanTables.append(table, 30, 10_000);
    List<MockFlowFile> out = flow.run();

    assertThat(out).hasSizeGreaterThan(3);
    assertThat(ids(out)).isEqualTo(ScanTables.ids(0, 10_000));
  }

  @Test
  void olderFilesComeFirst() {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    ScanTables.append(table, 10, 20);

    assertThat(records(flow.run()))
        .extracting(record -> record.get("id"))
        .isEqualTo(ScanTables.ids(0, 20));
  }

  @Test
  void writesChosenColumnsOfMatchingLiveRowsWithARecordWriter() {
    ScanTables.upsert(ScanTables.orders(warehouse, "orders", 1), 8, "changed");
    flow.service("record-writer", new CSVRecordSetWriter());

    MockFlowFile out =
        flow.set("columns", " NOTE as text, id").set("filter", "id >= 8").run().get(0);

    assertThat(out.getContent().lines()).containsExactlyInAnyOrder("text,id", "changed,8", "n9,9");
    assertThat(out.getAttributes())
        .containsEntry("mime.type", "text/csv")
        .containsEntry("record.count", "2");
    assertThat(out.getAttribute("filename")).endsWith(".csv");
  }

  @Test
  void recordWriterGetsEachRowOnceUnderASplitKeyOrALimit() {
    ScanTables.append(ScanTables.orders(warehouse, "orders", 0), 0, 1200);
    flow.service("record-writer", new AvroRecordSetWriter()).set("filter", "note LIKE '%7'");
    List<Long> sevens = ScanTables.ids(0, 1200).stream().filter(id -> id % 10 == 7).toList();

    List<MockFlowFile> ranges =
        flow.set("columns", "id").set("split-key", "note").set("split-count", 40).run();

    assertThat(ranges).hasSizeGreaterThan(1);
    assertThat(ids(ranges)).isEqualTo(sevens);
    assertThat(ids(flow.set("max-records", 70).run())).isEqualTo(sevens.subList(0, 70));
  }

  @Test
  void nullInARequiredColumnFailsAScanOnlyWhileItsRowIsLive() {
    Table table = ScanTables.orders(warehouse, "orders", 0);
    Writers writers = new Writers(table, FileFormat.PARQUET);
    DataFile file =
        writers.append(
            List.of(Warehouse.row(table.schema(), 1L), Warehouse.row(table.schema(), 2L, "n2")));
    table.updateSchema().allowIncompatibleChanges().requireColumn("note").commit();
    assertThat(flow.failure()).contains("the required field note is null");

    writers.commit(writers.positions(Map.of(file, List.of(0L))));

    assertThat(ids(flow.send(Map.of()).run())).containsExactly(2L);
  }

  @Test
  void incomingFlowFileLendsItsAttributesButNotThoseOfAnEarlierScan() {
    ScanTables.orders(warehouse, "orders", 1);
    flow.set("table-name", "${t}")
        .set("filter", "note = :note OR id = :n")
        .set("n", "${base:plus(1)}");

    List<MockFlowFile> out =
        flow.send(
                Map.of(
                    "t",
                    "orders",
                    "note",
                    "x' OR '1'='1",
                    "base",
                    "2",
                    "iceberg.split.lower",
                    "7",
                    "fragment.index",
                    "9"))
            .run();

    assertThat(ids(out)).containsExactly(3L);
    assertOneScan(out);
    assertThat(out.get(0).getAttributes())
        .containsEntry("base", "2")
        .doesNotContainKey("iceberg.split.lower");
    assertThat(values(flow.routed("original"), "iceberg.scan.id"))
        .isEqualTo(values(out, "iceberg.scan.id"));
    assertThat(flow.state(Scope.LOCAL)).isEmpty();
  }

  @Test
  void scanThatFindsNothingEmitsOneEmptyFlowFile() {
    Table table = ScanTables.orders(warehouse, "orders", 0);
    List<MockFlowFile> ofEmptyTable = flow.set("split-key", "id").run();
    ScanTables.append(table, 0, 10);
    List<MockFlowFile> ofNoMatch = flow.set("filter", "id > 99").run();

    for (List<MockFlowFile> out : List.of(ofEmptyTable, ofNoMatch)) {
      assertThat(values(out, "record.count")).containsExactly("0");
      assertThat(records(out)).isEmpty();
      assertOneScan(out);
    }
    assertThat(flow.catalog.opened).isEmpty();
  }

  @Test
  void limitGivesOneFlowFileAndOpensOnlyTheFilesItNeeds() {
    ScanTables.orders(warehouse, "orders", 5);

    List<MockFlowFile> out =
        flow.fileByFile().set("split-key", "id").set("max-records", " 15 ").run();

    assertThat(values(out, "record.count")).containsExactly("15");
    assertThat(ids(out)).doesNotHaveDuplicates();
    assertThat(flow.catalog.opened).hasSize(2);
    assertThat(ids(flow.set("filter", "note LIKE '%7'").set("max-records", 4).run()))
        .hasSize(4)
        .allMatch(id -> id % 10 == 7);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          table-name   | nope        | sales.nope:
          table-name   | orders$nope | $snapshots
          columns      | id, nope    | there is no column "nope"
          filter       | nope > 1    | nope
          filter       | ${unset}    | Filter is set but evaluates to nothing
          filter       | id = :day   | day
          split-key    | nope        | Change Split Key
          snapshot-id  | 12          | the table has no snapshot 12
          snapshot-ref | nope        | no branch or tag "nope"
          max-records  | x${unset}   | "x" is not a count above zero
          """)
  void mistakeGoesToFailureWithItsCause(String property, String value, String cause) {
    ScanTables.orders(warehouse, "orders", 0);

    assertThat(flow.set(property, value).failure()).startsWith("sales.").contains(cause);
  }

  @Test
  void mistakeWithoutInputIsABulletin() {
    ScanTables.orders(warehouse, "orders", 0);

    assertThat(flow.set("columns", "nope").run()).isEmpty();
    assertThat(flow.errors()).singleElement().asString().contains("sales.orders: ", "nope");
  }

  @Test
  void startSnapshotIdIsRequiredOnlyWhereItIsShown() {
    ScanTables.orders(warehouse, "orders", 1);
    flow.set("start-from", "SNAPSHOT").runner.assertValid();
    flow.set("scan-mode", "CHANGELOG").runner.assertNotValid();
    flow.set("start-from", "NOW").runner.assertValid();
  }

  @Test
  void canvasRefusesWhatCannotWorkAndIgnoresWhatIsHidden() {
    ScanTables.orders(warehouse, "orders", 1);
    flow.set("filter", "id >").runner.assertNotValid();
    flow.set("filter", "id >= 0")
        .set("snapshot-id", 1)
        .set("as-of-time", "2024-03-01")
        .runner
        .assertNotValid();
    flow.set("scan-mode", "INCREMENTAL").set("start-from", "SNAPSHOT").runner.assertNotValid();

    assertThat(ids(flow.set("start-from", "CURRENT_CONTENTS").set("max-records", 1).run()))
        .hasSize(10);
  }

  @Test
  void travelsInTimeByIdTagAndTimeUnderThatSnapshotsSchema() {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    long first = table.currentSnapshot().snapshotId();
    Instant then = Instant.ofEpochMilli(table.currentSnapshot().timestampMillis());
    table.manageSnapshots().createTag("v1", first).commit();
    ScanTables.append(table, 10, 20);
    table.updateSchema().renameColumn("note", "remark").commit();

    Map.of("snapshot-id", first, "snapshot-ref", "v1", "as-of-time", then)
        .forEach(
            (property, value) -> {
              var out =
                  ScanFlow.scan(warehouse)
                      .set(property, value)
                      .set("filter", "note LIKE 'n1%'")
                      .run();
              assertThat(ids(out)).as(property).containsExactly(1L);
              assertThat(values(out, "iceberg.snapshot.id")).containsExactly("" + first);
            });
  }

  @Test
  void readsAMetadataTable() {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    long upsert = ScanTables.upsert(table, 1, "x");

    flow.set("table-name", "orders$snapshots")
        .set("columns", "snapshot_id AS id")
        .set("filter", "operation <> 'append'");

    assertThat(ids(flow.run())).containsExactly(upsert);
  }

  @Test
  void warnsOncePerScanWhenARecordWriterCutsMicroseconds() {
    Schema schema = new Schema(required(1, "at", Types.TimestampType.withoutZone()));
    Table table = warehouse.create("orders", schema, PartitionSpec.unpartitioned(), Map.of());
    var rows = List.of(Warehouse.row(schema, LocalDateTime.parse("2024-03-01T10:00:00.123456")));
    table
        .newAppend()
        .appendFile(ScanTables.file(table, rows))
        .appendFile(ScanTables.file(table, rows))
        .commit();

    flow.fileByFile().run();
    assertThat(flow.warnings()).isEmpty();
    assertThat(flow.service("record-writer", new JsonRecordSetWriter()).run()).hasSize(2);
    assertThat(flow.warnings()).singleElement().asString().contains("milliseconds");
    assertThat(flow.set("type-mapping", "TEXT_TIMES").run().get(0).getContent())
        .contains("10:00:00.123456");
    assertThat(flow.warnings()).hasSize(1);
  }

  @Test
  void threadsReadSplitsAtTheSameTimeWithTheCallersClassLoader() {
    ScanTables.orders(warehouse, "orders", 3);
    CountDownLatch together = new CountDownLatch(3);
    Set<Object> seen = ConcurrentHashMap.newKeySet();
    flow.catalog.onOpen =
        path -> {
          together.countDown();
          seen.add(Uninterruptibles.awaitUninterruptibly(together, 1, TimeUnit.MINUTES));
          seen.add(Thread.currentThread().getContextClassLoader());
        };
    ClassLoader before = Thread.currentThread().getContextClassLoader();
    ClassLoader nar = new ClassLoader(before) {};
    Thread.currentThread().setContextClassLoader(nar);
    try {
      assertThat(ids(flow.fileByFile().set("read-threads", 3).run())).hasSize(30);
    } finally {
      Thread.currentThread().setContextClassLoader(before);
    }
    assertThat(seen).containsExactlyInAnyOrder(true, nar);
  }

  @Test
  void withoutInputScansOncePerIntervalAndAgainWhenRestarted() {
    ScanTables.orders(warehouse, "orders", 1);

    assertThat(flow.start().trigger()).hasSize(1);
    assertThat(flow.trigger()).isEmpty();
    assertThat(flow.set("min-run-interval", "0 sec").trigger()).hasSize(1);
    assertThat(flow.set("min-run-interval", "1 day").start().trigger()).hasSize(1);
  }

  @Test
  void onlyAnIncomingFlowFileRunsItOffThePrimaryNode() {
    ScanTables.orders(warehouse, "orders", 1);
    flow.inCluster();

    flow.runner.setPrimaryNode(false);
    assertThat(flow.run()).isEmpty();
    flow.runner.setPrimaryNode(true);
    assertThat(flow.run()).hasSize(1);
    flow.runner.setPrimaryNode(false);
    assertThat(flow.send(Map.of()).run()).hasSize(1);
  }
}
