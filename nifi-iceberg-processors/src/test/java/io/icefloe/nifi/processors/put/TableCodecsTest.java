package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.ORDERS;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.primitives.Bytes;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.testing.StoredCodecs;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.generic.GenericRecordBuilder;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.format.CompressionCodec;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rarer codecs of data files. A table with a list column takes the general paths. */
class TableCodecsTest {
  /** Enough for pages and dictionaries that are larger than any buffer of a codec. */
  private static final int ROWS = 10_000;

  @TempDir Path folder;

  private PutFlow put;

  @BeforeEach
  void configure() {
    put = new PutFlow(folder);
  }

  @ParameterizedTest
  @CsvSource({
    "parquet, lz4, false",
    "parquet, lz4, true",
    "parquet, lz4_raw, false",
    "parquet, lz4_raw, true",
    "orc, lz4, false",
    "orc, lzo, false"
  })
  void isWrittenAndRead(String format, String codec, boolean nested) throws Exception {
    Table table = create(nested, "write.format.default", format, property(format), codec);

    put.succeed(
        IntStream.range(0, ROWS)
            .mapToObj(
                id ->
                    "{\"id\":%d,\"region\":\"%s\",\"note\":\"%s\"}"
                        .formatted(id, region(id), note(id)))
            .collect(joining()));

    assertThat(StoredCodecs.of(table)).containsExactly(format + " " + codec);
    assertThat(Warehouse.rows(table).stream().map(r -> r.get(0) + " " + r.get(1) + " " + r.get(2)))
        .containsExactlyElementsOf(expected());
    assertScansAllRows();
    if (codec.equals("lz4_raw")) {
      Path file = StoredCodecs.path(StoredCodecs.files(table).get(0));
      assertThat(duckDb("SELECT concat_ws(' ', id, region, note) FROM '" + file + "'"))
          .isEqualTo(expected());
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void lz4RawOfAnotherEngineIsRead(boolean nested) throws Exception {
    addFromDuckDb(create(nested), "lz4_raw");

    assertScansAllRows();
  }

  @ParameterizedTest
  @ValueSource(strings = {"xz", "bzip2"})
  void avroFileInACodecThatIcebergDoesNotWriteIsRead(String codec) throws IOException {
    var schema = AvroSchemaUtil.convert(ORDERS, "orders");
    var row = new GenericRecordBuilder(schema).set("id", 7L).build();
    byte[] content = InputRig.avroFile(schema, CodecFactory.fromString(codec), List.of(row));

    add(create(false), Files.write(folder.resolve("added.avro"), content), 1);

    assertThat(ScanFlow.ids(ScanFlow.scan(put.warehouse).run())).containsExactly(7L);
  }

  @ParameterizedTest
  @CsvSource({"parquet, brotli", "parquet, LZO", "parquet, none", "orc, brotli", "avro, xz"})
  void codecThatCannotBeWrittenIsRefusedByItsProperty(String format, String codec) {
    create(false, "write.format.default", format, property(format), codec);

    assertThat(put.refuse(PutFlow.json("1,eu,a")))
        .contains(property(format) + " is \"" + codec + "\"", "Set it to one of zstd, ");
    assertThat(put.snapshots()).isEmpty();
    assertThat(put.files("data")).isEmpty();
  }

  @Test
  void codecOfDeleteFilesIsRefusedByItsOwnProperty() {
    create(false, "format-version", "2", "write.delete.parquet.compression-codec", "brotli");
    put.put("1,eu,a");
    put.set("write-mode", "UPSERT", "key-columns", "id");

    assertThat(put.refuse(PutFlow.json("1,eu,b")))
        .contains("write.delete.parquet.compression-codec is \"brotli\"");
    assertThat(put.rows()).containsExactly("1,eu,a");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void parquetFileInBrotliIsRefusedByName(boolean nested) throws Exception {
    addFromDuckDb(create(nested), "brotli");

    assertThat(ScanFlow.scan(put.warehouse).failure())
        .contains("added.parquet is compressed with brotli", "another codec, such as zstd");
    assertThat(ScanFlow.scan(put.warehouse).set("filter", "region = '" + region(1) + "'").failure())
        .contains("added.parquet is compressed with brotli");
  }

  @Test
  void parquetFileInLzoIsRefused() throws IOException {
    Table table = create(false);
    put.put("1,eu,a");
    StoredCodecs.relabel(table, CompressionCodec.LZO);

    assertThat(ScanFlow.scan(put.warehouse).failure()).contains(".parquet is compressed with lzo");
  }

  @Test
  void orcFileInBrotliIsRefused() throws IOException {
    Table table = create(false);
    Path file =
        StoredCodecs.path(
            new Writers(table, FileFormat.ORC).append(List.of(Warehouse.row(ORDERS, 1L))));
    byte[] content = Files.readAllBytes(file);
    // The postscript's second field is the codec: 1 is zlib, and 6 is Brotli.
    int postScript = content.length - 1 - content[content.length - 1];
    byte[] tail = Arrays.copyOfRange(content, postScript, content.length);
    content[postScript + Bytes.indexOf(tail, new byte[] {0x10, 1}) + 1] = 6;
    Files.write(file, content);

    assertThat(ScanFlow.scan(put.warehouse).failure()).contains(".orc is compressed with brotli");
  }

  private Table create(boolean nested, String... properties) {
    Map<String, String> settings = new HashMap<>();
    for (int i = 0; i < properties.length; i += 2) {
      settings.put(properties[i], properties[i + 1]);
    }
    Table table = put.warehouse.create("orders", ORDERS, FLAT, settings);
    if (nested) {
      table
          .updateSchema()
          .addColumn("tags", Types.ListType.ofOptional(1, Types.LongType.get()))
          .commit();
    }
    return table;
  }

  private static String property(String format) {
    return "write." + format + ".compression-codec";
  }

  private static String region(int id) {
    return "the region numbered " + id % 1000;
  }

  private static String note(int id) {
    return "a note that only this row has " + id * 7919L;
  }

  private static List<String> expected() {
    return IntStream.range(0, ROWS).mapToObj(id -> id + " " + region(id) + " " + note(id)).toList();
  }

  /** The filter makes the reader decompress a dictionary by itself, to skip row groups. */
  private void assertScansAllRows() {
    assertThat(
            ScanFlow.records(ScanFlow.scan(put.warehouse).run()).stream()
                .map(r -> r.get("id") + " " + r.get("region") + " " + r.get("note")))
        .containsExactlyElementsOf(expected());
    ScanFlow filtered =
        ScanFlow.scan(put.warehouse).set("filter", "region = '" + region(999) + "'");
    assertThat(ScanFlow.ids(filtered.run())).hasSize(ROWS / 1000).allMatch(id -> id % 1000 == 999);
  }

  private void addFromDuckDb(Table table, String codec) throws IOException, SQLException {
    Path file = folder.resolve("added.parquet");
    duckDb(
        """
        COPY (SELECT range AS id, 'the region numbered ' || range %% 1000 AS region,
                     'a note that only this row has ' || range * 7919 AS note FROM range(%d))
        TO '%s' (COMPRESSION %s, FIELD_IDS {id: 1, region: 2, note: 3})"""
            .formatted(ROWS, file, codec));
    add(table, file, ROWS);
  }

  private static void add(Table table, Path file, long rows) throws IOException {
    var added = DataFiles.builder(FLAT).withPath(file.toString()).withRecordCount(rows);
    table.newAppend().appendFile(added.withFileSizeInBytes(Files.size(file)).build()).commit();
  }

  private static List<String> duckDb(String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement()) {
      if (statement.execute(sql)) {
        for (ResultSet result = statement.getResultSet(); result.next(); ) {
          rows.add(result.getString(1));
        }
      }
    }
    return rows;
  }
}
