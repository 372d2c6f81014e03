package io.icefloe.nifi.sandbox.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.parquet.read.VectorizedReader;
import io.icefloe.nifi.parquet.read.VectorizedRows;
import io.icefloe.nifi.sandbox.MockFlow;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.SharedMetastore;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.testing.Scans;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spark and the processors on the same tables, each judging what the other wrote. */
@Tag("full")
class SparkIT {
  private static final String CITIES = "(id bigint, city string)";
  private static final String EVERY_TYPE =
      """
      (id bigint, flag boolean, small int, ratio float, score double, total decimal(20,4),
       name string, day date, seen timestamp, wall timestamp_ntz,
       address struct<city: string, zip: int>, tags array<string>, counts map<string, bigint>)""";
  private static final String EVERY_VALUE =
      """
      (1, true, -7, 1.5, 2.25, 1234567890123456.7891, 'größe', DATE '1969-12-31',
       TIMESTAMP '2024-03-01 02:00:00.123456Z', TIMESTAMP_NTZ '2024-03-10 02:30:00.654321',
       named_struct('city', 'Oslo', 'zip', 150), array('a', 'b'), map('k', 3)),
      (2, null, null, null, null, null, null, null, null, null, null, null, null)""";

  private static Spark spark;

  @BeforeAll
  static void start() {
    spark = new Spark(Scratch.folder("spark"), SharedMetastore.get());
    spark.sql("CREATE NAMESPACE beside_spark");
  }

