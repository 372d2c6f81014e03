package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.testing.RandomRows.EVERY_TYPE;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.icefloe.nifi.processors.MaintainIceberg;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileMetadata;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CompactionTest {
  @TempDir Path folder;
  private MaintainFlow flow;

  @BeforeEach
  void setUp() {
    flow = new MaintainFlow(folder);
  }

  @Test
  void packsOnlyPartitionsWithEnoughSmallFilesAndThenRests() {
    flow.create(BY_REGION);
    flow.appendEach("1,eu,a", "2,eu,b", "3,eu,c", "4,eu,d", "5,eu,e", "6,us,f", "7,us,g");
    Map<Long, List<String>> before = flow.rowsBySnapshot();
    List<String> rows = flow.rows();

    JsonNode report = flow.run("COMPACT");

    assertThat(flow.dataFiles())
        .extracting(DataFile::recordCount)
        .containsExactlyInAnyOrder(5L, 1L, 1L);
    assertThat(flow.rows()).containsExactlyInAnyOrderElementsOf(rows);
    assertThat(flow.rowsBySnapshot()).containsAllEntriesOf(before).hasSize(8);
    assertThat(flow.table().currentSnapshot().operation()).isEqualTo("replace");
    assertThat(report.at("/steps/compact/filesRewritten").asInt()).isEqualTo(5);
    assertSecondRunDoesNothing();
  }

  @Test
  void foldsDeletesInAndDropsTheirFilesThoughAnOlderFileStays() {
    flow.create(BY_REGION);
    flow.append("9,us,old");
    DataFile file = flow.append("1,eu,a", "2,eu,b", "3,eu,c").get(0);
    flow.deleteKey(0, "1,eu,");
    flow.deletePosition(file, 1);

    JsonNode report = flow.run("COMPACT");

    assertThat(flow.rows()).containsExactlyInAnyOrder("3,eu,c", "9,us,old");
    assertThat(report.at("/before/deleteFiles").asInt()).isEqualTo(2);
    assertThat(flow.table().currentSnapshot().summary()).containsEntry("total-delete-files", "0");
    assertSecondRunDoesNothing();
  }

  @Test
  void aFileWhoseRowsAreAllDeletedJustGoes() {
    flow.create(FLAT);
    flow.deletePosition(flow.append("1,eu,a").get(0), 0);

    JsonNode after = flow.run("COMPACT").get("after");

    assertThat(flow.dataFiles()).isEmpty();
    assertThat(after.get("deleteFiles").asInt()).isZero();
  }

  @Test
  void aFilterChoosesFilesButNeitherDropsRowsNorForgetsDeletesOutsideIt() {
    flow.create(FLAT);
    flow.append("1,eu,a", "50,eu,gone", "60,eu,kept");
    DataFile other = flow.append("70,eu,x", "80,eu,y").get(0);
    flow.deleteKey(0, "50,eu,");
    flow.deleteKey(0, "80,eu,");
    flow.runner.enqueue("", Map.of("limit", "10"));

    flow.set("filter", "ID < :limit").run("COMPACT");

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "60,eu,kept", "70,eu,x");
    assertThat(flow.dataFiles()).hasSize(2).anyMatch(file -> file.path().equals(other.path()));
  }

  @Test
  void filesOfEarlierSpecsMoveIntoTheCurrentSpecAndSortOrder() {
    Table table = flow.create(FLAT);
    flow.append("1,eu,a", "2,us,b");
    table.refresh();
    table.updateSpec().addField("id").commit();
    flow.append("3,eu,c", "4,us,d");
    table.refresh();
    table.updateSpec().removeField("id").addField("region").commit();
    table.replaceSortOrder().desc("id").commit();
    flow.append("5,eu,e");

    flow.set("min-input-files", "2", "rewrite-threads", "2").run("COMPACT");

    assertThat(flow.dataFiles()).hasSize(2).allMatch(f -> f.specId() == 2 && f.sortOrderId() == 1);
    assertThat(flow.rows())
        .hasSize(5)
        .containsSequence("5,eu,e", "3,eu,c", "1,eu,a")
        .containsSequence("4,us,d", "2,us,b");
    assertSecondRunDoesNothing();
  }

  @ParameterizedTest
  @CsvSource({"parquet,1", "orc,2", "avro,2"})
  void everyTypeSurvives(String format, String version) {
    Map<String, String> properties =
        Map.of("write.format.default", format, "format-version", version);
    flow.warehouse.create("orders", EVERY_TYPE, FLAT, properties);
    List<Record> rows = new RandomRows(6).rows(EVERY_TYPE, 100);
    Lists.partition(rows, 20).forEach(flow::append);

    flow.run("COMPACT");

    assertThat(flow.dataFiles()).hasSize(1);
    assertThat(Warehouse.rows(flow.table()).stream().map(RandomRows::comparable))
        .containsExactlyInAnyOrderElementsOf(rows.stream().map(RandomRows::comparable).toList());
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc"})
  void filesThatCannotBePackedTighterAreLeftAlone(String format) {
    flow.create(FLAT).updateProperties().set("write.format.default", format).commit();
    Random random = new Random(7);
    for (int file = 0; file < 20; file++) {
      flow.append(
          IntStream.range(0, 200)
              .mapToObj(id -> id + ",eu," + random.nextLong())
              .toArray(String[]::new));
    }

    flow.set("target-file-size", "12 kb", "min-input-files", "2").run("COMPACT");

    assertThat(flow.dataFiles()).hasSizeBetween(2, 19);
    assertThat(flow.rows()).hasSize(4000);
    assertSecondRunDoesNothing();
  }

  @Test
  void largeFilesAreChosenOnlyWhenThatPays() {
    Table table = flow.create(FLAT);
    table.newAppend().appendFile(sized("full", 500)).appendFile(sized("half", 250)).commit();
    flow.appendEach("1,eu,a", "2,eu,b", "3,eu,c", "4,eu,d", "5,eu,e");
    flow.deleteKey(0, "77,eu,");
    flow.set("dry-run", "true");
    assertThat(flow.run("COMPACT").at("/steps/compact/filesRewritten").asInt()).isEqualTo(5);

    FileMetadata.Builder many = FileMetadata.deleteFileBuilder(FLAT).ofEqualityDeletes(1);
    many.withPath("many.parquet").withFileSizeInBytes(1).withRecordCount(1_000_000);
    flow.table().newRowDelta().addDeletes(many.build()).commit();
    assertThat(flow.run("COMPACT").at("/steps/compact/filesRewritten").asInt()).isEqualTo(7);
  }

  @Test
  void aStopKeepsTheBatchesThatWereCommittedAndTheNextRunDoesTheRest() {
    Table table = flow.create(BY_REGION);
    table.updateProperties().set("write.format.default", "avro").commit();
    AppendFiles append = table.newAppend();
    for (int copy = 0; copy < 2; copy++) {
      List<Record> rows =
          IntStream.range(0, 103).mapToObj(i -> MaintainFlow.row(i + ",r" + i + ",x")).toList();
      MaintainFlow.write(table, rows).forEach(append::appendFile);
    }
    append.commit();
    flow.faults.before(
        FaultInjectingCatalog.REPLY,
        ((MaintainIceberg) flow.runner.getProcessor())::updateScheduledFalse);

    flow.set("operation", "COMPACT", "min-input-files", "2").trigger();

    flow.runner.assertQueueNotEmpty();
    assertThat(flow.dataFiles()).hasSize(100 + 2 * 3);
    assertThat(flow.files("data")).hasSize(206 + 100);
    assertThat(flow.run("COMPACT").at("/after/dataFiles").asInt()).isEqualTo(103);
    assertThat(flow.rows()).hasSize(206);
  }

  @Test
  @Tag(StockIceberg.ONLY_1_1)
  void icebergsCopyOfAManifestGetsWrongBoundsForBinaryPartitions() {
    Schema schema = new Schema(Types.NestedField.required(1, "blob", Types.BinaryType.get()));
    PartitionSpec spec = PartitionSpec.builderFor(schema).identity("blob").build();
    Table table = flow.warehouse.create("orders", schema, spec, Map.of());
    List<ByteBuffer> values =
        IntStream.range(0, 4).mapToObj(i -> ByteBuffer.wrap(new byte[] {(byte) i})).toList();
    List<DataFile> files = flow.append(values.stream().map(v -> Warehouse.row(schema, v)).toList());
    table.refresh();

    table.newDelete().deleteFile(files.get(0)).commit();

    assertThat(table.newScan().planFiles()).hasSize(3);
    assertThat(values)
        .filteredOn(
            v ->
                !Iterables.isEmpty(
                    table.newScan().filter(Expressions.equal("blob", v)).planFiles()))
        .hasSizeLessThan(3);
  }

  @Test
  @Tag(StockIceberg.ONLY_1_1)
  void binaryPartitionsAreRefusedAndPassedOverByRoutine() {
    PartitionSpec spec = PartitionSpec.builderFor(EVERY_TYPE).identity("blob").build();
    flow.warehouse.create("orders", EVERY_TYPE, spec, Map.of());
    flow.append(new RandomRows(8).rows(EVERY_TYPE, 2));

    assertThat(flow.refuse("COMPACT")).contains("blob is of type binary");
    assertThat(flow.refuse("REWRITE_MANIFESTS")).contains("blob is of type binary");
    JsonNode steps = flow.run("ROUTINE").get("steps");
    assertThat(steps.at("/compact/skipped").asText()).contains("blob is of type binary");
    assertThat(steps.at("/expireSnapshots").has("snapshotsExpired")).isTrue();
  }

  @Test
  void aLostInputFailsTheRunAndLeavesNothingBehind() {
    flow.create(BY_REGION);
    List<DataFile> files = flow.appendEach("1,eu,a", "2,eu,b", "3,us,c", "4,us,d");
    flow.table().io().deleteFile(files.get(0).path().toString());

    String error = flow.set("min-input-files", "2", "rewrite-threads", "2").refuse("COMPACT");

    assertThat(error)
        .startsWith("sales.orders: ")
        .contains(Path.of("" + files.get(0).path()).getFileName().toString());
    assertThat(flow.snapshots()).hasSize(4);
    assertThat(flow.files("data")).hasSize(3);
  }

  @Test
  void aFileWithFewerRowsThanTheTableListsIsNotReplaced() {
    Table table = flow.create(FLAT);
    DataFile file = MaintainFlow.write(table, List.of(MaintainFlow.row("1,eu,a"))).get(0);
    table
        .newAppend()
        .appendFile(DataFiles.builder(FLAT).copy(file).withRecordCount(2).build())
        .commit();
    flow.append("3,eu,c");

    assertThat(flow.set("min-input-files", "2").refuse("COMPACT"))
        .contains("has 1 rows, where the table lists 2");
    assertThat(flow.snapshots()).hasSize(2);
  }

  @Test
  void anAvroFileThatIsCutShortIsNotMistakenForOneWhoseLastRowsAreDeleted() {
    flow.create(FLAT).updateProperties().set("write.format.default", "avro").commit();
    flow.deletePosition(flow.append("1,eu,a", "2,eu,b").get(0), 1);
    flow.run("COMPACT");
    assertThat(flow.rows()).containsExactly("1,eu,a");
    DataFile file = flow.append("3,eu,c", "4,eu,d").get(0);
    flow.deletePosition(file, 0);
    flow.cutShort(file.path().toString());
    long before = flow.current();

    assertThat(flow.refuse("COMPACT")).contains(file.path());
    assertThat(flow.current()).isEqualTo(before);
  }

  @Test
  void anAvroDeleteFileThatIsCutShortBringsNoRowBackForGood() {
    flow.create(FLAT).updateProperties().set("write.format.default", "avro").commit();
    flow.append("1,eu,a", "2,eu,b");
    flow.deleteKey(0, "1,eu,");
    Table table = flow.table();
    String deletes =
        table.currentSnapshot().addedDeleteFiles(table.io()).iterator().next().path().toString();
    flow.cutShort(deletes);

    assertThat(flow.refuse("COMPACT")).contains(deletes + " is cut short");
    assertThat(flow.snapshots()).hasSize(2);
  }

  @Test
  void aManifestListThatIsCutShortStopsCompactionButNotARollback() {
    flow.create(FLAT);
    flow.append("1,eu,a");
    long sound = flow.current();
    flow.append("2,eu,b");
    flow.cutShort(flow.table().currentSnapshot().manifestListLocation());

    assertThat(flow.refuse("COMPACT")).contains("is cut short");
    String cause =
        flow.set("snapshot-id", "" + sound).run("ROLLBACK").at("/before/unreadable").asText();

    assertThat(cause).contains("is cut short");
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void aDynamicPropertyBindsANameInTheFilterAheadOfAnAttribute() {
    flow.create(FLAT);
    flow.appendEach("1,eu,a", "2,eu,b", "30,eu,c");
    flow.set("filter", "id < :limit", "limit", "${limit:plus(9)}", "min-input-files", "2");
    flow.runner.enqueue("", Map.of("limit", "1"));

    assertThat(flow.run("COMPACT").at("/steps/compact/filesRewritten").asInt()).isEqualTo(2);
  }

  private void assertSecondRunDoesNothing() {
    List<Path> files = flow.files("");
    assertThat(flow.run("COMPACT").at("/steps/compact/filesRewritten").asInt()).isZero();
    assertThat(flow.files("")).isEqualTo(files);
  }

  private static DataFile sized(String name, long megabytes) {
    return DataFiles.builder(FLAT)
        .withPath(name + ".parquet")
        .withFileSizeInBytes(megabytes << 20)
        .withRecordCount(1_000_000)
        .build();
  }
}
