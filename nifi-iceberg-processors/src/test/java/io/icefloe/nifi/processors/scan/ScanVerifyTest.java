package io.icefloe.nifi.processors.scan;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.processor.VerifiableProcessor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ScanVerifyTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final ScanFlow flow = ScanFlow.scan(warehouse);

  @Test
  void showsTheTableTheSplitsAndWhatTheFilterPrunesWithoutReadingOrStoring() {
    ScanTables.orders(warehouse, "orders", 4);
    flow.set("scan-mode", "INCREMENTAL")
        .set("filter", "ID >= :n")
        .set("split-key", "id")
        .set("split-count", 3);

    List<String> steps = verify(flow, Map.of("n", "10"));

    assertThat(steps).hasSize(6).allMatch(step -> step.startsWith("SUCCESSFUL"));
    assertThat(String.join("\n", steps))
        .contains(
            "id long, note string",
            "the rows of snapshot",
            "in 3 splits",
            "[..., 20), [20, 30), [30, ...)",
            ">= 10",
            "skips 1 of 4 data files",
            "avro");
    assertThat(flow.catalog.opened).isEmpty();
    assertThat(flow.state(Scope.CLUSTER)).isEmpty();
  }

  @Test
  void plansFromTheStoredPosition() {
    Table table = ScanTables.orders(warehouse, "orders", 2);
    long position = table.currentSnapshot().snapshotId();
    ScanFlow list =
        new ScanFlow(ListIcebergSplits.class, warehouse).set("scan-mode", "INCREMENTAL");
    list.run();
    ScanTables.append(table, 20, 30);

    assertThat(String.join("\n", verify(list, Map.of())))
        .contains("after snapshot " + position, "1 data file (");
    assertThat(list.run()).hasSize(1);
  }

  @Test
  void failedStepSaysWhatToChange() {
    ScanTables.orders(warehouse, "orders", 0);
    Runners.register(flow.runner, warehouse);

    assertThat(verify(flow.set("table-name", "order"), Map.of()).get(0))
        .startsWith("FAILED")
        .contains("orders");
    assertThat(verify(flow.set("table-name", "orders").set("columns", "nope"), Map.of()).get(0))
        .startsWith("FAILED")
        .contains("nope", "id, note");
  }

  @Test
  void fetchChecksTheCatalogAndTheTableThatAttributesName() {
    ScanTables.orders(warehouse, "orders", 0);
    ScanFlow fetch =
        new ScanFlow(FetchIcebergSplit.class, warehouse)
            .service("record-writer", new JsonRecordSetWriter());

    assertThat(verify(fetch, Map.of()).get(0)).startsWith("SUCCESSFUL").contains("1 namespace");
    assertThat(verify(fetch, Map.of("iceberg.namespace", "sales", "iceberg.table", "orders")))
        .allMatch(step -> step.startsWith("SUCCESSFUL"))
        .anyMatch(step -> step.contains("application/json"));
  }

  @Test
  void namesTheColumnsThatAvroReaderWouldChangeAndTheSettingThatKeepsThem() {
    Schema schema =
        new Schema(
            optional(1, "at", Types.TimeType.get()),
            optional(2, "local", Types.TimestampType.withoutZone()),
            optional(3, "instant", Types.TimestampType.withZone()));
    warehouse.create("orders", schema, PartitionSpec.unpartitioned(), Map.of());

    assertThat(String.join("\n", verify(flow, Map.of())))
        .contains("would change the values of at, local.", "PutDatabaseRecord", "Text times");
    assertThat(verify(flow.set("type-mapping", "TEXT_TIMES"), Map.of()))
        .noneMatch(step -> step.contains("AvroReader"));
    flow.set("type-mapping", "NATIVE").service("record-writer", new AvroRecordSetWriter());
    assertThat(String.join("\n", verify(flow, Map.of())))
        .contains("would change the values of at.");
  }

  private static List<String> verify(ScanFlow flow, Map<String, String> attributes) {
    return ((VerifiableProcessor) flow.runner.getProcessor())
        .verify(flow.runner.getProcessContext(), flow.runner.getLogger(), attributes).stream()
            .map(result -> result.getOutcome() + " " + result.getExplanation())
            .toList();
  }
}
