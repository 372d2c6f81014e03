package io.icefloe.nifi.processors;

import static java.util.stream.Collectors.joining;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.types.TypeKind;
import io.icefloe.nifi.testing.Scans;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.OverwriteFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.PartitionSpecParser;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Pruning is only an optimisation. Each filter, upsert and overwrite gives on a partitioned table
 * with odd statistics what it gives on a twin that has no partitions or statistics to prune by.
 */
@Tag("full")
class PruningPropertyTest {
  private static final String INTS =
      "-2147483648|-2147483647|-1001|-1|0|5|999|1000|2147483000|2147483647";
  private static final String LONGS =
      "-9223372036854775808|-2147483649|-2147483648|-1|0|5|2147483296|9223372036854775807";
  private static final String DATES =
      "'0001-01-01'|'1582-10-10'|'1969-01-01'|'1969-12-31'|'1970-01-01'|'2024-02-29'|'9999-12-31'";
  private static final String TIMES =
      "'1900-01-01 00:00:00'|'1969-12-30 00:00:00.999999'|'1969-12-31 23:00:00.5'|'1970-01-01 00:00:00'"
          + "|'1970-01-20 00:00:00'|'2024-03-01 00:00:00'|'2024-03-01 23:59:59.999999'|'9999-12-31 00:00:00'";
  private static final String NANOS =
      "'1677-09-21 00:12:44.000000001'|'1969-12-30 00:00:00.999999999'|'1969-12-31 23:00:00.5'|'1970-01-01 00:00:00'"
          + "|'2024-03-01 00:00:00'|'2024-03-01 00:00:00.000000001'|'2024-03-01 23:59:59.999999999'|'2262-04-11 23:47:16.854775807'";
  private static final String TEXTS =
      "''|'a'|'ab'|'abcdefghijklmnopq'|'abcdefghijklmnopz'|'表表表表表表'|'\uffee'|'😀'|'😀😀a'";
  private static final String DECIMALS = "-99999.90|-0.11|-0.01|0.00|0.10|1.50|99999.99";
  private static final List<String> OPERATORS = List.of("<", "<=", "=", ">=", ">", "<>");

  @TempDir Path folder;

  record Layout(String type, String transform, String values) {}

  static Stream<Layout> layouts() {
    return Stream.of(
            layouts("int", INTS, "identity truncate[1000] bucket[3] void"),
            layouts("long", LONGS, "truncate[1000] bucket[3]"),
            layouts("date", DATES, "identity year month day"),
            layouts("timestamp", TIMES, "year month day hour void"),
            IcebergLibrary.INSTANCE.hasFormat3()
                ? layouts("timestamp_ns", NANOS, "identity month hour bucket[3] void")
                : Stream.<Layout>empty(),
            layouts("string", TEXTS, "identity truncate[1] bucket[3] void"),
            layouts("decimal(7, 2)", DECIMALS, "truncate[10] bucket[3]"),
            layouts("double", "'-Infinity'|-1.5|0.0|2.5|'Infinity'|'NaN'", "identity void"),
            layouts("time", "'00:00:00'|'00:00:01.5'|'10:00:00'|'23:59:59.999999'", "void"))
        .flatMap(layouts -> layouts);
  }

  private static Stream<Layout> layouts(String type, String values, String transforms) {
    return Stream.of(transforms.split(" ")).map(transform -> new Layout(type, transform, values));
  }

  @ParameterizedTest
  @MethodSource("layouts")
  void filtersUpsertsAndOverwritesAgreeWithATableThatCannotBePruned(Layout layout) {
    Random random = new Random(layout.toString().hashCode());
    List<String> values = List.of(layout.values().split("\\|"));
    Schema schema =
        new Schema(
            required(1, "id", Types.LongType.get()),
            optional(2, "v", Types.fromPrimitiveString(layout.type())));
    PartitionSpec spec =
        layout.transform().equals("void")
            ? PutFlow.FLAT
            : PartitionSpecParser.fromJson(
                schema,
                "{\"spec-id\":0,\"fields\":[{\"name\":\"p\",\"source-id\":2,\"transform\":\"%s\"}]}"
                    .formatted(layout.transform()));
    PutFlow pruned = new PutFlow(folder.resolve("pruned"));
    PutFlow plain = new PutFlow(folder.resolve("plain"));
    String version = TypeKind.needsFormat3(schema.findType("v")) ? "3" : "2";
    pruned.warehouse.create("orders", schema, spec, Map.of("format-version", version));
    plain.warehouse.create(
        "orders",
        schema,
        PutFlow.FLAT,
        Map.of("format-version", version, "write.format.default", "avro"));
    List<PutFlow> both = List.of(pruned, plain);
    int[] ids = {0};
    Supplier<String> rows =
        () ->
            random
                .ints(3, 0, values.size())
                .mapToObj(
                    i ->
                        "{\"id\":%d,\"v\":\"%s\"}"
                            .formatted(ids[0]++, values.get(i).replace("'", "")))
                .collect(joining());

    for (String format : List.of("PARQUET", "ORC", "PARQUET", "AVRO", "PARQUET")) {
      String content =
          rows.get() + (random.nextBoolean() ? "{\"id\":%d,\"v\":null}".formatted(ids[0]++) : "");
      pruned.set("file-format", format);
      both.forEach(flow -> flow.succeed(content));
    }
    spoilStatistics(pruned.table(), random);
    assertSameUnderFilters(pruned, plain, values, random);

    pruned.set("file-format", "PARQUET");
    for (String strategy : List.of("AUTO", "POSITION_DELETES", "REWRITE")) {
      String content = rows.get();
      plain
          .set("write-mode", "UPSERT", "key-columns", "v", "upsert-strategy", "REWRITE")
          .succeed(content);
      pruned
          .set("write-mode", "UPSERT", "key-columns", "v", "upsert-strategy", strategy)
          .succeed(content);
      assertThat(found(pruned, "id >= 0"))
          .as("after upserting %s", content)
          .isEqualTo(found(plain, "id >= 0"));
    }
    assertSameUnderFilters(pruned, plain, values, random);

    for (int i = 0; i < 2; i++) {
      String filter = filter(values, random);
      for (PutFlow flow : both) {
        flow.runner.removeProperty(InputProperties.KEY_COLUMNS);
        flow.set(
                "write-mode",
                "OVERWRITE",
                "overwrite-scope",
                "FILTER",
                "overwrite-filter",
                filter,
                "empty-overwrite",
                "TRUNCATE")
            .succeed("[]");
      }
      assertThat(found(pruned, "id >= 0"))
          .as("after removing %s", filter)
          .isEqualTo(found(plain, "id >= 0"));
    }
  }

