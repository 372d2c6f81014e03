package io.icefloe.nifi.parquet.read;

import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.filter.RandomFilters;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.mapping.MappingUtil;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ParquetProperties.WriterVersion;
import org.apache.parquet.example.data.simple.NanoTime;
import org.apache.parquet.example.data.simple.SimpleGroup;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.example.ExampleParquetWriter;
import org.apache.parquet.io.LocalInputFile;
import org.apache.parquet.io.LocalOutputFile;
import org.apache.parquet.schema.MessageType;
import org.apache.parquet.schema.MessageTypeParser;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The fast path must give the very bytes and values that the general path gives. */
class VectorizedReaderTest {
  private static final Schema FLAT = new Schema(RandomRows.EVERY_TYPE.columns().subList(0, 16));

  @TempDir Path folder;

  private Table table;
  private int batches;

  @ParameterizedTest
  @CsvSource({"1, PARQUET_1_0, gzip", "2, PARQUET_2_0, zstd", "3, PARQUET_1_0, snappy"})
  void agreesOnEveryType(long seed, WriterVersion version, String codec) throws IOException {
    Random random = new Random(seed);
    create(FLAT, PartitionSpec.unpartitioned(), layout(random, codec));
    // Repeats come first, so that a chunk starts with a dictionary and then gives it up.
    RandomRows values = new RandomRows(seed);
    List<Record> few = values.rows(FLAT, 1 + random.nextInt(40));
    List<Record> rows = new ArrayList<>();
    for (long id = 0; id < 1500; id++) {
      rows.add(
          id < 700 ? few.get(random.nextInt(few.size())).copy("id", id) : values.row(FLAT, id));
    }
    DataFile file = append(rows, version);
    Writers writers = new Writers(table, FileFormat.PARQUET);
    writers.commit(
        writers.positions(Map.of(file, random.longs(50, 0, 1500).boxed().toList())),
        writers.equality(rows.subList(800, 820), false, "id"),
        writers.equality(
            rows.subList(900, 903), false, "text", "guid", "price", "code", "instant"));

    for (TypeMapping mapping : TypeMapping.values()) {
      assertThat(agreedRows("*", RowFilter.ALL, mapping)).isBetween(1300, 1480);
    }
    RowFilter filter = Scans.filter("twice > 0 OR text LIKE 'a%' OR code = X'000000'", FLAT);
    assertThat(agreedRows("vast AS v, born, vast", filter, TypeMapping.NATIVE)).isPositive();
  }

  static LongStream moreSeeds() {
    return LongStream.range(10, 40);
  }

  @Tag("full")
  @ParameterizedTest
  @MethodSource("moreSeeds")
  void agreesOnManyLayouts(long seed) throws IOException {
    List<String> codecs = List.of("gzip", "zstd", "snappy", "uncompressed", "zstd");
    agreesOnEveryType(seed, WriterVersion.values()[(int) seed % 2], codecs.get((int) seed % 5));
  }

  @Test
  void findsTheRowsThatDuckDbFinds() throws IOException {
    RandomFilters random = new RandomFilters(2, 150, 150);
    create(
        RandomFilters.SCHEMA,
        PartitionSpec.unpartitioned(),
        Map.of(
            "write.parquet.row-group-size-bytes", "1",
            "write.parquet.row-group-check-min-record-count", "20",
            "write.parquet.row-group-check-max-record-count", "20"));
    new Writers(table, FileFormat.PARQUET).append(random.rows());
    DataFileTask task = Scans.parts(table, Expressions.alwaysTrue()).get(0);

    for (RandomFilters.Case expected : random.cases()) {
      if (!expected.sql().contains("n.x")) {
        assertThat(ids(task, expected.filter()))
            .as(expected.sql())
            .containsExactlyElementsOf(expected.ids());
      }
    }
  }

