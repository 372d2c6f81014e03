package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.commit.AppliedScans;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.commit.ScanOrder;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.Branches;
import io.icefloe.nifi.write.staging.StagingArea;
import io.icefloe.nifi.write.staging.StagingCleaner;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Write, audit, publish: main never shows an unpublished row, and no row arrives twice. */
class PutBranchTest {
  private static final List<String> SEEDED = List.of("1,eu,a", "2,eu,b", "3,us,c");

  private PutFlow flow;

  @BeforeEach
  void createFlow(@TempDir Path folder) {
    flow = new PutFlow(folder).set("target-branch", "audit");
  }

  static Stream<String> writes() {
    Stream<String> byKey =
        Stream.of("EQUALITY_DELETES", "POSITION_DELETES", "REWRITE")
            .map(strategy -> " key-columns=id,region upsert-strategy=" + strategy)
            .flatMap(
                key ->
                    Stream.of(
                        "write-mode=UPSERT" + key + "|1,eu,a 2,eu,x 3,us,c 4,eu,y",
                        "write-mode=UPSERT update-columns=PRESENT"
                            + key
                            + "|1,eu,a 2,eu,x 3,us,c 4,eu,y",
                        "write-mode=DELETE" + key + "|1,eu,a 3,us,c"));
    return Stream.concat(
            byKey,
            Stream.of(
                "write-mode=APPEND|1,eu,a 2,eu,b 2,eu,x 3,us,c 4,eu,d 4,eu,y",
                "write-mode=OVERWRITE|2,eu,x 4,eu,y",
                "write-mode=OVERWRITE overwrite-scope=PARTITIONS|2,eu,x 3,us,c 4,eu,y",
                "write-mode=OVERWRITE overwrite-scope=FILTER overwrite-filter=id>1"
                    + "|1,eu,a 2,eu,x 4,eu,y"))
        .flatMap(write -> Stream.of(write + "|batch", write + "|group"));
  }

  /** Row 4 is only on the branch and row 5 only on main, so a look at the wrong one would show. */
  @ParameterizedTest
  @MethodSource("writes")
  void everyKindOfWriteChangesOnlyItsBranch(String write) {
    String[] parts = write.split("\\|");
    seed();
    flow.put("4,eu,d");
    flow.seed("5,eu,e");
    SnapshotRef main = flow.table().refs().get("main");
    Stream.of(parts[0].split(" ")).forEach(setting -> flow.set(setting.split("=")));

    if (parts[2].equals("group")) {
      group("g", "2,eu,x", "4,eu,y");
    } else {
      flow.put("2,eu,x", "4,eu,y");
    }

    assertThat(rows("audit")).containsExactly(parts[1].split(" "));
    assertThat(flow.out("success").get(0).getAttribute("iceberg.snapshot.id"))
        .isEqualTo("" + Branches.head(flow.table(), "audit"));
    assertThat(rows("main")).containsExactly("1,eu,a", "2,eu,b", "3,us,c", "5,eu,e");
    assertThat(flow.table().refs().get("main")).isEqualTo(main);
    assertThat(flow.table().history()).hasSize(2);
  }

  @Test
  void tableThatIsCreatedForABranchHasNoRowsUntilItIsPublished() {
    flow.set("create-table", "true").put("1,eu,a");
    flow.set("write-mode", "UPSERT", "key-columns", "id").put("1,eu,b");
    assertThat(flow.rows()).isEmpty();

    Branches.publish(flow.table(), "audit");

    assertThat(flow.rows()).containsExactly("1,eu,b");
  }

  @Test
  void newColumnIsTheWholeTablesButItsValuesAreTheBranchs() {
    seed();

    flow.set("unmatched-field-behavior", "EVOLVE").put("4,eu,d,more");

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a,null", "2,eu,b,null", "3,us,c,null");
    assertThat(rows("audit")).contains("4,eu,d,more");
  }

