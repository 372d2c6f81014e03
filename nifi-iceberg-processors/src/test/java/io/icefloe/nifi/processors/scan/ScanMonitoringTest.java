package io.icefloe.nifi.processors.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The counters and error codes that an operator watches on the reading processors. */
class ScanMonitoringTest {
  private static final String CODE = "iceberg.error.code";

  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private long ordersBytes;
  private long refundsBytes;

  @BeforeEach
  void createTables() {
    ordersBytes = bytesOfNewTable("orders", 3);
    refundsBytes = bytesOfNewTable("refunds", 1);
  }

  @Test
  void scanCountsInAllAndForEachTable() {
    ScanFlow scan = overBothTables(ScanFlow.scan(warehouse));
    assertThat(counts(scan, "Splits Planned")).containsExactly(4L, 3L, 1L);
    assertThat(counts(scan, "Splits Released")).containsExactly(4L, 3L, 1L);
    assertRowsCounted(scan);
  }

  @Test
  void listAndFetchCountInAllAndForEachTable() {
    ScanFlow list = overBothTables(new ScanFlow(ListIcebergSplits.class, warehouse));
    assertThat(counts(list, "Splits Planned")).containsExactly(4L, 3L, 1L);
    assertThat(counts(list, "Splits Released")).containsExactly(4L, 3L, 1L);

    ScanFlow fetch = new ScanFlow(FetchIcebergSplit.class, warehouse);
    list.routed("success").forEach(split -> fetch.runner.enqueue(split.toByteArray()));
    fetch.runner.run(4);
    assertThat(counts(fetch, "Splits Fetched")).containsExactly(4L, 3L, 1L);
    assertRowsCounted(fetch);
  }

  @ParameterizedTest
  @ValueSource(classes = {ScanIceberg.class, ListIcebergSplits.class})
  void aFailedTriggerGetsACodeThatALaterSuccessRemoves(Class<? extends Processor> type) {
    ScanFlow flow = new ScanFlow(type, warehouse).set("table-name", "missing");
    Runners.register(flow.runner, warehouse);
    flow.failure();
    assertThat(ScanFlow.values(flow.routed("failure"), CODE)).containsExactly("NOT_FOUND");

    flow.set("table-name", "orders").set("columns", "missing").failure();
    assertThat(ScanFlow.values(flow.routed("failure"), CODE)).containsExactly("BAD_SETTING");

    flow.set("columns", "id").send(Map.of(CODE, "BAD_SETTING")).run();
    assertThat(ScanFlow.values(flow.routed("success"), CODE)).containsOnlyNulls();
    assertThat(ScanFlow.values(flow.routed("original"), CODE)).containsOnlyNulls();
  }

  @Test
  void aFailedDescriptorGetsACodeThatALaterSuccessRemoves() {
    MockFlowFile split = new ScanFlow(ListIcebergSplits.class, warehouse).run().get(0);
    ScanFlow fetch = new ScanFlow(FetchIcebergSplit.class, warehouse);
    Runners.register(fetch.runner, warehouse);
    fetch.runner.enqueue(split.toByteArray(), Map.of(CODE, "NOT_FOUND"));
    assertThat(ScanFlow.values(fetch.run(), CODE)).containsOnlyNulls();

    warehouse.catalog().dropTable(TableIdentifier.of(Warehouse.NAMESPACE, "orders"));
    fetch.runner.enqueue(split.toByteArray());
    fetch.runner.enqueue("not a descriptor");
    fetch.runner.run(2);
    assertThat(ScanFlow.values(fetch.routed("failure"), CODE))
        .containsExactly("NOT_FOUND", "BAD_CONTENT");
  }

  private long bytesOfNewTable(String name, int files) {
    return Long.parseLong(
        ScanTables.orders(warehouse, name, files)
            .currentSnapshot()
            .summary()
            .get("total-files-size"));
  }

  private static ScanFlow overBothTables(ScanFlow flow) {
    flow.set("split-size", "1 B").set("table-name", "${table}");
    flow.send(Map.of("table", "orders")).send(Map.of("table", "refunds")).runner.run(2);
    return flow;
  }

  private void assertRowsCounted(ScanFlow flow) {
    assertThat(counts(flow, "Records Read")).containsExactly(40L, 30L, 10L);
    assertThat(counts(flow, "Data File Bytes Read"))
        .containsExactly(ordersBytes + refundsBytes, ordersBytes, refundsBytes);
  }

  private static List<Long> counts(ScanFlow flow, String counter) {
    return Stream.of("", ": sales.orders", ": sales.refunds")
        .map(table -> flow.runner.getCounterValue(counter + table))
        .toList();
  }
}
