package io.icefloe.nifi.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.SharedMetastore;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.types.Types;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class HiveCatalogIT {
  private static final String DATABASE = "catalog_it";
  private static Metastore metastore;

  @RegisterExtension final Services services = new Services();

  @BeforeAll
  static void createDatabase() {
    metastore = SharedMetastore.get();
    metastore.catalog().createNamespace(Namespace.of(DATABASE));
  }

  private Catalog ours() {
    return services.enable(new HiveCatalogService(), Map.of("hive-metastore-uri", metastore.uri()));
  }

  private static TableIdentifier name(String table) {
    return TableIdentifier.of(DATABASE, table);
  }

  private static org.apache.hadoop.hive.metastore.api.Table entry(String table) {
    return Hive.call(metastore, client -> client.get_table(DATABASE, table));
  }

  @Test
  void commitsBesideIcebergsOwnCatalogWithoutLosingARow() {
    Catalog ours = ours();
    var retries = Map.of("commit.retry.num-retries", "100", "commit.retry.min-wait-ms", "5");
    ours.createTable(name("shared"), Orders.SCHEMA, PartitionSpec.unpartitioned(), retries);
    Catalog theirs = metastore.catalog();

    LongStream.range(0, 12)
        .parallel()
        .forEach(id -> Orders.append((id % 2 == 0 ? ours : theirs).loadTable(name("shared")), id));

    assertThat(Orders.ids(theirs.loadTable(name("shared"))))
        .isEqualTo(LongStream.range(0, 12).boxed().toList());
  }

  @Test
  void describesATableAsIcebergsOwnCatalogDoes() {
    for (var named : Map.of("ours", ours(), "theirs", metastore.catalog()).entrySet()) {
      var properties = Map.of("gc.enabled", "true", "colour", "blue", "old", "x");
      Table table =
          named.getValue().createTable(name(named.getKey()), Orders.SCHEMA, null, properties);
      Orders.append(table, 1);
      table.updateProperties().remove("old").commit();
      table.updateSchema().addColumn("at", Types.TimestampType.withZone()).commit();
      table.updateSpec().addField("region").commit();
      table.replaceSortOrder().asc("id").commit();
    }
    var ours = entry("ours");
    var theirs = entry("theirs");

    assertThat(ours.getParameters().keySet()).isEqualTo(theirs.getParameters().keySet());
    var same =
        Map.copyOf(theirs.getParameters()).entrySet().stream()
            .filter(entry -> !entry.getKey().matches(".*(location|uuid|Time|current-snapshot.*)"));
    assertThat(ours.getParameters().entrySet()).containsAll(same.toList());
    assertThat(ours.getSd())
        .usingRecursiveComparison()
        .ignoringFields("location", "serdeInfo.name")
        .isEqualTo(theirs.getSd());
    assertThat(ours.getTableType()).isEqualTo(theirs.getTableType());
  }

  @Test
  void keepsTheStorageHandlerThatIcebergsOwnCatalogStrips() {
    services
        .enable(
            new HiveCatalogService(),
            Map.of("hive-metastore-uri", metastore.uri(), "iceberg.engine.hive.enabled", "true"))
        .createTable(name("for_hive"), Orders.SCHEMA);

    Orders.append(ours().loadTable(name("for_hive")), 1);

    assertThat(entry("for_hive").getParameters())
        .containsEntry("storage_handler", "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler");
    assertThat(entry("for_hive").getSd().getSerdeInfo().getSerializationLib())
        .endsWith("HiveIcebergSerDe");
    Orders.append(metastore.catalog().loadTable(name("for_hive")), 2);
    assertThat(entry("for_hive").getParameters()).doesNotContainKey("storage_handler");
  }

  @Test
  void refusesToWriteATableWhoseWritersTakeNoLock() {
    var lockless = Map.of("engine.hive.lock-enabled", "false");
    Orders.append(metastore.catalog().createTable(name("free"), Orders.SCHEMA, null, lockless), 1);
    Table table = ours().loadTable(name("free"));

    assertThatThrownBy(() -> Orders.append(table, 2))
        .hasMessageContaining("engine.hive.lock-enabled is false");
    assertThat(Orders.ids(table)).containsExactly(1L);
  }

  @Test
  void createsNamespacesInItsOwnWarehouseOrElseInTheMetastores(@TempDir Path folder) {
    var withWarehouse =
        Map.of("hive-metastore-uri", metastore.uri(), "warehouse-location", folder + "/");
    ((SupportsNamespaces) ours()).createNamespace(Namespace.of("Catalog_Default"));
    ((SupportsNamespaces) services.enable(new HiveCatalogService(), withWarehouse))
        .createNamespace(Namespace.of("catalog_own"));

    var inDefault = TableIdentifier.of("CATALOG_DEFAULT", "T");
    assertThat(ours().createTable(inDefault, Orders.SCHEMA).location())
        .isEqualTo(metastore.warehouse() + "/catalog_default.db/t");
    assertThat(ours().createTable(TableIdentifier.of("catalog_own", "t"), Orders.SCHEMA).location())
        .isEqualTo("file:" + folder + "/catalog_own.db/t");
    assertThat(ours().listTables(Namespace.of("catalog_own")))
        .containsExactly(TableIdentifier.of("catalog_own", "t"));
  }

  @Test
  void explainsNamesThatLeadToNoIcebergTable() {
    Catalog catalog = ours();
    catalog.createTable(name("invoices"), Orders.SCHEMA);
    var plain = entry("invoices");
    plain.setTableName("plain");
    plain.setParameters(Map.of("EXTERNAL", "TRUE"));
    Hive.run(metastore, client -> client.create_table(plain));

    assertThat(Fault.of(catchThrowable(() -> catalog.loadTable(name("invoice")))))
        .hasMessageContaining("are: invoices");
    assertThatThrownBy(() -> catalog.loadTable(TableIdentifier.of("catalog_i", "invoices")))
        .isInstanceOf(NoSuchTableException.class)
        .hasMessageContaining("nearest namespaces are: catalog_it");
    assertThatThrownBy(() -> catalog.loadTable(TableIdentifier.of("hive", DATABASE, "invoices")))
        .hasMessageContaining("there is no namespace \"hive.catalog_it\"");
    assertThatThrownBy(() -> catalog.loadTable(name("plain")))
        .hasMessageContaining("not an Iceberg table");
    assertThatThrownBy(() -> catalog.createTable(name("../up"), Orders.SCHEMA))
        .hasMessageContaining("cannot be a name in Hive");
  }

  @Test
  void verifyPromisesToCreateOnlyWhatHiveCanName() {
    assertThat(verifyCreation(TableIdentifier.of("new_shop", "orders")))
        .contains("will be created");
    assertThat(
            List.of(
                name("my-orders"),
                TableIdentifier.of("my-shop", "orders"),
                TableIdentifier.of("a", "b", "orders")))
        .allSatisfy(
            table -> assertThat(verifyCreation(table)).contains("cannot be a name in Hive"));
    assertThat(metastore.catalog().namespaceExists(Namespace.of("new_shop"))).isFalse();
  }

  private String verifyCreation(TableIdentifier table) {
    try (CsvFlow flow = CsvFlow.put(table).on(Map.of("hive-metastore-uri", metastore.uri()))) {
      TestRunner runner = flow.set("create-table", "true").runner;
      return ((PutIceberg) runner.getProcessor())
          .verify(runner.getProcessContext(), runner.getLogger(), Map.of())
          .get(0)
          .getExplanation();
    }
  }

  @Test
  void verifyChecksEachUriThenTheWarehouseAndNamespaces() {
    String dead = "thrift://127.0.0.1:" + Loopback.freePort();

    var steps =
        services.verify(
            new HiveCatalogService(), Map.of("hive-metastore-uri", dead + ", " + metastore.uri()));

    assertThat(steps).hasSize(5);
    assertThat(steps.get(0)).startsWith("FAILED Metastore " + dead).contains("Check that it is up");
    assertThat(steps.get(2)).startsWith("SUCCESSFUL Metastore " + metastore.uri());
    assertThat(steps.get(3)).startsWith("SUCCESSFUL Warehouse").contains(metastore.warehouse());
    assertThat(steps.get(4)).startsWith("SUCCESSFUL Namespaces").contains(DATABASE);
  }
}
