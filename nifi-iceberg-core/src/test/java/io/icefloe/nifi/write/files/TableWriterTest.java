package io.icefloe.nifi.write.files;

import static io.icefloe.nifi.testing.RandomRows.EVERY_TYPE;
import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.parquet.hadoop.metadata.BlockMetaData;
import org.apache.parquet.hadoop.metadata.CompressionCodecName;
import org.apache.parquet.hadoop.util.HadoopInputFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class TableWriterTest {
  static final WriteOptions ROOMY = new WriteOptions(null, null, 128 << 20);
  private static final Schema NOTES =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "note", Types.StringType.get()));
  private static final PartitionSpec FLAT = PartitionSpec.unpartitioned();

  @TempDir Path folder;
  private Warehouse warehouse;

  @BeforeEach
  void setUp() {
    warehouse = new Warehouse(folder);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void everyTypeReadsBackStreamedOrSpilled(FileFormat format) {
    PartitionSpec spec = PartitionSpec.builderFor(EVERY_TYPE).bucket("guid", 2).build();
    Table table =
        warehouse.create("t", EVERY_TYPE, spec, Map.of("write.format.default", format.name()));
    List<Record> rows = new RandomRows(2).rows(EVERY_TYPE, 600);

    List<DataFile> streamed = append(table, ROOMY, rows.subList(0, 300));
    List<DataFile> spilled = append(table, ROOMY.withMemory(20_000), rows.subList(300, 600));

    assertThat(streamed).hasSize(3).allMatch(file -> file.format() == format);
    assertThat(spilled).hasSize(3);
    assertSameRows(table, rows);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "flag",
        "price",
        "twice",
        "born",
        "alarm",
        "wall",
        "instant",
        "text",
        "guid",
        "blob",
        "nested.born"
      })
  void identityPartitionsOfEveryWritableTypeReadBack(String column) {
    PartitionSpec spec = PartitionSpec.builderFor(EVERY_TYPE).identity(column).build();
    Table table = warehouse.create("t", EVERY_TYPE, spec, Map.of());
    List<Record> rows = new RandomRows(3).rows(EVERY_TYPE, 3);

    append(table, ROOMY, rows);

    assertSameRows(table, rows);
  }

  @Test
  void anIdentityPartitionOnFixedBytesIsRefusedBeforeAnyFileIsWritten() {
    PartitionSpec spec = PartitionSpec.builderFor(EVERY_TYPE).identity("code").build();
    Table table = warehouse.create("t", EVERY_TYPE, spec, Map.of());

    assertThatThrownBy(() -> new TableWriter(table, ROOMY))
        .hasMessageContaining("code is of type fixed[3]");
  }

  @Test
  void aTimeThatOrcWouldMoveByASecondIsABadRecord() {
    Schema schema =
        new Schema(
            optional(1, "times", Types.ListType.ofRequired(2, Types.TimestampType.withoutZone())));
    Table table = warehouse.create("t", schema, FLAT, Map.of());
    Record row = row(schema, List.of(LocalDateTime.parse("1969-12-31T23:59:59.001")));
    TableWriter orc = new TableWriter(table, new WriteOptions(FileFormat.ORC, null, 1 << 20));

    assertThatThrownBy(() -> orc.write(row))
        .isInstanceOf(BadRecord.class)
        .hasMessageContaining("ORC cannot store");
    assertThat(orc.finish()).isEmpty();
    append(table, ROOMY, List.of(row));
    assertSameRows(table, List.of(row));
  }

  @Test
  void timePartitionsAreInUtc() {
    Schema schema = new Schema(optional(1, "ts", Types.TimestampType.withZone()));
    Table table =
        warehouse.create(
            "t", schema, PartitionSpec.builderFor(schema).hour("ts").build(), Map.of());

    List<DataFile> files =
        append(
            table, ROOMY, List.of(row(schema, OffsetDateTime.parse("2024-03-01T03:30:00+08:00"))));

    assertThat(files.get(0).path()).asString().contains("/ts_hour=2024-02-29-19/");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void timestampsAroundTheEpochAndFarFromItAreKept(FileFormat format) {
    Schema schema =
        new Schema(
            optional(1, "ts", Types.TimestampType.withoutZone()),
            optional(2, "day", Types.DateType.get()));
    Table table = warehouse.create("t", schema, FLAT, Map.of());
    List<Record> rows =
        Stream.of(
                "0001-01-01T00:00:00",
                "1582-10-10T12:00:00",
                "1969-12-31T23:59:58.5",
                "1969-12-31T23:59:59.000999",
                "9999-12-31T23:59:59.999999")
            .map(LocalDateTime::parse)
            .map(ts -> row(schema, ts, ts.toLocalDate()))
            .toList();

    append(table, new WriteOptions(format, null, 1 << 20), rows);

    assertSameRows(table, rows);
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "hash", "range"})
  void interleavedPartitionsGetOneFileEach(String distribution) {
    PartitionSpec spec = PartitionSpec.builderFor(NOTES).identity("note").build();
    Table table =
        warehouse.create("t", NOTES, spec, Map.of("write.distribution-mode", distribution));
    List<Record> rows =
        LongStream.range(0, 900).mapToObj(id -> row(NOTES, id, "p" + id % 9)).toList();

    assertThat(append(table, ROOMY, rows)).hasSize(9).allMatch(file -> file.recordCount() == 100);
    assertSameRows(table, rows);
  }

  @Test
  void sortedFilesCarryTheOrdersIdAndDoNotOverlap() {
    Table table = warehouse.create("t", NOTES, FLAT, Map.of());
    table.replaceSortOrder().desc("id", NullOrder.NULLS_LAST).commit();
    List<Record> rows = new ArrayList<>(notes(6_000));
    Collections.shuffle(rows, new Random(4));

    List<DataFile> files = append(table, new WriteOptions(null, 30_000L, 100_000), rows);

    assertThat(files).hasSizeGreaterThan(2).allMatch(file -> file.sortOrderId() == 1);
    long next = 5_999;
    for (DataFile file : files) {
      assertThat(Conversions.<Long>fromByteBuffer(Types.LongType.get(), file.upperBounds().get(1)))
          .isEqualTo(next);
      next -= file.recordCount();
    }
    assertThat(Warehouse.rows(table))
        .hasSize(6_000)
        .isSortedAccordingTo(Comparator.comparing((Record row) -> (Long) row.get(0)).reversed());
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void filesEndNearTheTablesTargetSize(FileFormat format) {
    Table table =
        warehouse.create("t", NOTES, FLAT, Map.of("write.target-file-size-bytes", "300000"));

    List<DataFile> files = append(table, new WriteOptions(format, null, 128 << 20), notes(60_000));

    assertThat(files.subList(0, files.size() - 1))
        .isNotEmpty()
        .allSatisfy(file -> assertThat(file.fileSizeInBytes()).isBetween(225_000L, 375_000L));
  }

  @Test
  void theTablesCodecIsUsedAndRowGroupsFitTheMemory() throws IOException {
    Table table =
        warehouse.create("t", NOTES, FLAT, Map.of("write.parquet.compression-codec", "zstd"));

    DataFile file = append(table, ROOMY.withMemory(400_000), notes(40_000)).get(0);

    var path = new org.apache.hadoop.fs.Path(file.path().toString());
    try (var reader = ParquetFileReader.open(HadoopInputFile.fromPath(path, new Configuration()))) {
      List<BlockMetaData> groups = reader.getRowGroups();
      assertThat(groups)
          .hasSizeGreaterThan(1)
          .allMatch(group -> group.getCompressedSize() < 220_000);
      assertThat(groups.get(0).getColumns())
          .allMatch(c -> c.getCodec() == CompressionCodecName.ZSTD);
      assertThat(file.splitOffsets()).hasSameSizeAs(groups);
    }
  }

  @Test
  void filesGoWhereTheLocationProviderSays() {
    String elsewhere = folder.resolve("elsewhere").toString();
    Table table =
        warehouse.create(
            "t",
            NOTES,
            FLAT,
            Map.of("write.object-storage.enabled", "true", "write.data.path", elsewhere));

    assertThat(append(table, ROOMY, notes(1)).get(0).path())
        .startsWith(elsewhere)
        .matches(".*/[0-9a-f]{8}/sales/t/.*");
  }

  @Test
  void partitionNamesAndValuesNeverSteerThePath() {
    PartitionSpec climbing = PartitionSpec.builderFor(NOTES).bucket("id", 1, "../../up").build();
    PartitionSpec byNote = PartitionSpec.builderFor(NOTES).identity("note").build();
    List<Record> rows = List.of(row(NOTES, 1L, "../../x"), row(NOTES, 2L, "长".repeat(300)));
    for (PartitionSpec spec : List.of(climbing, byNote)) {
      Table table = warehouse.create("t" + spec.fields().get(0).sourceId(), NOTES, spec, Map.of());

      for (DataFile file : append(table, ROOMY, rows)) {
        assertThat(Path.of(file.path().toString()).normalize())
            .startsWith(Path.of(table.location(), "data"));
      }
      assertSameRows(table, rows);
    }
  }

  @Test
  void aVersionOneTableThatLostItsPartitionFieldIsWritten() {
    Table table =
        warehouse.create(
            "t", NOTES, PartitionSpec.builderFor(NOTES).identity("note").build(), Map.of());
    table.updateSpec().removeField("note").commit();

    assertThat(append(table, ROOMY, notes(10))).hasSize(1);
    assertSameRows(table, notes(10));
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void abortLeavesNoFileBeforeOrAfterFinishing(FileFormat format) throws IOException {
    Table table = warehouse.create("t", NOTES, FLAT, Map.of());
    TableWriter open = new TableWriter(table, new WriteOptions(format, null, 1 << 20));
    TableWriter finished = new TableWriter(table, new WriteOptions(format, null, 1 << 20));
    notes(10).forEach(open::write);
    notes(10).forEach(finished::write);
    assertThat(finished.finish()).hasSize(1);

    open.abort();
    finished.abort();

    try (Stream<Path> left = Files.list(Path.of(table.location(), "data"))) {
      assertThat(left).isEmpty();
    }
  }

  @Test
  void aFileWithHalfARowIsNeverReturned() {
    TableWriter writer = new TableWriter(warehouse.create("t", NOTES, FLAT, Map.of()), ROOMY);
    assertThatThrownBy(() -> writer.write(row(NOTES, 1L, 7)))
        .isInstanceOf(ClassCastException.class);

    assertThatThrownBy(writer::finish).hasMessageContaining("An earlier write");
    writer.abort();
  }

  @Test
  void aMistypedTablePropertyIsNamed() {
    Table table =
        warehouse.create("t", NOTES, FLAT, Map.of("write.target-file-size-bytes", "128 MB"));

    assertThatThrownBy(() -> new TableWriter(table, ROOMY))
        .isInstanceOf(Fault.class)
        .hasMessageContaining("write.target-file-size-bytes is \"128 MB\"");
  }

  static List<DataFile> append(Table table, WriteOptions options, List<Record> rows) {
    TableWriter writer = new TableWriter(table, options);
    rows.forEach(writer::write);
    List<DataFile> files = writer.finish();
    AppendFiles append = table.newAppend();
    files.forEach(append::appendFile);
    append.commit();
    return files;
  }

  private static List<Record> notes(int count) {
    Random random = new Random(5);
    return LongStream.range(0, count)
        .mapToObj(id -> row(NOTES, id, "the note " + random.nextLong() + random.nextLong()))
        .toList();
  }

  private static void assertSameRows(Table table, List<Record> rows) {
    assertThat(Warehouse.rows(table).stream().map(RandomRows::comparable))
        .containsExactlyInAnyOrderElementsOf(rows.stream().map(RandomRows::comparable).toList());
  }
}
