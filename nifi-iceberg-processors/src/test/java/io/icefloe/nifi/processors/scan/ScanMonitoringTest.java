package io.icefloe.nifi.processors.scan;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Ticker;
import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.apache.commons.lang3.reflect.FieldUtils;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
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

  @Test
  void aNameWithADotIsCountedAsTheWritingProcessorsSpellIt() {
    bytesOfNewTable("eu.orders", 1);
    ScanFlow list = new ScanFlow(ListIcebergSplits.class, warehouse).set("table-name", "eu.orders");
    ScanFlow fetch = new ScanFlow(FetchIcebergSplit.class, warehouse);
    fetch.runner.enqueue(list.run().get(0).toByteArray());
    fetch.run();

    String table = TableAddress.label(list.runner.getProcessContext(), Map.of());
    assertThat(list.runner.getCounterValue("Splits Planned: " + table)).isEqualTo(1);
    assertThat(list.runner.getCounterValue("Splits Released: " + table)).isEqualTo(1);
    assertThat(fetch.runner.getCounterValue("Splits Fetched: " + table)).isEqualTo(1);
    assertThat(fetch.runner.getCounterValue("Records Read: " + table)).isEqualTo(10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aFetchThatFailsForFiveMinutesBecomesAnError(boolean withAttributes) throws Exception {
    bytesOfNewTable("eu.orders", 1);
    MockFlowFile split =
        new ScanFlow(ListIcebergSplits.class, warehouse)
            .set("table-name", "eu.orders")
            .run()
            .get(0);
    TestRunner fetch = new ScanFlow(FetchIcebergSplit.class, warehouse).runner;
    Runners.register(fetch, warehouse);
    FaultInjectingCatalog catalog = new FaultInjectingCatalog(fetch);
    fetch.setProperty("catalog-service", catalog.getIdentifier());
    catalog.crashAt(0);
    AtomicLong nanos = new AtomicLong();
    Ticker clock =
        new Ticker() {
          @Override
          public long read() {
            return nanos.get();
          }
        };
    FieldUtils.writeField(
        FieldUtils.readField(fetch.getProcessor(), "backoff", true), "clock", clock, true);

    fetch.enqueue(split.toByteArray(), withAttributes ? split.getAttributes() : Map.of());
    fetch.run(1, false, true);
    assertThat(fetch.getLogger().getErrorMessages()).isEmpty();
    nanos.set(TimeUnit.MINUTES.toNanos(5));
    fetch.run(1, true, false);
    assertThat(fetch.getLogger().getErrorMessages()).hasSize(1);
    fetch.assertQueueNotEmpty();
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
