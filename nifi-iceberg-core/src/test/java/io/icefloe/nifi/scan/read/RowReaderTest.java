package io.icefloe.nifi.scan.read;

import static io.icefloe.nifi.testing.Scans.V2;
import static io.icefloe.nifi.testing.Scans.list;
import static io.icefloe.nifi.testing.Scans.text;
import static io.icefloe.nifi.testing.Warehouse.row;
import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Scans;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.IOException;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CancellationException;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.StructType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

class RowReaderTest {
  private static final Schema SCHEMA =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "name", Types.StringType.get()),
          optional(3, "size", Types.IntegerType.get()));

  @TempDir Path folder;

  private Table create(Schema schema, PartitionSpec spec) {
    return new Warehouse(folder).create("t", schema, spec, V2);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void readsEveryTypeWithUuidsAsUuids(FileFormat format) {
    Table table = create(RandomRows.EVERY_TYPE, PartitionSpec.unpartitioned());
    List<Record> written = new RandomRows(1).rows(table.schema(), 300);
    new Writers(table, format).append(written);

    List<Record> read = Scans.rows(table);

    assertThat(RandomRows.comparable(read)).isEqualTo(RandomRows.comparable(written));
    for (String column : List.of("guid", "nested", "guids", "links")) {
      for (int i = 0; i < read.size(); i++) {
        assertThat(read.get(i).getField(column)).isEqualTo(written.get(i).getField(column));
      }
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"flag", "small", "twice", "vast", "born", "alarm", "instant", "guid", "blob"})
  void identityPartitionValuesComeBackExactly(String column) {
    Schema schema = RandomRows.EVERY_TYPE.select("id", column);
    Table table = create(schema, PartitionSpec.builderFor(schema).identity(column).build());
    List<Record> written = new RandomRows(2).rows(table.schema(), 6);
    Writers writers = new Writers(table, FileFormat.AVRO);
    AppendFiles append = table.newAppend();
    written.forEach(row -> append.appendFile(writers.data(List.of(row, row))));
    append.commit();

    List<Record> read = Scans.rows(table);

    assertThat(read).hasSize(12).hasSameElementsAs(written);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void splitsGiveEachRowOnceWithItsPosition(FileFormat format) throws IOException {
    Table table = create(SCHEMA, PartitionSpec.unpartitioned());
    table
        .updateProperties()
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "20000")
        .set(TableProperties.ORC_STRIPE_SIZE_BYTES, "20000")
        .commit();
    Random random = new Random(3);
    List<Record> rows =
        LongStream.range(0, 16_000).mapToObj(i -> row(SCHEMA, i, "n" + random.nextLong())).toList();
    Writers writers = new Writers(table, format);
    DataFile file = writers.append(rows);
    writers.commit(writers.positions(Map.of(file, List.of(0L, 7_777L, 15_999L))));
    Schema projection = new Schema(MetadataColumns.ROW_POSITION, SCHEMA.findField("id"));

    List<List<Record>> splits = new ArrayList<>();
    try (RowReader reader = new RowReader(table, projection, RowFilter.ALL)) {
      for (DataFileTask task : Scans.parts(table, Expressions.alwaysTrue()).get(0).split(30_000)) {
        splits.add(list(reader.read(task)));
      }
    }

    assertThat(splits).filteredOn(split -> !split.isEmpty()).hasSizeGreaterThan(2);
    assertThat(text(splits.stream().flatMap(List::stream).toList()))
        .isEqualTo(
            LongStream.range(1, 15_999)
                .filter(i -> i != 7_777)
                .mapToObj(i -> i + "," + i)
                .toList());
  }

  @Test
  void emptyOrForeignSplitOffsetsLoseNoRow() throws IOException {
    Table table = create(SCHEMA, PartitionSpec.unpartitioned());
    Writers writers = new Writers(table, FileFormat.PARQUET);
    long id = 0;
    for (List<Long> offsets :
        List.of(List.<Long>of(), List.of(4L, 1L << 30), List.of(300L, 350L))) {
      DataFile file = writers.data(List.of(row(SCHEMA, id++)));
      table
          .newAppend()
          .appendFile(DataFiles.builder(table.spec()).copy(file).withSplitOffsets(offsets).build())
          .commit();
    }

    List<Record> rows = new ArrayList<>();
    try (RowReader reader = new RowReader(table, SCHEMA.select("id"), RowFilter.ALL)) {
      for (DataFileTask whole : Scans.parts(table, Expressions.alwaysTrue())) {
        whole.split(100).forEach(task -> rows.addAll(list(reader.read(task))));
      }
    }

    assertThat(text(rows)).containsExactlyInAnyOrder("0", "1", "2");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void followsColumnsThroughRenamesDropsAndWidening(FileFormat format) {
    Table table = create(SCHEMA, PartitionSpec.unpartitioned());
    new Writers(table, format).append(List.of(row(SCHEMA, 1L, "a", 7), row(SCHEMA, 2L, "b", 8)));
    table.updateSchema().deleteColumn("name").updateColumn("size", Types.LongType.get()).commit();
    table.updateSchema().renameColumn("size", "name").commit();
    table.updateSchema().addColumn("size", Types.StringType.get()).commit();

    assertThat(Scans.rows(table, "name = 7")).containsExactly(row(table.schema(), 1L, 7L, null));
    assertThat(Scans.rows(table, "size IS NULL")).hasSize(2);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void rowGroupFiltersSeeWidenedColumnsRightly(FileFormat format) {
    Schema schema =
        new Schema(
            optional(1, "size", Types.IntegerType.get()),
            optional(2, "price", Types.DecimalType.of(5, 2)));
    Table table = create(schema, PartitionSpec.unpartitioned());
    table
        .updateProperties()
        .set(TableProperties.PARQUET_BLOOM_FILTER_COLUMN_ENABLED_PREFIX + "price", "true")
        .commit();
    new Writers(table, format)
        .append(Collections.nCopies(200, row(schema, 7, new BigDecimal("1.50"))));
    table
        .updateSchema()
        .updateColumn("size", Types.LongType.get())
        .updateColumn("price", Types.DecimalType.of(30, 2))
        .commit();

    assertThat(Scans.rows(table, "size IN (7, 5000000000) AND size < 5000000000")).hasSize(200);
    assertThat(Scans.rows(table, "price IN (1.5, 123456789012345678901)")).hasSize(200);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void partOfAStructIsNullOnlyIfTheStructIs(FileFormat format) {
    StructType place = StructType.of(optional(3, "city", Types.StringType.get()));
    Schema schema = new Schema(SCHEMA.findField("id"), optional(2, "place", place));
    Table table = create(schema, PartitionSpec.unpartitioned());
    Record oslo = GenericRecord.create(place).copy("city", "Oslo");
    new Writers(table, format).append(List.of(row(schema, 1L, oslo), row(schema, 2L, null)));
    table.updateSchema().addColumn("place", "zip", Types.StringType.get()).commit();

    assertThat(text(Scans.rows(table, table.schema().select("place.zip"))))
        .containsExactly("Record(null)", "null");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void returnsExactlyTheProjectionEvenIfNothingIsReadFromTheFile(FileFormat format) {
    Table table = create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("name").build());
    Writers writers = new Writers(table, format);
    writers.append(List.of(row(SCHEMA, 1L, "a", 5), row(SCHEMA, 2L, "a", 6)));
    Schema reordered = new Schema(SCHEMA.findField("size"), SCHEMA.findField("name"));

    assertThat(text(Scans.rows(table, SCHEMA.select("name")))).containsExactly("a", "a");
    assertThat(Scans.rows(table, new Schema())).hasSize(2);
    writers.commit(writers.equality(List.of(row(SCHEMA, 1L, "a")), false, "id"));
    assertThat(text(Scans.rows(table, reordered))).containsExactly("6,a");
  }

  @Test
  void readsAndPrunesFilesOfEverySpec() {
    Table table = create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("name").build());
    Writers writers = new Writers(table, FileFormat.AVRO);
    writers.append(List.of(row(SCHEMA, 1L, "a", 5)));
    writers.append(List.of(row(SCHEMA, 2L, "b", 5)));
    table.updateSpec().removeField("name").addField("size").commit();
    writers.append(List.of(row(SCHEMA, 3L, "a", 5)));
    writers.append(List.of(row(SCHEMA, 4L, "a", 6)));
    table.updateSchema().updateColumn("size", Types.LongType.get()).commit();

    String filter = "name = 'a' AND size = 5";
    assertThat(Scans.parts(table, Scans.filter(filter, table.schema()).pruning())).hasSize(2);
    assertThat(Scans.rows(table, filter))
        .containsExactlyInAnyOrder(
            row(table.schema(), 1L, "a", 5L), row(table.schema(), 3L, "a", 5L));
  }

  @Test
  void readsFilesWhosePartitionColumnWasDropped() {
    Table table = create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("name").build());
    new Writers(table, FileFormat.AVRO).append(List.of(row(SCHEMA, 1L, "a", 5)));
    table.updateSpec().removeField("name").commit();
    table.updateSchema().deleteColumn("name").commit();

    assertThat(text(Scans.rows(table, "id = 1"))).containsExactly("1,5");
  }

  @Test
  void aStringShapedLikeAnImpossibleDateIsJustAString() {
    Table table = create(SCHEMA, PartitionSpec.unpartitioned());
    new Writers(table, FileFormat.PARQUET)
        .append(List.of(row(SCHEMA, 1L, "0000-00-00"), row(SCHEMA, 2L, "x")));

    assertThat(text(Scans.rows(table, "name = '0000-00-00'"))).containsExactly("1,0000-00-00,null");
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC"})
  void skippedRowGroupsDoNotShiftDeletedPositions(FileFormat format) {
    Table table = create(SCHEMA, PartitionSpec.unpartitioned());
    table.updateProperties().set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, "20000").commit();
    Writers writers = new Writers(table, format);
    DataFile file =
        writers.append(LongStream.range(0, 25_000).mapToObj(i -> row(SCHEMA, i)).toList());
    writers.commit(writers.positions(Map.of(file, List.of(6L, 24_000L))));

    assertThat(Scans.rows(table, "id IN (5, 6, 24000, 24001)"))
        .containsExactly(row(SCHEMA, 5L), row(SCHEMA, 24_001L));
  }

  @Test
  void readsAFileBeforeItIsCommitted() throws IOException {
    Table table = create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("name").build());
    DataFile file = new Writers(table, FileFormat.AVRO).data(List.of(row(SCHEMA, 1L, "a", 5)));

    try (RowReader reader = new RowReader(table, SCHEMA, RowFilter.ALL)) {
      assertThat(text(list(reader.read(DataFileTask.uncommitted(table, file)))))
          .containsExactly("1,a,5");
    }
  }

  @Test
  void closingTheReaderEndsReadsInProgress() throws IOException {
    Table table = create(SCHEMA, PartitionSpec.unpartitioned());
    new Writers(table, FileFormat.AVRO).append(List.of(row(SCHEMA, 1L), row(SCHEMA, 2L)));
    RowReader reader = new RowReader(table, SCHEMA, RowFilter.ALL);

    try (var rows = reader.read(Scans.parts(table, Expressions.alwaysTrue()).get(0))) {
      Iterator<Record> iterator = rows.iterator();
      iterator.next();
      reader.close();
      assertThatThrownBy(iterator::hasNext).isInstanceOf(CancellationException.class);
    }
  }

  @Test
  void readsATaskFromItsStoredForm() throws IOException {
    Table table = create(SCHEMA, PartitionSpec.builderFor(SCHEMA).identity("name").build());
    String json =
        """
        {"path":"/w/d.orc","format":"ORC","size":900,"records":3,"sequence":2,"start":0,\
        "length":900,"spec":0,"partition":["YQ=="],"deletes":[\
        {"path":"/w/p.avro","format":"AVRO","size":10,"records":1},\
        {"path":"/w/e.parquet","format":"PARQUET","size":20,"records":2,"keys":[1]}]}""";

    DataFileTask task = DataFileTask.fromJson(new ObjectMapper().readTree(json), table);

    assertThat(task.partition().get(0, String.class)).isEqualTo("a");
    assertThat(task.deletes().get(1).equalityFieldIds()).containsExactly(1);
    assertThat(task.toJson()).hasToString(json);
  }
}
