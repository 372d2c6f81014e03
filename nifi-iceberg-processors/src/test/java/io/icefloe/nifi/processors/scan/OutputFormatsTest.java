package io.icefloe.nifi.processors.scan;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import io.icefloe.nifi.convert.ContentFormat;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.Verification;
import io.icefloe.nifi.testing.GeneralPath;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.Statement;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The built-in CSV, JSON and Parquet outputs, and the Text mapping. */
class OutputFormatsTest {
  private static final Schema FLAT = new Schema(RandomRows.EVERY_TYPE.columns().subList(0, 16));
  private static final Schema NOTES =
      new Schema(
          optional(1, "note", Types.StringType.get()),
          optional(2, "total due", Types.DecimalType.of(9, 2)));

  @TempDir Path folder;
  private Warehouse warehouse;

  @BeforeEach
  void createWarehouse() {
    warehouse = new Warehouse(folder.resolve("source"));
  }

  @ParameterizedTest
  @CsvSource({
    "CSV, true",
    "CSV, false",
    "JSON, true",
    "JSON, false",
    "PARQUET, true",
    "PARQUET, false"
  })
  void everyTypeIsReadBackWithoutLoss(String format, boolean flat) {
    Schema schema = flat ? FLAT : RandomRows.EVERY_TYPE;
    List<Record> rows = fill(schema, new RandomRows(format.length()).rows(schema, 1500));

    MockFlowFile content = scan(format).run().get(0);

    assertThat(readBack(schema, content.toByteArray(), format)).isEqualTo(comparable(rows));
    content.assertAttributeEquals("mime.type", ContentFormat.valueOf(format).mimeType());
    assertThat(content.getAttribute("filename")).endsWith("." + format.toLowerCase(Locale.ROOT));
    byte[] general = GeneralPath.during(() -> scan(format).run().get(0).toByteArray());
    if (format.equals("PARQUET")) {
      assertThat(readBack(schema, general, format)).isEqualTo(comparable(rows));
    } else {
      assertThat(content.getContent()).isEqualTo(new String(general, UTF_8));
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '#',
      value = {",#", ";#NULL", "\\t#\\N", ".#N/A", "-#1.50", "¦#é"})
  void awkwardTextIsReadBackInEveryDialect(String separator, String nullText) {
    List<Record> rows = new ArrayList<>();
    for (String note :
        new String[] {
          null, "", " ", "\u2003", " a ", "NULL", "\\N", "é", "\"", "a\r\nb", "\r", ",;\t.-¦", "=1",
          "\uFEFF"
        }) {
      rows.add(Warehouse.row(NOTES, note, null));
      rows.add(Warehouse.row(NOTES, note, new BigDecimal(note == null ? "-0.05" : "1.50")));
    }
    fill(NOTES, rows);
    String[] dialect =
        nullText == null
            ? new String[] {"csv-separator", separator}
            : new String[] {"csv-separator", separator, "csv-null", nullText};
    ScanFlow scan = scan("CSV");
    for (int i = 0; i < dialect.length; i += 2) {
      scan.set(dialect[i], dialect[i + 1]);
    }

    assertThat(readBack(NOTES, scan.run().get(0).toByteArray(), "CSV", dialect))
        .isEqualTo(comparable(rows));
  }

  @Test
  void aRowOfNullsThatCsvCannotSpellIsRefused() {
    fill(NOTES, List.of(Warehouse.row(NOTES, null, null)));

    assertThat(scan("CSV").set("columns", "note").failure()).contains("only nulls", "Set CSV Null");
  }

  @Test
  void textIsSpelledAsTheManualSays() {
    Schema schema = RandomRows.EVERY_TYPE.select("id", "twice", "vast", "instant", "blob", "guids");
    fill(
        schema,
        List.of(
            Warehouse.row(
                schema,
                1L,
                Double.NaN,
                new BigDecimal("1E-10"),
                OffsetDateTime.parse("2024-03-01T10:00:00.000001Z"),
                ByteBuffer.wrap(new byte[] {1}),
                Arrays.asList((Object) null))));
    String csv =
        "id,twice,vast,instant,blob,guids\n1,NaN,0.0000000001,2024-03-01T10:00:00.000001Z,AQ==,[null]\n";

    scan("CSV").run().get(0).assertContentEquals(csv);
    scan("JSON")
        .run()
        .get(0)
        .assertContentEquals(
            "{\"id\":1,\"twice\":\"NaN\",\"vast\":0.0000000001,\"instant\":\"2024-03-01T10:00:00.000001Z\",\"blob\":\"AQ==\",\"guids\":[null]}\n");
    ScanFlow writer =
        ScanFlow.scan(warehouse)
            .service("record-writer", new CSVRecordSetWriter())
            .set("type-mapping", "TEXT");
    writer.run().get(0).assertContentEquals(csv);
    assertThat(writer.warnings()).isEmpty();
  }

  @Test
  void spreadsheetsGetAMarkAndNoFormulas() {
    fill(
        NOTES,
        Stream.of("=SUM(A1)", "+49 30", "-x", "@a", "a=b")
            .map(note -> Warehouse.row(NOTES, note, new BigDecimal("-1.00")))
            .toList());

    scan("CSV")
        .set("csv-for-spreadsheets", true)
        .set("columns", "note AS \"=n\", \"total due\"")
        .run()
        .get(0)
        .assertContentEquals(
            "\uFEFF\"'=n\",total due\n\"'=SUM(A1)\",-1.00\n\"'+49 30\",-1.00\n\"'-x\",-1.00\n\"'@a\",-1.00\na=b,-1.00\n");
  }

  @ParameterizedTest
  @CsvSource({"CSV, read_csv", "JSON, read_json", "PARQUET, read_parquet"})
  void duckDbReadsEachKeyRangeUnderTheColumnsOwnNames(String format, String reader)
      throws Exception {
    fill(
        NOTES,
        IntStream.range(0, 400)
            .mapToObj(i -> Warehouse.row(NOTES, "a,\"" + i, BigDecimal.valueOf(i * 25L, 2)))
            .toList());
    List<MockFlowFile> ranges =
        scan(format).set("split-key", "total due").set("split-count", 40).run();
    Path out = Files.createDirectory(folder.resolve("out"));
    for (MockFlowFile range : ranges) {
      Files.write(out.resolve(range.getAttribute("filename")), range.toByteArray());
    }

    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement();
        ResultSet result =
            statement.executeQuery(
                "SELECT count(*), sum(\"total due\"), max(note) FROM %s('%s/*')"
                    .formatted(reader, out))) {
      result.next();
      assertThat(List.of(result.getLong(1), result.getDouble(2), result.getString(3)))
          .containsExactly(400L, 19_950.0, "a,\"99");
    }
    assertThat(ranges).hasSizeGreaterThan(32);
  }