  /** Each row group's dictionary has other values in the same places. */
  @Test
  void filtersLongTextThatRepeatsInEachRowGroup() throws IOException {
    Schema schema = new Schema(optional(1, "key", Types.StringType.get()));
    create(
        schema, PartitionSpec.unpartitioned(), Map.of("write.parquet.row-group-size-bytes", "1"));
    append(
        IntStream.range(0, 1000).mapToObj(i -> row(schema, "customer " + (100 + i / 50))).toList(),
        WriterVersion.PARQUET_1_0);

    assertThat(agreedRows("*", "key LIKE '%1'")).isEqualTo(100);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deletesByOneNumberOfAnySizeOrNullAlsoAfterWidening(boolean partitioned) throws IOException {
    Schema narrow = new Schema(optional(1, "key", Types.IntegerType.get()));
    PartitionSpec.Builder spec = PartitionSpec.builderFor(narrow);
    create(narrow, (partitioned ? spec.identity("key") : spec).build(), Map.of());
    writeAndDeleteEveryOther(null, 1, 0, -1, Integer.MIN_VALUE, Integer.MAX_VALUE);
    assertThat(agreedRows("*", RowFilter.ALL, TypeMapping.NATIVE)).isEqualTo(3);

    table.updateSchema().updateColumn("key", Types.LongType.get()).commit();
    writeAndDeleteEveryOther(-1L, 5L, Long.MIN_VALUE, 1L << 40, Long.MAX_VALUE, 1L << 55);
    assertThat(agreedRows("*", RowFilter.ALL, TypeMapping.NATIVE)).isEqualTo(5);
  }

  private void writeAndDeleteEveryOther(Object... keys) throws IOException {
    Writers writers = new Writers(table, FileFormat.PARQUET);
    for (int i = 0; i < keys.length; i++) {
      List<Record> rows = List.of(row(table.schema(), new Object[] {keys[i]}));
      writers.append(rows);
      if (i % 2 == 0) {
        writers.commit(writers.equality(rows, false, "key"));
      }
    }
  }

  @Test
  void agreesAfterColumnsAreAddedRenamedAndWidened() throws IOException {
    Schema schema =
        new Schema(
            required(1, "id", Types.IntegerType.get()),
            optional(2, "a b", Types.FloatType.get()),
            optional(3, "price", Types.DecimalType.of(5, 2)),
            optional(4, "region", Types.StringType.get()),
            optional(5, "gone", Types.StringType.get()));
    create(schema, PartitionSpec.builderFor(schema).identity("region").build(), Map.of());
    Writers writers = new Writers(table, FileFormat.PARQUET);
    List<Record> rows =
        IntStream.range(0, 9)
            .mapToObj(
                i -> row(schema, i, i / 10f, BigDecimal.valueOf(-64L * i, 2), "far north", "g" + i))
            .toList();
    writers.append(rows);
    writers.append(List.of(row(schema, 9)));
    writers.commit(writers.equality(rows.subList(3, 4), false, "gone"));
    table
        .updateSchema()
        .updateColumn("id", Types.LongType.get())
        .makeColumnOptional("id")
        .updateColumn("a b", Types.DoubleType.get())
        .updateColumn("price", Types.DecimalType.of(30, 2))
        .renameColumn("price", "cost")
        .deleteColumn("gone")
        .commit();
    table.updateSchema().addColumn("gone", Types.DateType.get()).commit();

    assertThat(agreedRows("*", "id > 1 AND gone IS NULL AND cost < 0")).isEqualTo(6);
    assertThat(agreedRows("region, gone", "region LIKE 'far%'")).isEqualTo(8);
    assertThat(agreedRows("gone", "region IS NULL")).isEqualTo(1);
  }

  @Test
  void agreesOnHivesAndSparksTimestampsInFilesWithoutIds() throws IOException {
    Path file = folder.resolve("part-0");
    MessageType type =
        MessageTypeParser.parseMessageType(
            """
            message spark_schema {
              optional int96 old; optional int64 coarse (TIMESTAMP_MILLIS); optional binary name;
            }""");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      for (int i = -5; i < 5; i++) {
        writer.write(
            new SimpleGroup(type)
                .append("old", new NanoTime(2_440_588 + i, 1_000_002_003L))
                .append("name", "n" + i)
                .append("coarse", i * 86_400_001L));
      }
    }
    imported(
        file,
        new Schema(
            optional(1, "old", Types.TimestampType.withoutZone()),
            optional(2, "coarse", Types.TimestampType.withZone()),
            optional(3, "name", Types.StringType.get())));

    assertThat(agreedRows("*", "old < '1970-01-02'")).isEqualTo(6);
    assertThat(agreedRows("*", "name = 'n1'")).isEqualTo(1);
    assertThat(agreedRows("*", "coarse > '1970-01-03'")).isEqualTo(3);
  }

