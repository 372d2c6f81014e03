package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.StatisticsFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ExpiryTest {
  private static final String EXPIRE = "EXPIRE_SNAPSHOTS";

  @TempDir Path folder;
  private MaintainFlow flow;

  @BeforeEach
  void setUp() {
    flow = new MaintainFlow(folder).set("max-snapshot-age", "0 sec");
    flow.create(FLAT);
  }

  @Test
  void deletesAllThatOnlyExpiredSnapshotsReachedAndNothingElse() {
    flow.appendEach("1,eu,a", "2,eu,b");
    flow.deleteKey(0, "1,eu,");
    flow.run("COMPACT");
    flow.append("3,eu,c");
    JsonNode rehearsal = flow.set("dry-run", "true").run(EXPIRE).get("steps");

    JsonNode report = flow.set("dry-run", "false").run(EXPIRE);

    assertThat(flow.rows()).containsExactlyInAnyOrder("2,eu,b", "3,eu,c");
    assertThat(flow.snapshots()).hasSize(1);
    assertThat(flow.files("data")).hasSize(2);
    assertThat(report.at("/steps/expireSnapshots/filesDeleted").asInt()).isEqualTo(3);
    assertThat(report.get("steps")).isEqualTo(rehearsal);
    flow.age();
    assertThat(flow.run("REMOVE_ORPHANS").at("/steps/removeOrphans/paths")).isEmpty();
  }

  @Test
  void theTablesRetentionAppliesUnlessThePropertiesAreSet() {
    flow.appendEach("1,eu,a", "2,eu,b", "3,eu,c", "4,eu,d");
    flow.runner.removeProperty("max-snapshot-age");
    assertThat(flow.run(EXPIRE).at("/after/snapshots").asInt()).isEqualTo(4);

    flow.table()
        .updateProperties()
        .set("history.expire.max-snapshot-age-ms", "0")
        .set("history.expire.min-snapshots-to-keep", "3")
        .commit();
    assertThat(flow.run(EXPIRE).at("/after/snapshots").asInt()).isEqualTo(3);
    assertThat(flow.set("min-snapshots", "2").run(EXPIRE).at("/after/snapshots").asInt())
        .isEqualTo(2);
  }

  @Test
  void tagsAndBranchesKeepTheirSnapshotsAndFiles() {
    long tagged = replaceAllWith("1,eu,a");
    replaceAllWith("2,eu,b");
    long kept = replaceAllWith("3,eu,c");
    long branched = replaceAllWith("4,eu,d");
    long current = replaceAllWith("5,eu,e");
    flow.table()
        .manageSnapshots()
        .createTag("audit", tagged)
        .createBranch("trial", branched)
        .setMinSnapshotsToKeep("trial", 2)
        .commit();
    Map<Long, List<String>> before = flow.rowsBySnapshot();

    flow.run(EXPIRE);

    assertThat(flow.rowsBySnapshot()).containsOnlyKeys(tagged, kept, branched, current);
    assertThat(before).containsAllEntriesOf(flow.rowsBySnapshot());
    assertThat(flow.files("data")).hasSize(4);
  }

  @Test
  void anAgedBranchGoesWithoutTheFilesThatItDeletedButMainStillHas() {
    abandonABranchThatDeletedAFile();

    flow.run(EXPIRE);

    assertThat(flow.table().refs()).containsOnlyKeys("main");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "3,eu,c");
    assertThat(flow.files("data")).hasSize(2);
  }

  @Test
  void icebergsOwnCleanUpDeletesAFileThatWasAddedAgain() {
    DataFile file = removeAndAddAgain("");

    flow.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    assertThat(Path.of(file.path().toString())).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "file://"})
  void aFileThatWasAddedAgainUnderAnySpellingStays(String prefix) {
    removeAndAddAgain(prefix);

    flow.run(EXPIRE);

    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void aTagThatIsMadeDuringTheRunIsHonoured() {
    long old = replaceAllWith("1,eu,a");
    replaceAllWith("2,eu,b");
    replaceAllWith("3,eu,c");
    flow.faults.before(
        FaultInjectingCatalog.COMMIT,
        () -> flow.table().manageSnapshots().createTag("late", old).commit());

    flow.run(EXPIRE);

    assertThat(flow.rowsBySnapshot()).hasSize(2).containsEntry(old, List.of("1,eu,a"));
  }

  @Test
  void statisticsAndBatchRecordsLiveAsLongAsTheirSnapshots() throws IOException {
    PutFlow put = new PutFlow(folder);
    for (String name : List.of("old", "new")) {
      put.runner.enqueue(PutFlow.json("1,eu," + name));
      put.runner.enqueue(PutFlow.json("2,eu," + name));
      put.run();
      String path = flow.plant("metadata/" + name + ".stats").toString();
      StatisticsFile statistics = new GenericStatisticsFile(flow.current(), path, 5, 1, List.of());
      flow.table().updateStatistics().setStatistics(flow.current(), statistics).commit();
    }
    assertThat(flow.files("_nifi/commits")).hasSize(2);

    flow.run(EXPIRE);

    Snapshot last = flow.table().currentSnapshot();
    assertThat(flow.files("_nifi/commits"))
        .containsExactly(Path.of(last.summary().get("nifi.batch.ids-file").replace("file:", "")));
    assertThat(flow.table().statisticsFiles())
        .extracting(StatisticsFile::snapshotId)
        .containsExactly(last.snapshotId());
    assertThat(flow.root().resolve("metadata/old.stats")).doesNotExist();
    assertThat(flow.root().resolve("metadata/new.stats")).exists();
  }

  @Test
  void aBatchRecordOfTheTableThatThisOneWasCopiedFromStays() throws IOException {
    Path original = flow.plant("../original/_nifi/commits/x.ids").normalize();
    flow.table().newAppend().set("nifi.batch.ids-file", original.toString()).commit();
    flow.append("1,eu,a");

    flow.run(EXPIRE);

    assertThat(flow.snapshots()).hasSize(1);
    assertThat(original).exists();
  }

  @Test
  void aTableThatForbidsGarbageCollectionLosesNothing() {
    replaceAllWith("1,eu,a");
    replaceAllWith("2,eu,b");
    flow.table().updateProperties().set("gc.enabled", "false").commit();
    flow.age();
    List<Path> files = flow.files("");

    assertThat(flow.refuse(EXPIRE)).contains("gc.enabled");
    assertThat(flow.refuse("REMOVE_ORPHANS")).contains("gc.enabled");
    assertThat(flow.run("ROUTINE").at("/steps/expireSnapshots/skipped").asText())
        .contains("gc.enabled");
    assertThat(flow.files("")).isEqualTo(files);
  }

  @Test
  void nothingIsDeletedIfARetainedManifestCannotBeRead() {
    replaceAllWith("1,eu,a");
    replaceAllWith("2,eu,b");
    Snapshot current = flow.table().currentSnapshot();
    String manifest = current.dataManifests(flow.table().io()).get(0).path();
    flow.faults.before(FaultInjectingCatalog.REPLY, () -> flow.table().io().deleteFile(manifest));

    flow.set("operation", EXPIRE).trigger();

    flow.runner.assertTransferCount("success", 0);
    assertThat(flow.files("data")).hasSize(2);
  }

  @Test
  void aFileThatCannotBeDeletedIsReportedAndTheOthersGo() {
    replaceAllWith("1,eu,a");
    replaceAllWith("2,eu,b");
    replaceAllWith("3,eu,c");
    AtomicBoolean refused = new AtomicBoolean();
    flow.faults.onStep(
        step -> {
          if (step.equals("deleteFile") && !refused.getAndSet(true)) {
            throw new IllegalStateException("read-only");
          }
        });

    assertThat(flow.refuse(EXPIRE)).contains("1 unneeded files could not be deleted", "read-only");
    assertThat(flow.files("data")).hasSize(2);
  }

  private void abandonABranchThatDeletedAFile() {
    flow.append("1,eu,a");
    long shared = flow.current();
    long side = replaceAllWith("2,eu,b");
    flow.table().manageSnapshots().createBranch("side", side).setMaxRefAgeMs("side", 1).commit();
    flow.table().manageSnapshots().rollbackTo(shared).commit();
    flow.append("3,eu,c");
  }

  private DataFile removeAndAddAgain(String prefix) {
    DataFile file = flow.append("1,eu,a").get(0);
    flow.table().newDelete().deleteFile(file).commit();
    DataFile again = DataFiles.builder(FLAT).copy(file).withPath(prefix + file.path()).build();
    flow.table().newAppend().appendFile(again).commit();
    return file;
  }

  private long replaceAllWith(String row) {
    DataFile file = MaintainFlow.write(flow.table(), List.of(MaintainFlow.row(row))).get(0);
    flow.table().newReplacePartitions().addFile(file).commit();
    return flow.current();
  }
}
