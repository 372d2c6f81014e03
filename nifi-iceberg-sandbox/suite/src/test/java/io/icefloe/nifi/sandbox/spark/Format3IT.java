package io.icefloe.nifi.sandbox.spark;

import static io.icefloe.nifi.sandbox.formats.Steps.json;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Streams;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.formats.Steps;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.apache.avro.SchemaBuilder;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.commons.lang3.StringUtils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The latest NAR in the real NiFi and Spark 4, each judging the tables in format 3 that the other
 * wrote.
 */
@Tag("full")
class Format3IT {
  private static final String NO_LOCKS = "table-property.engine.hive.lock-enabled";

  private static Sandbox sandbox;
  private static Spark spark;

  @BeforeAll
  static void start() throws IOException {
    sandbox =
        Sandbox.start(
            Scratch.folder("format3"),
            Platform.DEFAULT.withNars(Nar.LATEST),
            ZoneId.of("Asia/Shanghai"));
    spark = Spark.four(Scratch.folder("spark4"), sandbox.metastore());
    spark.sql("CREATE NAMESPACE formats");
  }

  @AfterAll
  static void stop() {
    try (Spark unused = spark) {
      sandbox.close();
    }
  }

  private static Processor put(Steps steps, String step, Service reader) throws IOException {
    return steps.add(step, Kind.PUT_ICEBERG).set("record-reader", reader);
  }

