package io.icefloe.nifi.filter.pruning;

import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.expressions.Expressions.equal;
import static org.apache.iceberg.expressions.Expressions.greaterThan;
import static org.apache.iceberg.expressions.Expressions.isNull;
import static org.apache.iceberg.expressions.Expressions.lessThan;
import static org.apache.iceberg.expressions.Expressions.notEqual;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.FileRows;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.StrictMetricsEvaluator;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** That filters do skip data, and that they are right where Iceberg's own evaluators are not. */
class PruningTest {
  @TempDir Path folder;

  private Table table;

  @Test
  void skipsPartitionsOfFilesWithoutStatistics() {
    create(Types.TimestampType.withZone(), spec -> spec.day("v"));
    List<DataFile> days =
        IntStream.range(1, 4)
            .mapToObj(
                day -> append(FileFormat.AVRO, OffsetDateTime.parse("2024-03-0" + day + "T10:00Z")))
            .toList();
    RowFilter second = filter("v >= '2024-03-02' AND v < '2024-03-03'");

    assertThat(planned(second)).isEqualTo(1);
    assertThat(days)
        .map(file -> second.matchesEveryRow(file, table.spec()))
        .containsExactly(false, true, false);
    assertThat(filter("v > '2024-03-02'").matchesEveryRow(days.get(1), table.spec())).isFalse();
  }