  @Test
  void flowFilesForSeveralBranchesShareAQueue() {
    seed();
    flow.set("target-branch", "${branch}");
    List<String> branches = List.of("audit", "main", "dev", "audit");
    for (int i = 0; i < branches.size(); i++) {
      flow.runner.enqueue(json((10 + i) + ",eu,x"), Map.of("branch", branches.get(i)));
    }
    flow.runner.enqueue(json("99,eu,x"));

    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("Target Branch");
    assertThat(rows("main")).filteredOn(row -> row.endsWith("x")).containsExactly("11,eu,x");
    assertThat(rows("audit")).contains("10,eu,x", "13,eu,x").doesNotContain("12,eu,x");
    assertThat(rows("dev")).contains("12,eu,x").doesNotContain("10,eu,x", "13,eu,x");
  }

  @Test
  void overwriteThatWasRefusedOnOneBranchDoesNotHoldUpItsRunOnAnother() {
    seed();
    flow.set("target-branch", "${branch}", "write-mode", "OVERWRITE");
    Map<String, String> run =
        Map.of(
            "input.flowfile.uuid",
            "query",
            "executesql.row.count",
            "2",
            "segment.original.filename",
            "f");
    for (String piece : List.of("dev a", "dev b", "audit c")) {
      for (int i = 0; i < 2; i++) {
        Map<String, String> attributes = PutFlow.fragmentAttributes(piece, i, 2);
        attributes.putAll(run);
        attributes.put("branch", piece.split(" ")[0]);
        flow.runner.enqueue(json(i + ",eu,x"), attributes);
      }
    }
    flow.run();

    assertThat(flow.out("failure")).map(f -> f.getAttribute("branch")).containsOnly("dev");
    assertThat(rows("audit")).containsExactly("0,eu,x", "1,eu,x");
    assertThat(flow.table().refs()).containsOnlyKeys("main", "audit");
  }

