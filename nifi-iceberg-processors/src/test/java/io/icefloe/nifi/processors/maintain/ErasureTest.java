package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.testing.StoredText;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** After a delete, a compaction With deletes and an expiry, a value is in no file or name. */
class ErasureTest {
  /** It is short enough for a bound to hold all of it, and is the greatest value of its column. */
  private static final String VALUE = "zoe-secret";

  @TempDir Path folder;
  private PutFlow put;
  private MaintainFlow maintain;

  @BeforeEach
  void createFlows() {
    put = new PutFlow(folder);
    maintain = new MaintainFlow(folder);
    maintain.set("compact-files", "WITH_DELETES", "max-snapshot-age", "0 sec");
  }

  @ParameterizedTest
  @CsvSource({
    "EQUALITY_DELETES, parquet, false",
    "EQUALITY_DELETES, avro, true",
    "POSITION_DELETES, orc, false",
    "POSITION_DELETES, parquet, true",
    "REWRITE, parquet, false",
    "REWRITE, orc, true"
  })
  void keyThatAnUpsertDeletedIsErased(String strategy, String format, boolean partitioned) {
    create(partitioned ? BY_REGION : FLAT, "write.format.default", format);
    put.set("write-mode", "UPSERT", "key-columns", "id,region", "change-format", "FIELD");
    put.set("upsert-strategy", strategy).put("DELETE 2," + VALUE);

    assertErased("1,eu,a", "3,us,c");
  }

  @ParameterizedTest
  @ValueSource(strings = {"EQUALITY_DELETES", "POSITION_DELETES", "REWRITE"})
  void keyThatWriteModeDeleteRemovedIsErased(String strategy) {
    create(FLAT);
    put.set("write-mode", "DELETE", "key-columns", "region", "upsert-strategy", strategy);
    put.put("0," + VALUE);

    assertErased("1,eu,a", "3,us,c");
  }

  @ParameterizedTest
  @CsvSource({
    "copy-on-write, false",
    "copy-on-write, true",
    "merge-on-read, false",
    "merge-on-read, true"
  })
  void rowThatAStatementDeletedIsErased(String mode, boolean partitioned) {
    create(partitioned ? BY_REGION : FLAT, "write.delete.mode", mode);
    new StatementFlow(put.warehouse)
        .run(
            "DELETE FROM sales.orders WHERE region = :who OR note = '" + VALUE + "'", "who", VALUE);

    assertErased("1,eu,a", "3,us,c");
  }

