package io.icefloe.nifi.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.testing.ForeignFiles;
import io.icefloe.nifi.testing.Scans;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Map;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Files whose bounds are missing, cut or in another unit. No filter may miss their rows. */
class ForeignStatisticsTest extends ForeignTableFixture {
  @Test
  void millisecondBoundsThatEndInTheLastLocalDayOf9999AreWidened() throws IOException {
    create(optional(2, "ts", Types.TimestampType.withZone()));
    long[] millis = {1_709_287_200_000L, 253_402_318_799_000L};
    Path file =
        files.parquet(
            "optional int64 id; optional int64 ts (TIMESTAMP(MILLIS,true));",
            2,
            (row, i) -> row.append("id", (long) i).append("ts", millis[i]));
    Type type = Types.LongType.get();
    files
        .mapped()
        .add(
            file,
            new Metrics(
                2L,
                null,
                null,
                null,
                null,
                Map.of(2, Conversions.toByteBuffer(type, millis[0])),
                Map.of(2, Conversions.toByteBuffer(type, millis[1]))));

    assertThat(Scans.rows(table, "ts > '2024-01-01'")).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void rowGroupWithANullCountAndNoBoundsIsNotSkipped(boolean fast) throws IOException {
    System.setProperty(FastPaths.PROPERTY, Boolean.toString(fast));
    create(optional(2, "value", Types.DecimalType.of(9, 0)));
    Path file =
        files.parquet(
            "optional int64 id; optional int32 value (DECIMAL(9,0));",
            2,
            (row, i) -> row.append("id", (long) i).append("value", 22 + i));
    ForeignFiles.editFooter(
        file,
        footer ->
            footer
                .row_groups
                .get(0)
                .columns
                .get(1)
                .meta_data
                .setStatistics(new org.apache.parquet.format.Statistics().setNull_count(0)));
    files.mapped().add(file, 2);

    assertThat(ScanFlow.ids(scan().set("filter", "value > 22").run())).containsExactly(1L);
  }

  @ParameterizedTest
  @CsvSource({"MILLIS, 1709287200000", "MICROS, 1709287200000000", "NANOS, 1709287200000000999"})
  void timestampInAnyUnitIsFoundThoughItsBoundsWereCopiedAsTheyAre(String unit, long stored)
      throws IOException {
    create(optional(2, "ts", Types.TimestampType.withoutZone()));
    Path file =
        files.parquet(
            "optional int64 id; optional int64 ts (TIMESTAMP(" + unit + ",false));",
            1,
            (row, i) -> row.append("id", 1L).append("ts", stored));
    ByteBuffer bound = Conversions.toByteBuffer(Types.LongType.get(), stored);
    files.mapped().add(file, bounds(bound, bound));

    assertThat(rows(scan().set("filter", "ts > '2024-01-01' AND ts < '2025-01-01'")))
        .containsExactly("1,2024-03-01T10:00:00");
    assertThat(rows(scan().set("split-key", "ts").set("split-count", 4))).hasSize(1);
    assertThat(Scans.text(Scans.rows(table, "ts = '2024-03-01 10:00:00'")))
        .containsExactly("1,2024-03-01T10:00");
  }

  @Test
  void stringBoundThatIsCutInsideACharacterRulesNothingOut() throws IOException {
    create(optional(2, "s", Types.StringType.get()));
    Path file =
        files.parquet(
            "optional int64 id; optional binary s (STRING);",
            1,
            (row, i) -> row.append("id", 1L).append("s", "表表表"));
    ByteBuffer cut = ByteBuffer.wrap(Arrays.copyOf("表表表".getBytes(UTF_8), 8));
    files.mapped().add(file, bounds(cut, cut));

    assertThat(rows(scan().set("filter", "s = '表表表'").set("split-key", "s")))
        .containsExactly("1,表表表");
    put.set("key-columns", "s");
    upsert("{'id':2,'s':'表表表'}");
    assertScanAndCompaction("2,表表表");
  }
}
