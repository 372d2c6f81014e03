package io.icefloe.nifi.sandbox.formats;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.TableProperties.PARQUET_COMPRESSION;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.nifi.Nar;
import io.icefloe.nifi.sandbox.nifi.Platform;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.StoredCodecs;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Every type, file format and codec in the built NAR, in a real NiFi that is not on UTC and a real
 * metastore. The unit tests have more libraries than the NAR, so they cannot show that these work.
 */
@Tag(Nar.EACH)
class TypesAndCodecsIT {
  private static final List<String> STRATEGIES =
      List.of("EQUALITY_DELETES", "POSITION_DELETES", "REWRITE");

  private static Sandbox sandbox;

  private final RandomRows random = new RandomRows(14);
  private Steps steps;

  @BeforeAll
  static void start() throws IOException {
    sandbox =
        Sandbox.start(Scratch.folder("formats"), Platform.DEFAULT, ZoneId.of("Asia/Shanghai"));
  }

  @BeforeEach
  void newFlow() throws IOException {
    steps = new Steps(sandbox);
    steps.add("scan", Kind.SCAN_ICEBERG);
  }

  @AfterEach
  void nothingFailedToLink() throws IOException {
    steps.close();
    assertThat(sandbox.nifi().loggedFaults()).noneMatch(line -> line.matches(".*\\wError\\b.*"));
  }

  @AfterAll
  static void stop() {
    sandbox.close();
  }

  @ParameterizedTest
  @CsvSource({"parquet, FLAT", "parquet, NESTED", "orc, NESTED", "avro, NESTED"})
  void everyTypeIsCreatedEvolvedUpsertedCompactedAndScanned(String format, Schemas schemas)
      throws IOException {
    String name = ("life_" + format + "_" + schemas).toLowerCase(Locale.ROOT);
    creator(format)
        .set("unmatched-field-behavior", "EVOLVE")
        .set("table-property.write.metadata.compression-codec", "gzip");
    for (String strategy : STRATEGIES) {
      steps
          .add(strategy, Kind.PUT_ICEBERG)
          .set("write-mode", "UPSERT")
          .set("key-columns", "id")
          .set("upsert-strategy", strategy);
    }
    steps
        .add("compact", Kind.MAINTAIN_ICEBERG)
        .set("operation", "COMPACT")
        .set("min-input-files", "2");
    steps
        .add("scan to JSON", Kind.SCAN_ICEBERG)
        .set("type-mapping", "TEXT_TIMES")
        .set("record-writer", steps.service(Kind.JSON_WRITER));
    steps.start();
    Map<Object, Record> expected = new TreeMap<>();

    put("put", name, schemas.original(), 0, 40, expected);
    assertHolds(name, schemas.original(), expected.values());

    Schema evolved = schemas.evolved();
    put("put", name, evolved, 40, 60, expected);
    assertHolds(name, evolved, expected.values());

    // Each upsert replaces rows of both schemas, and the later ones also add some.
    int from = 30;
    for (String strategy : STRATEGIES) {
      put(strategy, name, evolved, from, from + 25, expected);
      assertHolds(name, evolved, expected.values());
      from += 4;
    }

    steps.trigger("compact", name);
    Table table = steps.table(name);
    assertThat(table.currentSnapshot().summary()).containsEntry("total-data-files", "1");
    assertThat(StoredCodecs.of(table)).singleElement().asString().startsWith(format);
    assertHolds(name, evolved, expected.values());
    assertThat(new ObjectMapper().readTree(steps.trigger("scan to JSON", name)))
        .<Object>extracting(row -> row.get("id").asLong())
        .containsExactlyInAnyOrderElementsOf(expected.keySet());
  }

  @ParameterizedTest
  @CsvSource({
    "parquet, FLAT, zstd gzip snappy lz4 lz4_raw uncompressed",
    "parquet, NESTED, zstd gzip snappy lz4 lz4_raw uncompressed",
    "orc, FLAT, zstd zlib snappy lz4 lzo none",
    "avro, FLAT, zstd gzip snappy uncompressed"
  })
  void everyTableCodecIsWrittenAndRead(String format, Schemas schemas, String codecs)
      throws IOException {
    String property = "table-property.write." + format + ".compression-codec";
    creator(format).set(property, "${filename:substringAfter('_in_')}");
    steps.start();

    for (String codec : codecs.split(" ")) {
      String name = (format + "_" + schemas + "_in_" + codec).toLowerCase(Locale.ROOT);
      Map<Object, Record> expected = new TreeMap<>();
      put("put", name, schemas.original(), 0, 200, expected);

      assertThat(StoredCodecs.of(steps.table(name))).containsExactly(format + " " + codec);
      assertHolds(name, schemas.original(), expected.values());
    }
  }

