package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What other writers commit between a compaction's reading and its commit. */
class CompactionRaceTest {
  /** The first file that a compaction creates comes after it has chosen its snapshot. */
  private static final String REWRITING = "newOutputFile";

  @TempDir Path folder;
  private MaintainFlow flow;

  @BeforeEach
  void setUp() {
    flow = new MaintainFlow(folder).set("min-input-files", "2");
  }

  @ParameterizedTest
  @ValueSource(strings = {REWRITING, FaultInjectingCatalog.COMMIT})
  void aPositionDeleteFollowsItsRowIntoTheSortedFile(String moment) {
    Table table = flow.create(BY_REGION);
    DataFile first = flow.append("1,eu,a", "2,eu,b", "3,eu,c", "4,eu,d").get(0);
    flow.append("5,eu,e");
    flow.deletePosition(first, 0);
    table.refresh();
    table.replaceSortOrder().desc("id").commit();
    flow.faults.before(moment, () -> flow.deletePosition(first, 1));

    assertLandsInOneGo(2);

    assertThat(flow.rows()).containsExactly("5,eu,e", "4,eu,d", "3,eu,c");
  }

  @Test
  void positionDeletesFindTheirRowsAcrossSeveralOutputsAndRetries() {
    flow.create(FLAT);
    List<DataFile> files = new ArrayList<>();
    for (int file = 0; file < 8; file++) {
      int first = 1500 * file;
      files.addAll(
          flow.append(
              IntStream.range(first, first + 1500)
                  .mapToObj(id -> id + ",eu,n" + id)
                  .toArray(String[]::new)));
    }
    AtomicInteger tries = new AtomicInteger();
    flow.faults.onStep(
        step -> {
          if (step.equals(FaultInjectingCatalog.COMMIT) && tries.get() < 3) {
            flow.deletePosition(files.get(3 * tries.getAndIncrement() + 1), 1499);
          }
        });

    flow.set("target-file-size", "20000");
    assertLandsInOneGo(8);

    assertThat(flow.dataFiles()).hasSizeBetween(2, 7);
    assertThat(flow.rows())
        .hasSize(11_997)
        .doesNotContain("2999,eu,n2999", "7499,eu,n7499", "11999,eu,n11999");
    assertThat(
            flow.set("dry-run", "true", "orphan-min-age", "0 sec")
                .run("REMOVE_ORPHANS")
                .at("/steps/removeOrphans/paths"))
        .isEmpty();
  }

  @Test
  void anEqualityUpsertStaysInForceWithoutNewDeleteFiles() {
    flow.create(FLAT);
    flow.append("0,eu,first");
    flow.appendEach("1,eu,a", "2,eu,b");
    flow.faults.before(
        REWRITING,
        () -> {
          flow.deleteKey(0, "1,eu,");
          flow.append("1,eu,new");
        });

    flow.set("filter", "id > 0");
    assertLandsInOneGo(2);

    assertThat(flow.rows()).containsExactlyInAnyOrder("0,eu,first", "1,eu,new", "2,eu,b");
    assertThat(flow.snapshots().get(5).summary()).doesNotContainKey("added-delete-files");
  }

  @Test
  void icebergsOwnRewriteBringsBackARowThatOnlyADeleteRemoved() {
    flow.create(FLAT);
    DataFile old = flow.append("1,eu,a").get(0);
    Snapshot read = flow.table().currentSnapshot();
    List<DataFile> copy = MaintainFlow.write(flow.table(), List.of(MaintainFlow.row("1,eu,a")));
    flow.deleteKey(0, "1,eu,");
    flow.append("3,eu,c");

    flow.table()
        .newRewrite()
        .validateFromSnapshot(read.snapshotId())
        .rewriteFiles(Set.of(old), Set.copyOf(copy), read.sequenceNumber())
        .commit();

    assertThat(flow.rows()).contains("1,eu,a");
  }

  @Test
  void aRowThatOnlyADeleteRemovedStaysDeleted() {
    flow.create(FLAT);
    flow.appendEach("1,eu,a", "2,eu,b");
    flow.faults.before(
        REWRITING,
        () -> {
          flow.deleteKey(0, "1,eu,");
          flow.append("3,eu,c");
        });

    assertLandsInOneGo(2);

    assertThat(flow.rows()).containsExactlyInAnyOrder("2,eu,b", "3,eu,c");
  }

