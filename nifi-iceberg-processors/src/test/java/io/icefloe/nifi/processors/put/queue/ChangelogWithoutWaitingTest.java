package io.icefloe.nifi.processors.put.queue;

import static io.icefloe.nifi.processors.testing.ScanFlow.values;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Changelog scans of sales.orders reach an upsert that does not wait for any, as by default. */
class ChangelogWithoutWaitingTest {
  private Table source;
  private Table copy;
  private ScanFlow scan;
  private TestRunner put;

  @BeforeEach
  void setUp(@TempDir Path folder) {
    Warehouse warehouse = new Warehouse(folder);
    source = ScanTables.orders(warehouse, "orders", 1);
    copy = ScanTables.orders(warehouse, "copy", 0);
    scan = ScanFlow.scan(warehouse).set("scan-mode", "CHANGELOG");
    scan.set("filter", "note NOT LIKE '%hidden'");
    put = TestRunners.newTestRunner(PutIceberg.class);
    Runners.register(put, warehouse);
    put.setProperty("table-name", "copy");
    put.setProperty("write-mode", "UPSERT");
    put.setProperty("key-columns", "id");
    put.setProperty("change-format", "FIELD");
  }

  @Test
  void flowThatDropsScansGoesOnWithoutAWord() {
    scan.run();
    deliver(upsert(50, "first"));
    upsert(51, "dropped");
    deliver(upsert(50, "second"));

    assertThat(notes()).containsExactly("second");
    assertThat(errors()).isEmpty();
    assertThat(warnings()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"1 B", "1 MB"})
  void overtakenScanIsAppliedWithAWarningAndLeavesTheNumber(String splitSize) {
    deliver(scan.set("split-size", splitSize).run());
    ScanTables.append(source, 50, 51);
    ScanTables.append(source, 51, 52);
    List<MockFlowFile> older = scan.run();
    deliver(upsert(60, "newer"));

    deliver(older);

    assertThat(Warehouse.rows(copy)).containsExactlyInAnyOrderElementsOf(Warehouse.rows(source));
    assertThat(errors()).isEmpty();
    assertThat(warnings())
        .singleElement()
        .asString()
        .contains("sales.copy", "scan 2 is being applied after", "Changelog Order to Wait");
    assertThat(copy.properties().values()).anyMatch(value -> value.endsWith("scan=3,after=2"));
  }

  @Test
  void scansThatAreSentAgainRebuildATableThatWasRolledBack() {
    deliver(scan.run());
    copy.refresh();
    long first = copy.currentSnapshot().snapshotId();
    List<List<MockFlowFile>> scans = List.of(upsert(3, "second"), upsert(3, "third"));
    scans.forEach(this::deliver);
    scans.forEach(this::deliver);
    assertThat(warnings()).as("of plain replays").isEmpty();
    copy.refresh();
    copy.manageSnapshots().rollbackTo(first).commit();

    scans.forEach(this::deliver);

    assertThat(Warehouse.rows(copy)).containsExactlyInAnyOrderElementsOf(Warehouse.rows(source));
    assertThat(errors()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"WARN", "FAIL"})
  void scanWithoutRowsCommitsNothingAndOvertakesNothing(String order) {
    put.setProperty("changelog-order", order);
    deliver(scan.set("split-size", "1 B").run());
    List<MockFlowFile> older = upsert(3, "older");
    List<MockFlowFile> oneEmpty = upsert(50, "hidden");
    ScanTables.upsert(source, 51, "hidden");
    List<MockFlowFile> severalEmpty = upsert(52, "hidden");
    assertThat(severalEmpty).hasSizeGreaterThan(1);
    String before = metadataFile();

    deliver(oneEmpty);
    deliver(severalEmpty);
    assertThat(metadataFile()).isEqualTo(before);
    deliver(older);

    assertThat(notes()).contains("older");
    assertThat(errors()).isEmpty();
    assertThat(warnings()).isEmpty();
  }