  /** Each row as "id note row-id sequence-number". */
  private static List<String> lineage(String table) {
    return spark
        .sql(
            "SELECT concat_ws(' ', id, note, _row_id, _last_updated_sequence_number) AS r FROM %s ORDER BY id",
            table)
        .stream()
        .map(row -> StringUtils.substringBetween(row, ":\"", "\"}"))
        .toList();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET", "AVRO", "ORC"})
  void sparkReadsWhatEachModeWroteWithItsRowIds(String format) throws IOException {
    String table = "modes_" + format.toLowerCase(Locale.ROOT);
    try (Steps steps = new Steps(sandbox)) {
      Service reader = steps.service(Kind.JSON_READER);
      put(steps, "append", reader)
          .set("create-table", "true")
          .set("table-property.format-version", "3")
          .set("table-property.write.format.default", format);
      steps.addReplacingWrites(reader, List.of("AUTO", "REWRITE", "EQUALITY_DELETES"));
      steps
          .add("compact", Kind.MAINTAIN_ICEBERG)
          .set("operation", "COMPACT")
          .set("min-input-files", "2");
      steps.start();

      steps.run(
          "append",
          table,
          json(
              "{'id':1,'note':'a'} {'id':2,'note':'b'} {'id':3,'note':'c'} {'id':4,'note':'d'} {'id':5,'note':'e'}"));
      steps.run("AUTO", table, json("{'id':1,'note':'u'}"));
      steps.run("AUTO", table, json("{'id':2,'note':'v'}"));
      assertThat(lineage("formats." + table))
          .containsExactly("1 u 0 2", "2 v 1 3", "3 c 2 1", "4 d 3 1", "5 e 4 1");
      assertThat(spark.sql("SELECT file_format, record_count FROM formats.%s.delete_files", table))
          .containsExactly("{\"file_format\":\"PUFFIN\",\"record_count\":2}");

      steps.run("REWRITE", table, json("{'id':3,'note':'w'}"));
      steps.run("overwrite", table, json("{'id':4,'note':'x'}"));
      steps.run("EQUALITY_DELETES", table, json("{'id':2,'note':'y'}"));
      List<String> written = lineage("formats." + table);
      assertThat(written).hasSize(5).contains("1 u 0 2", "3 w 2 4", "5 e 4 1");
      assertThat(written.get(1)).matches("2 y \\d\\d 6");
      assertThat(written.get(3)).matches("4 x \\d\\d 5");

      steps.trigger("compact", table);
      assertThat(spark.sql("SELECT file_path FROM formats.%s.files", table)).hasSize(1);
      assertThat(lineage("formats." + table)).isEqualTo(written);
    }
  }

  @Test
  void weReadWhatSparkWroteAndCopyItsVariantsUnchanged() throws IOException {
    // Spark describes a variant column to a metastore by a type name that Hive 3 refuses.
    Path warehouse = Scratch.folder("variants");
    spark.sql("SET spark.sql.catalog.folder=org.apache.iceberg.spark.SparkCatalog");
    spark.sql("SET spark.sql.catalog.folder.type=hadoop");
    spark.sql("SET `spark.sql.catalog.folder.cache-enabled`=false");
    spark.sql("SET spark.sql.catalog.folder.warehouse=%s", warehouse);
    String columns =
        "(id bigint, note string, doc variant) TBLPROPERTIES ('format-version'='3', 'write.delete.mode'='merge-on-read', 'write.update.mode'='merge-on-read')";
    spark.sql("CREATE TABLE folder.formats.theirs %s", columns);
    spark.sql("CREATE TABLE folder.formats.copy %s", columns);
    String insert =
        """
        INSERT INTO folder.formats.theirs SELECT id, 'a', to_variant_object(named_struct('n', id, 'day', DATE '2024-03-01', 'x', array(1.50)))
          FROM range(%d, %d, 1, 1)""";
    spark.sql(insert, 0, 3);
    // Spark's vectorized reader cannot read the shredded files that its writer makes.

    spark.sql(
        "ALTER TABLE folder.formats.theirs SET TBLPROPERTIES ('write.parquet.shred-variants'='true', 'read.parquet.vectorization.enabled'='false')");
    spark.sql(insert, 3, 6);
    spark.sql("DELETE FROM folder.formats.theirs WHERE id IN (1, 4)");
    spark.sql("UPDATE folder.formats.theirs SET note = 'b' WHERE id = 2");

    try (Steps steps = new Steps(sandbox, warehouse)) {
      steps.add("scan", Kind.SCAN_ICEBERG);
      steps
          .add("text", Kind.SCAN_ICEBERG)
          .set("columns", "id, note, _row_id, _last_updated_sequence_number, doc")
          .set("record-writer", steps.service(Kind.JSON_WRITER));
      steps.add("copy", Kind.PUT_ICEBERG);
      put(steps, "upsert", steps.service(Kind.JSON_READER))
          .set("write-mode", "UPSERT")
          .set("key-columns", "id");
      steps.start();

      JsonNode scanned = new ObjectMapper().readTree(steps.trigger("text", "theirs"));
      steps.run("copy", "copy", steps.trigger("scan", "theirs"));

      assertThat(
              Streams.stream(scanned)
                  .map(
                      row ->
                          Streams.stream(row).limit(4).map(JsonNode::asText).collect(joining(" "))))
          .containsExactlyInAnyOrderElementsOf(lineage("folder.formats.theirs"))
          .hasSize(4);
      assertThat(scanned.findValuesAsText("doc"))
          .contains("{\"day\":\"2024-03-01\",\"n\":5,\"x\":[1.50]}");
      String query = "SELECT *, schema_of_variant(doc) FROM folder.formats.%s ORDER BY id";
      assertThat(spark.sql(query, "copy"))
          .isEqualTo(spark.sql(query, "theirs"))
          .allMatch(row -> row.contains("day: DATE"));

      steps.run("upsert", "theirs", json("{'id':0,'note':'c','doc':{'k':[1,'2',null]}}"));
      assertThat(spark.sql("SELECT id, doc FROM folder.formats.theirs WHERE id < 2"))
          .containsExactly("{\"id\":0,\"doc\":{\"k\":[1,\"2\",null]}}");
      assertThat(lineage("folder.formats.theirs").get(0)).isEqualTo("0 c 0 5");
    }
  }

  @Test
  void theMetastoreTakesEveryNewType() throws IOException {
    String schema =
        """
        {"type":"struct","fields":[{"id":1,"name":"id","required":true,"type":"long"},
          {"id":2,"name":"seen","required":false,"type":"timestamptz_ns"},{"id":3,"name":"doc","required":false,"type":"variant"},
          {"id":4,"name":"shape","required":false,"type":"geometry"},{"id":5,"name":"later","required":false,"type":"unknown"}]}""";
    org.apache.avro.Schema avro =
        SchemaBuilder.record("row")
            .fields()
            .requiredLong("id")
            .optionalString("seen")
            .optionalString("doc")
            .optionalString("shape")
            .optionalString("later")
            .endRecord();
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (DataFileWriter<Object> writer = new DataFileWriter<>(new GenericDatumWriter<>())) {
      writer
          .setMeta(AvroFormat.SCHEMA_KEY, schema)
          .create(avro, content)
          .append(
              new GenericRecordBuilder(avro)
                  .set("id", 1L)
                  .set("seen", "2024-03-01 08:00:00.000000001")
                  .set("doc", "[1]")
                  .set("shape", "0101000000000000000000F03F0000000000000040")
                  .build());
    }
    try (Steps steps = new Steps(sandbox)) {
      steps
          .add("put", Kind.PUT_ICEBERG)
          .set("create-table", "true")
          .set("table-property.format-version", "3")
          .set("time-zone", "Asia/Shanghai");
      steps
          .add("scan", Kind.SCAN_ICEBERG)
          .set("columns", "seen, doc, later")
          .set("type-mapping", "TEXT_TIMES")
          .set("record-writer", steps.service(Kind.JSON_WRITER));
      steps.start();

      steps.run("put", "types", content.toByteArray());

      assertThat(steps.trigger("scan", "types"))
          .isEqualTo(json("[{'seen':'2024-03-01T00:00:00.000000001Z','doc':'[1]','later':null}]"));
    }
  }

  @Test
  void aMetastoreWithoutLocksLosesNoCommit() throws Exception {
    try (Metastore lockless = Metastore.lockless(Scratch.folder("lockless")).start();
        Spark other = Spark.four(Scratch.folder("spark4-lockless"), lockless);
        Steps steps = new Steps(sandbox, lockless)) {
      put(steps, "put", steps.service(Kind.JSON_READER))
          .set("create-table", "true")
          .set(NO_LOCKS, "false")
          .set("table-property.commit.retry.num-retries", "20");
      steps.start();
      steps.run("put", "shared", json("{'id':0}"));
      other.sql("INSERT INTO formats.shared VALUES (1)");

      CompletableFuture<Void> inserts =
          CompletableFuture.runAsync(
              () ->
                  IntStream.range(2, 12)
                      .forEach(id -> other.sql("INSERT INTO formats.shared VALUES (%d)", id)));
      int rows = 12;
      while (!inserts.isDone()) {
        steps.run("put", "shared", json("{'id':" + rows++ + "}"));
      }
      inserts.get();

      assertThat(other.sql("SELECT id FROM formats.shared ORDER BY id"))
          .isEqualTo(IntStream.range(0, rows).mapToObj("{\"id\":%d}"::formatted).toList());
    }
  }

  @Test
  void aMetastoreThatIgnoresTheConditionIsNotWrittenWithoutALock() throws IOException {
    try (Steps steps = new Steps(sandbox)) {
      put(steps, "put", steps.service(Kind.JSON_READER))
          .set("create-table", "true")
          .set(NO_LOCKS, "false");
      steps.start();

      assertThatThrownBy(() -> steps.run("put", "unsafe", json("{'id':0}")))
          .hasMessageContaining("cannot commit safely without a lock");
      assertThat(spark.sql("SELECT id FROM formats.unsafe")).isEmpty();
    }
  }
}
