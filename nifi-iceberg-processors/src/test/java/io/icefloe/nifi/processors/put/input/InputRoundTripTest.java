package io.icefloe.nifi.processors.put.input;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.RowOutput;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.processors.testing.InputRig;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Warehouse;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.DateType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a scan writes, PutIceberg stores unchanged. Iceberg's own reader is the judge. */
class InputRoundTripTest {
  @TempDir Path folder;
  private PutFlow flow;

  @BeforeEach
  void start() {
    flow = new PutFlow(folder);
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void everyTypeMakesItsOwnTableAndSurvivesEveryFileFormat(String format) throws IOException {
    Schema schema = RandomRows.EVERY_TYPE;
    List<Record> rows = new RandomRows(1).rows(schema, 300);
    flow.runner.removeProperty("record-reader");
    flow.set("create-table", "true", "table-property.write.format.default", format);

    put(OutputFormat.avro(OutputColumns.parse(null, schema), TypeMapping.NATIVE), rows);

    assertThat(flow.table().schema().asStruct()).isEqualTo(schema.asStruct());
    assertThat(flow.files("data")).anyMatch(file -> file.toString().endsWith("." + format));
    assertStored(rows);
  }

  @Test
  void namesThatAvroCannotSpellAreRestored() throws IOException {
    Schema schema =
        new Schema(
            required(1, "order id", LongType.get(), "the key"),
            optional(2, "order-id", StructType.of(required(3, "1st", DateType.get()))));
    List<Record> rows = new RandomRows(2).rows(schema, 10);
    flow.runner.removeProperty("record-reader");
    flow.set("create-table", "true");

    put(OutputFormat.avro(OutputColumns.parse(null, schema), TypeMapping.NATIVE), rows);

    assertThat(flow.table().schema().asStruct()).isEqualTo(schema.asStruct());
    assertStored(rows);
  }

  @Test
  void everyTypeSurvivesJsonWithTimesAsText() throws IOException {
    // NiFi's JSON reader makes a double of any fraction, and a double cannot hold this decimal.
    Schema schema =
        TypeUtil.selectNot(
            RandomRows.EVERY_TYPE, Set.of(RandomRows.EVERY_TYPE.findField("vast").fieldId()));
    List<Record> rows = new RandomRows(3).rows(schema, 300);
    flow.warehouse.create("orders", schema, PartitionSpec.unpartitioned(), Map.of());
    var writer = new JsonRecordSetWriter();
    InputRig.attach(flow.runner, "writer", "invalid-record-writer", writer);
    var columns = OutputColumns.parse(null, schema);

    put(
        OutputFormat.records(
            writer, flow.runner.getLogger(), columns, TypeMapping.TEXT_TIMES, ZoneOffset.UTC),
        rows);

    assertStored(rows);
  }

  @Test
  void numbersAndTimesSurviveCsvWithAnInferredSchema() throws IOException {
    Schema schema =
        RandomRows.EVERY_TYPE.select(
            "id flag small big single twice price vast born alarm wall instant guid".split(" "));
    List<Record> rows = new RandomRows(4).rows(schema, 300);
    flow.warehouse.create("orders", schema, PartitionSpec.unpartitioned(), Map.of());
    var writer = new CSVRecordSetWriter();
    InputRig.attach(flow.runner, "writer", "invalid-record-writer", writer);
    InputRig.attach(flow.runner, "csv", "record-reader", new CSVReader());
    var columns = OutputColumns.parse(null, schema);

    put(
        OutputFormat.records(
            writer, flow.runner.getLogger(), columns, TypeMapping.TEXT_TIMES, ZoneOffset.UTC),
        rows);

    assertStored(rows);
  }

  private void put(OutputFormat format, List<Record> rows) throws IOException {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    try (RowOutput output = format.open(content, Map.of())) {
      rows.forEach(output::write);
      output.finish();
    }
    flow.runner.enqueue(content.toByteArray());
    flow.run();
    assertThat(flow.errors()).isEmpty();
  }

  private void assertStored(List<Record> rows) {
    assertThat(Warehouse.rows(flow.table()).stream().map(RandomRows::comparable))
        .containsExactlyElementsOf(rows.stream().map(RandomRows::comparable).toList());
  }
}
