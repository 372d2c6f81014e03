package io.icefloe.nifi.sandbox.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.sandbox.Postgres;
import io.icefloe.nifi.sandbox.PostgresNar;
import io.icefloe.nifi.sandbox.RestLake;
import io.icefloe.nifi.sandbox.S3Server;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.formats.Steps;
import io.icefloe.nifi.sandbox.nifi.Nar;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.Map;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The latest NAR in a real NiFi that is not on UTC, on each of its own catalogs, with the files on
 * S3.
 */
@Tag("full")
class OtherCatalogsIT {
  private static RestLake lake;
  private static Sandbox sandbox;

  @BeforeAll
  static void start() throws IOException {
    Path folder = Scratch.folder("catalogs");
    lake = new RestLake(folder);
    sandbox =
        Sandbox.start(
            folder, PostgresNar.platform().withNars(Nar.LATEST), ZoneId.of("Asia/Shanghai"), lake);
  }

  @AfterEach
  void theLogHasNoSecretAndNoFault() throws IOException {
    assertThat(Files.readString(sandbox.nifi().log()).lines())
        .noneMatch(
            line ->
                StringUtils.containsAny(line, S3Server.SECRET, RestLake.CLIENT_SECRET, "granted-"));
    assertThat(sandbox.nifi().loggedFaults()).isEmpty();
  }

  @AfterAll
  static void stop() {
    sandbox.close();
  }

  @Test
  void restCatalogWithOAuth2AndVendedKeys() throws IOException {
    try (Steps steps = new Steps(sandbox)) {
      EveryMode.run(
          steps,
          "parquet",
          () -> lake.catalog().loadTable(TableIdentifier.of(Steps.NAMESPACE, "parquet")));
    }
  }

  @Test
  void jdbcCatalogOnPostgreSql() throws IOException {
    String warehouse = S3Server.BUCKET + "/jdbc";
    try (Postgres postgres = Postgres.start(sandbox.folder().resolve("postgres"));
        Steps steps =
            new Steps(
                sandbox,
                flow ->
                    flow.service("JDBC", Kind.JDBC_CATALOG)
                        .set("connection-pool", PostgresNar.connections(flow, postgres, ""))
                        .set("catalog-name", "prod")
                        .set("warehouse-location", warehouse)
                        .set("storage-service", lake.s3().storageService(flow)))) {
      Map<String, String> settings =
          RESTUtil.merge(
              lake.s3().diskSettings(),
              Map.of(
                  "uri",
                  postgres.url(),
                  "jdbc.user",
                  Postgres.USER,
                  "jdbc.password",
                  postgres.password(),
                  "warehouse",
                  warehouse));
      EveryMode.run(
          steps,
          "orc",
          () -> {
            try (JdbcCatalog icebergs = new JdbcCatalog()) {
              icebergs.initialize("prod", settings);
              Table table = icebergs.loadTable(TableIdentifier.of(Steps.NAMESPACE, "orc"));
              return lake.s3()
                  .table(
                      ((HasTableOperations) table).operations().current().metadataFileLocation());
            }
          });
    }
  }

  @Test
  void glueCatalogOnMoto() throws IOException {
    try (Moto moto = new Moto(sandbox.folder());
        Steps steps =
            new Steps(
                sandbox,
                flow ->
                    flow.service("Glue", Kind.GLUE_CATALOG)
                        .set("glue-endpoint", moto.endpoint())
                        .set("warehouse-location", S3Server.BUCKET + "/glue")
                        .set("storage-service", lake.s3().storageService(flow)))) {
      EveryMode.run(
          steps, "avro", () -> lake.s3().table(moto.metadataLocation(Steps.NAMESPACE, "avro")));
    }
  }
}
