package io.icefloe.nifi.processors.scan;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.state.Scope;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The table c in the namespace a.b, and the table b.c in the namespace a. */
class ScanDottedNamesTest {
  private static final Map<String, String> FIRST = Map.of("ns", "a.b", "table", "c");
  private static final Map<String, String> SECOND = Map.of("ns", "a", "table", "b.c");

  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final ScanFlow flow =
      ScanFlow.scan(warehouse).set("catalog-namespace", "${ns}").set("table-name", "${table}");

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void eachHasItsOwnPosition(boolean withUuid) throws IOException {
    create(TableIdentifier.of("a", "b", "c"), 0, withUuid);
    create(TableIdentifier.of("a", "b.c"), 10, withUuid);
    flow.set("scan-mode", "INCREMENTAL");

    assertThat(ScanFlow.ids(flow.send(FIRST).run())).isEqualTo(ScanTables.ids(0, 10));
    assertThat(ScanFlow.ids(flow.send(SECOND).run())).isEqualTo(ScanTables.ids(10, 20));
    assertThat(flow.send(FIRST).run()).isEmpty();
    assertThat(flow.send(SECOND).run()).isEmpty();
    assertThat(flow.errors()).isEmpty();
  }

  @Test
  void positionThatAnEarlierReleaseStoredUnderThePlainNameIsKept() throws IOException {
    create(TableIdentifier.of("a", "b.c"), 0, false);
    flow.set("scan-mode", "INCREMENTAL").send(SECOND).run();
    String stored = flow.state(Scope.CLUSTER).get("position.main@a.b/c");
    flow.state(Scope.CLUSTER, Map.of("position.main@a.b.c", stored.replace("a.b/c", "a.b.c")));

    assertThat(flow.send(SECOND).run()).isEmpty();
    assertThat(flow.routed("original")).hasSize(1);
  }

  @Test
  void eachCountsItsOwnChangelogScans() throws IOException {
    create(TableIdentifier.of("a", "b", "c"), 0, true);
    create(TableIdentifier.of("a", "b.c"), 10, true);
    flow.set("scan-mode", "CHANGELOG");

    assertThat(Stream.of(FIRST, SECOND).map(table -> flow.send(table).run().get(0)))
        .map(split -> split.getAttribute(Attributes.CHANGELOG_ORDER).replaceAll(",since.*", ""))
        .doesNotHaveDuplicates();
  }

  private void create(TableIdentifier name, long firstId, boolean withUuid) throws IOException {
    Table table =
        warehouse
            .catalog()
            .createTable(name, ScanTables.ORDERS, PutFlow.FLAT, Map.of("format-version", "1"));
    ScanTables.append(table, firstId, firstId + 10);
    if (!withUuid) {
      Path file =
          Path.of(((HasTableOperations) table).operations().current().metadataFileLocation());
      Files.writeString(file, Files.readString(file).replaceAll("\"table-uuid\" ?: ?[^,]*,", ""));
      Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
    }
  }
}