  @Test
  void decimalWhosePartitionDoesNotFitItsTypeIsABadRecord() {
    Schema schema = new Schema(optional(1, "v", Types.DecimalType.of(3, 2)));
    PutFlow flow = new PutFlow(folder);
    flow.warehouse.create(
        "orders", schema, PartitionSpec.builderFor(schema).truncate("v", 10).build(), Scans.V2);

    assertThat(flow.refuse("{\"v\":\"-9.99\"}")).contains("record 1", "partition -10.00");
  }

  private static void assertSameUnderFilters(
      PutFlow pruned, PutFlow plain, List<String> values, Random random) {
    Table table = pruned.table();
    List<Record> all = Scans.rows(plain.table());
    for (int i = 0; i < 15; i++) {
      String filter = filter(values, random);
      assertThat(Scans.text(Scans.rows(table, filter)))
          .as(filter)
          .containsExactlyInAnyOrderElementsOf(
              Scans.text(
                  all.stream()
                      .filter(Scans.filter(filter, table.schema()).over(table.schema()))
                      .toList()));
    }
  }

  private static List<String> found(PutFlow flow, String filter) {
    return Scans.text(Scans.rows(flow.table(), filter)).stream().sorted().toList();
  }

  private static String filter(List<String> values, Random random) {
    String value = values.get(random.nextInt(values.size()));
    return switch (random.nextInt(8)) {
      case 0 -> "v IS NULL OR v = " + value;
      case 1 -> "v IN (%s, %s)".formatted(value, values.get(random.nextInt(values.size())));
      default -> "v %s %s".formatted(OPERATORS.get(random.nextInt(OPERATORS.size())), value);
    };
  }

  /**
   * Lists each file again with statistics that are missing, or odd in one of the ways seen in the
   * wild.
   */
  private static void spoilStatistics(Table table, Random random) {
    Type type = table.schema().findType(2);
    OverwriteFiles relist = table.newOverwrite().overwriteByRowFilter(Expressions.alwaysTrue());
    for (FileScanTask task : Scans.list(table.newScan().includeColumnStats().planFiles())) {
      DataFile file = task.file();
      ByteBuffer lower = file.lowerBounds() == null ? null : file.lowerBounds().get(2);
      ByteBuffer upper = file.upperBounds() == null ? null : file.upperBounds().get(2);
      Map<Integer, Long> values = file.valueCounts();
      Map<Integer, Long> nulls = file.nullValueCounts();
      Metrics metrics =
          switch (lower == null || upper == null ? 0 : random.nextInt(6)) {
            case 0 -> new Metrics(file.recordCount(), null, null, null, null);
            case 1 -> new Metrics(file.recordCount(), null, values, nulls, null);
            case 2 ->
                new Metrics(
                    file.recordCount(),
                    null,
                    Map.of(2, 0L),
                    Map.of(2, 0L),
                    null,
                    Map.of(2, lower),
                    null);
            case 3 ->
                new Metrics(
                    file.recordCount(),
                    null,
                    values,
                    Map.of(2, -1L),
                    null,
                    Map.of(2, upper),
                    Map.of(2, lower));
            case 4 ->
                new Metrics(
                    file.recordCount(),
                    null,
                    values,
                    nulls,
                    null,
                    Map.of(2, imported(file, type, lower)),
                    Map.of(2, imported(file, type, upper)));
            default ->
                new Metrics(
                    file.recordCount(),
                    null,
                    values,
                    nulls,
                    file.nanValueCounts(),
                    file.lowerBounds(),
                    file.upperBounds());
          };
      relist.addFile(DataFiles.builder(table.spec()).copy(file).withMetrics(metrics).build());
    }
    relist.commit();
  }

  /** Text cut inside its last character, or a time in milliseconds where that is exact. */
  private static ByteBuffer imported(DataFile file, Type type, ByteBuffer bound) {
    int length = bound.remaining();
    if (type.equals(Types.StringType.get()) && length > 0 && bound.get(length - 1) < 0) {
      return bound.slice(0, length - 1);
    }
    if (type.equals(Types.TimestampType.withoutZone())
        && file.format() == FileFormat.PARQUET
        && file.lowerBounds().get(2).equals(file.upperBounds().get(2))) {
      long micros = Conversions.fromByteBuffer(type, bound);
      return micros % 1000 == 0 ? Conversions.toByteBuffer(type, micros / 1000) : bound;
    }
    return bound;
  }
}
