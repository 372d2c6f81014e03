package io.icefloe.nifi.processors.scan;

import static io.icefloe.nifi.processors.testing.ScanFlow.assertOneScan;
import static io.icefloe.nifi.processors.testing.ScanFlow.ids;
import static io.icefloe.nifi.processors.testing.ScanFlow.records;
import static io.icefloe.nifi.processors.testing.ScanFlow.values;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class ScanKeyRangesTest {
  @RegisterExtension final Warehouse warehouse = new Warehouse();
  private final ScanFlow flow = ScanFlow.scan(warehouse);

  /** A key type, its nth value, and how a bound of it is read back. */
  record Key(Type type, IntFunction<Object> value, Function<String, Object> parse) {
    @Override
    public String toString() {
      return type + " like " + value.apply(7);
    }
  }

  static Stream<Key> keys() {
    LocalDateTime start = LocalDateTime.parse("1969-12-31T00:00:00.000001");
    return Stream.of(
        new Key(Types.IntegerType.get(), n -> n - 500, Integer::valueOf),
        new Key(Types.LongType.get(), n -> (n - 500) * (Long.MAX_VALUE / 500), Long::valueOf),
        new Key(
            Types.DecimalType.of(38, 10), n -> BigDecimal.valueOf(n - 500, 10), BigDecimal::new),
        new Key(Types.DateType.get(), n -> LocalDate.ofEpochDay(n - 500), LocalDate::parse),
        new Key(Types.TimestampType.withoutZone(), n -> start.plusHours(n), LocalDateTime::parse),
        new Key(
            Types.TimestampType.withZone(),
            n -> start.plusHours(n).atOffset(ZoneOffset.UTC),
            OffsetDateTime::parse),
        new Key(
            Types.StringType.get(),
            n -> "id-%04d, and more than bounds keep".formatted(n),
            text -> text),
        new Key(Types.StringType.get(), n -> "订单😀" + n, text -> text));
  }

  @ParameterizedTest
  @MethodSource("keys")
  void everyRowComesOnceInTheRangeOfItsKey(Key key) {
    Table table = keyed(key.type(), Map.of());
    Random random = new Random(7);
    List<Object> keys = new ArrayList<>();
    AppendFiles append = table.newAppend();
    for (FileFormat format : List.of(FileFormat.PARQUET, FileFormat.ORC, FileFormat.AVRO)) {
      append.appendFile(
          file(
              table,
              format,
              keys,
              200,
              n -> n % 9 == 0 ? null : key.value().apply(random.nextInt(1000))));
    }
    append.appendFile(file(table, FileFormat.PARQUET, keys, 3, n -> null)).commit();

    List<MockFlowFile> out =
        flow.set("split-key", "K").set("split-count", 4).set("columns", "id").run();

    assertThat(out).hasSizeBetween(5, 6);
    assertRanges(out, keys, key.parse());
    assertThat(records(out).get(0).getSchema().getFields()).hasSize(1);
    assertThat(out).allMatch(flowFile -> !records(flowFile).isEmpty());
  }

  @ParameterizedTest
  @ValueSource(ints = {8, 100})
  void unalignedKeyReadsNoMoreThanNoKey(int ranges) {
    Table table = keyed(Types.LongType.get(), Map.of());
    List<Object> keys = new ArrayList<>();
    AppendFiles append = table.newAppend();
    for (int i = 0; i < 3; i++) {
      append.appendFile(file(table, FileFormat.PARQUET, keys, 1000, n -> n * 7919L % 1000));
    }
    append.commit();
    flow.fileByFile().run();
    long withoutKey = flow.catalog.bytesRead.getAndSet(0);
    flow.catalog.opened.clear();

    List<MockFlowFile> out =
        flow.set("split-key", "k").set("split-count", ranges).set("split-size", "10 KB").run();

    assertThat(values(out, "iceberg.split.lower").stream().distinct()).hasSize(ranges);
    assertRanges(out, keys, Long::valueOf);
    assertThat(flow.catalog.opened).hasSize(3).doesNotHaveDuplicates();
    assertThat(flow.catalog.bytesRead.get()).isPositive().isEqualTo(withoutKey);
  }

  static Stream<Key> closeKeys() {
    LocalDateTime summer = LocalDateTime.parse("2024-07-01T10:00:00.000999");
    LocalDateTime early = LocalDateTime.parse("1969-06-01T10:00:00.500999");
    return Stream.of(
        new Key(Types.DateType.get(), LocalDate.parse("1000-01-01")::plusDays, LocalDate::parse),
        new Key(
            Types.TimestampType.withoutZone(),
            n -> summer.plusNanos(n * 3_000_000L),
            LocalDateTime::parse),
        new Key(
            Types.TimestampType.withoutZone(),
            n -> early.plusNanos(n * 3_000_000L),
            LocalDateTime::parse),
        new Key(
            Types.TimestampType.withZone(),
            n -> early.plusNanos(n * 3_000_000L).atOffset(ZoneOffset.UTC),
            OffsetDateTime::parse));
  }

  @ParameterizedTest
  @MethodSource("closeKeys")
  void boundsOfOrcFilesHoldTheirRowsRightUpToABoundary(Key key) {
    Table table = keyed(key.type(), Map.of());
    List<Object> keys = new ArrayList<>();
    AppendFiles append = table.newAppend();
    for (int i = 0; i < 3; i++) {
      append.appendFile(file(table, FileFormat.ORC, keys, 2, n -> key.value().apply(keys.size())));
    }
    append.commit();

    List<MockFlowFile> out = flow.set("split-key", "k").set("split-count", 30).run();

    assertThat(flow.errors()).isEmpty();
    assertRanges(out, keys, key.parse());
  }

  @Test
  void boundariesFallBetweenFilesThatAreSortedByTheKey() {
    ScanTables.orders(warehouse, "orders", 4);

    List<MockFlowFile> out = flow.set("split-key", "id").set("split-count", 4).run();

    assertThat(values(out, "iceberg.split.lower")).containsExactly(null, "10", "20", "30");
    assertThat(values(out, "iceberg.split.upper")).containsExactly("10", "20", "30", null);
    assertThat(values(out, "record.count")).containsOnly("10");
  }

  @Test
  void rangesFollowTheRowsWhereKeysAreSkewed() {
    Table table = keyed(Types.LongType.get(), Map.of());
    List<Object> keys = new ArrayList<>();
    table
        .newAppend()
        .appendFile(file(table, FileFormat.PARQUET, keys, 900, n -> (long) n))
        .appendFile(file(table, FileFormat.PARQUET, keys, 100, n -> 1000 + n * 1_000_000_000_000L))
        .commit();

    List<MockFlowFile> out = flow.set("split-key", "k").set("split-count", 4).run();

    assertThat(values(out, "record.count")).containsExactly("250", "250", "250", "250");
  }

  @Test
  void rangesDivideWhatTheFilterLeaves() {
    ScanTables.append(ScanTables.orders(warehouse, "orders", 0), 0, 1000);

    flow.set("split-key", "id")
        .set("split-count", 4)
        .set("filter", "id BETWEEN 100 AND 139 AND note <> 'x'");

    assertThat(values(flow.run(), "record.count")).containsExactly("10", "10", "10", "10");
  }

  @Test
  void filesWithoutStatisticsMakeOneRangeAndTheNulls() {
    Table table = keyed(Types.LongType.get(), Map.of("write.metadata.metrics.default", "none"));
    List<Object> keys = new ArrayList<>();
    table
        .newAppend()
        .appendFile(file(table, FileFormat.PARQUET, keys, 10, n -> n < 3 ? null : (long) n))
        .commit();

    List<MockFlowFile> out = flow.set("split-key", "k").set("split-count", 4).run();

    assertThat(values(out, "record.count")).containsExactly("7", "3");
    assertRanges(out, keys, Long::valueOf);
  }

  @Test
  void partitionValuesStandInForMissingStatistics() {
    Schema schema = ScanTables.ORDERS;
    Table table =
        warehouse.create(
            "orders", schema, PartitionSpec.builderFor(schema).identity("note").build(), Map.of());
    AppendFiles append = table.newAppend();
    for (String note : Arrays.asList("a", "b", null)) {
      append.appendFile(
          new Writers(table, FileFormat.AVRO).data(List.of(Warehouse.row(schema, 1L, note))));
    }
    append.commit();

    List<MockFlowFile> out = flow.set("split-key", "note").set("split-count", 2).run();

    assertThat(values(out, "record.count")).containsExactly("1", "1", "1");
    assertThat(values(out, "iceberg.split.lower")).containsExactly(null, "b", null);
    assertThat(values(out, "iceberg.split.null")).containsExactly(null, null, "true");
  }

  @Test
  void keyThatWasWidenedOrAddedAfterSomeFilesLosesNoRow() {
    Table table = keyed(Types.IntegerType.get(), Map.of());
    List<Object> keys = new ArrayList<>();
    table.newAppend().appendFile(file(table, FileFormat.PARQUET, keys, 10, n -> n)).commit();
    table
        .updateSchema()
        .updateColumn("k", Types.LongType.get())
        .addColumn("later", Types.DateType.get())
        .commit();

    assertThat(values(flow.set("split-key", "k").set("split-count", 2).run(), "record.count"))
        .containsExactly("5", "5");
    assertThat(values(flow.set("split-key", "later").run(), "record.count"))
        .containsExactly("0", "10");
  }

  @Test
  void wrongStatisticsFailTheScanRatherThanLoseARow() {
    Table table = ScanTables.orders(warehouse, "orders", 1);
    DataFile file =
        ScanTables.file(table, ScanTables.rows(LongStream.range(3, 13).boxed().toList()));
    var bound = Map.of(1, Conversions.toByteBuffer(Types.LongType.get(), 25L));
    Metrics wrong = new Metrics(10L, null, null, null, null, bound, bound);
    table
        .newAppend()
        .appendFile(DataFiles.builder(table.spec()).copy(file).withMetrics(wrong).build())
        .commit();

    flow.set("split-key", "id").set("split-count", 2).send(Map.of()).run();

    assertThat(values(flow.routed("failure"), "iceberg.error"))
        .singleElement()
        .asString()
        .contains(file.path(), "the key 3");
  }

  @Test
  void otherTypesAreRefused() {
    keyed(Types.DoubleType.get(), Map.of());

    assertThat(flow.set("split-key", "k").failure()).contains("\"k\" is a double");
  }

  private Table keyed(Type type, Map<String, String> properties) {
    Schema schema = new Schema(required(1, "id", Types.LongType.get()), optional(2, "k", type));
    return warehouse.create("orders", schema, PartitionSpec.unpartitioned(), properties);
  }

  /** Writes rows whose id is the place of their key in {@code keys}. */
  private static DataFile file(
      Table table, FileFormat format, List<Object> keys, int count, IntFunction<Object> key) {
    List<Record> rows = new ArrayList<>();
    for (int n = 0; n < count; n++) {
      Object value = key.apply(n);
      rows.add(Warehouse.row(table.schema(), (long) keys.size(), value));
      keys.add(value);
    }
    return new Writers(table, format).data(rows);
  }

  private static void assertRanges(
      List<MockFlowFile> out, List<Object> keys, Function<String, Object> parse) {
    assertOneScan(out);
    assertThat(ids(out)).isEqualTo(ScanTables.ids(0, keys.size()));
    List<List<String>> ranges =
        out.stream()
            .filter(flowFile -> flowFile.getAttribute("iceberg.split.null") == null)
            .map(
                flowFile ->
                    Arrays.asList(
                        flowFile.getAttribute("iceberg.split.lower"),
                        flowFile.getAttribute("iceberg.split.upper")))
            .distinct()
            .toList();
    for (MockFlowFile flowFile : out) {
      for (long id : ids(List.of(flowFile))) {
        Object key = keys.get((int) id);
        assertThat(flowFile.getAttribute("iceberg.split.null"))
            .isEqualTo(key == null ? "true" : null);
        if (key != null) {
          assertThat(ranges.stream().filter(range -> holds(range, key, parse)))
              .as("ranges that hold %s", key)
              .containsExactly(
                  Arrays.asList(
                      flowFile.getAttribute("iceberg.split.lower"),
                      flowFile.getAttribute("iceberg.split.upper")));
        }
      }
    }
  }

  @SuppressWarnings("unchecked")
  private static boolean holds(List<String> range, Object key, Function<String, Object> parse) {
    Comparable<Object> value = (Comparable<Object>) key;
    return (range.get(0) == null || value.compareTo(parse.apply(range.get(0))) >= 0)
        && (range.get(1) == null || value.compareTo(parse.apply(range.get(1))) < 0);
  }
}
