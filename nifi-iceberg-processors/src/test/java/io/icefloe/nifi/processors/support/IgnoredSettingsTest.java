package io.icefloe.nifi.processors.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.processors.testing.Verification;
import io.icefloe.nifi.testing.Warehouse;
import org.apache.nifi.processor.Processor;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class IgnoredSettingsTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          write-mode=OVERWRITE; overwrite-filter=id = 1 | Overwrite Filter is set to "id = 1", but is ignored unless Overwrite Scope is Filter.
          overwrite-filter=id = | unless Overwrite Scope is Filter and Write Mode is Overwrite.
          overwrite-scope=PARTITIONS | Overwrite Scope is set to "Partitions", but is ignored unless Write Mode is Overwrite.
          write-mode=UPSERT; key-columns=id; operation-field=op | ignored unless Change Format is Field.
          partition-by=region | Partition By is set to "region", but is ignored unless Create Table is true.
          table-property.owner=me | table-property.owner is ignored
          max-invalid-records=5; max-invalid-percent=1 | Max Invalid Records is ignored
          write-mode=UPSERT; key-columns=id; changelog-order=WAIT; batch-by=QUEUE | no scan waits
          region=eu | "region" is ignored, because no Overwrite Filter uses :region.
          write-mode=OVERWRITE; overwrite-scope=FILTER; overwrite-filter=note = ':r'; r=eu | "r" is ignored
          """)
  void putStaysValidButVerifyFails(String settings, String words) {
    PutFlow flow = new PutFlow(warehouse.folder());
    flow.create(PutFlow.FLAT, 2);
    Verification.set(flow.runner, settings);

    assertThat(flow.isValid()).isTrue();
    assertThat(IgnoredSettings.ofPut(flow.runner.getProcessContext())).hasSize(1);
    assertThat(Verification.steps(flow.runner).get(0)).startsWith("FAILED Ignored").contains(words);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "snapshot-property.by=me; overwrite-scope=TABLE; batch-by=FRAGMENTS; batch-max-wait=1 min",
        "create-table=true; table-property.owner=me; sort-by=id",
        "write-mode=OVERWRITE; overwrite-scope=FILTER; overwrite-filter=id IN (:a, $b); a=1; b=2",
        "write-mode=OVERWRITE; overwrite-scope=FILTER; overwrite-filter=${filter}; a=1",
        "write-mode=OVERWRITE; overwrite-scope=FILTER; a=1; overwrite-filter={\"logicalType\": \"not\","
            + " \"sub\": [{\"field\": \"id\", \"operator\": \"in\", \"threshold\": [2, \":a\"]}]}"
      })
  void settingsThatApplyOrCannotMisleadAreNotReported(String settings) {
    PutFlow flow = new PutFlow(warehouse.folder());
    Verification.set(flow.runner, settings);

    assertThat(IgnoredSettings.ofPut(flow.runner.getProcessContext())).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ScanIceberg | scan-mode=INCREMENTAL; max-records=5 | Max Records is set to "5", but is ignored unless Scan Mode is Full.
          ScanIceberg | scan-mode=CHANGELOG; as-of-time=2024-03-01 | As of Time is set
          ScanIceberg | scan-mode=INCREMENTAL; start-snapshot-id=1 | unless Start From is Snapshot.
          ScanIceberg | filter=id > :low; low=1; high=2 | "high" is ignored, because no Filter uses :high.
          ListIcebergSplits | split-count=4 | unless Split Key is set.
          ListIcebergSplits | day=2024-03-01 | "day" is ignored
          MaintainIceberg | operation=EXPIRE_SNAPSHOTS; filter=id = 1 | unless Operation is Compact or Routine.
          MaintainIceberg | operation=EXPIRE_SNAPSHOTS; as-of-time=2024-03-01 | unless Operation is Rollback.
          MaintainIceberg | day=2024-03-01 | "day" is ignored
          """)
  void othersStillRunButWarnOnceAndFailVerify(String type, String settings, String words)
      throws ClassNotFoundException {
    ScanTables.orders(warehouse, "orders", 1);
    ScanFlow flow =
        new ScanFlow(
            Class.forName(ScanIceberg.class.getPackageName() + "." + type)
                .asSubclass(Processor.class),
            warehouse);
    Verification.set(flow.runner, settings);

    flow.runner.run(2);

    assertThat(flow.routed("success")).isNotEmpty();
    assertThat(flow.warnings()).singleElement().asString().contains(words);
    assertThat(Verification.steps(flow.runner).get(0)).startsWith("FAILED Ignored").contains(words);
  }
}