  @Test
  void parquetWithoutRowsStillMakesATableOfTheSameColumns() {
    Schema schema = RandomRows.EVERY_TYPE;
    fill(schema, List.of());
    InputRig rig =
        new InputRig(folder.resolve("target")).builtIn("PARQUET", "create-table", "true");

    assertThat(rig.put(scan("PARQUET").run().get(0).toByteArray()).ok().rows()).isEmpty();
    assertThat(rig.warehouse.load("t").schema().asStruct()).isEqualTo(schema.asStruct());
  }

  /**
   * Another JVM lists a column's encodings in another order, which is stood in for by a changed
   * footer.
   */
  @Test
  void aParquetSplitIsKnownAsAReplayWhateverItsFooterSays() {
    fill(NOTES, List.of(Warehouse.row(NOTES, "a", null)));
    MockFlowFile split = scan("PARQUET").run().get(0);
    PutFlow put =
        new PutFlow(folder.resolve("target"))
            .set("content-format", "PARQUET", "create-table", "true");
    put.runner.removeProperty(InputProperties.READER);
    String bytes = new String(split.toByteArray(), StandardCharsets.ISO_8859_1);
    assertThat(bytes).contains("(build ");

    for (String content : List.of(bytes, bytes.replace("(build ", "(built "))) {
      put.runner.enqueue(
          content.getBytes(StandardCharsets.ISO_8859_1),
          Maps.filterKeys(split.getAttributes(), name -> !name.equals("uuid")));
      put.run();
      put.runner.assertAllFlowFilesTransferred("success", 1);
    }

    assertThat(put.rows()).containsExactly("a,null");
  }

  @Test
  void aFormatThatARecordWriterOverrulesIsReported() {
    fill(NOTES, List.of());
    ScanFlow scan = scan("CSV").service("record-writer", new CSVRecordSetWriter());

    assertThat(Verification.steps(scan.runner).get(0))
        .contains("FAILED", "Output Format is CSV, but is ignored");
  }

  private ScanFlow scan(String format) {
    return ScanFlow.scan(warehouse).set("output-format", format).set("time-zone", "Asia/Shanghai");
  }

  private List<Record> fill(Schema schema, List<Record> rows) {
    Table table = warehouse.create("orders", schema, PartitionSpec.unpartitioned(), Map.of());
    if (!rows.isEmpty()) {
      new Writers(table, FileFormat.PARQUET).append(rows);
    }
    return rows;
  }

  private List<Object> readBack(
      Schema schema, byte[] content, String format, String... properties) {
    InputRig rig =
        new InputRig(folder.resolve(UUID.randomUUID().toString()))
            .builtIn(format, properties)
            .set("time-zone", "America/New_York");
    rig.warehouse.create("t", schema, PartitionSpec.unpartitioned(), Map.of());
    return comparable(rig.put(content).ok().rows());
  }

  private static List<Object> comparable(List<Record> rows) {
    return rows.stream().map(RandomRows::comparable).toList();
  }
}