  @Test
  void aDeleteInAnEarlierSpecFollowsItsRowIntoTheCurrentOne() {
    Table table = flow.create(BY_REGION);
    flow.append("1,eu,a", "2,eu,b", "3,us,c");
    table.refresh();
    table.updateSpec().removeField("region").addField("note").commit();
    flow.append("9,cn,z");
    flow.faults.before(REWRITING, () -> flow.deleteKey(0, "2,eu,"));

    flow.run("COMPACT");

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "3,us,c", "9,cn,z");
    assertThat(flow.dataFiles()).allMatch(file -> file.specId() == 1);
  }

  @Test
  void aGroupThatLostAFileIsDoneAgainAndTheOthersLand() {
    flow.create(BY_REGION);
    List<DataFile> files = flow.appendEach("1,eu,a", "2,eu,b", "3,eu,c", "4,us,d", "5,us,e");
    flow.faults.before(REWRITING, () -> flow.table().newDelete().deleteFile(files.get(0)).commit());

    JsonNode step = flow.run("COMPACT").at("/steps/compact");

    assertThat(flow.rows()).containsExactlyInAnyOrder("2,eu,b", "3,eu,c", "4,us,d", "5,us,e");
    assertThat(step.get("filesRewritten").asInt()).isEqualTo(4);
    assertThat(flow.files("data")).hasSize(5 + 2);
  }

  @Test
  void aDeleteThatIsRolledBackMeanwhileIsNotFoldedIn() {
    flow.create(FLAT);
    flow.appendEach("1,eu,a", "2,eu,b");
    long beforeDelete = flow.current();
    flow.deleteKey(0, "1,eu,");
    flow.faults.before(
        REWRITING, () -> flow.table().manageSnapshots().rollbackTo(beforeDelete).commit());

    flow.run("COMPACT");

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
    assertThat(flow.dataFiles()).hasSize(1);
  }

  @Test
  void aSnapshotThatExpiresUnderTheRunMakesItWaitAndNotFail() {
    flow.create(FLAT);
    List<DataFile> files = flow.appendEach("1,eu,a", "2,eu,b", "3,eu,c");
    flow.faults.before(
        REWRITING,
        () -> {
          flow.table().newDelete().deleteFile(files.get(2)).commit();
          new MaintainFlow(folder).set("max-snapshot-age", "0 sec").run("EXPIRE_SNAPSHOTS");
        });

    flow.set("operation", "COMPACT").trigger();

    flow.runner.assertQueueNotEmpty();
    assertLandsInOneGo(2);
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
  }

  @Test
  void twoCompactionsOfTheSameFilesDoubleNoRow() {
    flow.create(FLAT);
    flow.appendEach("1,eu,a", "2,eu,b");
    flow.faults.before(
        REWRITING, () -> new MaintainFlow(folder).set("min-input-files", "2").run("COMPACT"));

    assertThat(flow.run("COMPACT").at("/steps/compact/filesRewritten").asInt()).isZero();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
    assertThat(flow.files("data")).hasSize(3);
  }

  @Test
  void aColumnThatIsAddedAndFilledMeanwhileIsKept() {
    flow.create(FLAT);
    flow.appendEach("1,eu,a", "2,eu,b");
    flow.faults.before(
        REWRITING,
        () -> {
          flow.table().updateSchema().addColumn("extra", Types.StringType.get()).commit();
          new PutFlow(folder).set("write-mode", "UPSERT", "key-columns", "id").put("1,eu,new,x");
        });

    assertLandsInOneGo(2);

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,new,x", "2,eu,b,null");
  }

  @Test
  void aSpentDeleteThatARollbackRevivesIsNotDropped() {
    flow.create(BY_REGION);
    flow.append("9,us,old");
    DataFile file = flow.append("1,eu,a", "2,eu,b").get(0);
    flow.deleteKey(0, "1,eu,");
    long needsDelete = flow.current();
    flow.table().newDelete().deleteFile(file).commit();
    flow.faults.before(
        FaultInjectingCatalog.COMMIT,
        () -> flow.table().manageSnapshots().rollbackTo(needsDelete).commit());

    flow.run("COMPACT");

    assertThat(flow.rows()).containsExactlyInAnyOrder("2,eu,b", "9,us,old");
  }

  @Tag("full")
  @ParameterizedTest
  @CsvSource({"EQUALITY_DELETES,2", "POSITION_DELETES,2", "REWRITE,1"})
  void landsBesideUpsertsThatNeverPause(String strategy, int version) {
    PutFlow put = new PutFlow(folder).set("write-mode", "UPSERT", "key-columns", "id");
    put.set("change-format", "FIELD", "upsert-strategy", strategy);
    put.create(PutFlow.BY_ID, version);
    Map<Integer, String> model = new TreeMap<>();
    Map<Long, List<String>> expected = new TreeMap<>();
    Random random = new Random(9);
    AtomicInteger keys = new AtomicInteger();
    Runnable upsert =
        () -> {
          int gone = random.nextInt(keys.get() + 1);
          List<String> changes = new ArrayList<>(List.of("DELETE " + gone));
          model.remove(gone);
          for (int id :
              List.of(keys.incrementAndGet(), keys.incrementAndGet(), random.nextInt(keys.get()))) {
            model.put(id, id + ",eu,n" + keys);
            changes.add("UPDATE " + model.get(id));
          }
          String snapshot =
              put.put(changes.toArray(String[]::new)).getAttribute("iceberg.snapshot.id");
          expected.put(Long.valueOf(snapshot), model.values().stream().sorted().toList());
        };
    AtomicBoolean done = new AtomicBoolean();
    AtomicInteger commits = new AtomicInteger();
    CompletableFuture<?> writer =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                upsert.run();
                commits.incrementAndGet();
              }
            });

    int landed = 0;
    try {
      while (commits.get() < 40 && !writer.isDone()) {
        JsonNode step = flow.run("COMPACT").at("/steps/compact");
        assertThat(step.get("filesLeftToOtherWriters").asInt()).isZero();
        landed += Integer.signum(step.get("filesRewritten").asInt());
      }
    } finally {
      done.set(true);
      writer.join();
    }

    assertThat(landed).isGreaterThan(1);
    Table table = flow.table();
    for (Snapshot snapshot : table.snapshots()) {
      if (snapshot.operation().equals("replace")) {
        expected.put(snapshot.snapshotId(), expected.get(snapshot.parentId()));
      }
      assertThat(MaintainFlow.rowsAt(table, snapshot.snapshotId()))
          .isEqualTo(expected.get(snapshot.snapshotId()));
    }
  }

  private void assertLandsInOneGo(int files) {
    JsonNode step = flow.run("COMPACT").at("/steps/compact");
    assertThat(step.get("filesRewritten").asInt()).isEqualTo(files);
    assertThat(step.get("groups").asInt()).isEqualTo(1);
  }
}
