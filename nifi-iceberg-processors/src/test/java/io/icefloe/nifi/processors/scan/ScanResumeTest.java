package io.icefloe.nifi.processors.scan;

import static io.icefloe.nifi.processors.testing.ScanFlow.assertOneScan;
import static io.icefloe.nifi.processors.testing.ScanFlow.ids;
import static io.icefloe.nifi.processors.testing.ScanFlow.records;
import static io.icefloe.nifi.processors.testing.ScanFlow.values;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ScanResumeTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final ScanFlow flow = ScanFlow.scan(warehouse);

  private static final Runnable OUTAGE =
      () -> {
        throw new UncheckedIOException(new ConnectException("Connection refused"));
      };

  @Test
  void restartResumesTheSameSnapshotPlanAndIdentifier() {
    Table table = ScanTables.orders(warehouse, "orders", 4);
    List<MockFlowFile> before = flow.fileByFile().atFile(3, flow.runner::unSchedule).run();
    ScanTables.upsert(table, 35, "later");
    table.updateSchema().renameColumn("id", "order_id").commit();

    ScanFlow next = flow.restarted().set("read-threads", 2);
    List<MockFlowFile> after = next.run();

    assertThat(before).hasSize(2);
    assertWhole(40, before, after);
    assertThat(records(after)).noneMatch(record -> record.get("note").toString().equals("later"));
    assertThat(next.catalog.opened).hasSize(2);
    assertThat(flow.errors()).isEmpty();
  }

  @Test
  void stoppedScanLeavesItsFlowFileQueuedAndResumesWithItAfterARestart() {
    ScanTables.orders(warehouse, "orders", 3);
    flow.runner.setIncomingConnection(true);
    MockFlowFile input = flow.runner.enqueue("");
    List<MockFlowFile> before = flow.fileByFile().atFile(2, flow.runner::unSchedule).run();
    flow.runner.assertQueueNotEmpty();

    ScanFlow next = flow.restarted().send(input);

    assertWhole(30, before, next.run());
    assertThat(next.routed("original")).hasSize(1);
  }

  @Test
  void splitThatIsRepeatedAfterACrashIsTheSameToTheByte() {
    ScanTables.orders(warehouse, "orders", 3);
    Map<String, String> atCrash = new HashMap<>();
    flow.fileByFile().set("split-key", "note").set("split-count", 3);
    List<MockFlowFile> first =
        flow.atFile(1, () -> atCrash.putAll(flow.state(Scope.CLUSTER))).run();

    List<MockFlowFile> again = flow.restarted().state(Scope.CLUSTER, atCrash).run();

    assertThat(values(again, "filename")).isEqualTo(values(first, "filename"));
    assertThat(again.stream().map(MockFlowFile::toByteArray))
        .containsExactlyElementsOf(first.stream().map(MockFlowFile::toByteArray).toList());
    assertThat(atCrash.toString()).hasSizeLessThan(600);
  }

  @Test
  void backPressurePausesAScanAndPutsItsFlowFileBack() {
    ScanTables.orders(warehouse, "orders", 4);
    flow.fileByFile()
        .send(Map.of())
        .start()
        .atFile(2, () -> flow.runner.setRelationshipUnavailable("success"));

    List<MockFlowFile> before = flow.trigger();
    assertThat(before).hasSize(2);
    assertThat(flow.trigger()).isEmpty();
    flow.runner.assertQueueNotEmpty();
    flow.runner.setRelationshipAvailable("success");

    assertWhole(40, before, flow.trigger());
    assertThat(flow.catalog.opened).hasSize(4);
    assertThat(flow.routed("original")).hasSize(1);
  }

  @Test
  void withoutInputOneTriggerOutlastsBriefBackPressure() {
    ScanTables.orders(warehouse, "orders", 3);
    List<Integer> openedWhileFull = new ArrayList<>();
    Runnable drain =
        () -> {
          openedWhileFull.add(flow.catalog.opened.size());
          flow.runner.setRelationshipAvailable("success");
        };
    flow.fileByFile()
        .atFile(
            1,
            () -> {
              flow.runner.setRelationshipUnavailable("success");
              CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS).execute(drain);
            });

    assertWhole(30, flow.run());
    assertThat(openedWhileFull).containsExactly(1);
  }

  @Test
  void outageLeavesTheFlowFileQueuedWhileOtherTablesFlow() {
    ScanTables.orders(warehouse, "orders", 3);
    ScanTables.orders(warehouse, "other", 1);
    flow.fileByFile()
        .set("table-name", "${t}")
        .send(Map.of("t", "orders"))
        .start()
        .atFile(2, OUTAGE);

    List<MockFlowFile> before = flow.trigger();
    assertThat(flow.routed("failure")).isEmpty();
    assertThat(flow.warnings())
        .singleElement()
        .asString()
        .contains("sales.orders: ", "Connection refused");
    flow.catalog.onLoad = table -> (table.equals("orders") ? OUTAGE : (Runnable) () -> {}).run();
    flow.send(Map.of("t", "other"));
    List<MockFlowFile> meanwhile =
        Stream.of(flow.trigger(), flow.trigger()).flatMap(List::stream).toList();
    assertThat(values(meanwhile, "iceberg.table")).containsExactly("other");
    flow.catalog.onLoad = table -> {};

    assertWhole(30, before, flow.run());
  }

  @Test
  void failedFlowFileThatIsSentAgainResumesItsScan() throws IOException {
    Table table = ScanTables.orders(warehouse, "orders", 2);
    List<DataFile> files = new ArrayList<>();
    table.currentSnapshot().addedDataFiles(table.io()).forEach(files::add);
    Path missing = Path.of(files.get(1).path().toString());
    Path aside = Files.move(missing, missing.resolveSibling("aside"));
    List<MockFlowFile> before = flow.fileByFile().send(Map.of()).run();
    MockFlowFile failed = flow.routed("failure").get(0);
    assertThat(failed.getAttribute("iceberg.error")).contains(missing.getFileName().toString());
    Files.move(aside, missing);

    assertWhole(20, before, flow.send(failed).run());
    flow.routed("original").get(0).assertAttributeNotExists("iceberg.error");
  }

  @Test
  void lastingFaultWithoutInputSaysHowToBeginAgain() {
    ScanTables.orders(warehouse, "orders", 2);
    Runnable corrupt =
        () -> {
          throw new IllegalStateException("not a Parquet file");
        };

    List<MockFlowFile> before = flow.fileByFile().atFile(2, corrupt).run();

    assertThat(flow.errors())
        .singleElement()
        .asString()
        .contains("not a Parquet file", "clear the processor's state");
    assertWhole(20, before, flow.run());
  }

  @Test
  void forgetsTheScanOfAFlowFileThatNeverCameBack() {
    ScanTables.orders(warehouse, "orders", 1);
    String entry = "{\"version\":1,\"table\":\"sales.orders\",\"updatedMillis\":%d}";
    flow.state(
        Scope.LOCAL,
        Map.of(
            "scan.old",
            entry.formatted(1),
            "scan.recent",
            entry.formatted(System.currentTimeMillis())));

    flow.send(Map.of()).run();

    assertThat(flow.state(Scope.LOCAL)).containsOnlyKeys("scan.recent");
  }

  @Test
  void flowFileThatLoopsBackFromOriginalBeginsANewScanEvenIfItsStateIsLeft() {
    ScanTables.orders(warehouse, "orders", 2);
    Map<String, String> left = new HashMap<>();
    List<MockFlowFile> first =
        flow.fileByFile()
            .send(Map.of())
            .atFile(2, () -> left.putAll(flow.state(Scope.LOCAL)))
            .run();

    List<MockFlowFile> second =
        flow.state(Scope.LOCAL, left).send(flow.routed("original").get(0)).run();

    assertWhole(20, second);
    assertThat(values(second, "fragment.identifier"))
        .doesNotContainAnyElementsOf(values(first, "fragment.identifier"));
  }

  @Test
  void changedSettingsBeginANewScanAndSaySo() {
    ScanTables.orders(warehouse, "orders", 3);
    List<MockFlowFile> before = flow.fileByFile().atFile(2, flow.runner::unSchedule).run();

    List<MockFlowFile> after = flow.set("filter", "id < 20").run();

    assertWhole(20, after);
    String abandoned = before.get(0).getAttribute("fragment.identifier");
    assertThat(values(after, "fragment.identifier")).doesNotContain(abandoned);
    assertThat(flow.warnings())
        .singleElement()
        .asString()
        .contains(abandoned, "settings have changed");
  }

  @Test
  void expressionsAreEvaluatedOnceForAScan() {
    ScanTables.orders(warehouse, "orders", 3);
    flow.fileByFile()
        .set("filter", "note <> '${UUID()}' AND note <> :other")
        .set("other", "${UUID()}");

    List<MockFlowFile> before = flow.atFile(2, flow.runner::unSchedule).run();

    assertWhole(30, before, flow.restarted().run());
  }

  @Test
  void longFilterStaysOutOfTheStateAndStillResumes() {
    ScanTables.orders(warehouse, "orders", 3);
    String list = ScanTables.ids(0, 10_000).toString().replace('[', '(').replace(']', ')');

    List<MockFlowFile> before =
        flow.fileByFile().set("filter", "id IN " + list).atFile(2, flow.runner::unSchedule).run();

    assertThat(flow.state(Scope.CLUSTER).toString()).hasSizeLessThan(600);
    assertWhole(30, before, flow.restarted().run());
  }

  @Test
  void expiredSnapshotBeginsANewScan() {
    Table table = ScanTables.orders(warehouse, "orders", 2);
    flow.fileByFile().atFile(2, flow.runner::unSchedule).run();
    ScanTables.append(table, 20, 30);
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertWhole(30, flow.run());
    assertThat(flow.warnings()).singleElement().asString().contains("snapshot is gone");
  }

  @Test
  void stateProviderThatFailsHoldsTheScanAndRepeatsNothing() {
    ScanTables.orders(warehouse, "orders", 3);
    var provider = flow.runner.getStateManager();
    provider.setFailOnStateSet(Scope.CLUSTER, true);
    assertThat(flow.fileByFile().run()).isEmpty();
    provider.setFailOnStateSet(Scope.CLUSTER, false);

    List<MockFlowFile> before =
        flow.atFile(2, () -> provider.setFailOnStateSet(Scope.CLUSTER, true)).run();
    provider.setFailOnStateSet(Scope.CLUSTER, false);

    assertThat(before).hasSize(2);
    assertWhole(30, before, flow.run());
  }

  @Test
  void newPrimaryNodeFinishesTheScanOfTheOldOne() {
    ScanTables.orders(warehouse, "orders", 3);
    flow.inCluster();
    flow.runner.setPrimaryNode(true);

    List<MockFlowFile> before =
        flow.fileByFile().atFile(2, () -> flow.runner.setPrimaryNode(false)).run();

    assertThat(before).hasSizeBetween(1, 2);
    assertWhole(30, before, flow.restarted().run());
  }

  @ParameterizedTest
  @CsvSource({"max-record-rate, 1", "max-data-rate, 1 B"})
  void rateHoldsAScanBackButNotItsStop(String property, String rate) {
    ScanTables.append(ScanTables.orders(warehouse, "orders", 0), 0, 300);
    flow.atFile(
        1,
        () ->
            CompletableFuture.delayedExecutor(500, TimeUnit.MILLISECONDS)
                .execute(flow.runner::unSchedule));

    assertThat(flow.set(property, rate).run()).isEmpty();
    assertThat(flow.errors()).isEmpty();
    assertThat(ids(flow.set(property, rate.replace("1", "10000000")).run())).hasSize(300);
  }

  @Test
  @Tag("full")
  void stopDoesNotWaitForStorageThatHangs() {
    ScanTables.orders(warehouse, "orders", 2);
    CountDownLatch answer = new CountDownLatch(1);
    flow.fileByFile()
        .atFile(
            2,
            () -> {
              flow.runner.unSchedule();
              Uninterruptibles.awaitUninterruptibly(answer);
            });

    List<MockFlowFile> before = flow.run();
    answer.countDown();

    assertWhole(20, before, flow.restarted().run());
  }

  @SafeVarargs
  private static void assertWhole(int rows, List<MockFlowFile>... runs) {
    List<MockFlowFile> all = Stream.of(runs).flatMap(List::stream).toList();
    assertThat(runs[0]).isNotEmpty();
    assertOneScan(all);
    assertThat(ids(all)).isEqualTo(ScanTables.ids(0, rows));
  }
}
