package io.icefloe.nifi.parquet.write;

import static org.apache.iceberg.Files.localInput;
import static org.apache.iceberg.Files.localOutput;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Streams;
import io.icefloe.nifi.table.SoundMetrics;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetReaders;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.parquet.Parquet;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.parquet.io.LocalInputFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Our Parquet writer against Iceberg's, judged by Iceberg's reader, parquet-java and DuckDB. */
class ParquetAppenderTest {
  private static final Schema COLUMNS =
      TypeUtil.assignIncreasingFreshIds(
          new Schema(
              Stream.concat(
                      RandomRows.EVERY_TYPE.columns().stream(),
                      Stream.of(
                          Types.NestedField.optional(100, "total due", Types.DecimalType.of(18, 4)),
                          Types.NestedField.required(101, "label", Types.StringType.get()),
                          Types.NestedField.optional(
                              102,
                              "matrix",
                              Types.ListType.ofOptional(
                                  103, Types.ListType.ofRequired(104, Types.DoubleType.get()))),
                          Types.NestedField.optional(
                              105,
                              "inner",
                              Types.StructType.of(
                                  Types.NestedField.optional(106, "ratio", Types.DoubleType.get()),
                                  Types.NestedField.required(
                                      107,
                                      "words",
                                      Types.ListType.ofOptional(108, Types.StringType.get()))))))
                  .toList()));

  @TempDir Path folder;

  static IntStream seeds() {
    return IntStream.range(0, 12);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void agreesWithIcebergsWriter(int seed) throws Exception {
    Random random = new Random(seed);
    List<Record> rows = rows(random, seed == 0 ? 1 : random.nextInt(500, 2500));
    boolean oneGroup = seed % 3 != 2;
    Map<String, String> properties =
        Map.of(
            "write.parquet.compression-codec",
            List.of("zstd", "gzip", "snappy", "uncompressed").get(seed % 4),
            "write.parquet.page-size-bytes",
            "" + (64 << random.nextInt(11)),
            "write.parquet.dict-size-bytes",
            "" + (64 << random.nextInt(11)),
            "write.parquet.row-group-size-bytes",
            oneGroup ? "100000000" : "10000");
    Path ours = folder.resolve("ours");
    Path theirs = folder.resolve("theirs");

    FileAppender<Record> flat =
        write(new ParquetAppender(localOutput(ours.toFile()), COLUMNS, properties), rows);
    FileAppender<Record> general =
        write(
            Parquet.write(localOutput(theirs.toFile()))
                .schema(COLUMNS)
                .setAll(properties)
                .metricsConfig(SoundMetrics.FULL)
                .createWriterFunc(StockIceberg.parquetWriter(COLUMNS))
                .build(),
            rows);

    assertThat(read(ours)).isEqualTo(rows.stream().map(RandomRows::comparable).toList());
    assertThat(duckDbDigest(ours)).isEqualTo(duckDbDigest(theirs));
    assertThat(metrics(flat)).isEqualTo(metrics(general));
    assertThat(flat.length()).isEqualTo(ours.toFile().length());
    if (oneGroup) {
      assertThat(statistics(ours)).isEqualTo(statistics(theirs));
    } else {
      assertThat(flat.splitOffsets()).hasSizeGreaterThan(1);
    }
  }

  @Test
  void dictionaryThatOutgrowsItsLimitStillServesTheEarlierPages() throws IOException {
    Schema schema = COLUMNS.select("id", "label");
    List<Record> rows =
        LongStream.range(0, 3000)
            .mapToObj(
                i ->
                    i < 1000 ? Warehouse.row(schema, i % 3, "a") : Warehouse.row(schema, i, "" + i))
            .toList();
    Path file = folder.resolve("file");
    Map<String, String> properties =
        Map.of("write.parquet.page-row-limit", "100", "write.parquet.dict-size-bytes", "2000");

    write(new ParquetAppender(localOutput(file.toFile()), schema, properties), rows);

    assertThat(read(file, schema)).isEqualTo(rows.stream().map(RandomRows::comparable).toList());
    assertThat(chunks(file))
        .allMatch(chunk -> chunk.getEncodingStats().hasDictionaryEncodedPages())
        .allMatch(chunk -> chunk.getEncodingStats().hasNonDictionaryEncodedPages());
  }

  @Test
  void pagesOfNullsKeepAChunkInItsDictionary() throws Exception {
    Schema schema = COLUMNS.select("id", "text");
    List<Record> rows =
        LongStream.range(0, 500)
            .mapToObj(i -> Warehouse.row(schema, 1L, i / 100 % 2 == 0 ? "a" : null))
            .toList();
    Path file = folder.resolve("file");
    Map<String, String> properties = Map.of("write.parquet.page-row-limit", "100");

    write(new ParquetAppender(localOutput(file.toFile()), schema, properties), rows);

    assertThat(read(file, schema)).isEqualTo(rows.stream().map(RandomRows::comparable).toList());
    assertThat(chunks(file))
        .noneMatch(chunk -> chunk.getEncodingStats().hasNonDictionaryEncodedPages());
  }

  @Test
  void longListsFillPagesThatStillHoldWholeRows() throws Exception {
    Schema schema = COLUMNS.select("id", "matrix");
    List<Record> rows =
        LongStream.range(0, 40)
            .mapToObj(
                i ->
                    Warehouse.row(
                        schema,
                        i,
                        Collections.nCopies(
                            (int) i * 9, i % 5 == 0 ? null : List.of(0.5 * i, 1.0))))
            .toList();
    Path file = folder.resolve("file");

    write(
        new ParquetAppender(
            localOutput(file.toFile()), schema, Map.of("write.parquet.page-size-bytes", "800")),
        rows);

    assertThat(read(file, schema)).isEqualTo(rows.stream().map(RandomRows::comparable).toList());
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
      assertThat(reader.readOffsetIndex(chunks(file).get(1)).getPageCount()).isBetween(20, 40);
    }
  }