  @Test
  void valueThatAnUpsertReplacedIsErasedByOneRoutineRun() {
    create(FLAT);
    put.set("write-mode", "UPSERT", "key-columns", "id").put("2,eu,b");
    assertThat(found()).isNotEmpty();

    JsonNode report = maintain.run("ROUTINE");

    assertThat(found()).isEmpty();
    assertThat(report.at("/erasure/complete").asBoolean()).isTrue();
    assertThat(put.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b", "3,us,c");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void valueThatAnOverwriteWasBoundToIsErased(boolean asGroup) {
    create(FLAT);
    put.set("write-mode", "OVERWRITE", "overwrite-scope", "FILTER", "empty-overwrite", "TRUNCATE");
    put.set("overwrite-filter", "region = :who", "who", VALUE);
    if (asGroup) {
      put.fragment("g", 0, 2, json());
      put.fragment("g", 1, 2, json());
      put.run();
      assertThat(found()).anyMatch(name -> name.endsWith(".filter"));
    } else {
      put.put();
    }
    assertThat(found()).noneMatch(name -> name.endsWith(".metadata.json"));

    assertErased("1,eu,a", "3,us,c");
  }

  @Test
  void fileThatAnotherEngineDroppedLeavesNoBoundsInAManifest() {
    create(BY_REGION).newDelete().deleteFromRowFilter(Expressions.equal("region", VALUE)).commit();
    maintain.run("EXPIRE_SNAPSHOTS");
    assertThat(found()).isNotEmpty().allMatch(name -> name.endsWith(".avro"));

    assertErased("1,eu,a", "3,us,c");
  }

  @Test
  void tableWhoseEveryRowIsDeletedIsErased() {
    create(FLAT);
    put.set("write-mode", "UPSERT", "key-columns", "id", "change-format", "FIELD");
    put.set("upsert-strategy", "POSITION_DELETES").put("DELETE 1", "DELETE 2", "DELETE 3");

    assertErased();
  }

  @ParameterizedTest
  @ValueSource(strings = {"none", "gzip"})
  void summariesInOldMetadataFilesAreErasedAndTheFilesStillOpen(String codec) {
    Table stale =
        create(
            BY_REGION,
            "write.summary.partition-limit",
            "10",
            "write.metadata.compression-codec",
            codec);
    put.table()
        .newDelete()
        .deleteFromRowFilter(Expressions.equal("region", VALUE))
        .set(
            "nifi.batch.scope", "{\"filter\":\"region = :r\",\"values\":{\"r\":\"" + VALUE + "\"}}")
        .set("ticket", "forget " + VALUE)
        .commit();
    List<Path> versions = metadataFiles();

    assertErased("1,eu,a", "3,us,c");

    assertThat(versions)
        .allSatisfy(
            file -> assertThat(TableMetadataParser.read(stale.io(), "" + file).uuid()).isNotNull());
    assertThat(Warehouse.rows(stale)).hasSize(2);
  }

  @Test
  void oldMetadataFilesWithoutFreeTextAreNotTouched() {
    create(FLAT);
    deleteRow();
    maintain.age();
    List<Path> versions = metadataFiles();
    List<Long> times = versions.stream().map(file -> file.toFile().lastModified()).toList();

    assertErased("1,eu,a", "3,us,c");

    assertThat(versions).map(file -> file.toFile().lastModified()).isEqualTo(times);
  }

  @Test
  void statementLeavesNoTextForWhichOldMetadataFilesAreWrittenAgain() {
    create(FLAT);
    new StatementFlow(put.warehouse).run("DELETE FROM sales.orders WHERE id = 2");
    maintain.run("COMPACT");
    put.put("4,eu,d");
    maintain.age();
    List<Path> versions = metadataFiles();
    List<Long> times = versions.stream().map(file -> file.toFile().lastModified()).toList();

    maintain.run("EXPIRE_SNAPSHOTS");

    assertThat(found()).isEmpty();
    assertThat(versions).map(file -> file.toFile().lastModified()).isEqualTo(times);
  }

  @Test
  void compactionAfterAnotherEnginesExpiryClearsTheSummariesBeforeItReports() {
    create(BY_REGION, "write.summary.partition-limit", "10");
    deleteRow();
    maintain.run("COMPACT");
    put.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(maintain.run("COMPACT").at("/erasure/complete").asBoolean()).isTrue();
    assertThat(found()).noneMatch(name -> name.endsWith(".metadata.json"));
  }

  @Test
  void rowsThatWereRolledBackSinceTheLastErasureHoldTheNextOneUp() {
    create(FLAT);
    deleteRow();
    erase();
    long clean = maintain.current();
    put.put("2," + VALUE + ",b");
    put.table().manageSnapshots().rollbackTo(clean).commit();

    maintain.set("max-snapshot-age", "1 day");
    erase();
    maintain.out("success").get(0).assertAttributeEquals("iceberg.erasure.complete", "false");

    maintain.set("max-snapshot-age", "0 sec");
    assertErased("1,eu,a", "3,us,c");
  }

  @Test
  void stagedRowsWhoseRecordACrashLeftUnwrittenAreReported() throws IOException {
    create(FLAT);
    deleteRow();
    put.set("write-mode", "UPSERT", "key-columns", "id", "batch-by", "FRAGMENTS");
    put.fragment("g", 0, 2, json("4,eu," + VALUE));
    put.run();
    for (Path file : put.files("_nifi/staged")) {
      if (file.toString().endsWith(".json")) {
        Files.delete(file);
      }
    }

    JsonNode erasure = erase();

    assertThat(erasure.get("stagedFragments").asInt()).isEqualTo(1);
    assertIncomplete(erasure, "staged rows of incomplete groups");
  }

  @Test
  void statisticsGoWithTheirSnapshot() {
    Table table = create(FLAT);
    String file = table.location() + "/metadata/old.stats";
    Storage.write(table.io(), file, VALUE.getBytes(StandardCharsets.UTF_8));
    long id = maintain.current();
    table
        .updateStatistics()
        .setStatistics(id, new GenericStatisticsFile(id, file, 10, 1, List.of()))
        .commit();
    deleteRow();

    assertErased("1,eu,a", "3,us,c");
  }

  @Test
  void stagedRowsThatACrashLeftAfterTheirCommitAreErased() {
    put.create(FLAT, 2);
    FaultInjectingCatalog faults = new FaultInjectingCatalog(put.runner);
    faults.before(
        "deletePrefix",
        () -> {
          throw FaultInjectingCatalog.outage();
        });
    put.set("write-mode", "UPSERT", "key-columns", "id", "batch-by", "FRAGMENTS");
    put.fragment("g", 0, 2, json("1,eu,a"));
    put.fragment("g", 1, 2, json("2," + VALUE + ",b"));
    put.run();
    deleteRow();
    assertThat(found()).anyMatch(name -> name.startsWith("_nifi/staged"));

    assertErased("1,eu,a");
  }

  @Test
  void groupThatIsStillIncompleteIsKeptAndReported() {
    create(FLAT);
    deleteRow();
    put.set("batch-by", "FRAGMENTS").fragment("g", 0, 2, json("4,eu," + VALUE));
    put.run();

    JsonNode erasure = erase();

    assertThat(erasure.get("stagedFragments").asInt()).isEqualTo(1);
    assertIncomplete(erasure, "staged rows of incomplete groups");
    put.fragment("g", 1, 2, json("5,eu,e"));
    put.run();
    assertThat(put.rows()).hasSize(4);
  }

  @Test
  void tagsAndBranchesThatHoldTheValueAreNamed() {
    Table table = create(FLAT);
    long first = maintain.current();
    table.manageSnapshots().createTag("v1", first).createBranch("audit", first).commit();
    deleteRow();

    JsonNode erasure = erase();

    assertThat(erasure.get("olderRefs")).map(JsonNode::asText).containsExactly("audit", "v1");
    assertIncomplete(erasure, "audit, v1");
    assertThat(MaintainFlow.rowsAt(put.table(), first)).hasSize(3);

    put.table().manageSnapshots().createTag("v2", maintain.current()).commit();
    put.table().manageSnapshots().removeTag("v1").removeBranch("audit").commit();
    assertErased("1,eu,a", "3,us,c");
  }

  @Test
  void snapshotsThatAreRetainedAreCounted() {
    create(FLAT);
    deleteRow();
    maintain.set("max-snapshot-age", "1 day");

    JsonNode erasure = erase();

    assertThat(erasure.get("olderSnapshots").asInt()).isEqualTo(put.snapshots().size() - 1);
    assertThat(erasure.get("olderRefs")).isEmpty();
    assertIncomplete(erasure, "Max Snapshot Age");
  }

  @Test
  void laterExpiryFinishesTheErasureAfterMoreCommits() {
    create(BY_REGION, "write.summary.partition-limit", "10");
    deleteRow();
    maintain.run("COMPACT");
    put.put("4,eu,d");
    put.put("5,eu,e");

    JsonNode report = maintain.set("compact-files", "WORTHWHILE").run("ROUTINE");

    assertThat(report.at("/erasure/complete").asBoolean()).isTrue();
    assertThat(found()).isEmpty();
  }

  @Test
  void deletesThatAFilterLeftOutAreReported() {
    create(BY_REGION);
    deleteRow();
    maintain.set("filter", "region = 'eu'");

    assertIncomplete(erase(), "without a Filter");

    maintain.runner.removeProperty("filter");
    assertErased("1,eu,a", "3,us,c");
  }

  @Test
  void fileOfACrashedWriteIsReportedUntilOrphansAreRemoved() {
    Table table = create(BY_REGION);
    MaintainFlow.write(table, List.of(MaintainFlow.row("2," + VALUE + ",b")));
    deleteRow();

    JsonNode erasure = erase();

    assertThat(erasure.get("orphanFiles").asInt()).isEqualTo(1);
    assertIncomplete(erasure, "Remove orphans");
    maintain.age();
    maintain.run("REMOVE_ORPHANS");
    assertThat(found()).isEmpty();
    assertThat(erase().get("complete").asBoolean()).isTrue();
  }

  @Test
  void rowThatIsDeletedDuringTheCompactionStaysDeletedAndDoesNotHoldTheErasureUp() {
    create(FLAT);
    deleteRow();
    maintain.faults.before(
        "newOutputFile", () -> maintain.deleteKey(put.table().spec().specId(), "3,us,c"));

    assertErased("1,eu,a");
  }

  @Test
  void folderThatAWriterIsUsingIsKept() {
    Table table = create(BY_REGION);
    deleteRow();
    maintain.run("COMPACT");
    DataFile late =
        MaintainFlow.write(table, List.of(MaintainFlow.row("9," + VALUE + ",z"))).get(0);

    maintain.run("EXPIRE_SNAPSHOTS");

    put.table().newAppend().appendFile(late).commit();
    assertThat(put.rows()).containsExactlyInAnyOrder("1,eu,a", "3,us,c", "9," + VALUE + ",z");
  }

  private Table create(PartitionSpec spec, String... properties) {
    Table table = put.create(spec, 2);
    for (int i = 0; i < properties.length; i += 2) {
      table.updateProperties().set(properties[i], properties[i + 1]).commit();
    }
    put.put("1,eu,a", "2," + VALUE + ",b", "3,us,c");
    table.refresh();
    return table;
  }

  private void deleteRow() {
    maintain.deleteKey(0, "2," + VALUE + ",b");
  }

  private JsonNode erase() {
    maintain.run("COMPACT");
    return maintain.run("EXPIRE_SNAPSHOTS").get("erasure");
  }

  private void assertErased(String... rows) {
    assertThat(found()).isNotEmpty();
    JsonNode erasure = erase();
    assertThat(found()).isEmpty();
    assertThat(erasure.get("complete").asBoolean()).as("%s", erasure).isTrue();
    maintain.out("success").get(0).assertAttributeEquals("iceberg.erasure.complete", "true");
    assertThat(put.rows()).containsExactlyInAnyOrder(rows);
  }

  private void assertIncomplete(JsonNode erasure, String advice) {
    assertThat(found()).isNotEmpty();
    assertThat(erasure.get("advice").asText()).contains(advice);
    maintain.out("success").get(0).assertAttributeEquals("iceberg.erasure.complete", "false");
  }

  private List<String> found() {
    return StoredText.find(put.root(), VALUE);
  }

  private List<Path> metadataFiles() {
    return put.files("metadata").stream().filter(f -> ("" + f).endsWith(".json")).toList();
  }
}