  @Test
  void tagIsRefused() {
    seed();
    flow.table().manageSnapshots().createTag("audit", Branches.head(flow.table(), "main")).commit();

    assertThat(flow.refuse(json("4,eu,d"))).contains("audit is a tag");
    assertThat(flow.snapshots()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"kept", "published", "published dropped", "dropped", "picked dropped", "replaced"})
  void flowFileWhoseReplyWasLostIsOnTheBranchOnceWhateverBecameOfIt(String fate) {
    seed();
    FaultInjectingCatalog faults = new FaultInjectingCatalog(flow.runner);
    faults.onStep(
        step -> {
          if (step.equals(FaultInjectingCatalog.REPLY)) {
            faults.crashAt(0);
            throw FaultInjectingCatalog.outage();
          }
        });
    flow.runner.enqueue(json("4,eu,d"));
    flow.run();
    flow.runner.assertQueueNotEmpty();
    faults.mend();

    Stream.of(fate.split(" ")).forEach(this::change);
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 1);
    boolean onMain = fate.startsWith("p");
    assertThat(rows("main").stream().filter("4,eu,d"::equals)).hasSize(onMain ? 1 : 0);
    if (onMain && fate.endsWith("dropped")) {
      assertThat(flow.table().refs()).containsOnlyKeys("main");
    } else {
      assertThat(rows("audit")).containsExactly("1,eu,a", "2,eu,b", "3,us,c", "4,eu,d");
    }
  }

  @Test
  void groupThatMainHasIsAReplayOnBranchesMadeSinceButNotOnEarlierOnes() {
    seed();
    flow.put("4,eu,d");
    flow.set("target-branch", "main");
    group("g", "5,eu,e", "6,eu,f");

    flow.set("target-branch", "later");
    group("g", "5,eu,e", "6,eu,f");
    flow.set("target-branch", "audit");
    group("g", "5,eu,e", "6,eu,f");

    assertThat(flow.table().refs()).containsOnlyKeys("main", "audit");
    assertThat(rows("main")).hasSize(5);
    assertThat(rows("audit")).hasSize(6);
  }

  @Test
  void oneGroupIsStagedApartForEachBranch() {
    seed();
    flow.set("target-branch", "${branch}", "batch-by", "FRAGMENTS");
    fragment("audit", 0, "4,eu,audit");
    fragment("main", 1, "5,eu,main");
    assertThat(flow.snapshots()).hasSize(1);

    fragment("audit", 1, "5,eu,audit");
    assertThat(rows("main")).isEqualTo(SEEDED);
    fragment("main", 0, "4,eu,main");

    assertThat(rows("audit")).hasSize(5).endsWith("4,eu,audit", "5,eu,audit");
    assertThat(rows("main")).hasSize(5).endsWith("4,eu,main", "5,eu,main");
    assertThat(flow.files("_nifi/staged")).isEmpty();
  }

  @Test
  void cleanerClearsAGroupThatItsBranchHasAndNotTheSameGroupOfAnotherBranch() {
    seed();
    flow.set("target-branch", "${branch}", "batch-by", "FRAGMENTS");
    flow.set("fragment-timeout", "20 days");
    new FaultInjectingCatalog(flow.runner)
        .before(
            "deletePrefix",
            () -> {
              throw FaultInjectingCatalog.outage();
            });
    fragment("audit", 0, "4,eu,d");
    fragment("audit", 1, "5,eu,e");
    fragment("dev", 0, "6,eu,f");
    assertThat(StagingArea.countFragments(flow.table())).isEqualTo(3);
    flow.warehouse.age();

    String writer = flow.runner.getProcessor().getIdentifier();
    List<String> told = new ArrayList<>();
    new StagingCleaner(
            new IdempotentCommitter(writer, new AppliedScans(writer, ScanOrder.WARN, told::add)),
            Duration.ofDays(20),
            told::add,
            told::add)
        .run(new StagingArea(flow.table(), writer));
    new MaintainFlow(flow.warehouse).run("REMOVE_ORPHANS");

    assertThat(told).singleElement().asString().contains("1 of its 2");
    assertThat(StagingArea.countFragments(flow.table())).isEqualTo(1);
    fragment("dev", 1, "7,eu,g");
    assertThat(rows("dev")).hasSize(5).endsWith("6,eu,f", "7,eu,g");
    assertThat(rows("audit")).hasSize(5).endsWith("4,eu,d", "5,eu,e");
  }

  @ParameterizedTest
  @ValueSource(strings = {"POSITION_DELETES", "REWRITE"})
  void upsertLooksAgainIfItsBranchIsDroppedUnderIt(String strategy) {
    seed();
    flow.set("write-mode", "UPSERT", "key-columns", "id", "upsert-strategy", strategy);
    flow.put("1,eu,abandoned", "2,eu,abandoned");
    new FaultInjectingCatalog(flow.runner)
        .before(FaultInjectingCatalog.COMMIT, () -> change("dropped"));

    flow.put("1,eu,new");

    assertThat(rows("audit")).containsExactly("1,eu,new", "2,eu,b", "3,us,c");
    assertThat(rows("main")).isEqualTo(SEEDED);
  }

  private void change(String how) {
    Table table = flow.table();
    switch (how) {
      case "published" -> Branches.publish(table, "audit");
      case "dropped" -> Branches.drop(table, "audit");
      case "replaced" ->
          table.manageSnapshots().replaceBranch("audit", Branches.head(table, "main")).commit();
      case "picked" -> {
        flow.seed("9,eu,z");
        flow.table().manageSnapshots().cherrypick(Branches.head(table, "audit")).commit();
      }
      default -> assertThat(how).isEqualTo("kept");
    }
  }

  private void seed() {
    flow.create(BY_REGION, 2);
    flow.seed(SEEDED.toArray(String[]::new));
  }

  private void group(String id, String... rows) {
    flow.set("batch-by", "FRAGMENTS");
    for (int i = 0; i < rows.length; i++) {
      flow.fragment(id, i, rows.length, json(rows[i]));
    }
    flow.run();
    assertThat(flow.errors()).isEmpty();
    flow.runner.assertQueueEmpty();
  }

  private void fragment(String branch, int index, String row) {
    Map<String, String> attributes = PutFlow.fragmentAttributes("g", index, 2);
    attributes.put("branch", branch);
    flow.runner.enqueue(json(row), attributes);
    flow.run();
    assertThat(flow.errors()).isEmpty();
  }

  private List<String> rows(String branch) {
    return MaintainFlow.rowsAt(flow.table(), Branches.head(flow.table(), branch));
  }
}
