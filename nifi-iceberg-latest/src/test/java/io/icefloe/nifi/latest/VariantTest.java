package io.icefloe.nifi.latest;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.convert.in.JsonValues;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class VariantTest extends Format3Orders {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "doc", Types.VariantType.get()));

  private Table table;

  @BeforeEach
  void createTable() {
    table = put.warehouse.create("orders", SCHEMA, PutFlow.FLAT, Map.of("format-version", "3"));
  }

  private List<String> docs() {
    return scanned(scan().set("columns", "doc").set("type-mapping", "FLAT"));
  }

  @Test
  void jsonGoesInAndComesOutTheSame() {
    List<String> docs =
        List.of(
            "{\"a\":null,\"b\":[1,\"2\",{\"c\":[]},null],\"d\":{},\"é\":\"2024-03-01\"}",
            "{\"a\":1.5,\"b\":\"x\"}",
            "{\"A\":1,\"a\":2}",
            "[]",
            "[[1,2],[true]]",
            "12345678901234567890123",
            "-7",
            "false",
            "\"42\"",
            "\"\"",
            "\"{not json\"",
            "null");

    put.succeed(docs.stream().map(doc -> "{\"id\":1,\"doc\":" + doc + "}").collect(joining("\n")));

    assertThat(docs()).isEqualTo(docs);
    Variant first = (Variant) Warehouse.rows(table).get(0).get(1);
    assertThat(first.value().asObject().get("b").asArray().get(1).asPrimitive().get())
        .isEqualTo("2");
    assertThat(ScanFlow.ids(scan().set("filter", "doc IS NULL").run())).hasSize(1);
  }

  @Test
  void textOfOtherFormatsIsReadAsJsonWithExactNumbers() {
    Runners.enable(put.runner, "record-reader", new CSVReader());

    put.succeed("id,doc\n1,\"{\"\"n\"\": 0.10000000000000000001}\"\n2,0.0000000001\n3,\n4,1e300\n");

    assertThat(docs())
        .containsExactly("{\"n\":0.10000000000000000001}", "0.0000000001", "null", "1.0E300");
    assertThat(put.refuse("id,doc\n1,hello\n")).contains("column doc", "is not JSON");
    assertThat(put.refuse("id,doc\n1,[" + "1234567890".repeat(4) + "1]\n"))
        .contains("cannot store exactly");
  }

  @Test
  void aRecordWriterGetsJsonTextWhichIsReadBackAsTheSameValues() {
    List<String> docs =
        List.of("{\"a\":[1,\"x\"]}", "5", "true", "\"abc\"", "\"[1]\"", "\"\"", "null");
    put.succeed(docs.stream().map(doc -> "{\"id\":1,\"doc\":" + doc + "}").collect(joining("\n")));
    MockFlowFile json = scan().service("record-writer", new JsonRecordSetWriter()).run().get(0);

    put.runner.enqueue(json);
    put.run();

    assertThat(json.getContent()).startsWith("[{\"id\":1,\"doc\":\"{\\\"a\\\":[1,\\\"x\\\"]}\"},");
    assertThat(docs()).containsExactlyInAnyOrderElementsOf(Iterables.concat(docs, docs));
  }

  @ParameterizedTest
  @ValueSource(strings = {"CSV", "JSON", "PARQUET"})
  void eachBuiltInFormatIsReadBackAsTheSameValues(String format) {
    List<String> docs =
        List.of("{\"a\":[1.5,\"x\",null]}", "5", "\"abc\"", "\"[1]\"", "\"\"", "null");
    put.succeed(docs.stream().map(doc -> "{\"id\":1,\"doc\":" + doc + "}").collect(joining("\n")));
    put.set("content-format", format).runner.removeProperty(InputProperties.READER);

    put.runner.enqueue(scan().set("output-format", format).run().get(0));
    put.run();

    assertThat(put.errors()).isEmpty();
    assertThat(docs()).containsExactlyInAnyOrderElementsOf(Iterables.concat(docs, docs));
  }

  @Test
  void builtInJsonKeepsEveryDigit() {
    put.set("content-format", "JSON").runner.removeProperty(InputProperties.READER);

    put.succeed("{\"id\":1,\"doc\":[0.10000000000000000001,700.50]}");

    assertThat(docs()).containsExactly("[0.10000000000000000001,700.50]");
  }

  @Test
  void aNumberThatTheReaderMadeInfiniteIsRefused() {
    assertThat(put.refuse("{\"id\":1,\"doc\":{\"n\":1e400}}")).contains("too large for a double");
  }

  @Test
  void debeziumsJsonColumnIsParsed() {
    upsert.set("change-format", "DEBEZIUM");

    upsert.succeed(
        """
        {"op":"c","before":null,"after":{"id":1,"doc":"{\\"a\\": 1}"}}
        {"op":"c","before":null,"after":{"id":2,"doc":"42"}}""");

    assertThat(docs()).containsExactly("{\"a\":1}", "42");
  }

  @Test
  void debeziumsJsonIsRefusedWhereAVariantWouldChangeIt() {
    upsert.set("change-format", "DEBEZIUM");

    for (String doc :
        List.of("{\"a\":1,\"a\":2}", "[".repeat(101) + "]".repeat(101), "[\"\\ud800\"]")) {
      String event = "{\"op\":\"c\",\"after\":{\"id\":1,\"doc\":%s}}";
      assertThat(upsert.refuse(event.formatted(JsonValues.write(doc))))
          .contains("column doc", "is not JSON that a variant can hold");
    }
  }

  @Test
  void scalarsThatJsonLacksBecomeText() {
    Object doc =
        List.of(
            LocalDate.of(2024, 3, 1),
            LocalTime.of(10, 0),
            LocalDateTime.parse("2024-03-01T10:00:00.000000001"),
            OffsetDateTime.parse("1969-12-31T23:00:00.5+01:00"),
            ByteBuffer.wrap(new byte[] {1, 2}),
            new UUID(1, 2),
            Double.NaN,
            0.1f);

    assertThat(VariantEncoder.encode(doc).toJson())
        .isEqualTo(
            "[\"2024-03-01\",\"10:00:00\",\"2024-03-01T10:00:00.000000001\",\"1969-12-31T22:00:00.5Z\",\"AQI=\",\"00000000-0000-0001-0000-000000000002\",\"NaN\",0.1]");
  }

  /** Iceberg's ORC writer stores a variant, but then fails to describe the file. */
  @Test
  void orcIsReadButNotWritten() throws IOException {
    List<Record> rows = new RandomRows(7).rows(SCHEMA, 20);
    OutputFile file =
        table.io().newOutputFile(table.locationProvider().newDataLocation("docs.orc"));
    FileAppender<Record> stock = StockIceberg.appender(file, FileFormat.ORC, SCHEMA, Map.of());
    try (stock) {
      rows.stream().map(StockIceberg.storable(FileFormat.ORC, SCHEMA)).forEach(stock::add);
    }
    assertThatThrownBy(stock::metrics).hasMessageContaining("Variant is not supported");

    table
        .newAppend()
        .appendFile(
            DataFiles.builder(table.spec())
                .withInputFile(file.toInputFile())
                .withRecordCount(rows.size())
                .build())
        .commit();

    assertThat(Scans.rows(table)).isEqualTo(rows);
    assertThat(put.set("file-format", "ORC").refuse("{\"id\":1,\"doc\":1}"))
        .contains("variant", "Parquet or Avro");
  }

  /**
   * Each file is shredded by the shape of one of its rows, so that others fit it in part or not at
   * all.
   */
  @Test
  void shreddedFilesReadAsIcebergReadsThem() throws IOException {
    List<Record> rows = new ArrayList<>(new RandomRows(6).rows(SCHEMA, 40));
    Stream.of(
            true,
            (byte) 1,
            (short) 300,
            70_000,
            0.5f,
            new BigDecimal("1.5"),
            new UUID(1, 2),
            LocalTime.NOON,
            OffsetDateTime.parse("2024-03-01T10:00Z"),
            List.of(1, 2),
            List.of(List.of("a"), List.of()))
        .forEach(
            doc -> rows.add(Warehouse.row(SCHEMA, (long) rows.size(), VariantEncoder.encode(doc))));
    List<Record> stock =
        rows.stream().map(StockIceberg.storable(FileFormat.PARQUET, SCHEMA)).toList();
    AppendFiles append = table.newAppend();
    for (Record shape : stock) {
      if (shape.get(1) instanceof Variant variant) {
        DataWriter<Record> writer =
            Parquet.writeData(
                    table
                        .io()
                        .newOutputFile(
                            table.locationProvider().newDataLocation(shape.get(0) + ".parquet")))
                .forTable(table)
                .variantShreddingFunc((id, name) -> shreddingOf(variant))
                .createWriterFunc(GenericParquetWriter::create)
                .build();
        try (writer) {
          stock.forEach(writer::write);
        }
        append.appendFile(writer.toDataFile());
      }
    }
    append.commit();

    List<String> expected =
        Warehouse.rows(table).stream().map(row -> describe((Variant) row.get(1))).toList();

    assertThat(Scans.rows(table))
        .map(
            row ->
                describe(
                    row.get(1) == null ? null : VariantBytes.decode((EncodedVariant) row.get(1))))
        .hasSizeGreaterThan(1500)
        .containsExactlyInAnyOrderElementsOf(expected);
  }

  private static org.apache.parquet.schema.Type shreddingOf(Variant variant) {
    return DynMethods.builder("toParquetSchema")
        .hiddenImpl("org.apache.iceberg.parquet.ParquetVariantUtil", VariantValue.class)
        .buildStatic()
        .invoke(variant.value());
  }

  /** Iceberg's own text, which names the exact type of every scalar. */
  private static String describe(Variant variant) {
    return variant == null
        ? "null"
        : Variants.value(variant.metadata(), VariantBytes.buffer(VariantBytes.of(variant.value())))
            .toString();
  }
}
