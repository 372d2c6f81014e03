package io.icefloe.nifi.latest;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.common.primitives.Bytes;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.parquet.read.BothPaths;
import io.icefloe.nifi.parquet.write.ParquetAppender;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.table.FormatVersions;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.LeafMapper;
import io.icefloe.nifi.table.types.TypeKind;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.variants.Variant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class Format3TypesTest extends Format3Orders {
  private static final Map<String, String> V3 = Map.of("format-version", "3");
  private static final Schema FLAT =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "nothing", Types.UnknownType.get()),
          optional(3, "wall", Types.TimestampNanoType.withoutZone()),
          optional(4, "instant", Types.TimestampNanoType.withZone()));
  private static final String POINT_IN_HEX = "0101000000000000000000F03F0000000000000040";

  private static Schema everyType() {
    List<NestedField> columns = new ArrayList<>(FLAT.columns());
    columns.add(optional(5, "doc", Types.VariantType.get()));
    columns.add(
        optional(
            6,
            "inner",
            Types.StructType.of(
                optional(10, "nothing", Types.UnknownType.get()),
                required(11, "doc", Types.VariantType.get()),
                optional(12, "wall", Types.TimestampNanoType.withoutZone()))));
    columns.add(optional(7, "docs", Types.ListType.ofOptional(13, Types.VariantType.get())));

    columns.add(optional(8, "shape", Types.GeometryType.of("srid:3857")));
    columns.add(
        optional(
            9,
            "places",
            Types.MapType.ofOptional(14, 15, Types.StringType.get(), Types.GeographyType.crs84())));
    return TypeUtil.assignIncreasingFreshIds(new Schema(columns));
  }

  /** Rows in a form that compares by content, with each variant as its bytes. */
  private static List<Object> comparable(Schema schema, List<Record> rows) {
    UnaryOperator<Record> asBytes =
        LeafMapper.of(
            schema,
            TypeKind.VARIANT,
            value ->
                value instanceof Variant stock
                    ? Bytes.concat(
                        VariantBytes.of(stock.metadata()), VariantBytes.of(stock.value()))
                    : Bytes.concat(
                        ((EncodedVariant) value).metadata(), ((EncodedVariant) value).value()));
    return rows.stream().map(asBytes).map(RandomRows::comparable).toList();
  }

  @ParameterizedTest
  @CsvSource({"PARQUET,APPEND", "PARQUET,UPSERT", "ORC,UPSERT", "AVRO,UPSERT"})
  void aTableOfEveryTypeIsCopiedAndCompactedUnchanged(FileFormat format, String mode) {
    Schema schema = format == FileFormat.ORC ? FLAT : everyType();
    Table source = put.warehouse.create("source", schema, PutFlow.FLAT, V3);
    List<Record> rows = new RandomRows(3).rows(schema, 120);
    Lists.partition(rows, 60).forEach(new Writers(source, format)::append);
    PutFlow copy =
        new PutFlow(folder)
            .set(
                "create-table",
                "true",
                "table-property.format-version",
                "3",
                "table-property.write.format.default",
                format.name());
    copy.runner.removeProperty("record-reader");
    copy.set("write-mode", mode, "partition-by", "bucket(2, wall)");
    if (mode.equals("UPSERT")) {
      copy.set("key-columns", "id");
    }

    for (int round = mode.equals("UPSERT") ? 2 : 1; round > 0; round--) {
      scan().set("table-name", "source").fileByFile().run().forEach(copy.runner::enqueue);
      copy.run();
      assertThat(copy.errors()).isEmpty();
    }
    maintain.run("COMPACT");

    assertThat(copy.table().schema().asStruct()).isEqualTo(schema.asStruct());
    assertThat(comparable(schema, Warehouse.rows(copy.table())))
        .containsExactlyInAnyOrderElementsOf(comparable(schema, rows));
  }

  @Test
  void theFastPathsServeFlatTables() throws IOException {
    Table table = put.warehouse.create("orders", FLAT, PutFlow.FLAT, V3);
    List<Record> rows = new RandomRows(4).rows(FLAT, 700);
    assertThat(ParquetAppender.serves(FLAT, Map.of())).isTrue();
    maintain.append(rows);
    assertThat(Warehouse.rows(table)).isEqualTo(rows);
    table
        .updateSchema()
        .addColumn("shape", Types.GeometryType.crs84())
        .addColumn("n", Types.IntegerType.get(), Literal.of(7))
        .commit();
    maintain.append(new RandomRows(5).rows(table.schema(), 300));
    table.refresh();

    for (TypeMapping mapping : TypeMapping.values()) {
      try (BothPaths both =
          new BothPaths(
              table,
              "*",
              Scans.filter("wall > '1950-01-01' OR shape IS NOT NULL", table.schema()),
              mapping)) {
        for (DataFileTask file : Scans.parts(table, Expressions.alwaysTrue())) {
          assertThat(both.agreedRows(file)).isBetween(200, 650);
        }
      }
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET", "ORC", "AVRO"})
  void timestampsKeepEveryNanosecond(String format) {
    put.warehouse.create("orders", FLAT, PutFlow.FLAT, V3);

    put.set("file-format", format, "time-zone", "Asia/Kolkata")
        .succeed(
            """
            {"id":1,"wall":"2024-03-01 10:00:00.123456789","instant":"2024-03-01 10:00:00.000000001"}
            {"id":2,"wall":"1677-09-21T00:12:43.145224192","instant":"2262-04-11T23:47:16.854775807Z"}""");

    List<String> rows =
        List.of(
            "1,null,2024-03-01T10:00:00.123456789,2024-03-01T04:30:00.000000001Z",
            "2,null,1677-09-21T00:12:43.145224192,2262-04-11T23:47:16.854775807Z");
    assertThat(put.rows()).isEqualTo(rows);
    assertThat(scanned(scan().set("type-mapping", "TEXT_TIMES"))).isEqualTo(rows);
    assertThat(ScanFlow.ids(scan().set("filter", "wall > '2024-03-01 10:00:00.123456788'").run()))
        .containsExactly(1L);
    assertThat(ScanFlow.ids(scan().set("filter", "wall > '2024-03-01 10:00:00.123456789'").run()))
        .isEmpty();
    assertThat(
            ScanFlow.ids(scan().set("filter", "wall BETWEEN '1000-01-01' AND '9999-01-01'").run()))
        .containsExactly(1L, 2L);
    assertThat(ScanFlow.ids(scan().set("split-key", "instant").set("split-count", 3).run()))
        .containsExactly(1L, 2L);
    assertThat(put.refuse("{\"id\":3,\"wall\":\"2262-04-12\"}"))
        .contains("outside the years 1677 to 2262");
  }

  @Test
  void geometryIsTakenAsWkbAndNothingElse() {
    put.warehouse.create(
        "orders", new Schema(optional(1, "shape", Types.GeometryType.crs84())), PutFlow.FLAT, V3);
    byte[] point = HexFormat.of().parseHex(POINT_IN_HEX);
    String base64 = Base64.getEncoder().encodeToString(point);

    put.succeed("{\"shape\":\"%s\"} {\"shape\":\"%s\"}".formatted(POINT_IN_HEX, base64));

    assertThat(Warehouse.rows(put.table()))
        .map(row -> row.get(0))
        .containsExactly(ByteBuffer.wrap(point), ByteBuffer.wrap(point));
    assertThat(scanned(scan().set("type-mapping", "FLAT"))).containsExactly(base64, base64);
    for (String other :
        List.of(
            "POINT (1 2)",
            POINT_IN_HEX.substring(0, 30),
            "0101000020E6100000000000000000F03F0000000000000040")) {
      assertThat(put.refuse("{\"shape\":\"" + other + "\"}"))
          .contains("is not ISO well-known binary");
    }
    assertThat(scan().set("filter", "shape = X'00'").failure()).contains("Use IS NULL");
    assertThat(put.set("file-format", "ORC").refuse("{\"shape\":\"" + base64 + "\"}"))
        .contains("geometry", "Parquet or Avro");
  }

  @Test
  void aColumnOfUnknownTypeRefusesAValue() {
    put.warehouse.create("orders", FLAT, PutFlow.FLAT, V3);

    assertThat(put.refuse("{\"id\":1,\"nothing\":5}"))
        .contains("column nothing", "holds only null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET", "ORC", "AVRO"})
  void promotedDateAndUnknownColumnsAreRead(String format) throws IOException {
    Schema schema =
        new Schema(
            optional(1, "day", Types.DateType.get()),
            optional(2, "later", Types.UnknownType.get()));
    put.warehouse.create("orders", schema, PutFlow.FLAT, V3);
    put.set("file-format", format).succeed("{\"day\":\"2024-03-01\"}");
    Path metadata =
        Path.of(((HasTableOperations) put.table()).operations().current().metadataFileLocation());

    Files.writeString(
        metadata,
        Files.readString(metadata)
            .replace("\"date\"", "\"timestamp_ns\"")
            .replace("\"unknown\"", "\"int\""));

    assertThat(
            scanned(scan().set("type-mapping", "TEXT_TIMES").set("filter", "day > '2024-01-01'")))
        .containsExactly("2024-03-01T00:00:00,null");
  }

  @Test
  void aNewTableStaysInFormat2AndNoTableIsUpgradedUnasked() {
    maintain.append(
        new RandomRows(1).rows(put.warehouse.create("orders", FLAT, PutFlow.FLAT, V3).schema(), 3));
    PutFlow copy =
        new PutFlow(folder)
            .set(
                "table-name", "copy", "create-table", "true", "unmatched-field-behavior", "EVOLVE");
    copy.runner.removeProperty("record-reader");

    scan().run().forEach(copy.runner::enqueue);
    copy.run();
    assertThat(copy.errors())
        .singleElement()
        .asString()
        .contains("the type unknown", "table-property.format-version");

    scan().set("columns", "id").run().forEach(copy.runner::enqueue);
    scan().set("columns", "id, wall").run().forEach(copy.runner::enqueue);
    copy.run();
    assertThat(copy.errors())
        .singleElement()
        .asString()
        .contains("the type timestamp_ns", "Upgrade the table");
    assertThat(FormatVersions.of(put.warehouse.load("copy"))).isEqualTo(2);
  }
}
