package io.icefloe.nifi.latest;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.iceberg.UpdateSchema;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Types;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ColumnDefaultsTest extends Format3Orders {
  private void addExtra() {
    put.table()
        .updateSchema()
        .addColumn("extra", Types.StringType.get(), Literal.of("initial"))
        .commit();
    put.table().updateSchema().updateColumnDefault("extra", Literal.of("written")).commit();
  }

  @ParameterizedTest
  @ValueSource(strings = {"PARQUET", "ORC", "AVRO"})
  void olderRowsHaveTheInitialDefaultAndAbsentFieldsTheWriteDefault(String format) {
    put.create(PutFlow.FLAT, 3);
    put.set("file-format", format).put("1,eu,a");
    addExtra();

    put.put("2,eu,b", "3,eu,c,null", "4,eu,d,given");
    put.put("5,eu,e");

    String[] rows = {
      "1,eu,a,initial", "2,eu,b,written", "3,eu,c,null", "4,eu,d,given", "5,eu,e,written"
    };
    assertThat(scanned(scan())).containsExactlyInAnyOrder(rows);
    assertThat(ScanFlow.ids(scan().set("filter", "extra = 'initial'").run())).containsExactly(1L);
    maintain.run("COMPACT");
    assertThat(put.rows()).containsExactlyInAnyOrder(rows);
  }

  @Test
  void defaultsOfEveryTypeAgreeWithIcebergAtAnyDepth() {
    put.create(PutFlow.FLAT, 3)
        .updateSchema()
        .addColumn("inner", Types.StructType.of(optional(1, "x", Types.IntegerType.get())))
        .commit();
    put.succeed("{\"id\":1,\"inner\":{\"x\":1}}");
    UpdateSchema update = put.table().updateSchema();
    Map<String, Literal<?>> defaults =
        Map.of(
            "boolean",
            Literal.of(true),
            "float",
            Literal.of(1.5f),
            "decimal(9, 2)",
            Literal.of(new BigDecimal("1.50")),
            "date",
            Literal.of(19_000),
            "time",
            Literal.of(1L),
            "timestamptz",
            Expressions.micros(1),
            "timestamp_ns",
            Expressions.nanos(1_700_000_000_000_000_001L),
            "uuid",
            Literal.of(new UUID(1, 2)),
            "binary",
            Literal.of(ByteBuffer.wrap(new byte[] {1})),
            "fixed[1]",
            Literal.of(new byte[] {2}));
    defaults.forEach(
        (type, value) ->
            Stream.of(null, "inner")
                .forEach(
                    parent ->
                        update.addRequiredColumn(
                            parent,
                            type.replaceAll("\\W", "") + "_c",
                            Types.fromPrimitiveString(type),
                            null,
                            value)));
    update.commit();

    put.succeed("{\"id\":1,\"inner\":{\"x\":1}} {\"id\":1,\"inner\":{\"x\":1}}");

    Object stock = RandomRows.comparable(Warehouse.rows(put.table()).get(0));
    assertThat(stock.toString()).contains("2023-11-14T22:13:20.000000001");
    assertThat(Warehouse.rows(put.table()))
        .map(RandomRows::comparable)
        .containsExactly(stock, stock, stock);
    assertThat(Scans.rows(put.table()))
        .map(RandomRows::comparable)
        .containsExactly(stock, stock, stock);

    PutFlow copy = new PutFlow(folder).set("table-name", "copy", "create-table", "true");
    copy.runner.removeProperty("record-reader");
    put.table()
        .updateSchema()
        .deleteColumn("timestamp_ns_c")
        .deleteColumn("inner.timestamp_ns_c")
        .commit();
    scan().run().forEach(copy.runner::enqueue);
    copy.run();
    assertThat(copy.errors()).as("a table in format 2 can take these rows").isEmpty();
  }

  @Test
  void aFloatDefaultIsWidenedWithItsColumn() {
    put.create(PutFlow.FLAT, 3);
    put.put("1,eu,a");
    put.table().updateSchema().addColumn("rate", Types.FloatType.get(), Literal.of(0.1f)).commit();
    put.put("2,eu,b");
    long asFloat = maintain.current();

    put.table().updateSchema().updateColumn("rate", Types.DoubleType.get()).commit();

    String[] rows = {"1,eu,a," + (double) 0.1f, "2,eu,b," + (double) 0.1f};
    assertThat(put.rows()).containsExactlyInAnyOrder(rows);
    assertThat(scanned(scan())).containsExactlyInAnyOrder(rows);
    assertThat(scanned(scan().set("snapshot-id", asFloat)))
        .containsExactlyInAnyOrder("1,eu,a,0.1", "2,eu,b,0.1");
    maintain.run("COMPACT");
    assertThat(put.rows()).containsExactlyInAnyOrder(rows);
  }

  @Test
  void aNullThatIsSentUnderAnAliasStaysNull() throws InitializationException {
    put.create(PutFlow.FLAT, 3);
    addExtra();
    JsonTreeReader reader = new JsonTreeReader();
    put.runner.addControllerService(
        "aliased",
        reader,
        Map.of(
            "schema-access-strategy",
            "schema-text-property",
            "schema-text",
            """
            {"type":"record","name":"r","fields":[{"name":"id","type":"long"},
             {"name":"extra","aliases":["more"],"type":["null","string"]}]}"""));
    put.runner.enableControllerService(reader);

    put.set("record-reader", "aliased")
        .succeed("{\"id\":1,\"more\":null} {\"id\":2,\"more\":\"given\"} {\"id\":3}");

    assertThat(put.rows())
        .containsExactly("1,null,null,null", "2,null,null,given", "3,null,null,written");
  }

  @Test
  void avroWithoutTheColumnGetsTheDefaultInEveryRow() {
    put.create(PutFlow.FLAT, 3);
    put.put("1,eu,a", "2,eu,b", "3,eu,c");
    List<MockFlowFile> avro = scan().run();
    addExtra();
    put.runner.removeProperty("record-reader");

    avro.forEach(put.set("write-mode", "OVERWRITE").runner::enqueue);
    put.run();

    assertThat(put.rows()).containsExactly("1,eu,a,written", "2,eu,b,written", "3,eu,c,written");
  }

  @Test
  void anUpsertDoesNotPutADefaultOverAStoredValueOrIntoItsKeyUnasked() {
    put.create(PutFlow.FLAT, 3).updateSchema().updateColumnDefault("id", Literal.of(0L)).commit();
    addExtra();
    put.put("1,eu,a,mine");

    assertThat(upsert.refuse(PutFlow.json("UPDATE 1,eu,b")))
        .contains("extra", "default or null would be written");
    upsert.set("unmatched-column-behavior", "IGNORE_UNMATCHED_COLUMN").put("UPDATE 1,eu,b");
    assertThat(upsert.refuse("{\"_change_type\":\"INSERT\",\"note\":\"c\"}")).contains("column id");

    assertThat(put.rows()).containsExactly("1,eu,b,written");
  }

  @Test
  void stagedChangesGetTheDefaultOfAColumnThatIsAddedMeanwhile() {
    put.create(PutFlow.FLAT, 3);
    upsert.set("batch-by", "FRAGMENTS").fragment("load", 0, 2, PutFlow.json("INSERT 1,eu,a"));
    upsert.run();
    addExtra();

    upsert.fragment("load", 1, 2, PutFlow.json("INSERT 2,eu,b,given"));
    upsert.run();

    assertThat(put.rows()).containsExactlyInAnyOrder("1,eu,a,written", "2,eu,b,given");
  }
}
