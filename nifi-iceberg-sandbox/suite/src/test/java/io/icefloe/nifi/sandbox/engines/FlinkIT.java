package io.icefloe.nifi.sandbox.engines;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Lists;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.sandbox.FolderLake;
import io.icefloe.nifi.sandbox.Lake;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.formats.Steps;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * Flink reads the bundle's upserts, and the bundle reads Flink's, in a real NiFi that is not on
 * UTC.
 */
@Tag("full")
class FlinkIT {
  @Test
  void eachReadsTheOthersUpserts() throws IOException {
    Path folder = Scratch.folder("flink");
    Lake lake = new FolderLake(folder.resolve("tables").toString());
    try (Sandbox sandbox =
            Sandbox.start(folder, Platform.DEFAULT, ZoneId.of("Asia/Shanghai"), lake);
        Steps steps = new Steps(sandbox)) {
      steps
          .add("scan", Kind.SCAN_ICEBERG)
          .set("record-writer", steps.service(Kind.JSON_WRITER))
          .set("max-records", "100");
      steps.add("compact", Kind.MAINTAIN_ICEBERG).set("min-input-files", "1");
      UpsertedTables.write(steps);

      List<String> statements =
          Lists.newArrayList(
              "CREATE CATALOG lake WITH ('type'='iceberg', 'catalog-type'='hadoop', 'warehouse'='%s')"
                  .formatted(lake.uri()),
              "USE CATALOG lake",
              "CREATE TABLE formats.flinks (id BIGINT, region STRING, ship ROW<city STRING>, PRIMARY KEY (id, region) NOT ENFORCED) PARTITIONED BY (region) WITH ('format-version'='2', 'write.upsert.enabled'='true')",
              // A key that comes twice in one commit makes Flink write a position delete too.
              // VALUES keeps its order only for plain literals. With a ROW in it, Flink plans a
              // union of single rows, and either row of the key may come last.
              "INSERT INTO formats.flinks SELECT id, region, ROW(city) FROM (VALUES (1, 'eu', 'kept'), (2, 'eu', 'old'), (3, 'us', 'old'), (3, 'us', 'again')) AS t (id, region, city)",
              "INSERT INTO formats.flinks VALUES (2, 'eu', ROW('changed')), (4, 'us', ROW('new'))");
      statements.addAll(UpsertedTables.queries("STRING", 2));
      ServerJvm flink =
          new ServerJvm(
                  folder.resolve("flink"),
                  Checkout.classPath("flink"),
                  "io.icefloe.nifi.sandbox.flink.FlinkMain")
              .options(
                  "-Xmx1g",
                  "-XX:MetaspaceSize=256m",
                  "--add-opens=java.base/java.util=ALL-UNNAMED",
                  "--add-opens=java.base/java.nio=ALL-UNNAMED",
                  "--add-opens=java.base/java.lang=ALL-UNNAMED")
              .arguments(statements.toArray(String[]::new));
      assertThat(UpsertedTables.rows(flink.run()))
          .containsExactlyInAnyOrderElementsOf(UpsertedTables.expected());

      Table table = lake.catalog().loadTable(TableIdentifier.of(Steps.NAMESPACE, "flinks"));
      assertThat(table.currentSnapshot().summary())
          .containsEntry("total-position-deletes", "1")
          .containsKey("added-equality-deletes");
      assertThat(
              new ObjectMapper().readTree(steps.trigger("scan", "flinks")).findValuesAsText("city"))
          .containsExactlyInAnyOrder("kept", "changed", "again", "new");
      steps.trigger("compact", "flinks");
      assertThat(Rows.of(table))
          .map(Object::toString)
          .containsExactlyInAnyOrder(
              "[1, eu, {city=kept}]",
              "[2, eu, {city=changed}]",
              "[3, us, {city=again}]",
              "[4, us, {city=new}]");
    }
  }
}