  @Test
  void everyAvroInputCodecIsRead() throws IOException {
    creator("parquet");
    steps.start();
    Schema schema = Schemas.FLAT.original();
    List<Record> expected = new ArrayList<>();

    for (String codec : List.of("null", "deflate", "snappy", "zstandard", "bzip2", "xz")) {
      List<Record> rows = random.rows(schema, 20);
      steps.run("put", "inputs", AvroFiles.write(schema, rows, codec));
      expected.addAll(rows);
    }

    assertHolds("inputs", schema, expected);
  }

  @Test
  void nestedJsonCreatesAndEvolvesATableWhateverItsFieldsAreCalled() throws IOException {
    creator("parquet")
        .set("record-reader", steps.service(Kind.JSON_READER))
        .set("unmatched-field-behavior", "EVOLVE");
    steps.start();

    steps.run("put", "events", "{\"id\":1,\"tags\":[\"a\"]}".getBytes(UTF_8));
    String odd = "{\"id\":2,\"tags\":[],\"hits\":[{\"user-agent\":\"curl\",\"@type\":7}]}";
    steps.run("put", "events", odd.getBytes(UTF_8));

    assertThat(Rows.of(steps.table("events")))
        .map(Object::toString)
        .containsExactlyInAnyOrder("[1, [a], null]", "[2, [], [{@type=7, user-agent=curl}]]");
  }

  @Test
  void brotliIsRefusedAsATablesCodec() throws IOException {
    creator("parquet");
    steps.start();
    Schema schema = Schemas.FLAT.original();
    put("put", "to_brotli", schema, 0, 5, new TreeMap<>());
    steps.table("to_brotli").updateProperties().set(PARQUET_COMPRESSION, "brotli").commit();

    assertThatThrownBy(() -> put("put", "to_brotli", schema, 5, 10, new TreeMap<>()))
        .hasMessageContaining("write.parquet.compression-codec is \"brotli\"");

    assertThat(Warehouse.rows(steps.table("to_brotli"))).hasSize(5);
  }

  @Test
  void fileInLzoIsRefused() throws IOException {
    creator("parquet");
    steps.start();
    put("put", "from_lzo", Schemas.FLAT.original(), 0, 5, new TreeMap<>());
    StoredCodecs.relabel(steps.table("from_lzo"), CompressionCodec.LZO);

    assertThatThrownBy(() -> steps.trigger("scan", "from_lzo"))
        .hasMessageContaining("is compressed with lzo, which this bundle cannot read");
  }

  private Processor creator(String format) throws IOException {
    return steps
        .add("put", Kind.PUT_ICEBERG)
        .set("create-table", "true")
        .set("table-property.write.format.default", format);
  }

  /** Sends new random rows with these ids, and notes them as the latest for their ids. */
  private void put(
      String step, String table, Schema schema, long from, long to, Map<Object, Record> latest)
      throws IOException {
    List<Record> rows = LongStream.range(from, to).mapToObj(id -> random.row(schema, id)).toList();
    steps.run(step, table, AvroFiles.write(schema, rows, "null"));
    rows.forEach(row -> latest.put(row.get(0), row));
  }

  /** Judges the table with Iceberg's reader, and a scan of it with Avro's. */
  private void assertHolds(String name, Schema schema, Collection<Record> rows) throws IOException {
    Table table = steps.table(name);
    List<List<Object>> expected = PlainValues.of(schema, rows);
    assertThat(Schemas.leaves(table.schema())).isEqualTo(Schemas.leaves(schema));
    Rows.requireSame(name, expected, PlainValues.of(schema, Warehouse.rows(table)));
    List<?> scanned = AvroFiles.read(steps.trigger("scan", name));
    Rows.requireSame("The scan of " + name, expected, PlainValues.of(schema, scanned));
  }
}