  @Test
  void skipsFilesByTheirBoundsAlsoForAVeryLongList() {
    create(Types.StringType.get(), spec -> spec);
    append(FileFormat.PARQUET, "2024-03-01", "2024-03-02");
    append(FileFormat.ORC, "k1", "k5");
    append(FileFormat.PARQUET, (Object) null);
    String list =
        IntStream.range(0, 10_000).mapToObj(i -> "'k" + i + "'").collect(Collectors.joining(","));

    assertThat(
            List.of(
                "v = '2024-03-02'",
                "v LIKE 'k%'",
                "v IS NULL",
                "v IN (" + list + ")",
                "NOT v >= 'a'"))
        .allMatch(text -> planned(filter(text)) == 1);
    assertThat(Scans.rows(table, "v IN (" + list + ")")).hasSize(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void skipsRowGroups(FileFormat format) {
    create(Types.IntegerType.get(), spec -> spec);
    table
        .updateProperties()
        .set("write.parquet.row-group-size-bytes", "2000")
        .set("orc.row.index.stride", "1000")
        .commit();
    DataFile file = append(format, IntStream.range(0, 5000).boxed().toArray());

    FileRows stored =
        new RowReader(table, table.schema(), filter("v BETWEEN 2100 AND 2110"))
            .stored(DataFileTask.uncommitted(table, file), table.schema());
    assertThat(Scans.list(stored.read())).hasSizeBetween(11, 1000);
  }

  @Test
  void skipsParquetRowGroupsByTimestamp() throws IOException {
    create(Types.TimestampType.withoutZone(), spec -> spec);
    table.updateProperties().set("write.parquet.row-group-size-bytes", "2000").commit();
    LocalDateTime start = LocalDateTime.parse("2024-03-01T00:00");
    DataFile file =
        append(FileFormat.PARQUET, IntStream.range(0, 2000).mapToObj(start::plusMinutes).toArray());

    // Only a reader that skips the first row group can get past this.
    Path path = Path.of(file.path().toString());
    byte[] bytes = Files.readAllBytes(path);
    Arrays.fill(bytes, 4, 200, (byte) -1);
    Files.write(path, bytes);
    Files.deleteIfExists(path.resolveSibling("." + path.getFileName() + ".crc"));

    assertThat(Scans.rows(table, "v >= '2024-03-02'")).hasSize(560);
    assertThatThrownBy(() -> Scans.rows(table)).isInstanceOf(RuntimeException.class);
  }

  @Test
  void nullIsNotBelowAnything() {
    create(Types.IntegerType.get(), spec -> spec);
    append(FileFormat.PARQUET, null, 1, 9);

    assertThat(icebergFinds(lessThan("v", 5))).hasSize(2);
    assertThat(Scans.text(Scans.rows(table, "v < 5"))).containsExactly("1");
  }

  @Test
  void fileOfNullsDoesNotWhollyDifferFromAValue() {
    create(Types.IntegerType.get(), spec -> spec);
    DataFile nulls = append(FileFormat.PARQUET, (Object) null);

    assertThat(new StrictMetricsEvaluator(table.schema(), notEqual("v", 5)).eval(nulls)).isTrue();
    assertThat(filter("v <> 5").matchesEveryRow(nulls, table.spec())).isFalse();
    assertThat(filter("v IS NULL").matchesEveryRow(nulls, table.spec())).isTrue();
  }

  @Test
  void nanHidesNeitherItselfNorItsNeighbours() {
    create(Types.DoubleType.get(), spec -> spec);
    append(FileFormat.PARQUET, 1.0, Double.NaN);

    assertThat(icebergFinds(greaterThan("v", 5.0))).isEmpty();
    assertThat(Scans.text(Scans.rows(table, "v > 5"))).containsExactly("NaN");
    assertThat(Scans.text(Scans.rows(table, "v > 0"))).containsExactly("1.0", "NaN");
  }

  @Test
  void decimalOfAnotherScaleFindsItsBucket() {
    create(Types.DecimalType.of(9, 2), spec -> spec.bucket("v", 64));
    append(FileFormat.PARQUET, new BigDecimal("1.50"));

    assertThat(icebergFinds(equal("v", new BigDecimal("1.5")))).isEmpty();
    assertThat(Scans.rows(table, "v = 1.5")).hasSize(1);
  }

  @Test
  void textThatOnlyLooksLikeADateIsFound() {
    create(Types.StringType.get(), spec -> spec);
    append(FileFormat.PARQUET, "2023-02-30");

    if (StockIceberg.IS_1_1) {
      assertThatThrownBy(() -> icebergFinds(equal("v", "2023-02-30")))
          .isInstanceOf(DateTimeException.class);
    }
    assertThat(Scans.rows(table, "v = '2023-02-30'")).hasSize(1);
  }

  @Test
  void uuidsOnBothSidesOfTheSignBitAreFound() {
    UUID low = UUID.fromString("10000000-0000-0000-0000-000000000000");
    create(Types.UUIDType.get(), spec -> spec);
    append(FileFormat.PARQUET, low, UUID.fromString("90000000-0000-0000-0000-000000000000"));

    assertThat(icebergFinds(equal("v", low))).isEmpty();
    assertThat(Scans.rows(table, "v = '" + low + "'")).hasSize(1);
  }

  @Test
  void requiredFieldOfANullStructIsNull() {
    create(Types.StructType.of(required(2, "x", Types.IntegerType.get())), spec -> spec);
    append(FileFormat.PARQUET, (Object) null);

    if (StockIceberg.IS_1_1) {
      assertThat(icebergFinds(isNull("v.x"))).isEmpty();
    }
    assertThat(Scans.rows(table, "v.x IS NULL")).hasSize(1);
  }

  @Test
  void timestampThatIcebergPutsInThePreviousDayIsFound() {
    create(Types.TimestampType.withoutZone(), spec -> spec.day("v"));
    append(FileFormat.AVRO, LocalDateTime.parse("1969-12-30T00:00:00.999999"));

    assertThat(icebergFinds(greaterThan("v", "1969-12-30T00:00:00.5"))).isEmpty();
    assertThat(Scans.rows(table, "v > '1969-12-30 00:00:00.5'")).hasSize(1);
    assertThat(Scans.rows(table, "v = '1969-12-30 00:00:00.999999'")).hasSize(1);
  }

  @Test
  void limitNearTheLowestIntDoesNotWrapRound() {
    create(Types.IntegerType.get(), spec -> spec.truncate("v", 10));
    append(FileFormat.AVRO, 5);

    assertThat(icebergFinds(Expressions.greaterThanOrEqual("v", Integer.MIN_VALUE))).isEmpty();
    assertThat(Scans.rows(table, "v >= -2147483648")).hasSize(1);
  }

  @Test
  void prefixWithAnEmojiFindsItsTruncatedPartition() {
    create(Types.StringType.get(), spec -> spec.truncate("v", 2));
    append(FileFormat.AVRO, "😀ab");

    assertThat(icebergFinds(Expressions.startsWith("v", "😀"))).isEmpty();
    assertThat(Scans.rows(table, "v LIKE '😀%'")).hasSize(1);
  }

  @Test
  void widenedColumnIsJudgedByItsOldStatistics() {
    create(Types.IntegerType.get(), spec -> spec.identity("v"));
    DataFile file = append(FileFormat.PARQUET, 7);
    table.updateSchema().updateColumn("v", Types.LongType.get()).commit();

    assertThat(filter("v = 7").matchesEveryRow(file, table.spec())).isTrue();
    assertThat(Scans.rows(table, "v IN (7, 4294967303)")).hasSize(1);
    assertThat(Scans.rows(table, "v = 4294967303")).isEmpty();
  }

  private void create(Type type, UnaryOperator<PartitionSpec.Builder> spec) {
    Schema schema = new Schema(optional(1, "v", type));
    table =
        new Warehouse(folder)
            .create("t", schema, spec.apply(PartitionSpec.builderFor(schema)).build(), Map.of());
  }

  private DataFile append(FileFormat format, Object... values) {
    return new Writers(table, format)
        .append(Arrays.stream(values).map(value -> row(table.schema(), value)).toList());
  }

  private RowFilter filter(String text) {
    return Scans.filter(text, table.schema());
  }

  private int planned(RowFilter filter) {
    return Scans.parts(table, filter.pruning()).size();
  }

  private List<Record> icebergFinds(Expression expression) {
    return Scans.list(IcebergGenerics.read(table).where(expression).build());
  }
}
