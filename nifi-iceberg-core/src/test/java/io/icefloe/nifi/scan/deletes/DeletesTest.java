package io.icefloe.nifi.scan.deletes;

import static io.icefloe.nifi.testing.Scans.V2;
import static io.icefloe.nifi.testing.Scans.list;
import static io.icefloe.nifi.testing.Scans.text;
import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.plan.FilePlanner;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.table.ManifestEntry;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

class DeletesTest {
  private static final Schema SCHEMA =
      new Schema(
          optional(1, "id", Types.LongType.get()), optional(2, "name", Types.StringType.get()));

  @TempDir Path folder;
  private Table table;
  private Writers writers;

  private void create(Schema schema, FileFormat format) {
    table = new Warehouse(folder).create("t", schema, PartitionSpec.unpartitioned(), V2);
    writers = new Writers(table, format);
  }

  private static List<Record> rows(long from, long to, String name) {
    return LongStream.range(from, to).mapToObj(id -> row(SCHEMA, id, name)).toList();
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void positionsApplyToTheirOwnCommitButKeysOnlyToEarlierOnes(FileFormat format) {
    create(SCHEMA, format);
    writers.append(rows(1, 4, "old"));
    DataFile file = writers.data(List.of(row(SCHEMA, 2L, "first"), row(SCHEMA, 2L, "second")));
    table
        .newRowDelta()
        .addRows(file)
        .addDeletes(writers.equality(rows(2, 4, ""), false, "id"))
        .addDeletes(writers.positions(Map.of(file, List.of(0L))))
        .commit();
    writers.append(rows(3, 4, "again"));

    assertThat(text(Scans.rows(table))).containsExactlyInAnyOrder("1,old", "2,second", "3,again");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void everyTypeServesAsAKey(FileFormat format) {
    create(RandomRows.EVERY_TYPE, format);
    List<Record> live = new ArrayList<>(new RandomRows(4).rows(table.schema(), 400));
    writers.append(live);
    RowDelta delta = table.newRowDelta();
    for (String key :
        List.of(
            "big",
            "twice",
            "vast",
            "born",
            "alarm",
            "wall",
            "instant",
            "text",
            "guid",
            "code",
            "blob",
            "nested",
            "nested.guid")) {
      Function<Record, Object> value = row -> RandomRows.comparable(valueOf(row, key));
      List<Record> victims = live.stream().filter(r -> valueOf(r, key) != null).limit(3).toList();
      delta.addDeletes(writers.equality(victims, false, key));
      live.removeIf(row -> victims.stream().map(value).anyMatch(value.apply(row)::equals));
    }
    delta.commit();

    assertThat(live).hasSizeBetween(50, 361);
    assertThat(Scans.rows(table, table.schema().select("id")))
        .extracting(row -> row.get(0))
        .isEqualTo(live.stream().map(row -> row.get(0)).toList());
  }

  @ParameterizedTest
  @CsvSource({"PARQUET,ORC", "ORC,PARQUET"})
  void tightBoundsFromDifferentFormatsNeverHideADelete(FileFormat data, FileFormat deletes) {
    create(RandomRows.EVERY_TYPE, data);
    String[] key =
        table.schema().columns().stream()
            .filter(column -> column.type().isPrimitiveType())
            .map(NestedField::name)
            .toArray(String[]::new);
    AppendFiles append = table.newAppend();
    RowDelta delta = table.newRowDelta();
    for (Record row : new RandomRows(5).rows(table.schema(), 8)) {
      append.appendFile(writers.data(List.of(row)));
      delta.addDeletes(new Writers(table, deletes).equality(List.of(row), false, key));
    }
    append.commit();
    delta.commit();

    assertThat(Scans.rows(table)).isEmpty();
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void aDeleteOutlivesItsNestedKeyField(FileFormat format) {
    StructType both =
        StructType.of(
            required(2, "id", Types.LongType.get()), optional(3, "name", Types.StringType.get()));
    Schema schema = new Schema(required(1, "who", both));
    create(schema, format);
    Record gone = row(schema, GenericRecord.create(both).copy("id", 1L, "name", "a"));
    writers.append(
        List.of(gone, row(schema, GenericRecord.create(both).copy("id", 2L, "name", "b"))));
    writers.commit(writers.equality(List.of(gone), false, "who.id"));
    table.updateSchema().deleteColumn("who.id").commit();

    assertThat(text(Scans.rows(table))).containsExactly("Record(b)");
  }

  private static Object valueOf(Record row, String path) {
    Object value = row;
    for (String name : path.split("\\.")) {
      value = value == null ? null : ((Record) value).getField(name);
    }
    return value;
  }

  @Test
  void binaryKeysOfEqualLengthAreAllDeleted() {
    Schema schema = new Schema(optional(1, "key", Types.BinaryType.get()));
    create(schema, FileFormat.PARQUET);
    List<Record> rows =
        IntStream.range(0, 4)
            .mapToObj(i -> row(schema, ByteBuffer.wrap(new byte[] {(byte) i})))
            .toList();
    writers.append(rows);
    writers.commit(writers.equality(rows.subList(0, 3), false, "key"));

    if (StockIceberg.IS_1_1) {
      assertThat(Warehouse.rows(table)).as("Iceberg's own reader").hasSize(3);
    }
    assertThat(Scans.rows(table)).containsExactly(rows.get(3));
  }

  @Test
  void uuidBoundsPruneNeitherDataNorDeletes() {
    Schema schema = new Schema(optional(1, "key", Types.UUIDType.get()));
    create(schema, FileFormat.PARQUET);
    UUID low = new UUID(0x10L << 56, 0);
    UUID high = new UUID(0x90L << 56, 0);
    writers.append(List.of(row(schema, low), row(schema, high)));
    writers.commit(writers.equality(List.of(row(schema, low)), false, "key"));

    assertThat(list(table.newScan().planFiles()).get(0).deletes()).as("Iceberg's plan").isEmpty();
    assertThat(Scans.parts(table, Expressions.equal("key", high))).hasSize(1);
    assertThat(Scans.rows(table)).containsExactly(row(schema, high));
  }

  @Test
  void aFilteredPlanKeepsTheDeletesOfRowsOutsideTheFilter() throws IOException {
    create(SCHEMA, FileFormat.PARQUET);
    writers.append(List.of(row(SCHEMA, 1L, "a"), row(SCHEMA, 50L, "b")));
    writers.commit(writers.equality(rows(50, 51, ""), false, "id"));
    Expression small = Expressions.lessThan("id", 10);

    if (StockIceberg.IS_1_1) {
      assertThat(list(table.newScan().filter(small).ignoreResiduals().planFiles()).get(0).deletes())
          .as("Iceberg's plan")
          .isEmpty();
    }
    try (RowReader reader = new RowReader(table, SCHEMA, RowFilter.ALL)) {
      assertThat(text(list(reader.read(Scans.parts(table, small).get(0))))).containsExactly("1,a");
    }
  }

  @Test
  void aDeleteThatCarriesTheNewRowHidesTheOldOneFromAnyFilter() {
    create(SCHEMA, FileFormat.PARQUET);
    writers.append(rows(1, 2, "a"));
    table
        .newRowDelta()
        .addDeletes(writers.equality(rows(1, 2, "b"), true, "id"))
        .addRows(writers.data(rows(1, 2, "b")))
        .commit();

    assertThat(list(IcebergGenerics.read(table).where(Expressions.equal("name", "a")).build()))
        .as("Iceberg's own reader")
        .hasSize(1);
    assertThat(Scans.rows(table, "name = 'a'")).isEmpty();
  }

  @Test
  void aNullKeyDeletesNullsEvenWhenTheOtherValuesAreFarApart() {
    create(SCHEMA, FileFormat.PARQUET);
    writers.append(List.of(row(SCHEMA, 1L, "a"), row(SCHEMA, null, "b")));
    writers.commit(writers.equality(List.of(row(SCHEMA, 90L), row(SCHEMA)), false, "id"));

    assertThat(text(Scans.rows(table))).containsExactly("1,a");
  }

  @Test
  void leavesOutDeleteFilesThatCannotTouchAFile() {
    create(SCHEMA, FileFormat.PARQUET);
    DataFile low = writers.append(rows(0, 10, "a"));
    writers.append(rows(10, 20, "a"));
    DeleteFile position = writers.positions(Map.of(low, List.of(1L)));
    DeleteFile key = writers.equality(rows(15, 16, ""), false, "id");
    writers.commit(position, key);

    assertThat(Scans.parts(table, Expressions.alwaysTrue()))
        .extracting(
            task -> task.sequenceNumber() + ":" + Iterables.getOnlyElement(task.deletes()).path())
        .containsExactlyInAnyOrder("1:" + position.path(), "2:" + key.path());
    assertThat(list(FilePlanner.deleteFiles(table, table.currentSnapshot())))
        .extracting(ManifestEntry::sequenceNumber)
        .containsExactly(3L, 3L);
  }

  @Test
  void keysApplyWithinTheirPartitionOrElseEverywhere() {
    create(SCHEMA, FileFormat.AVRO);
    PartitionSpec none = table.spec();
    table.updateSpec().addField("name").commit();
    writers.append(rows(1, 4, "a"));
    writers.append(rows(1, 4, "b"));
    writers.commit(writers.equality(rows(1, 2, "a"), false, "id"));
    writers.commit(writers.equality(none, null, rows(2, 3, ""), false, "id"));

    assertThat(text(Scans.rows(table))).containsExactlyInAnyOrder("3,a", "1,b", "3,b");
    assertThat(text(Scans.rows(table, "name = 'b'"))).containsExactly("1,b", "3,b");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void aDeleteOutlivesItsKeyColumn(FileFormat format) {
    create(SCHEMA, format);
    writers.append(List.of(row(SCHEMA, 1L, "a"), row(SCHEMA, 2L, "b")));
    writers.commit(writers.equality(rows(1, 2, ""), false, "id"));
    table.updateSchema().deleteColumn("id").commit();
    table.updateSchema().addColumn("id", Types.StringType.get()).commit();

    assertThat(text(Scans.rows(table, "id IS NULL"))).containsExactly("b,null");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void keysMatchAcrossAWidening(FileFormat format) {
    Schema narrow = new Schema(required(1, "id", Types.IntegerType.get()));
    create(narrow, format);
    writers.append(List.of(row(narrow, 1), row(narrow, 2), row(narrow, 3)));
    writers.commit(writers.equality(List.of(row(narrow, 1)), false, "id"));
    table.updateSchema().updateColumn("id", Types.LongType.get()).commit();
    writers.commit(writers.equality(List.of(row(table.schema(), 2L)), false, "id"));

    assertThat(text(Scans.rows(table))).containsExactly("3");
  }

  @Test
  void loadsADeleteFileOnceForAllItsDataFiles() throws IOException {
    create(SCHEMA, FileFormat.AVRO);
    DataFile first = writers.append(rows(0, 3, "a"));
    DataFile second = writers.append(rows(0, 3, "a"));
    DeleteFile positions = writers.positions(Map.of(first, List.of(0L), second, List.of(0L)));
    DeleteFile keys = writers.equality(rows(1, 2, ""), false, "id");
    writers.commit(positions, keys);
    List<DataFileTask> tasks = Scans.parts(table, Expressions.alwaysTrue());

    try (RowReader reader = new RowReader(table, SCHEMA, RowFilter.ALL)) {
      assertThat(text(list(reader.read(tasks.get(0))))).containsExactly("2,a");
      Files.delete(Path.of(positions.path().toString()));
      Files.delete(Path.of(keys.path().toString()));
      assertThat(text(list(reader.read(tasks.get(1))))).containsExactly("2,a");
    }
  }

  @Test
  void aDeleteFileThatCannotBeReadFailsEveryReadThatNeedsIt() throws IOException {
    create(SCHEMA, FileFormat.AVRO);
    writers.append(rows(0, 2, "a"));
    DeleteFile keys = writers.equality(rows(1, 2, ""), false, "id");
    writers.commit(keys);
    Path path = Path.of(keys.path().toString());
    Path away = Files.move(path, folder.resolve("away"));
    DataFileTask task = Scans.parts(table, Expressions.alwaysTrue()).get(0);

    try (RowReader reader = new RowReader(table, SCHEMA, RowFilter.ALL)) {
      assertThatThrownBy(() -> reader.read(task)).hasMessageContaining(path.toString());
      assertThatThrownBy(() -> reader.read(task)).hasMessageContaining(path.toString());
      Files.move(away, path);
      assertThat(text(list(reader.read(task)))).containsExactly("0,a");
    }
  }

  @Test
  void threadsShareDeletesThatHaveSpilledToDisk() throws Exception {
    create(SCHEMA, FileFormat.AVRO);
    Map<DataFile, List<Long>> positions = new HashMap<>();
    for (int version = 0; version < 6; version++) {
      List<Record> rows = rows(version * 5_000L, version * 5_000L + 10_000, "v" + version);
      DataFile file = writers.data(rows);
      table.newRowDelta().addDeletes(writers.equality(rows, false, "id")).addRows(file).commit();
      positions.put(file, LongStream.range(0, 2_500).boxed().toList());
    }
    writers.commit(writers.positions(positions));

    List<Record> read = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(4);
    try (RowReader reader = new RowReader(table, SCHEMA, SCHEMA, RowFilter.ALL, 128 << 10)) {
      List<Callable<List<Record>>> reads = new ArrayList<>();
      Scans.parts(table, Expressions.alwaysTrue())
          .forEach(p -> reads.add(() -> list(reader.read(p))));
      for (Future<List<Record>> rows : threads.invokeAll(reads)) {
        read.addAll(rows.get());
      }
    } finally {
      threads.shutdown();
    }

    assertThat(read).hasSize(20_000);
    List<Record> expected =
        Lists.transform(Warehouse.rows(table), row -> row(SCHEMA, row.get(0), row.get(1)));
    assertThat(new TreeSet<>(text(read))).isEqualTo(new TreeSet<>(text(expected)));
  }
}