  @Test
  void agreesWhenARenameGivesTwoColumnsOfAnImportedFileOneId() throws IOException {
    Path file = folder.resolve("part-0");
    MessageType type =
        MessageTypeParser.parseMessageType("message m { optional int64 a; optional int64 b; }");
    try (var writer =
        ExampleParquetWriter.builder(new LocalOutputFile(file)).withType(type).build()) {
      for (long i = 0; i < 10; i++) {
        writer.write(new SimpleGroup(type).append("a", i).append("b", 100 + i));
      }
    }
    imported(
        file,
        new Schema(optional(1, "a", Types.LongType.get()), optional(2, "b", Types.LongType.get())));
    table.updateSchema().deleteColumn("a").commit();
    table.updateSchema().renameColumn("b", "a").commit();

    assertThat(agreedRows("*", "a >= 105")).isEqualTo(5);
  }

  @ParameterizedTest
  @CsvSource({"V1", "V2"})
  void agreesOnFilesFromAnotherParquetLibrary(String version) throws IOException, SQLException {
    Path file = folder.resolve("duck.parquet");
    try (Connection db = DriverManager.getConnection("jdbc:duckdb:");
        Statement sql = db.createStatement()) {
      sql.execute(
          """
          COPY (SELECT i AS id, nullif(i %% 7, 3)::INT AS few, i / 3 AS real, 'v' || i AS text,
            i %% 3 = 0 AS flag, (i - 900)::DECIMAL(12, 2) AS price, NULL::TEXT AS nothing
            FROM range(3000) t(i)) TO '%s' (PARQUET_VERSION %s)"""
              .formatted(file, version));
    }
    imported(
        file,
        new Schema(
            optional(1, "id", Types.LongType.get()),
            optional(2, "few", Types.IntegerType.get()),
            optional(3, "real", Types.DoubleType.get()),
            optional(4, "text", Types.StringType.get()),
            optional(5, "flag", Types.BooleanType.get()),
            optional(6, "price", Types.DecimalType.of(12, 2)),
            optional(7, "nothing", Types.StringType.get())));

    assertThat(agreedRows("*", "price < 100")).isEqualTo(1000);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void agreesOnValuesOfEveryEncodedLength(boolean optional) throws IOException {
    Schema schema =
        new Schema(
            NestedField.of(1, optional, "number", Types.LongType.get()),
            NestedField.of(2, optional, "narrow", Types.DecimalType.of(18, 2)),
            NestedField.of(3, optional, "broad", Types.DecimalType.of(38, 2)),
            NestedField.of(4, optional, "text", Types.StringType.get()));
    create(schema, PartitionSpec.unpartitioned(), Map.of());
    List<Record> rows = new ArrayList<>();
    for (int bits = 0; bits < Long.SIZE; bits++) {
      for (long n : new long[] {1L << bits, (1L << bits) - 1, -1L << bits, (-1L << bits) - 1}) {
        BigDecimal narrow = BigDecimal.valueOf(n % 1_000_000_000_000_000_000L, 2);
        BigDecimal broad = BigDecimal.valueOf(n, 2).multiply(BigDecimal.valueOf(bits));
        rows.add(row(schema, n, narrow, broad, "é".repeat(bits / 2) + "x".repeat(bits % 2)));
      }
    }
    new Writers(table, FileFormat.PARQUET).append(rows);

    assertThat(agreedRows("*", RowFilter.ALL, TypeMapping.NATIVE)).isEqualTo(rows.size());
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 15})
  void agreesOnPartitionValues(int column) throws IOException {
    String name = FLAT.columns().get(column).name();
    create(FLAT, PartitionSpec.builderFor(FLAT).identity(name).build(), Map.of());
    Writers writers = new Writers(table, FileFormat.PARQUET);
    for (Record row : new RandomRows(column).rows(FLAT, 4)) {
      writers.append(List.of(row));
    }

    assertThat(agreedRows("*", RowFilter.ALL, TypeMapping.NATIVE)).isEqualTo(4);
    assertThat(agreedRows(name, RowFilter.ALL, TypeMapping.FLAT)).isEqualTo(4);
  }

