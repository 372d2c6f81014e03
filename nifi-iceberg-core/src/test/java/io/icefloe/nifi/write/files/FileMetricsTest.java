package io.icefloe.nifi.write.files;

import static io.icefloe.nifi.testing.Warehouse.row;
import static io.icefloe.nifi.write.files.TableWriterTest.ROOMY;
import static io.icefloe.nifi.write.files.TableWriterTest.append;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Bounds decide which files a scan skips, so a wrong one loses rows. */
class FileMetricsTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "text", Types.StringType.get()),
          optional(2, "guid", Types.UUIDType.get()),
          optional(3, "blob", Types.BinaryType.get()));

  @TempDir Path folder;

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void eachColumnGetsTheMetricsThatTheTableAsksFor(FileFormat format) {
    Schema schema =
        new Schema(
            optional(1, "usual", Types.StringType.get()),
            optional(2, "all of it", Types.StringType.get()),
            optional(3, "counted", Types.StringType.get()),
            optional(4, "secret", Types.StringType.get()));
    Map<String, String> modes =
        Map.of(
            "write.metadata.metrics.default", "truncate(3)",
            "write.metadata.metrics.column.all of it", "full",
            "write.metadata.metrics.column.counted", "counts",
            "write.metadata.metrics.column.secret", "none");
    Table table = new Warehouse(folder).create("t", schema, PartitionSpec.unpartitioned(), modes);
    Record row = row(schema, "abcdef", "abcdef", "abcdef", "abcdef");

    DataFile file = append(table, new WriteOptions(format, null, 1 << 20), List.of(row)).get(0);

    assertThat(file.valueCounts()).containsOnlyKeys(1, 2, 3);
    assertThat(file.lowerBounds()).isEqualTo(Map.of(1, text("abc"), 2, text("abcdef")));
    assertThat(file.upperBounds()).isEqualTo(Map.of(1, text("abd"), 2, text("abcdef")));
  }

  @Test
  void aFilterFindsUuidsOnBothSidesOfTheSignBit() throws IOException {
    Table table = create(Map.of());
    UUID low = UUID.fromString("10000000-0000-0000-0000-000000000000");
    UUID high = UUID.fromString("90000000-0000-0000-0000-000000000000");
    Metrics stock = stockMetrics(table, List.of(row(SCHEMA, null, low), row(SCHEMA, null, high)));
    assertThat(UUIDUtil.convert(stock.upperBounds().get(2)))
        .isLessThan(UUIDUtil.convert(stock.lowerBounds().get(2)));

    append(table, ROOMY, List.of(row(SCHEMA, null, low), row(SCHEMA, null, high)));

    for (UUID value : List.of(low, high)) {
      assertThat(table.newScan().filter(Expressions.equal("guid", value)).planFiles()).hasSize(1);
    }
  }

  @Test
  void textThatIsCutJustBeforeTheSurrogatesGetsAValidUpperBound() {
    Table table = create(Map.of());
    String text = "a".repeat(15) + "\ud7ff and more";
    List<Record> rows = List.of(row(SCHEMA, text));
    if (StockIceberg.IS_1_1) {
      assertThatThrownBy(() -> stockMetrics(table, rows)).hasMessageContaining("UTF-8");
    }

    assertThat(append(table, ROOMY, rows).get(0).upperBounds().get(1))
        .isEqualTo(text("a".repeat(15) + "\ue000"));
    assertThat(table.newScan().filter(Expressions.equal("text", text)).planFiles()).hasSize(1);
  }

  @Test
  void aLaterRowGroupWhoseMaximumCannotBeCutLeavesNoUpperBound() throws IOException {
    Table table = create(Map.of("write.parquet.row-group-size-bytes", "100"));
    byte[] highest = new byte[20];
    Arrays.fill(highest, (byte) 0xFF);
    List<Record> rows = new ArrayList<>();
    for (int i = 0; i < 300; i++) {
      rows.add(row(SCHEMA, null, null, ByteBuffer.wrap(new byte[] {1})));
    }
    rows.add(row(SCHEMA, null, null, ByteBuffer.wrap(highest)));
    if (StockIceberg.IS_1_1) {
      assertThat(stockMetrics(table, rows).upperBounds().get(3))
          .isEqualTo(ByteBuffer.wrap(new byte[] {1}));
    }

    assertThat(append(table, ROOMY, rows).get(0).upperBounds()).doesNotContainKey(3);
  }

  @Test
  void aValueTooLongForParquetsStatisticsStillCountsTowardTheBounds() {
    Table table = create(Map.of("write.parquet.row-group-size-bytes", "100"));
    List<Record> rows = new ArrayList<>();
    for (int i = 0; i < 20; i++) {
      rows.add(row(SCHEMA, "a".repeat(50)));
    }
    rows.add(row(SCHEMA, "m".repeat(10_000)));

    DataFile file = append(table, ROOMY, rows).get(0);

    assertThat(file.splitOffsets()).hasSizeGreaterThan(1);
    assertThat(file.upperBounds().get(1)).isEqualTo(text("m".repeat(15) + "n"));
  }

  private Table create(Map<String, String> properties) {
    return new Warehouse(folder).create("t", SCHEMA, PartitionSpec.unpartitioned(), properties);
  }

  /** What Iceberg's own writer makes of the rows. */
  private static Metrics stockMetrics(Table table, List<Record> rows) throws IOException {
    FileAppender<Record> appender =
        StockIceberg.appender(
            table.io().newOutputFile(table.location() + "/stock"),
            FileFormat.PARQUET,
            SCHEMA,
            table.properties());
    try (appender) {
      rows.stream().map(StockIceberg.storable(FileFormat.PARQUET, SCHEMA)).forEach(appender::add);
    }
    return appender.metrics();
  }

  private static ByteBuffer text(String text) {
    return Conversions.toByteBuffer(Types.StringType.get(), text);
  }
}
