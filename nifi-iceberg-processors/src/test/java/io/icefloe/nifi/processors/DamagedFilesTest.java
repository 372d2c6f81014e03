package io.icefloe.nifi.processors;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.parquet.FastPaths;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.ScanTables;
import io.icefloe.nifi.testing.ForeignFiles;
import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.StoredCodecs;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.avro.file.DataFileReader;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.Table;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A damaged file is refused by name, at once, and nothing is committed on top of the damage. */
class DamagedFilesTest {
  @TempDir Path folder;
  private PutFlow put;

  @BeforeEach
  void createTable() {
    put = new PutFlow(folder);
    put.create(FLAT, 2);
    put.put("1,eu,a");
    put.put("2,us,b");
  }

  @AfterEach
  void switchFastPathsOn() {
    System.clearProperty(FastPaths.PROPERTY);
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void manifestListThatIsCutShortStopsEveryReadAndCommit(boolean betweenBlocks) throws IOException {
    String list = put.table().currentSnapshot().manifestListLocation();
    String name = ForeignFiles.cutShort(list, betweenBlocks ? bytesAfterHeader(list) : 20);

    assertThat(ScanFlow.scan(put.warehouse).failure()).contains(name, "cut short");
    assertThat(put.refuse(json("3,eu,c"))).contains(name, "cut short");
    assertThat(put.set("write-mode", "OVERWRITE").refuse(json("3,eu,c"))).contains(name);
    assertThat(put.set("write-mode", "UPSERT", "key-columns", "id").refuse(json("1,eu,c")))
        .contains(name);
    assertThat(new MaintainFlow(folder).refuse("ROUTINE")).contains(name);
    assertThat(put.snapshots()).hasSize(2);

    new MaintainFlow(folder)
        .set("snapshot-id", "" + put.snapshots().get(0).snapshotId())
        .run("ROLLBACK");
    assertThat(put.rows()).containsExactly("1,eu,a");
  }

  @Test
  void manifestThatIsCutShortIsNeitherReadNorMerged() throws IOException {
    Table table = put.table();
    table.updateProperties().set("commit.manifest.min-count-to-merge", "2").commit();
    String name =
        ForeignFiles.cutShort(table.currentSnapshot().allManifests(table.io()).get(1).path(), 20);

    assertThat(ScanFlow.scan(put.warehouse).failure()).contains(name, "cut short");
    assertThat(put.refuse(json("3,eu,c"))).contains(name, "cut short");
    assertThat(put.snapshots()).hasSize(2);
  }

  @Test
  void wrongTotalIsStillNoDamageOnceItsCauseHasExpired() {
    Table table = put.table();
    table.manageSnapshots().createBranch("audit", put.snapshots().get(0).snapshotId()).commit();
    Supplier<DataFile> file =
        () -> ScanTables.file(table, List.of(Warehouse.row(table.schema(), 7L, "eu", "c")));
    table.newAppend().toBranch("audit").appendFile(file.get()).commit();
    table.manageSnapshots().setCurrentSnapshot(table.snapshot("audit").snapshotId()).commit();
    table.manageSnapshots().removeBranch("audit").commit();
    IntStream.range(0, 55).forEach(i -> table.newAppend().appendFile(file.get()).commit());

    new MaintainFlow(folder).set("max-snapshot-age", "0 sec").run("EXPIRE_SNAPSHOTS");

    assertThat(ScanFlow.ids(ScanFlow.scan(put.warehouse).run())).hasSize(57);
  }

  @Test
  void manifestListWithADamagedIdForItsSequenceNumbersIsRefused() throws IOException {
    Path list = ForeignFiles.local(put.table().currentSnapshot().manifestListLocation());
    Files.writeString(
        list,
        Files.readString(list, ISO_8859_1).replace("\"field-id\":515", "\"field-id\":595"),
        ISO_8859_1);

    assertThat(ScanFlow.scan(put.warehouse).failure())
        .contains("wrong id for its field sequence_number");
  }

  @Test
  void checkOfTotalsCanBeSwitchedOff() throws IOException {
    String list = put.table().currentSnapshot().manifestListLocation();
    ForeignFiles.cutShort(list, bytesAfterHeader(list));
    assertThat(ScanFlow.scan(put.warehouse).failure()).contains("nifi.check-snapshot-totals");

    put.table().updateProperties().set("nifi.check-snapshot-totals", "false").commit();

    assertThat(ScanFlow.ids(ScanFlow.scan(put.warehouse).run())).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {-103, 103})
  void fileWhoseLengthWasListedWronglyIsReadOnceTheTableSaysSo(int error) {
    Table table = put.table();
    DataFile file = ScanTables.file(table, List.of(Warehouse.row(table.schema(), 3L, "eu", "c")));
    table
        .newAppend()
        .appendFile(
            DataFiles.builder(FLAT)
                .copy(file)
                .withFileSizeInBytes(file.fileSizeInBytes() + error)
                .build())
        .commit();
    assertThat(ScanFlow.scan(put.warehouse).failure()).contains("nifi.check-file-lengths");

    table.updateProperties().set("nifi.check-file-lengths", "false").commit();

    assertThat(ScanFlow.ids(ScanFlow.scan(put.warehouse).run())).containsExactly(1L, 2L, 3L);
  }

  @Test
  void totalThatAnEarlierWriterGotWrongIsNoDamage() {
    Table table = put.table();
    table.manageSnapshots().createBranch("audit", put.snapshots().get(0).snapshotId()).commit();
    var row = Warehouse.row(table.schema(), 7L, "eu", "c");
    table.newAppend().toBranch("audit").appendFile(ScanTables.file(table, List.of(row))).commit();
    if (StockIceberg.IS_1_1) {
      assertThat(table.snapshot("audit").summary()).containsEntry("total-data-files", "3");
    }

    assertThat(ScanFlow.ids(ScanFlow.scan(put.warehouse).set("snapshot-ref", "audit").run()))
        .containsExactly(1L, 7L);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void dataFileWithOtherRowsThanListedIsRefused(FileFormat format) {
    Table table = put.table();
    DataFile file =
        new Writers(table, format).data(List.of(Warehouse.row(table.schema(), 3L, "eu", "c")));
    table
        .newAppend()
        .appendFile(DataFiles.builder(FLAT).copy(file).withRecordCount(2).build())
        .commit();

    String refusal = file.path() + " has 1 rows, where the table lists 2";
    assertThat(ScanFlow.scan(put.warehouse).set("split-size", "1 GB").failure()).contains(refusal);
    assertThat(new MaintainFlow(folder).set("min-input-files", "2").refuse("COMPACT"))
        .contains(refusal);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void damagedFooterIsNoOutage(boolean fast) throws IOException {
    System.setProperty(FastPaths.PROPERTY, Boolean.toString(fast));
    Path file = StoredCodecs.path(StoredCodecs.files(put.table()).get(0));
    byte[] content = Files.readAllBytes(file);
    // A footer that says it is shorter than it is ends in the middle of a value.
    content[content.length - 8] = 3;
    content[content.length - 7] = 0;
    Files.write(file, content);

    assertThat(ScanFlow.scan(put.warehouse).failure())
        .contains(file.getFileName() + " cannot be decoded")
        .doesNotContain("metastore");
  }

  @Test
  void columnThatTheManifestCountsValuesInIsNotTakenForNull() throws IOException {
    Path file = StoredCodecs.path(StoredCodecs.files(put.table()).get(0));
    ForeignFiles.editFooter(file, footer -> footer.schema.get(3).setField_id(9));

    assertThat(new MaintainFlow(folder).set("min-input-files", "2").refuse("COMPACT"))
        .contains("lacks the column note");
  }

  @ParameterizedTest
  @CsvSource({"APPEND, _nifi/staged", "UPSERT, _nifi/staged", "APPEND, data"})
  void stagedFileThatIsCutShortKeepsItsGroupFromCommitting(String mode, String where)
      throws IOException {
    put.set("batch-by", "FRAGMENTS", "write-mode", mode);
    if (mode.equals("UPSERT")) {
      put.set("key-columns", "id");
    }
    List<Path> before = put.files(where);
    put.fragment("g", 0, 2, json("3,eu,c"));
    put.run();
    Path staged =
        put.files(where).stream()
            .filter(f -> !before.contains(f) && !f.toString().endsWith(".json"))
            .findFirst()
            .orElseThrow();
    String name = ForeignFiles.cutShort(staged.toString(), 20);

    put.fragment("g", 1, 2, json("4,eu,d"));
    put.run();

    assertThat(put.errors()).singleElement().asString().contains(name, "cut short or damaged");
    assertThat(put.snapshots()).hasSize(2);
  }

  @Test
  void damagedRecordOfABatchDoesNotLetItsReplayIn() throws IOException {
    List<MockFlowFile> batch =
        List.of(put.runner.enqueue(json("3,eu,c")), put.runner.enqueue(json("4,eu,d")));
    put.run();
    String name = ForeignFiles.cutShort(put.files("_nifi/commits").get(0).toString(), 16);

    put.runner.enqueue(batch.get(1));
    put.run();

    assertThat(put.errors()).singleElement().asString().contains(name + " is damaged");
    assertThat(put.rows()).hasSize(4);
  }

  private static int bytesAfterHeader(String location) throws IOException {
    File file = ForeignFiles.local(location).toFile();
    try (var avro = new DataFileReader<>(file, new GenericDatumReader<>())) {
      return (int) (file.length() - avro.previousSync());
    }
  }
}