  @Test
  void nullInARequiredColumnReachesARecordWriter() throws IOException {
    Schema schema = new Schema(optional(1, "id", Types.LongType.get()));
    create(schema, PartitionSpec.unpartitioned(), Map.of());
    new Writers(table, FileFormat.PARQUET).append(List.of(GenericRecord.create(schema)));
    table.updateSchema().allowIncompatibleChanges().requireColumn("id").commit();
    DataFileTask task = Scans.parts(table, Expressions.alwaysTrue()).get(0);

    try (BothPaths both = new BothPaths(table, "id", RowFilter.ALL, TypeMapping.NATIVE)) {
      assertThat(both.directValues(task)).containsExactly(Collections.singletonList(null));
    }
  }

  @Test
  void skipsRowGroupsByTimestampAndCanBeStoppedBetweenMatches() throws IOException {
    create(FLAT, PartitionSpec.unpartitioned(), Map.of("write.parquet.row-group-size-bytes", "1"));
    append(new RandomRows(1).rows(FLAT, 1000), WriterVersion.PARQUET_1_0);
    DataFileTask task = Scans.parts(table, Expressions.alwaysTrue()).get(0);

    assertThat(ids(task, Scans.filter("instant > '2100-01-01'", FLAT))).isEmpty();
    assertThat(batches).isEqualTo(1);
    RowFilter unprunable = Scans.filter("text LIKE '%never'", FLAT);
    Runnable stop =
        () -> {
          if (++batches > 3) {
            throw new CancellationException();
          }
        };
    try (BothPaths both = new BothPaths(table, "id", unprunable, TypeMapping.NATIVE);
        VectorizedRows rows = both.direct.open(task, stop)) {
      assertThatThrownBy(rows::next).isInstanceOf(CancellationException.class);
    }
  }

  @Test
  void damagedPageIsAFaultThatNamesItsFile() throws IOException {
    Schema schema = new Schema(required(1, "id", Types.LongType.get()));
    create(schema, PartitionSpec.unpartitioned(), Map.of());
    append(new RandomRows(1).rows(schema, 1000), WriterVersion.PARQUET_1_0);
    Path file = folder.resolve("data.parquet");
    byte[] bytes = Files.readAllBytes(file);
    Arrays.fill(bytes, 100, 200, (byte) -1);
    Files.write(file, bytes);
    Files.deleteIfExists(folder.resolve(".data.parquet.crc"));

    assertThatThrownBy(
            () -> ids(Scans.parts(table, Expressions.alwaysTrue()).get(0), RowFilter.ALL))
        .hasMessageContaining("data.parquet cannot be decoded");
  }