  @AfterAll
  static void stop() {
    spark.close();
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void everyTypeSurvivesACopyFromSparkToSpark(String format) {
    String layout =
        "PARTITIONED BY (days(seen)) TBLPROPERTIES ('write.format.default'='" + format + "')";
    MockFlow source = create("from_" + format, EVERY_TYPE, layout);
    MockFlow target = create("to_" + format, EVERY_TYPE, layout);
    spark.sql("INSERT INTO %s VALUES %s", source.table(), EVERY_VALUE);
    copy(source, target);

    assertThat(sparkRows(target)).hasSize(2).containsExactlyInAnyOrderElementsOf(sparkRows(source));
    // Spark prunes by our partition values and column bounds.
    assertThat(
            spark.sql(
                "SELECT id FROM %s WHERE seen = TIMESTAMP '2024-03-01 02:00:00.123456Z'"
                    + " AND total = 1234567890123456.7891 AND name = 'größe'",
                target.table()))
        .containsExactly("{\"id\":1}");
  }

  @Test
  void fastPathsTakeSparksPagesAndWritePagesThatItsVectorisedReaderTakes() throws IOException {
    String columns =
        "(id bigint, flag boolean, few int, score double, price decimal(9,2), total decimal(20,4),"
            + " city string, note string, day date, seen timestamp)";
    String layout =
        "TBLPROPERTIES ('write.parquet.page-row-limit'='100', 'write.parquet.dict-size-bytes'='4000')";
    MockFlow source = create("flat_from", columns, layout);
    MockFlow target = create("flat_to", columns, layout);
    // In n, whole pages are null, and so are single values.
    spark.sql(
        """
        INSERT INTO %s SELECT id, n > 900, mod(n, 5), n / 7, n / 4, -n * 1234567890123.4567,
          concat('é', mod(n, 3)), concat('note ', n div 2), date_from_unix_date(int(mod(n, 9) - 4)),
          timestamp_micros(n * 1000003 - 99)
        FROM (SELECT id, if(mod(id div 250, 3) = 1 OR mod(id, 11) = 0, null, id) AS n
              FROM range(0, 3000, 1, 1))""",
        source.table());

    copy(source, target);

    assertThat(sparkRows(target)).hasSize(3000).isEqualTo(sparkRows(source));
    assertThat(spark.sql("EXPLAIN SELECT * FROM %s", target.table()).get(0))
        .contains("ColumnarToRow");
    Table written = SharedMetastore.get().catalog().loadTable(source.table());
    OutputFormat avro =
        OutputFormat.avro(OutputColumns.parse(null, written.schema()), TypeMapping.NATIVE);
    try (RowReader general = new RowReader(written, written.schema(), RowFilter.ALL);
        VectorizedRows direct =
            new VectorizedReader(RowFilter.ALL, general, avro)
                .open(Scans.parts(written, Expressions.alwaysTrue()).get(0), () -> {})) {
      assertThat(direct).as("the fast path's reader of Spark's file").isNotNull();
    }
  }

  @ParameterizedTest
  @CsvSource({"EQUALITY_DELETES, 2", "POSITION_DELETES, 2", "REWRITE, 2", "AUTO, 1"})
  void sparkSeesOneRowPerKeyAfterUpserts(String strategy, int version) {
    MockFlow flow =
        create(
            "upsert_" + strategy,
            CITIES,
            "PARTITIONED BY (bucket(2, id)) TBLPROPERTIES ('format-version'='" + version + "')");
    spark.sql("INSERT INTO %s VALUES (1, 'Oslo'), (2, 'Lima'), (3, 'Pune')", flow.table());
    Map<String, String> upsert =
        Map.of(
            "write-mode",
            "UPSERT",
            "key-columns",
            "id",
            "upsert-strategy",
            strategy,
            "change-format",
            "FIELD");

    flow.put(
        upsert,
        change("UPDATE", 1, "Kyiv"),
        change("INSERT", 4, "Doha"),
        change("DELETE", 2, "Lima"));
    flow.put(upsert, change("UPDATE", 4, "Baku"), change("INSERT", 2, "Riga"));

    assertBothSee(flow, row(1, "Kyiv"), row(2, "Riga"), row(3, "Pune"), row(4, "Baku"));
  }

  @Test
  void sparkSeesWhatEachOverwriteScopeLeaves() {
    MockFlow flow = create("overwritten", CITIES, "PARTITIONED BY (city)");
    flow.put(Map.of(), row(1, "Oslo"), row(2, "Oslo"), row(3, "Lima"));
    assertBothSee(flow, row(1, "Oslo"), row(2, "Oslo"), row(3, "Lima"));

    flow.put(Map.of("write-mode", "OVERWRITE", "overwrite-scope", "PARTITIONS"), row(4, "Lima"));
    assertBothSee(flow, row(1, "Oslo"), row(2, "Oslo"), row(4, "Lima"));

    flow.put(
        Map.of(
            "write-mode", "OVERWRITE", "overwrite-scope", "FILTER", "overwrite-filter", "id < 2"),
        row(0, "Pune"));
    assertBothSee(flow, row(0, "Pune"), row(2, "Oslo"), row(4, "Lima"));

    flow.put(Map.of("write-mode", "OVERWRITE"), row(5, "Riga"));
    assertBothSee(flow, row(5, "Riga"));
  }

  @Test
  void sparkReadsAndWritesATableThatWeCreated() {
    MockFlow flow = new MockFlow(TableIdentifier.of("beside_spark", "created"));
    flow.put(
        Map.of("create-table", "true", "partition-by", "bucket(4, city)", "sort-by", "id DESC"),
        row(1, "Oslo"));

    spark.sql("INSERT INTO %s VALUES (2, 'Lima')", flow.table());

    assertBothSee(flow, row(1, "Oslo"), row(2, "Lima"));
  }

  @Test
  void scanAppliesSparksPositionDeletes() {
    MockFlow flow =
        create(
            "merged",
            CITIES,
            "TBLPROPERTIES ('write.delete.mode'='merge-on-read', 'write.update.mode'='merge-on-read')");
    spark.sql("INSERT INTO %s SELECT id, 'Oslo' FROM range(1, 5, 1, 1)", flow.table());

    spark.sql("DELETE FROM %s WHERE id = 2", flow.table());
    spark.sql("UPDATE %s SET city = 'Lima' WHERE id = 3", flow.table());

    assertThat(spark.sql("SELECT DISTINCT content FROM iceberg.%s.delete_files", flow.table()))
        .containsExactly("{\"content\":1}");
    assertBothSee(flow, row(1, "Oslo"), row(3, "Lima"), row(4, "Oslo"));
  }

  @ParameterizedTest
  @ValueSource(strings = {"EQUALITY_DELETES", "POSITION_DELETES", "REWRITE"})
  void noCommitIsLostWhileSparkWritesTheSameTable(String strategy) {
    MockFlow flow =
        create(
            "shared_" + strategy,
            CITIES,
            "TBLPROPERTIES ('commit.retry.num-retries'='100', 'commit.retry.max-wait-ms'='500')");
    TestRunner put =
        flow.writer(
            Map.of("write-mode", "UPSERT", "key-columns", "id", "upsert-strategy", strategy));
    List<String> expected = new ArrayList<>();
    int commits = 0;

    for (int id = -1; id >= -3; id--) {
      String values = "(" + id + ", 'Spark')";
      CompletableFuture<List<String>> insert =
          CompletableFuture.supplyAsync(
              () -> spark.sql("INSERT INTO %s VALUES %s", flow.table(), values));
      // Spark commits more slowly, and would lose every race against a writer that never rests.
      for (int burst = 0; burst == 0 || (burst < 15 && !insert.isDone()); burst++) {
        commits++;
        put.enqueue(row(0, "v" + commits) + row(commits, "NiFi"));
        MockFlow.drain(put);
        expected.add(row(commits, "NiFi"));
      }
      insert.join();
      expected.add(row(id, "Spark"));
    }

    expected.add(row(0, "v" + commits));
    assertThat(MockFlow.succeeded(put)).hasSize(commits);
    assertBothSee(flow, expected.toArray(String[]::new));
  }

  private static MockFlow create(String name, String columns, String layout) {
    TableIdentifier table = TableIdentifier.of("beside_spark", name.toLowerCase(Locale.ROOT));
    spark.sql("CREATE TABLE %s %s USING iceberg %s", table, columns, layout);
    return new MockFlow(table);
  }

  private static void copy(MockFlow source, MockFlow target) {
    TestRunner put = target.avroWriter(Map.of());
    source
        .splits(Map.of())
        .forEach(split -> put.enqueue(split.toByteArray(), split.getAttributes()));
    MockFlow.drain(put);
    assertThat(MockFlow.succeeded(put)).isNotEmpty();
  }

  private static void assertBothSee(MockFlow flow, String... rows) {
    assertThat(sparkRows(flow)).as("Spark").containsExactlyInAnyOrder(rows);
    assertThat(flow.rows(Map.of())).as("ScanIceberg").containsExactlyInAnyOrder(rows);
  }

  private static List<String> sparkRows(MockFlow flow) {
    return spark.sql("SELECT * FROM %s", flow.table());
  }

  private static String row(int id, String city) {
    return "{\"id\":%d,\"city\":\"%s\"}".formatted(id, city);
  }

  private static String change(String operation, int id, String city) {
    return "{\"id\":%d,\"city\":\"%s\",\"_change_type\":\"%s\"}".formatted(id, city, operation);
  }
}