  @Test
  void refusesWhatItsColumnCannotHold() {
    Schema schema = COLUMNS.select("id", "price");
    ParquetAppender appender =
        new ParquetAppender(localOutput(folder.resolve("f").toFile()), schema, Map.of());

    assertThatThrownBy(() -> appender.add(Warehouse.row(schema, null, null)))
        .hasMessageContaining("id is required");
    assertThatThrownBy(() -> appender.add(Warehouse.row(schema, 1L, new BigDecimal("1.234"))))
        .hasMessageContaining("is not a decimal(9, 2)");
  }

  @Test
  void leavesEmptyStructsAndBloomFiltersToIceberg() {
    assertThat(ParquetAppender.serves(COLUMNS, Map.of())).isTrue();
    assertThat(
            ParquetAppender.serves(
                new Schema(Types.NestedField.optional(1, "empty", Types.StructType.of())),
                Map.of()))
        .isFalse();
    assertThat(
            ParquetAppender.serves(
                COLUMNS, Map.of("write.parquet.bloom-filter-enabled.column.id", "true")))
        .isFalse();
  }

  /** Stretches of new rows, of a few rows mixed, of one row repeated and of nulls. */
  private static List<Record> rows(Random random, int count) {
    RandomRows source = new RandomRows(random.nextLong());
    List<Record> few = source.rows(COLUMNS, 20);
    Record nulls =
        Warehouse.row(COLUMNS, 0L).copy("label", "a label longer than a word of 8 bytes");
    List<Record> rows = new ArrayList<>();
    while (rows.size() < count) {
      int kind = random.nextInt(4);
      Record one = kind == 2 ? nulls : source.row(COLUMNS, rows.size());
      for (int left = random.nextInt(1 << random.nextInt(11)); left >= 0; left--) {
        rows.add(
            kind == 0 ? source.row(COLUMNS, left) : kind == 1 ? few.get(random.nextInt(20)) : one);
      }
    }
    return rows.subList(0, count);
  }

  private static FileAppender<Record> write(FileAppender<Record> appender, List<Record> rows)
      throws IOException {
    try (appender) {
      Schema schema = new Schema(rows.get(0).struct().fields());
      rows.stream()
          .map(
              appender instanceof ParquetAppender
                  ? UnaryOperator.<Record>identity()
                  : StockIceberg.storable(FileFormat.PARQUET, schema))
          .forEach(appender::add);
    }
    return appender;
  }

  private static List<Object> read(Path file) throws IOException {
    return read(file, COLUMNS);
  }

  private static List<Object> read(Path file, Schema schema) throws IOException {
    try (CloseableIterable<Record> rows =
        Parquet.read(localInput(file.toFile()))
            .project(schema)
            .createReaderFunc(type -> GenericParquetReaders.buildReader(schema, type))
            .build()) {
      return Streams.stream(rows).map(RandomRows::comparable).toList();
    }
  }

  private static List<Object> metrics(FileAppender<Record> appender) {
    Metrics metrics = new SoundMetrics(COLUMNS, SoundMetrics.FULL).reduce(appender.metrics());
    return List.of(
        metrics.recordCount(),
        metrics.columnSizes().keySet(),
        metrics.valueCounts(),
        metrics.nullValueCounts(),
        metrics.nanValueCounts(),
        metrics.lowerBounds(),
        metrics.upperBounds());
  }

  private static List<String> statistics(Path file) throws IOException {
    return chunks(file).stream().map(c -> c.getPrimitiveType() + " " + c.getStatistics()).toList();
  }

  private static List<ColumnChunkMetaData> chunks(Path file) throws IOException {
    try (ParquetFileReader reader = ParquetFileReader.open(new LocalInputFile(file))) {
      return reader.getRowGroups().stream().flatMap(group -> group.getColumns().stream()).toList();
    }
  }

  private static String duckDbDigest(Path file) throws SQLException {
    try (Connection duck = DriverManager.getConnection("jdbc:duckdb:");
        Statement statement = duck.createStatement();
        ResultSet result =
            statement.executeQuery("SELECT sum(hash(t)) FROM read_parquet('" + file + "') t")) {
      result.next();
      return result.getString(1);
    }
  }
}