  @Test
  void failureOfAnOvertakenScanRecommendsWaiting() {
    put.setProperty("changelog-order", "FAIL");
    List<MockFlowFile> first = scan.run();
    deliver(upsert(3, "newer"));

    deliver(first);

    assertThat(notes()).containsExactly("newer");
    assertThat(errors()).singleElement().asString().contains("Changelog Order to Wait");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void scanThatIsCommittedInPartsGetsOneWarning(boolean splitAgain) {
    put.setProperty("batch-by", splitAgain ? "AUTO" : "QUEUE");
    deliver(scan.set("split-size", "1 B").run());
    ScanTables.upsert(source, 3, "second");
    deliver(upsert(3, "third"));
    assertThat(warnings()).as("of scans that were committed whole").isEmpty();
    ScanTables.upsert(source, 3, "fourth");
    List<MockFlowFile> parts = upsert(3, "fifth");
    assertThat(parts).hasSizeGreaterThan(2);

    put.setProperty("batch-max-flowfiles", "1");
    for (MockFlowFile part : parts) {
      Map<String, String> attributes = new HashMap<>(part.getAttributes());
      if (splitAgain) {
        attributes.put("fragment.identifier", UUID.randomUUID().toString());
      }
      put.enqueue(part.toByteArray(), attributes);
    }
    put.run(parts.size());

    assertThat(errors()).isEmpty();
    assertThat(warnings()).singleElement().asString().contains("scan 3", "more than one commit");
  }

  @ParameterizedTest
  @ValueSource(strings = {"WARN", "WAIT"})
  void scanThatWasHalfStagedBeforeScansWereNumberedIsFinished(String order) {
    put.setProperty("changelog-order", order);
    ScanTables.append(source, 50, 51);
    ScanTables.append(source, 51, 52);
    Map<String, String> state = new HashMap<>();
    scan.fileByFile().atFile(2, () -> state.putAll(scan.state(Scope.CLUSTER)));
    MockFlowFile first = scan.run().get(0);
    Map<String, String> attributes = new HashMap<>(first.getAttributes());
    attributes.remove("iceberg.changelog.order");
    put.enqueue(first.toByteArray(), attributes);
    put.run();
    put.assertAllFlowFilesTransferred("staged", 1);
    state.replaceAll((key, json) -> json.replaceAll(",\"(number|nextNumber)\":\"[^\"]*\"", ""));

    List<MockFlowFile> rest = scan.state(Scope.CLUSTER, state).run();
    deliver(rest);
    deliver(upsert(3, "numbered"));

    assertThat(values(rest, "iceberg.scan.id")).containsOnly(attributes.get("iceberg.scan.id"));
    rest.forEach(flowFile -> flowFile.assertAttributeNotExists("iceberg.changelog.order"));
    assertThat(Warehouse.rows(copy)).containsExactlyInAnyOrderElementsOf(Warehouse.rows(source));
    assertThat(errors()).isEmpty();
    assertThat(warnings()).isEmpty();
  }

  /** Returns the scan of this commit, and of those before it that no scan has read. */
  private List<MockFlowFile> upsert(int id, String note) {
    ScanTables.upsert(source, id, note);
    return scan.run();
  }

  private void deliver(List<MockFlowFile> flowFiles) {
    flowFiles.forEach(flowFile -> put.enqueue(flowFile.toByteArray(), flowFile.getAttributes()));
    put.run(flowFiles.size());
    put.assertQueueEmpty();
  }

  private String metadataFile() {
    return ((HasTableOperations) copy).operations().refresh().metadataFileLocation();
  }

  private List<String> notes() {
    return Warehouse.rows(copy).stream().map(row -> row.get(1, String.class)).toList();
  }

  private List<String> errors() {
    return values(put.getFlowFilesForRelationship("failure"), "iceberg.error");
  }

  private List<String> warnings() {
    return put.getLogger().getWarnMessages().stream()
        .map(message -> List.of(message.getArgs()).toString())
        .toList();
  }
}
