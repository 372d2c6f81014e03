package io.icefloe.nifi.catalog.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.JdbcCatalogService;
import io.icefloe.nifi.catalog.StandIn;
import io.icefloe.nifi.processors.testing.ListedTables;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanTables;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class JdbcListingTest {
  @TempDir Path folder;
  @AutoClose private final JdbcCatalog icebergs = new JdbcCatalog();
  private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DATABASE_TO_LOWER=TRUE";

  /** The catalog finds inner namespaces with LIKE, to which a_b and axb look the same. */
  @Test
  void listsTablesButNoViewsThroughNestedNamespaces() {
    icebergs.setConf(new Configuration());
    icebergs.initialize(
        "prod", Map.of("uri", url, "warehouse", folder.toString(), "jdbc.schema-version", "V1"));
    for (String name : List.of("a_b.one", "a_b.eu.de.two", "axb.eu.three", "a_bc.four")) {
      icebergs.createTable(TableIdentifier.parse(name), ScanTables.ORDERS);
    }
    icebergs
        .buildView(TableIdentifier.of("a_b", "recent"))
        .withSchema(ScanTables.ORDERS)
        .withDefaultNamespace(Namespace.of("a_b"))
        .withQuery("spark", "SELECT * FROM one")
        .create();

    ListedTables listed = new ListedTables(this::enable);
    assertThat(listed.all())
        .containsExactly("a_b:one", "a_b.eu.de:two", "a_bc:four", "axb.eu:three");
    assertThat(listed.in("a_b")).containsExactly("a_b:one", "a_b.eu.de:two");
    assertThat(listed.in("missing")).containsExactly("NOT_FOUND");
  }

  private void enable(TestRunner runner) {
    DBCPService pool =
        StandIn.of(DBCPService.class, "getConnection", () -> DriverManager.getConnection(url));
    Runners.enable(runner, "pool", pool, Map.of());
    Runners.enable(
        runner,
        Runners.SERVICE_ID,
        new JdbcCatalogService(),
        Map.of(
            "connection-pool",
            "pool",
            "catalog-name",
            "prod",
            "warehouse-location",
            folder.toString()));
  }
}
