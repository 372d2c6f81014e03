package io.icefloe.nifi.parquet.read;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nested columns on the fast path against the general one, by the bytes of their Avro. */
class NestedValueTest {
  private static final Schema DEEP =
      new Schema(
          TypeUtil.assignFreshIds(
                  Types.StructType.of(
                      required(1, "id", Types.LongType.get()),
                      optional(
                          2,
                          "everything",
                          Types.ListType.ofOptional(
                              3, Types.StructType.of(RandomRows.EVERY_TYPE.columns()))),
                      required(
                          4,
                          "matrix",
                          Types.ListType.ofRequired(
                              5, Types.ListType.ofOptional(6, Types.StringType.get()))),
                      optional(
                          7,
                          "sums",
                          Types.MapType.ofRequired(
                              8, 9, Types.StringType.get(), Types.DecimalType.of(9, 2)))),
                  new AtomicInteger()::incrementAndGet)
              .asStructType()
              .fields());

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void agreesOnEveryTypeAtEveryDepth(int seed) throws IOException {
    Table table =
        create(
            Map.of(
                "write.parquet.page-size-bytes",
                "" + (100 << 2 * seed),
                "write.parquet.row-group-size-bytes",
                "" + (10_000 << seed)));
    Writers writers = new Writers(table, FileFormat.PARQUET);
    DataFile file = writers.append(new RandomRows(seed).rows(table.schema(), 700));
    writers.commit(writers.positions(Map.of(file, List.of(0L, 255L, 256L, 699L))));

    assertThat(agreed(table, "*", RowFilter.ALL)).hasSize(696);
    assertThat(agreed(table, "sums AS s, matrix", Scans.filter("id >= 600", table.schema())))
        .hasSize(99);
  }

  @Test
  void agreesAfterFieldsWereAddedDroppedAndMoved() throws IOException {
    Table table = create(Map.of());
    new Writers(table, FileFormat.PARQUET).append(new RandomRows(4).rows(table.schema(), 50));
    table
        .updateSchema()
        .addColumn("everything", "later", Types.StringType.get())
        .deleteColumn("everything.id")
        .moveFirst("everything.element.text")
        .updateColumn("everything.small", Types.LongType.get())
        .makeColumnOptional("matrix")
        .commit();

    assertThat(agreed(table, "*", RowFilter.ALL)).hasSize(50);
  }

  /** Avro's count takes one byte below 64 items, two below 8,192, and then three. */
  @Test
  void agreesOnLongLists() throws IOException {
    Table table = create(Map.of());
    List<Record> rows =
        IntStream.of(63, 64, 8191, 8192, 200_000, 1)
            .mapToObj(
                size ->
                    Warehouse.row(
                        table.schema(),
                        1L,
                        null,
                        List.of(Collections.nCopies(size, "a word"), List.of("b"))))
            .toList();
    new Writers(table, FileFormat.PARQUET).append(rows);

    assertThat(agreed(table, "*", RowFilter.ALL)).hasSize(6);
  }

  private Table create(Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.putAll(Scans.V2);
    return new Warehouse(folder).create("t", DEEP, PartitionSpec.unpartitioned(), all);
  }

  private static List<Record> agreed(Table table, String columns, RowFilter filter)
      throws IOException {
    try (BothPaths paths = new BothPaths(table, columns, filter, TypeMapping.NATIVE)) {
      return paths.agreedAvro(Scans.parts(table, Expressions.alwaysTrue()).get(0));
    }
  }
}
