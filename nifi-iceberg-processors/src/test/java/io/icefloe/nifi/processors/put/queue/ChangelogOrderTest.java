package io.icefloe.nifi.processors.put.queue;

import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static io.icefloe.nifi.processors.testing.ScanFlow.values;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.icefloe.nifi.commit.AppliedScans;
import io.icefloe.nifi.commit.AppliedScans.Gap;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.commit.ScanOrder;
import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.put.GapLog;
import io.icefloe.nifi.processors.put.PutRun;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changelog scans of sales.orders reach an upsert into sales.copy, in any order. */
class ChangelogOrderTest {
  private static final String ORDER = "iceberg.changelog.order";

  private Warehouse warehouse;
  private Table source;
  private Table copy;
  private ScanFlow scan;
  private TestRunner put;

  @BeforeEach
  void setUp(@TempDir Path folder) {
    warehouse = new Warehouse(folder);
    source = ScanTables.orders(warehouse, "orders", 1);
    copy = ScanTables.orders(warehouse, "copy", 0);
    scan = ScanFlow.scan(warehouse).set("scan-mode", "CHANGELOG");
    put = TestRunners.newTestRunner(PutIceberg.class);
    Runners.register(put, warehouse);
    Map.of(
            "table-name",
            "copy",
            "write-mode",
            "UPSERT",
            "key-columns",
            "id",
            "change-format",
            "FIELD")
        .forEach(put::setProperty);
    put.setProperty("changelog-order", "WAIT");
  }

  @ParameterizedTest
  @ValueSource(strings = {"1 B", "1 MB"})
  void scanThatComesEarlyWaitsForTheOneBeforeIt(String splitSize) {
    deliver(scan.set("split-size", splitSize).run());
    List<MockFlowFile> older = update("older");
    List<MockFlowFile> newer = update("newer");

    deliver(newer);
    String noteMeanwhile = note(3);
    deliver(older);

    assertCopyEqualsSource();
    assertThat(noteMeanwhile).isEqualTo("n3");
    assertThat(put.getLogger().getInfoMessages())
        .anyMatch(m -> List.of(m.getArgs()).toString().matches(".*scan 3 waits.*up to 1\\..*"));
  }

  @Test
  void firstScanIsWaitedForToo() {
    List<MockFlowFile> first = scan.run();

    deliver(update("newer"));
    deliver(first);

    assertCopyEqualsSource();
  }

  @Test
  void splitsThatAreFetchedInAnyOrderLeaveTheCopyEqual() {
    ScanFlow list =
        new ScanFlow(ListIcebergSplits.class, warehouse)
            .set("scan-mode", "CHANGELOG")
            .set("split-size", "1 B");
    ScanFlow fetch = new ScanFlow(FetchIcebergSplit.class, warehouse);
    for (int i = 0; i < 5; i++) {
      ScanTables.upsert(source, 3, "version " + i);
      list.run().forEach(split -> fetch.runner.enqueue(split.toByteArray(), split.getAttributes()));
    }
    fetch.runner.run(fetch.runner.getQueueSize().getObjectCount());
    List<MockFlowFile> fetched = new ArrayList<>(fetch.routed("success"));
    Collections.shuffle(fetched, new Random(1));

    deliver(fetched);

    assertCopyEqualsSource();
  }

  @Test
  void scanThatWaitsHoldsUpNeitherOtherSourcesNorOtherFlowFiles() {
    scan.run();
    List<MockFlowFile> early = update("early");
    ScanTables.append(ScanTables.orders(warehouse, "returns", 0), 50, 51);
    List<MockFlowFile> otherSource = scan.set("table-name", "returns").run();
    ScanTables.append(warehouse.load("returns"), 51, 52);
    enqueue(early);
    enqueue(otherSource);
    put.enqueue(scan.run().get(0).toByteArray());

    put.run(2);

    put.assertAllFlowFilesTransferred("success", 2);
    assertThat(Warehouse.rows(copy)).hasSize(2);
    assertThat(put.getQueueSize().getObjectCount()).isEqualTo(early.size());
  }

  @Test
  void commitsThatGiveNoScanOrNoRowsLeaveNoGap() {
    deliver(scan.set("filter", "id < 100 AND note NOT LIKE '%hidden'").run());
    ScanTables.append(source, 100, 101);
    assertThat(scan.run()).as("ruled out in planning").isEmpty();
    ScanTables.upsert(source, 50, "hidden");
    List<MockFlowFile> empty = scan.run();
    assertThat(values(empty, "record.count")).containsOnly("0");

    deliver(update("last"));
    deliver(empty);
    deliver(empty);

    assertNothingIsLeft();
    assertThat(note(3)).isEqualTo("last");
    assertThat(copy.snapshots()).hasSize(2);
  }

  @Test
  void replayOfAnAppliedScanSucceedsAndChangesNothing() {
    List<MockFlowFile> first = scan.run();
    deliver(first);
    deliver(update("newer"));

    deliver(first);

    assertCopyEqualsSource();
    assertThat(put.getCounterValue("Replays skipped")).isEqualTo(first.size());
  }

