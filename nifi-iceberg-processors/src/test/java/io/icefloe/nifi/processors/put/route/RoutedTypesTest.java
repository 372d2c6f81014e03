package io.icefloe.nifi.processors.put.route;

import static io.icefloe.nifi.processors.put.route.RoutedFlow.lines;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.avro.AvroReader;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records pass through a spool on their way to their table, and must come out as they went in. */
class RoutedTypesTest {
  private static final Schema SCHEMA = RandomRows.EVERY_TYPE;

  @RegisterExtension final Warehouse warehouse = new Warehouse();

  /** Write Memory is so small that most records are read back from disk. */
  @ParameterizedTest
  @ValueSource(strings = {"AVRO", "PARQUET", "JSON", "CSV", "AvroReader"})
  void routingChangesNoValueOfAnyType(String format) {
    Table source = warehouse.create("orders", SCHEMA, PartitionSpec.unpartitioned(), Map.of());
    TableWriter writer = new TableWriter(source, new WriteOptions(null, null, 32 << 20));
    new RandomRows(format.hashCode()).rows(source.schema(), 1500).forEach(writer::write);
    AppendFiles append = source.newAppend();
    writer.finish().forEach(append::appendFile);
    append.commit();
    Stream.of("all", "t0", "t1", "t2")
        .forEach(name -> warehouse.create(name, SCHEMA, PartitionSpec.unpartitioned(), Map.of()));
    MockFlowFile scanned =
        Iterables.getOnlyElement(
            ScanFlow.scan(warehouse)
                .set("output-format", format.equals("AvroReader") ? "AVRO" : format)
                .run());

    put(scanned, format, "table-name", "all");
    put(scanned, format, "route-field", "id", "table-name", "t${iceberg.route:mod(3)}");

    List<Object> all = rows("all");
    assertThat(all).hasSize(1500);
    for (int table = 0; table < 3; table++) {
      assertThat(rows("t" + table))
          .isEqualTo(
              IntStream.iterate(table, id -> id < all.size(), id -> id + 3)
                  .mapToObj(all::get)
                  .toList());
    }
  }

  @Test
  void objectsWithEndlessNamesKeepThemAll() {
    RoutedFlow flow = new RoutedFlow(warehouse.folder()).builtIn("JSON");
    warehouse.create(
        "t",
        new Schema(
            optional(
                1,
                "m",
                Types.MapType.ofOptional(2, 3, Types.StringType.get(), Types.IntegerType.get()))),
        PartitionSpec.unpartitioned(),
        Map.of());
    flow.put.succeed(
        lines(
            IntStream.range(0, 2500)
                .mapToObj(i -> "{'kind':'t','m':{'k" + i + "':" + i + "}}")
                .toArray(String[]::new)));
    assertThat(flow.rows("t"))
        .isEqualTo(IntStream.range(0, 2500).mapToObj(i -> "{k" + i + "=" + i + "}").toList());
  }

  private void put(MockFlowFile content, String format, String... properties) {
    PutFlow put = new PutFlow(warehouse).set(properties).set("write-memory", "1 MB");
    if (format.equals("AvroReader")) {
      Runners.enable(put.runner, "avro", new AvroReader(), Map.of());
      put.set("record-reader", "avro");
    } else {
      put.set("content-format", format).runner.removeProperty("record-reader");
    }
    put.runner.enqueue(content.toByteArray(), content.getAttributes());
    put.run();
    assertThat(put.errors()).isEmpty();
  }

  private List<Object> rows(String table) {
    return Warehouse.rows(warehouse.load(table)).stream()
        .sorted(Comparator.comparing(row -> (Long) row.get(0)))
        .map(RandomRows::comparable)
        .toList();
  }
}
