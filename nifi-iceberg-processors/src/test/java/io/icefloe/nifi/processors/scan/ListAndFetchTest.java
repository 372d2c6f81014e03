package io.icefloe.nifi.processors.scan;

import static io.icefloe.nifi.processors.testing.ScanFlow.assertOneScan;
import static io.icefloe.nifi.processors.testing.ScanFlow.ids;
import static io.icefloe.nifi.processors.testing.ScanFlow.records;
import static io.icefloe.nifi.processors.testing.ScanFlow.values;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.hash.Hashing;
import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.provenance.ProvenanceEventType;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListAndFetchTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final ScanFlow flow = ScanFlow.scan(warehouse);

  static Stream<Map<String, String>> settings() {
    return Stream.of(
        Map.of("split-size", "1 B"),
        Map.of(
            "split-key",
            "note",
            "split-count",
            "5",
            "columns",
            "id",
            "filter",
            "id <> :n",
            "n",
            "7"),
        Map.of("max-records", "12"),
        Map.of("filter", "id < 0"),
        Map.of("table-name", "orders$files"),
        Map.of("scan-mode", "CHANGELOG", "split-size", "1 B"),
        Map.of(
            "scan-mode",
            "CHANGELOG",
            "start-from",
            "SNAPSHOT",
            "split-key",
            "id",
            "split-count",
            "2"),
        Map.of("scan-mode", "INCREMENTAL", "start-from", "SNAPSHOT", "on-row-changes", "SKIP"));
  }

  @ParameterizedTest
  @MethodSource("settings")
  void giveWhatScanIcebergGives(Map<String, String> settings) {
    Table table = ScanTables.orders(warehouse, "orders", 2);
    long first = table.currentSnapshot().snapshotId();
    ScanTables.upsert(table, 3, null);
    ScanTables.append(table, 20, 30);
    ScanFlow list = list();
    for (ScanFlow planner : List.of(flow, list)) {
      settings.forEach(planner.set("start-snapshot-id", first).send(Map.of("job", "7"))::set);
    }
    List<MockFlowFile> scanned = flow.run();
    List<MockFlowFile> descriptors = list.run();

    List<MockFlowFile> fetched = fetch(fetcher(), descriptors);

    assertOneScan(descriptors);
    assertOneScan(fetched);
    assertThat(fetched.stream().map(ListAndFetchTest::essence))
        .containsExactlyElementsOf(scanned.stream().map(ListAndFetchTest::essence).toList());
    assertThat(list.catalog.opened).isEmpty();
  }

  @Test
  void nodeLoadsADeleteFileOnceForAllSplitsOfAScan() {
    ScanTables.upsert(ScanTables.orders(warehouse, "orders", 1), 3, "x");
    Table table = warehouse.load("orders");
    ScanTables.upsert(table, 3, "y");
    ScanFlow fetch = fetcher();

    List<MockFlowFile> out = fetch(fetch, list().set("split-size", "1 B").run());

    assertThat(ids(out)).isEqualTo(ScanTables.ids(0, 10));
    assertThat(fetch.catalog.opened).hasSize(5).doesNotHaveDuplicates();
    assertThat(fetch.runner.getProvenanceEvents())
        .filteredOn(event -> event.getEventType() == ProvenanceEventType.FETCH)
        .hasSize(3);
  }

  @Test
  void descriptorHoldsOnlyTheValuesThatTheFilterNames() {
    ScanTables.orders(warehouse, "orders", 1);

    MockFlowFile descriptor =
        list()
            .set("filter", "note = :note")
            .send(Map.of("note", "n1", "token", "s3cret"))
            .run()
            .get(0);

    assertThat(descriptor.getContent())
        .startsWith("{\"version\":2,")
        .contains("n1")
        .doesNotContain("s3cret")
        .hasSizeLessThan(1000);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void fetchesADescriptorOfEachVersion(int version) {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    DataFile file = table.currentSnapshot().addedDataFiles(table.io()).iterator().next();
    ScanFlow fetch = fetcher();
    String json =
        """
        {"version":%4$d,"scanId":"s","index":2,"firstFragment":4,"fragmentCount":9,
         "request":{"namespace":"sales","table":"orders","mode":"FULL","filter":"id > :n",
          "zone":"UTC","splitKey":"id","bindings":{"n":"1"}},
         "scope":{"tableUuid":"","snapshotId":%d,"schemaId":0,"splitSize":1000,"commits":false,
          "partial":false},
         "ranges":[{"upper":"5","isNull":false},{"lower":"5","isNull":false}],
         "files":[{"path":"%s","format":"PARQUET","size":%d,"records":10,"sequence":1,"start":0,
          "length":%3$d,"spec":0,"partition":[],"deletes":[]}]}
        """
            .formatted(
                table.currentSnapshot().snapshotId(), file.path(), file.fileSizeInBytes(), version)
            .replaceAll("\n *", "");
    String checksum = ",\"checksum\":\"" + Hashing.crc32().hashString(json, UTF_8) + "\"}";
    fetch.runner.enqueue(version == 1 ? json : StringUtils.chop(json) + checksum);

    List<MockFlowFile> out = fetch.run();

    assertThat(values(out, "fragment.index")).containsExactly("4", "5");
    assertThat(values(out, "record.count")).containsExactly("3", "5");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          ''                      | has no version number
          id,note                 | cannot be read
          [1]                     | has no version number
          {"version":3}           | has version 3
          {"version":2}           | has been changed
          {"version":1}           | is incomplete
          {"version":1,"scope":null,"request":null} | cannot be read
          """)
  void otherContentGoesToFailure(String content, String cause) {
    ScanFlow fetch = fetcher();
    fetch.runner.enqueue(content);

    assertThat(fetch.run()).isEmpty();
    assertThat(values(fetch.routed("failure"), "iceberg.error"))
        .singleElement()
        .asString()
        .contains(cause, "ListIcebergSplits");
    fetch.routed("failure").get(0).assertContentEquals(content);
  }

  @Test
  void splitOfAnExpiredSnapshotOrAnotherTableGoesToFailure() {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    List<MockFlowFile> descriptors = list().run();
    ScanFlow fetch = fetcher();
    ScanTables.append(table, 10, 20);
    table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(fetch(fetch, descriptors)).isEmpty();
    assertThat(values(fetch.routed("failure"), "iceberg.error"))
        .singleElement()
        .asString()
        .contains("sales.orders: ", "has expired");

    warehouse.catalog().dropTable(TableIdentifier.of("sales", "orders"));
    ScanTables.orders(warehouse, "orders", 1);
    assertThat(fetch(fetch, descriptors)).isEmpty();
    assertThat(values(fetch.routed("failure"), "iceberg.error"))
        .singleElement()
        .asString()
        .contains("not the table");
  }

  @Test
  void outageInTheMiddleOfASplitLeavesItsDescriptorQueuedAndEmitsNothing() {
    ScanTables.orders(warehouse, "orders", 2);
    ScanFlow fetch =
        fetcher()
            .atFile(
                2,
                () -> {
                  throw new UncheckedIOException(new ConnectException("Connection refused"));
                });

    assertThat(fetch(fetch, list().run())).isEmpty();
    assertThat(fetch.runner.getQueueSize().getObjectCount()).isEqualTo(1);
    assertThat(ids(fetch.run())).isEqualTo(ScanTables.ids(0, 20));
  }

  private ScanFlow list() {
    return new ScanFlow(ListIcebergSplits.class, warehouse);
  }

  private ScanFlow fetcher() {
    return new ScanFlow(FetchIcebergSplit.class, warehouse);
  }

  private static List<MockFlowFile> fetch(ScanFlow fetch, List<MockFlowFile> descriptors) {
    List<MockFlowFile> out = new ArrayList<>();
    fetch.start();
    for (MockFlowFile descriptor : descriptors) {
      fetch.runner.enqueue(descriptor.toByteArray(), descriptor.getAttributes());
      out.addAll(fetch.trigger());
    }
    fetch.runner.stop();
    return out;
  }

  /** A FlowFile's rows and attributes, less what is random. */
  private static List<Object> essence(MockFlowFile flowFile) {
    Map<String, String> attributes = new HashMap<>(flowFile.getAttributes());
    attributes.keySet().removeAll(Set.of("uuid", "path"));
    attributes.replaceAll(
        (name, value) -> value.replace(flowFile.getAttribute("iceberg.scan.id"), "ID"));
    // Each processor is a source of its own, with a count that began at its own time.
    attributes.computeIfPresent(
        "iceberg.changelog.order", (name, order) -> order.replaceAll("source=\\w+,since=\\d+", ""));
    return List.of(attributes, records(flowFile).toString());
  }
}
