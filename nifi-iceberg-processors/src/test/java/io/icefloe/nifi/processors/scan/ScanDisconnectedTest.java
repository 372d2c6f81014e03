package io.icefloe.nifi.processors.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.processors.testing.Verification;
import io.icefloe.nifi.testing.Warehouse;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

/** NiFi serves a disconnected node its local state in the place of the cluster's. */
class ScanDisconnectedTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();

  @ParameterizedTest
  @MethodSource("followers")
  void triggeredScanWaitsAndThenReadsOnlyWhatIsNew(Class<? extends Processor> type, String mode) {
    Table table = ScanTables.orders(warehouse, "orders", 3);
    ScanFlow flow =
        new ScanFlow(type, warehouse).inCluster().set("scan-mode", mode).set("split-size", "1 B");
    assertThat(flow.send(Map.of()).run()).hasSize(3);
    ScanTables.append(table, 30, 40);
    Map<String, String> position = flow.state(Scope.CLUSTER);

    disconnect(flow).state(Scope.CLUSTER, Map.of());

    assertThat(flow.send(Map.of()).run()).isEmpty();
    assertThat(flow.runner.getQueueSize().getObjectCount()).isEqualTo(1);
    assertThat(flow.state(Scope.CLUSTER)).isEmpty();
    assertThat(flow.warnings())
        .singleElement()
        .asString()
        .contains("disconnected from its cluster");
    assertThat(Verification.steps(flow.runner).get(0))
        .startsWith("FAILED")
        .contains("disconnected");

    assertThat(flow.inCluster().state(Scope.CLUSTER, position).run()).hasSize(1);
    assertThat(flow.routed("original")).hasSize(1);
  }

  static Stream<Object[]> followers() {
    return Stream.of(ScanIceberg.class, ListIcebergSplits.class)
        .flatMap(
            type -> Stream.of("INCREMENTAL", "CHANGELOG").map(mode -> new Object[] {type, mode}));
  }

  @Test
  void nodeThatStartedWithoutFindingItsClusterWaits() {
    ScanTables.orders(warehouse, "orders", 1);
    ScanFlow flow = ScanFlow.scan(warehouse).inCluster().set("scan-mode", "INCREMENTAL");
    flow.runner.setConnected(false);

    assertThat(flow.send(Map.of()).run()).isEmpty();

    assertThat(flow.runner.getQueueSize().getObjectCount()).isEqualTo(1);
    flow.runner.getStateManager().assertStateNotSet(Scope.CLUSTER);
  }

  @ParameterizedTest
  @CsvSource({"INCREMENTAL, true", "INCREMENTAL, false", "FULL, false"})
  void scanThatIsDisconnectedMidwayGoesOnAfterARestartWithEachRowOnce(
      String mode, boolean triggered) {
    ScanTables.orders(warehouse, "orders", 4);
    ScanFlow flow = ScanFlow.scan(warehouse).inCluster().fileByFile().set("scan-mode", mode);
    flow.runner.setPrimaryNode(true);
    List<Map<String, String>> atDisconnection = new ArrayList<>();
    flow.atFile(3, () -> atDisconnection.add(disconnect(flow).state(Scope.CLUSTER)));

    List<MockFlowFile> all = new ArrayList<>((triggered ? flow.send(Map.of()) : flow).run());

    assertThat(all).hasSizeBetween(1, 3);
    assertThat(atDisconnection).containsExactly(flow.state(Scope.CLUSTER));
    ScanFlow restarted = disconnect(flow.restarted().inCluster());
    restarted.runner.setPrimaryNode(true);
    assertThat((triggered ? restarted.send(Map.of()) : restarted).run()).isEmpty();

    all.addAll(restarted.inCluster().run());
    ScanFlow.assertOneScan(all);
    assertThat(ScanFlow.ids(all)).isEqualTo(ScanTables.ids(0, 40));
  }

  @Test
  void triggeredFullScanNeedsNoClusterAndRuns() {
    ScanTables.orders(warehouse, "orders", 2);
    ScanFlow flow = disconnect(ScanFlow.scan(warehouse).inCluster());

    assertThat(ScanFlow.ids(flow.send(Map.of()).run())).isEqualTo(ScanTables.ids(0, 20));
    flow.runner.getStateManager().assertStateNotSet(Scope.CLUSTER);
  }

  private static ScanFlow disconnect(ScanFlow flow) {
    flow.runner.setConnected(false);
    flow.runner.setClustered(false);
    return flow;
  }
}
