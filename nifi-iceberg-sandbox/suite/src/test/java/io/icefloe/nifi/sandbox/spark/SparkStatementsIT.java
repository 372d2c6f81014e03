package io.icefloe.nifi.sandbox.spark;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.processors.ExecuteIcebergStatement;
import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.MockFlow;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.SharedMetastore;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** One script, run by Spark in one namespace and by ExecuteIcebergStatement in another. */
@Tag("full")
class SparkStatementsIT {
  /** Each line is a statement. Spark runs the inserts for both sides. */
  private static final String SCRIPT =
      """
      CREATE TABLE iceberg.$t (id bigint NOT NULL COMMENT 'key', n int, region varchar(9), note string, price decimal(9,2), ts timestamp, ship struct<city:string,zip:int>, tags array<string>, m map<string, double>) USING iceberg PARTITIONED BY (region, bucket(2, id), months(ts)) COMMENT "Orders" TBLPROPERTIES ($properties, 'old' = 'x')
      INSERT INTO $t SELECT id, if(id % 7 = 0, null, id), concat('r', id % 3), concat(if(id % 2 = 0, 'a_', 'ab'), id), id / 4, timestamp_seconds(1709251200 + id * 86400), if(id % 5 = 0, null, named_struct('city', 'Oslo', 'zip', int(id))), array('x'), map('k', 1.5d) FROM range(60)
      DELETE FROM $t WHERE NOT (n > 3) OR note LIKE 'a\\_1%' /* not ab1 */
      UPDATE $t AS o SET o.region = "r9", note = 'it\\'s\\ta', price = 1.5 WHERE o.id BETWEEN 20 AND 25L
      UPDATE $t SET ship.city = 'Lima', ts = TIMESTAMP '2020-01-01 10:00:00' WHERE ts >= '2024-04-20' AND n <> 52
      DELETE FROM $t WHERE n <=> NULL AND region IN ('r0', 'r1')
      ALTER TABLE $t ADD COLUMNS (extra date COMMENT 'new', ship.street string AFTER city)
      ALTER TABLE $t RENAME COLUMN note TO `a remark`
      ALTER TABLE $t ALTER COLUMN n TYPE bigint
      ALTER TABLE $t ALTER COLUMN price COMMENT 'net'
      ALTER TABLE $t SET TBLPROPERTIES ('comment' = 'Sold', team.name = 'ops')
      ALTER TABLE $t UNSET TBLPROPERTIES ('old', 'never set')
      ALTER TABLE $t ADD PARTITION FIELD truncate(10, n) AS tens
      ALTER TABLE $t REPLACE PARTITION FIELD ts_month WITH years(ts)
      ALTER TABLE $t DROP PARTITION FIELD bucket(2, id)
      ALTER TABLE $t WRITE LOCALLY ORDERED BY id
      ALTER TABLE $t WRITE ORDERED BY price DESC, bucket(4, id) ASC NULLS LAST
      ALTER TABLE $t SET IDENTIFIER FIELDS id
      UPDATE $t SET extra = DATE '2024-02-29', `a remark` = NULL WHERE price > 10 AND ship.zip IS NOT NULL
      ALTER TABLE $t DROP COLUMN extra
      ALTER TABLE $t CREATE TAG `v-1` RETAIN 5 DAYS
      ALTER TABLE $t CREATE BRANCH IF NOT EXISTS audit WITH SNAPSHOT RETENTION 2 SNAPSHOTS 3 HOURS
      DELETE FROM $t.branch_audit WHERE region = 'r2'
      UPDATE iceberg.$t.branch_audit SET n = -1 WHERE id < 10
      CALL iceberg.system.fast_forward(table => '$t', branch => 'main', to => 'audit')
      ALTER TABLE $t CREATE OR REPLACE BRANCH emptied
      DELETE FROM $t.branch_emptied
      ALTER TABLE $t RENAME TO $t_renamed
      ALTER TABLE $t_renamed RENAME TO $t
      ALTER TABLE $t DROP BRANCH emptied
      TRUNCATE TABLE $t""";

  private static Spark spark;

  @BeforeAll
  static void start() {
    spark = new Spark(Scratch.folder("spark-statements"), SharedMetastore.get());
    spark.sql("CREATE NAMESPACE by_spark");
    runHere("CREATE NAMESPACE by_nifi");
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @ParameterizedTest
  @CsvSource({"1, copy-on-write", "2, merge-on-read"})
  void eachStatementLeavesTheSameTable(int version, String mode) {
    String properties =
        "'format-version' = '%d', 'write.delete.mode' = '%2$s', 'write.update.mode' = '%2$s'"
            .formatted(version, mode);
    String theirs = "by_spark.v" + version;
    String ours = "by_nifi.v" + version;
    for (String line : SCRIPT.replace("$properties", properties).lines().toList()) {
      spark.sql("%s", line.replace("$t", theirs));
      if (line.startsWith("INSERT")) {
        spark.sql("%s", line.replace("$t", ours));
      } else {
        runHere(line.replace("$t", ours));
      }
      if (line.endsWith("_renamed")) {
        continue;
      }
      assertThat(definition(ours)).as(line).isEqualTo(definition(theirs));
      if (!line.startsWith("ALTER")) {
        assertThat(rows(ours)).as(line).isEqualTo(rows(theirs));
      }
    }
    assertThat(spark.sql("SELECT id FROM %s VERSION AS OF 'audit'", ours)).hasSizeBetween(20, 50);
  }

  private static void runHere(String statement) {
    TestRunner runner = TestRunners.newTestRunner(ExecuteIcebergStatement.class);
    Metastore metastore = SharedMetastore.get();
    HiveCatalogService service = new HiveCatalogService();
    MockFlow.enable(
        runner,
        "hive",
        service,
        Map.of("hive-metastore-uri", metastore.uri(), "warehouse-location", metastore.warehouse()));
    runner.setProperty("catalog-service", "hive");
    runner.setProperty("time-zone", "UTC");
    runner.setProperty("statement", statement);
    runner.enqueue("");
    runner.run();
    runner.disableControllerService(service);
    assertThat(MockFlow.succeeded(runner)).hasSize(1);
  }

  private static Table load(String name) {
    return SharedMetastore.get().catalog().loadTable(TableIdentifier.parse(name));
  }

  /** All but what differs by chance, such as ids of snapshots, or by who made the table. */
  private static List<Object> definition(String name) {
    Table table = load(name);
    return List.of(
        SchemaParser.toJson(table.schema()),
        table.spec().toString(),
        table.sortOrder().toString(),
        new TreeMap<>(Maps.filterKeys(table.properties(), key -> !key.matches("owner|nifi\\..*"))),
        new TreeMap<>(
            Maps.transformValues(
                table.refs(),
                ref ->
                    Arrays.asList(
                        ref.isBranch(),
                        ref.maxRefAgeMs(),
                        ref.minSnapshotsToKeep(),
                        ref.maxSnapshotAgeMs()))));
  }

  /** The rows of each branch, as Spark reads them. */
  private static Map<String, List<String>> rows(String name) {
    Map<String, List<String>> rows = new TreeMap<>();
    for (String branch : Maps.filterValues(load(name).refs(), SnapshotRef::isBranch).keySet()) {
      rows.put(
          branch, spark.sql("SELECT * FROM %s.branch_%s", name, branch).stream().sorted().toList());
    }
    return rows;
  }
}