  @Test
  void orderOutlastsTheCopysSnapshots() {
    List<MockFlowFile> first = scan.run();
    deliver(first);
    deliver(update("second"));
    copy.refresh();
    copy.rewriteManifests().clusterBy(file -> 0).commit();
    copy.expireSnapshots().expireOlderThan(Long.MAX_VALUE).cleanExpiredFiles(false).commit();
    assertThat(copy.snapshots()).hasSize(1);

    assertRefused(first);
    assertThat(note(3)).isEqualTo("second");
    deliver(update("third"));

    assertCopyEqualsSource();
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void sourceThatStartsOverIsFollowedAndItsOldScansAreRefused(boolean recreated) {
    deliver(scan.run());
    List<MockFlowFile> stale = update("stale");
    if (recreated) {
      warehouse.catalog().dropTable(TableIdentifier.of("sales", "orders"));
      source = ScanTables.orders(warehouse, "orders", 1);
    }
    List<MockFlowFile> anew = scan.state(Scope.CLUSTER, Map.of()).run();

    deliver(update("fresh"));
    deliver(anew);

    assertCopyEqualsSource();
    assertRefused(stale);
    assertThat(note(3)).isEqualTo("fresh");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void scanThatReplacesAnAbandonedOneDoesNotWaitForIt(boolean abandonedComesFirst) {
    deliver(scan.fileByFile().run());
    Map<String, String> atCrash = new HashMap<>();
    scan.atFile(1, () -> atCrash.putAll(scan.state(Scope.CLUSTER)));
    List<MockFlowFile> abandoned = update("abandoned");
    scan.state(Scope.CLUSTER, atCrash).set("split-size", "1 MB");

    deliver(abandonedComesFirst ? abandoned : List.of());
    deliver(update("replacement"));
    deliver(update("next"));

    assertCopyEqualsSource();
    if (!abandonedComesFirst) {
      assertRefused(abandoned);
    }
  }

  @Test
  void skippingAMissingScanLetsTheRestGoOnAndRefusesItLater() {
    deliver(scan.run());
    List<MockFlowFile> missing = update("missing");
    deliver(update("waiting"));

    put.setProperty("changelog-order", "FAIL");
    deliver(List.of());
    put.setProperty("changelog-order", "WAIT");
    deliver(update("next"));

    assertCopyEqualsSource();
    assertRefused(missing);
  }

  @Test
  void queueBatchSortsItsScansAndRefusesOneThatWasOvertaken() {
    put.setProperty("batch-by", "QUEUE");
    List<MockFlowFile> first = scan.run();
    List<MockFlowFile> late = update("late");
    List<MockFlowFile> third = update("third");
    enqueue(update("fourth"));
    enqueue(third);
    deliver(first);
    assertCopyEqualsSource();

    enqueue(update("fifth"));
    deliver(late);

    put.assertTransferCount("failure", late.size());
    assertThat(note(3)).isEqualTo("fifth");
  }

  @Test
  void laterScanThatAnotherNodeAppliesMeanwhileIsCaughtAtTheCommit() {
    deliver(scan.run());
    put.setProperty("changelog-order", "FAIL");
    List<MockFlowFile> older = update("older");
    List<MockFlowFile> newer = update("newer");
    // A second run of the same processor stands in for the node.
    new FaultInjectingCatalog(put)
        .before(
            FaultInjectingCatalog.COMMIT,
            () -> {
              enqueue(newer);
              String id = put.getProcessor().getIdentifier();
              try (PutRun node =
                  new PutRun(put.getProcessContext(), id, put.getLogger(), new OrderedQueue())) {
                var session = put.getProcessSessionFactory().createSession();
                node.trigger(put.getProcessSessionFactory(), session);
                session.commitAsync();
              }
            });

    deliver(older);
    deliver(List.of());

    put.assertTransferCount("failure", 1);
    assertThat(note(3)).isEqualTo("newer");
  }

  @Tag("full")
  @Test
  void crashAtAnyStepNeitherLosesAScanNorBlocksTheNext() {
    deliver(scan.run());
    FaultInjectingCatalog faults = new FaultInjectingCatalog(put);
    put.setProperty("file-format", "AVRO");
    boolean reached = true;
    for (int step = 0; reached; step++) {
      ScanTables.append(source, 10 + step, 11 + step);
      AtomicBoolean hit = faults.crashAt(step);
      deliver(scan.run());
      reached = hit.get();
      faults.mend();
      deliver(List.of());
      assertNothingIsLeft();
    }
    assertCopyEqualsSource();
  }

  @Test
  void appendsTakeScansInAnyOrder() {
    put.setProperty("write-mode", "APPEND");
    put.removeProperty("key-columns");
    put.removeProperty("change-format");
    put.setProperty("unmatched-field-behavior", "IGNORE");
    scan.run();

    deliver(update("logged"));

    assertNothingIsLeft();
    assertThat(Warehouse.rows(copy)).hasSize(2);
  }

  @Test
  void scanThatAnotherScanTriggersDoesNotInheritItsNumber() {
    MockFlowFile trigger = scan.run().get(0);
    trigger.assertAttributeExists(ORDER);

    ScanFlow.scan(warehouse).send(trigger).run().get(0).assertAttributeNotExists(ORDER);
  }

  @Test
  void flowFromBeforeScansWereNumberedCarriesOn() {
    put.enqueue(scan.run().get(0).toByteArray());
    String position =
        """
        {"version":1,"table":"sales.orders","position":{"snapshotId":%d},"updatedMillis":1}"""
            .formatted(source.currentSnapshot().snapshotId());
    String key = scan.state(Scope.CLUSTER).keySet().iterator().next();
    scan.state(Scope.CLUSTER, Map.of(key, position));
    deliver(List.of());

    deliver(update("upgraded"));

    assertCopyEqualsSource();
  }

  @Test
  void versionOneOfTheNumberIsReadFromStateAttributeAndTable() {
    deliver(scan.run());
    String number = "version=1,source=0123456789abcdef,since=1700000000000,scan=%d,after=%d";
    String property = "nifi.changelog." + put.getProcessor().getIdentifier() + ".0123456789abcdef";
    copy.refresh();
    copy.updateProperties().set(property, number.formatted(7, 6)).commit();
    String state =
        """
        {"version":1,"table":"sales.orders","position":{"snapshotId":%d},"nextNumber":"%s"}"""
            .formatted(source.currentSnapshot().snapshotId(), number.formatted(8, 7));
    scan.state(Scope.CLUSTER, Map.of(scan.state(Scope.CLUSTER).keySet().iterator().next(), state));

    List<MockFlowFile> next = update("next");
    deliver(next);

    next.get(0).assertAttributeEquals(ORDER, number.formatted(8, 7));
    assertCopyEqualsSource();
    assertThat(copy.properties()).containsEntry(property, number.formatted(8, 7));
  }

  @Test
  void numberOfALaterVersionIsRefused() {
    MockFlowFile first = scan.run().get(0);
    first.putAttributes(Map.of(ORDER, "version=2"));

    deliver(List.of(first));

    assertThat(errors()).singleElement().asString().contains(ORDER, "newer release");
  }

  @Test
  void emptyFirstScanCountsOnceALaterOneHasCreatedTheTable(@TempDir Path folder) {
    PutFlow flow = new PutFlow(folder).set("write-mode", "UPSERT", "key-columns", "id");
    flow.set("change-format", "FIELD", "create-table", "true", "changelog-order", "WAIT");
    ScanNumber number = ScanNumber.first("scanner", "sales.source", null);
    for (String content : List.of(json(), json("INSERT 1,eu,a"))) {
      Map<String, String> attributes = PutFlow.splitAttributes("" + number, 0, 1);
      attributes.put(ORDER, "" + number);
      flow.runner.enqueue(content, attributes);
      number = number.successor();
    }

    flow.run();
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 2);
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void waitThatLastsBecomesAWarning() {
    ScanNumber second = ScanNumber.first("scanner", "sales.orders", null).successor();
    AppliedScans scans = new AppliedScans("writer", ScanOrder.WAIT, warning -> {});
    Gap gap = catchThrowableOfType(Gap.class, () -> scans.requirePredecessor(copy, second));
    GapLog patient = new GapLog(put.getLogger(), Duration.ofDays(1));
    GapLog impatient = new GapLog(put.getLogger(), Duration.ZERO);

    List.of(patient, patient, impatient).forEach(log -> log.report("sales.copy", gap));
    assertThat(put.getLogger().getWarnMessages()).isEmpty();
    impatient.report("sales.copy", gap);

    assertThat(put.getLogger().getWarnMessages()).hasSize(1);
  }

  /** Changes order 3 in the source, and returns the scan of that commit. */
  private List<MockFlowFile> update(String note) {
    ScanTables.upsert(source, 3, note);
    return scan.run();
  }

  private void enqueue(List<MockFlowFile> flowFiles) {
    flowFiles.forEach(flowFile -> put.enqueue(flowFile.toByteArray(), flowFile.getAttributes()));
  }

  private void deliver(List<MockFlowFile> flowFiles) {
    enqueue(flowFiles);
    put.run(Math.max(1, put.getQueueSize().getObjectCount()));
  }

  private void assertRefused(List<MockFlowFile> flowFiles) {
    deliver(flowFiles);
    assertThat(errors()).hasSameSizeAs(flowFiles).allMatch(e -> e.contains("after a later scan"));
    put.clearTransferState();
  }

  private void assertNothingIsLeft() {
    assertThat(errors()).isEmpty();
    put.assertQueueEmpty();
  }

  private void assertCopyEqualsSource() {
    assertThat(Warehouse.rows(copy)).containsExactlyInAnyOrderElementsOf(Warehouse.rows(source));
    assertNothingIsLeft();
  }

  private List<String> errors() {
    return values(put.getFlowFilesForRelationship("failure"), "iceberg.error");
  }

  private String note(long id) {
    return Warehouse.rows(copy).stream()
        .filter(row -> row.get(0).equals(id))
        .map(row -> row.get(1, String.class))
        .findAny()
        .orElseThrow();
  }
}
