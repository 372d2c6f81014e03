package io.icefloe.nifi.processors.scan;

import static io.icefloe.nifi.processors.testing.ScanFlow.assertOneScan;
import static io.icefloe.nifi.processors.testing.ScanFlow.ids;
import static io.icefloe.nifi.processors.testing.ScanFlow.records;
import static io.icefloe.nifi.processors.testing.ScanFlow.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ScanCommitsTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final ScanFlow flow = ScanFlow.scan(warehouse);

  @Test
  void startsWithTheLiveRowsEvenIfHistoryHasExpiredAndGoesOnWithoutGapOrRepeat() {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    ScanTables.upsert(table, 3, "changed");
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    flow.set("scan-mode", "INCREMENTAL");

    assertThat(ids(flow.run())).isEqualTo(ScanTables.ids(0, 10));
    assertThat(flow.run()).isEmpty();
    ScanTables.append(table, 10, 20);
    long last = ScanTables.append(table, 20, 30);
    List<MockFlowFile> out = flow.restarted().run();

    assertThat(ids(out)).isEqualTo(ScanTables.ids(10, 30));
    assertThat(values(out, "iceberg.snapshot.id")).containsExactly("" + last);
  }

  @ParameterizedTest
  @ValueSource(strings = {"CURRENT_CONTENTS", "NOW"})
  void followsATableFromBeforeItsFirstCommit(String start) {
    Table table = ScanTables.orders(warehouse, "orders", 0);
    assertThat(flow.set("scan-mode", "INCREMENTAL").set("start-from", start).run()).isEmpty();

    ScanTables.append(table, 0, 10);

    assertThat(ids(flow.run())).isEqualTo(ScanTables.ids(0, 10));
  }

  @Test
  void startsFromNowOrAfterASnapshot() {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    long first = table.currentSnapshot().snapshotId();
    ScanTables.append(table, 10, 20);
    assertThat(flow.set("scan-mode", "INCREMENTAL").set("start-from", "NOW").run()).isEmpty();
    ScanTables.append(table, 20, 30);

    assertThat(ids(flow.run())).isEqualTo(ScanTables.ids(20, 30));
    flow.state(Scope.CLUSTER, Map.of())
        .set("start-from", "SNAPSHOT")
        .set("start-snapshot-id", first);
    assertThat(ids(flow.run())).isEqualTo(ScanTables.ids(10, 30));
  }

  @Test
  void upsertStopsAnIncrementalScanAfterTheAppendsBeforeItUntilToldToSkip() {
    Table table = following("INCREMENTAL");
    ScanTables.append(table, 10, 20);
    long upsert = ScanTables.upsert(table, 3, "changed");
    ScanTables.append(table, 20, 30);

    assertThat(ids(flow.run())).isEqualTo(ScanTables.ids(10, 20));
    assertThat(flow.failure()).contains("snapshot " + upsert, "Changelog");
    assertThat(ids(flow.set("on-row-changes", "SKIP").send(Map.of()).run()))
        .isEqualTo(ScanTables.ids(20, 30));
    assertThat(flow.warnings()).singleElement().asString().contains("skipped", "" + upsert);
  }

  @ParameterizedTest
  @ValueSource(strings = {"INCREMENTAL", "CHANGELOG"})
  void compactionEmitsNothing(String mode) {
    Table table = following(mode);
    DataFile old = table.currentSnapshot().addedDataFiles(table.io()).iterator().next();
    DataFile rewritten = ScanTables.file(table, ScanTables.rows(ScanTables.ids(0, 10)));
    table.newRewrite().rewriteFiles(Set.of(old), Set.of(rewritten)).commit();

    assertThat(flow.send(Map.of()).run()).isEmpty();
    assertThat(flow.routed("original")).hasSize(1);
    assertThat(flow.state(Scope.CLUSTER).toString())
        .contains("" + table.currentSnapshot().snapshotId());
  }

  @Test
  void changelogGivesAnUpdateAsADeleteAndAnInsertInCommitOrder() {
    Table table = following("CHANGELOG");
    long upsert = ScanTables.upsert(table, 3, "changed");
    long append = ScanTables.append(table, 10, 11);

    assertThat(records(flow.run()))
        .extracting(
            r ->
                "%s %s %s %s"
                    .formatted(
                        r.get("_change_type"),
                        r.get("note"),
                        r.get("_change_ordinal"),
                        r.get("_commit_snapshot_id")))
        .containsExactly(
            "DELETE n3 0 " + upsert, "INSERT changed 0 " + upsert, "INSERT n10 1 " + append);
  }

  @Test
  void changelogWithASplitKeyKeepsTheChangesOfAKeyTogether() {
    Table table = following("CHANGELOG");
    ScanTables.upsert(table, 1, "x");
    ScanTables.upsert(table, 8, "y");

    List<MockFlowFile> out =
        flow.set("split-key", "id")
            .set("split-count", 2)
            .set("columns", "_change_type, note")
            .run();

    assertThat(
            out.stream()
                .map(
                    flowFile ->
                        records(flowFile).stream().map(r -> r.get(0) + " " + r.get(1)).toList()))
        .containsExactly(List.of("DELETE n1", "INSERT x"), List.of("DELETE n8", "INSERT y"));
  }

  @Test
  void splitKeyKeepsTheAppendsOfAKeyInCommitOrder() {
    Table table = following("INCREMENTAL");
    ScanTables.append(table, 60, 100);
    long last = ScanTables.append(table, 0, 61);

    List<MockFlowFile> out = flow.fileByFile().set("split-key", "id").set("split-count", 4).run();

    assertThat(records(out).stream().map(record -> record.get("id")))
        .startsWith(60L, 61L)
        .endsWith(59L, 60L);
    assertThat(values(out, "iceberg.snapshot.id")).containsOnly("" + last);
  }

  @Test
  void concurrentTasksReadACommitOnce() {
    ScanTables.orders(warehouse, "orders", 3);
    flow.set("scan-mode", "INCREMENTAL").fileByFile().send(Map.of()).send(Map.of()).start();

    List<MockFlowFile> out =
        flow.atFile(
                1,
                () ->
                    flow.runner
                        .getProcessor()
                        .onTrigger(
                            flow.runner.getProcessContext(),
                            flow.runner.getProcessSessionFactory()))
            .trigger();

    assertThat(ids(out)).isEqualTo(ScanTables.ids(0, 30));
    assertThat(flow.runner.getQueueSize().getObjectCount()).isEqualTo(1);
  }

  @Test
  @Tag("full")
  void oneTriggerCatchesUpWithAnyNumberOfCommits() {
    Table table = following("CHANGELOG");
    for (int id = 10; id < 115; id++) {
      ScanTables.append(table, id, id + 1);
    }

    List<MockFlowFile> out = flow.run();

    assertThat(ids(out)).isEqualTo(ScanTables.ids(10, 115));
    assertThat(Set.copyOf(values(out, "iceberg.scan.id"))).hasSize(2);
  }

  @Test
  void interruptedScanIsFinishedBeforeLaterCommitsAreRead() {
    Table table = following("INCREMENTAL");
    ScanTables.append(table, 10, 20);
    ScanTables.append(table, 20, 30);
    List<MockFlowFile> all =
        new ArrayList<>(flow.fileByFile().atFile(2, flow.runner::unSchedule).run());
    ScanTables.append(table, 30, 40);

    ScanFlow next = flow.restarted();
    all.addAll(next.run());

    assertOneScan(all);
    assertThat(ids(all)).isEqualTo(ScanTables.ids(10, 30));
    assertThat(ids(next.run())).isEqualTo(ScanTables.ids(30, 40));
  }

  @Test
  void nodeWaitsWhileAnotherReadsTheSameCommits() {
    ScanTables.orders(warehouse, "orders", 2);
    flow.inCluster();
    flow.set("scan-mode", "INCREMENTAL")
        .fileByFile()
        .send(Map.of())
        .atFile(2, flow.runner::unSchedule)
        .run();

    ScanFlow other = flow.restarted().state(Scope.LOCAL, Map.of()).send(Map.of());
    other.inCluster();

    assertThat(other.run()).isEmpty();
    other.runner.assertQueueNotEmpty();
    assertThat(values(flow.run(), "fragment.index")).containsExactly("1");
  }

  @Test
  void nodeThatIsOvertakenWhileItLoadsTheTableSeesNoRollback() {
    Table table = following("INCREMENTAL");
    ScanFlow other = flow.restarted();
    flow.catalog.afterLoad =
        () -> {
          ScanTables.append(table, 10, 20);
          assertThat(ids(other.run())).isEqualTo(ScanTables.ids(10, 20));
          flow.state(Scope.CLUSTER, other.state(Scope.CLUSTER));
        };

    assertThat(flow.send(Map.of()).run()).isEmpty();

    assertThat(flow.routed("original")).hasSize(1);
    assertThat(flow.state(Scope.CLUSTER)).isEqualTo(other.state(Scope.CLUSTER));
  }

  @Test
  void mistypedStartSnapshotIsAFailureThatNamesTheProperty() {
    ScanTables.orders(warehouse, "orders", 1);
    flow.set("scan-mode", "CHANGELOG").set("start-from", "SNAPSHOT").set("start-snapshot-id", 42);

    assertThat(flow.failure())
        .contains("snapshot 42", "Start Snapshot ID")
        .doesNotContain("rolled back");
  }

  @Test
  void eachTableAndRefHasItsOwnPosition() {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    table.manageSnapshots().createBranch("audit", table.currentSnapshot().snapshotId()).commit();
    ScanTables.append(table, 10, 20);
    ScanTables.orders(warehouse, "other", 3);
    flow.set("scan-mode", "INCREMENTAL").set("table-name", "${t}").set("snapshot-ref", "${ref}");
    var triggers =
        List.of(
            Map.of("t", "orders", "ref", "main"),
            Map.of("t", "orders", "ref", "audit"),
            Map.of("t", "other", "ref", "main"));

    assertThat(triggers.stream().map(trigger -> ids(flow.send(trigger).run()).size()))
        .containsExactly(20, 10, 30);
    assertThat(triggers).allMatch(trigger -> flow.send(trigger).run().isEmpty());
  }

  @Test
  void expiredPositionIsAFailureThatSaysHowToGoOn() {
    Table table = following("INCREMENTAL");
    ScanTables.append(table, 10, 20);
    ScanTables.append(table, 20, 30);
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(flow.failure()).contains("expired", "clear the processor's state");
    assertThat(ids(flow.state(Scope.CLUSTER, Map.of()).send(Map.of()).run())).hasSize(30);
  }

  @Test
  void rollbackIsAFailure() {
    Table table = following("INCREMENTAL");
    long first = table.currentSnapshot().snapshotId();
    ScanTables.append(table, 10, 20);
    flow.run();
    table.manageSnapshots().rollbackTo(first).commit();

    assertThat(flow.failure()).contains("rolled back", "clear the processor's state");
  }

  @Test
  void recreatedTableIsAFailure() {
    following("INCREMENTAL");
    warehouse.catalog().dropTable(TableIdentifier.of("sales", "orders"));
    ScanTables.orders(warehouse, "orders", 1);

    assertThat(flow.failure()).contains("created again", "clear the processor's state");
  }

  @Test
  void opensStateOfVersionOneAndRefusesAnUnknownVersion() {
    Table table = following("INCREMENTAL");
    String key = flow.state(Scope.CLUSTER).keySet().iterator().next();
    long position = ScanTables.append(table, 10, 20);
    long last = ScanTables.append(table, 20, 30);
    String json =
        """
        {"version":1,"table":"sales.orders","position":{"snapshotId":%d},"node":"n","updatedMillis":1,
         "scan":{"id":"earlier","settings":"other","plan":"p","released":"0-1,3-3",
          "request":{"namespace":"sales","table":"orders","mode":"INCREMENTAL","zone":"UTC",
           "startFrom":"NOW","onRowChanges":"FAIL","bindings":{}},
          "scope":{"tableUuid":"","snapshotId":%d,"schemaId":0,"splitSize":1,"commits":true,
           "after":%1$d,"partial":false}}}
        """
            .formatted(position, last);

    assertThat(key).matches("position\\.main@[-0-9a-f]{36}");
    assertThat(ids(flow.state(Scope.CLUSTER, Map.of(key, json)).run()))
        .isEqualTo(ScanTables.ids(20, 30));
    assertThat(flow.warnings())
        .singleElement()
        .asString()
        .contains("scan earlier", "the 3 splits that were already sent on");
    flow.state(Scope.CLUSTER, Map.of(key, json.replace("\"version\":1", "\"version\":2")));
    assertThat(flow.failure()).contains("has version 2");
  }

  /** A table with ids 0 to 9, which the processor has read. */
  private Table following(String mode) {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    assertThat(ids(flow.set("scan-mode", mode).run())).hasSize(10);
    return table;
  }
}
