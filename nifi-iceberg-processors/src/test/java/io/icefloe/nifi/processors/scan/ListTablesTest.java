package io.icefloe.nifi.processors.scan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.ListIcebergTables;
import io.icefloe.nifi.processors.MaintainIceberg;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.processors.testing.Verification;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListTablesTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final TestRunner runner = TestRunners.newTestRunner(ListIcebergTables.class);

  @BeforeEach
  void makeCatalog() throws IOException {
    Runners.register(runner, warehouse);
    runner.removeProperty("catalog-namespace");
    runner.setIncomingConnection(false);
    for (String name : List.of("sales.orders", "sales.tmp_1", "sales.eu.de.Orders", "hr.staff")) {
      create(TableIdentifier.parse(name));
    }
    Files.createDirectories(warehouse.folder().resolve("sales/plain/day=1"));
    Files.writeString(warehouse.folder().resolve("sales/plain/day=1/part-0.csv"), "1");
  }

  @ParameterizedTest
  @CsvSource({
    ",, hr:staff sales:orders sales:tmp_1 sales.eu.de:Orders",
    "' sales ',, sales:orders sales:tmp_1 sales.eu.de:Orders",
    "sales.eu,, sales.eu.de:Orders",
    ", ' ORDERS ', sales:orders sales.eu.de:Orders",
    "sales, (?!tmp_).*, sales:orders sales.eu.de:Orders",
    ", order, ''"
  })
  void listsIcebergTablesThroughNestedNamespaces(String namespace, String pattern, String tables) {
    if (namespace != null) {
      runner.setProperty("catalog-namespace", namespace);
    }
    if (pattern != null) {
      runner.setProperty("table-pattern", pattern);
    }
    runner.run();
    assertThat(String.join(" ", listed())).isEqualTo(tables);
    assertThat(runner.getLogger().getWarnMessages()).isEmpty();
  }

  @Test
  void itsFlowFilesDriveMaintenance() {
    runner.run();
    TestRunner maintain = TestRunners.newTestRunner(MaintainIceberg.class);
    Runners.register(maintain, warehouse);
    Verification.set(
        maintain, "catalog-namespace=${iceberg.namespace}; table-name=${iceberg.table}");
    runner
        .getFlowFilesForRelationship("success")
        .forEach(table -> maintain.enqueue("", table.getAttributes()));
    maintain.run(4);
    maintain.assertTransferCount("success", 4);
    maintain.assertTransferCount("failure", 0);
  }

  @Test
  void withoutInputItRunsOnceAnIntervalAndOnlyOnThePrimaryNode() {
    runner.run(3);
    assertThat(listed()).hasSize(4);
    assertThat(runner.getCounterValue("Tables Listed")).isEqualTo(4);

    runner.clearTransferState();
    runner.setIsConfiguredForClustering(true);
    runner.setPrimaryNode(false);
    runner.run();
    assertThat(listed()).isEmpty();
  }

  @Test
  void eachInputIsListedOrFailsWithACode() {
    runner.setIncomingConnection(true);
    runner.setProperty("catalog-namespace", "${db}");
    runner.enqueue("content", Map.of("db", "hr", "iceberg.error", "of an earlier try"));
    runner.enqueue("", Map.of("db", "hrr"));
    runner.enqueue("", Map.of());
    runner.enqueue("", Map.of("db", "../" + warehouse.folder().getFileName()));
    runner.run(5);

    assertThat(listed()).containsExactly("hr:staff");
    MockFlowFile table = runner.getFlowFilesForRelationship("success").get(0);
    table.assertContentEquals("");
    assertThat(table.getAttributes()).containsEntry("db", "hr").doesNotContainKey("iceberg.error");
    runner.assertTransferCount("original", 1);
    assertThat(runner.getFlowFilesForRelationship("failure"))
        .extracting(failed -> failed.getAttribute("iceberg.error.code"))
        .containsExactly("NOT_FOUND", "BAD_SETTING", "BAD_SETTING");
  }

  @Test
  void aNameThatWouldLeadToAnotherTableIsLeftOutAndReported() {
    create(TableIdentifier.of(Namespace.of("sales.eu", "de"), "Orders"));
    create(TableIdentifier.of("hr", "staff "));
    runner.run();
    assertThat(listed()).hasSize(4);
    assertThat(runner.getLogger().getWarnMessages()).hasSize(1);
    assertThat(Verification.steps(runner))
        .satisfiesExactly(
            step -> assertThat(step).startsWith("FAILED").contains("sales.eu.de", "hr.staff "),
            step -> assertThat(step).startsWith("SUCCESSFUL Tables: Lists hr.staff, sales.orders"));
  }

  @Test
  void aForbiddenOrVanishedNamespaceIsSkippedButAnOutageFailsTheListing() {
    TableListing forbidden =
        listFailingAtHr(name -> new UncheckedIOException(new AccessDeniedException(name)));
    assertThat(forbidden.tables()).hasSize(3);
    assertThat(forbidden.skipped()).singleElement().asString().startsWith("hr: permission");

    TableListing vanished = listFailingAtHr(name -> new NoSuchNamespaceException("%s", name));
    assertThat(vanished.tables()).hasSize(3);
    assertThat(vanished.skipped()).isEmpty();

    assertThatThrownBy(() -> listFailingAtHr(name -> FaultInjectingCatalog.outage()))
        .isInstanceOfSatisfying(Fault.class, fault -> assertThat(fault.isTemporary()).isTrue());
  }

  @Test
  void foldersThatLinkToEachOtherAreRefused() throws IOException {
    Files.createSymbolicLink(warehouse.folder().resolve("hr/again"), warehouse.folder());
    assertThat(Verification.steps(runner)).singleElement().asString().contains("32 levels deep");
  }

  private TableListing listFailingAtHr(Function<String, RuntimeException> failure) {
    HadoopCatalog catalog =
        new HadoopCatalog(new Configuration(), warehouse.folder().toString()) {
          @Override
          public List<TableIdentifier> listTables(Namespace namespace) {
            if (namespace.equals(Namespace.of("hr"))) {
              throw failure.apply("hr");
            }
            return super.listTables(namespace);
          }
        };
    return new TableListing(catalog, Namespace.empty(), name -> true);
  }

  private void create(TableIdentifier name) {
    warehouse.catalog().createTable(name, ScanTables.ORDERS);
  }

  private List<String> listed() {
    return runner.getFlowFilesForRelationship("success").stream()
        .map(f -> f.getAttribute("iceberg.namespace") + ":" + f.getAttribute("iceberg.table"))
        .toList();
  }
}