  @Test
  void leavesFieldsOfStructsAndOtherFormatsToTheGeneralPath() throws IOException {
    create(RandomRows.EVERY_TYPE, PartitionSpec.unpartitioned(), Map.of());
    List<Record> rows = new RandomRows(1).rows(table.schema(), 5);
    new Writers(table, FileFormat.PARQUET).append(rows);
    DataFileTask parquet = Scans.parts(table, Expressions.alwaysTrue()).get(0);
    assertThat(agreedRows("id, text", "id > 0")).isEqualTo(4);
    new Writers(table, FileFormat.ORC).append(rows);
    DataFileTask orc = Scans.parts(table, Expressions.alwaysTrue()).get(0);

    try (BothPaths flat = new BothPaths(table, "id", RowFilter.ALL, TypeMapping.NATIVE);
        BothPaths nested = new BothPaths(table, "nested.born", RowFilter.ALL, TypeMapping.NATIVE)) {
      assertThat(flat.direct.open(orc, () -> {})).isNull();
      assertThat(nested.direct.open(parquet, () -> {})).isNull();
    }
  }

  private static Map<String, String> layout(Random random, String codec) {
    return Map.of(
        "write.parquet.compression-codec", codec,
        "write.parquet.row-group-size-bytes", "" + (4000 << random.nextInt(8)),
        "write.parquet.page-size-bytes", "" + (200 << random.nextInt(8)),
        "write.parquet.dict-size-bytes", "" + (200 << random.nextInt(8)));
  }

  private void create(Schema schema, PartitionSpec spec, Map<String, String> properties) {
    Map<String, String> all = new HashMap<>(properties);
    all.putAll(Scans.V2);
    table = new Warehouse(folder).create("t", schema, spec, all);
  }

  private void imported(Path file, Schema schema) throws IOException {
    String names = NameMappingParser.toJson(MappingUtil.create(schema));
    create(
        schema, PartitionSpec.unpartitioned(), Map.of(TableProperties.DEFAULT_NAME_MAPPING, names));
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
      commit(file, reader.getRecordCount());
    }
  }

  private DataFile append(List<Record> rows, WriterVersion version) throws IOException {
    Path file = folder.resolve("data.parquet");
    try (FileAppender<Record> writer =
        Parquet.write(table.io().newOutputFile(file.toString()))
            .forTable(table)
            .writerVersion(version)
            .createWriterFunc(StockIceberg.parquetWriter(table.schema()))
            .build()) {
      for (Record row : rows) {
        writer.add(StockIceberg.storable(FileFormat.PARQUET, table.schema()).apply(row));
      }
    }
    return commit(file, rows.size());
  }

  private DataFile commit(Path file, long rows) throws IOException {
    DataFile data =
        DataFiles.builder(table.spec())
            .withPath(file.toString())
            .withFormat(FileFormat.PARQUET)
            .withFileSizeInBytes(Files.size(file))
            .withRecordCount(rows)
            .build();
    table.newAppend().appendFile(data).commit();
    return data;
  }

  private List<Long> ids(DataFileTask task, RowFilter filter) throws IOException {
    List<Long> ids = new ArrayList<>();
    try (BothPaths both = new BothPaths(table, "id", filter, TypeMapping.NATIVE);
        VectorizedRows rows = both.direct.open(task, () -> batches++)) {
      Supplier<Object> id = rows.column(1);
      while (rows.next()) {
        ids.add((Long) id.get());
      }
    }
    return ids;
  }

  private int agreedRows(String columns, String filter) throws IOException {
    return agreedRows(columns, Scans.filter(filter, table.schema()), TypeMapping.NATIVE);
  }

  /** Reads each file as three tasks by both paths, and returns the number of rows. */
  private int agreedRows(String columns, RowFilter filter, TypeMapping mapping) throws IOException {
    int count = 0;
    try (BothPaths both = new BothPaths(table, columns, filter, mapping)) {
      for (DataFileTask file : Scans.parts(table, Expressions.alwaysTrue())) {
        for (DataFileTask task : file.split(file.length() / 3 + 1)) {
          count += both.agreedRows(task);
        }
      }
    }
    return count;
  }
}
