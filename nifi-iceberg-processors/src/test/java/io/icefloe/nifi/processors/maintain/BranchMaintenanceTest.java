package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.commit.Ancestry;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.table.Branch;
import io.icefloe.nifi.testing.Branches;
import io.icefloe.nifi.testing.StoredText;
import io.icefloe.nifi.testing.Writers;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.FileFormat;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MaintainIceberg on a table with branches. */
class BranchMaintenanceTest {
  private MaintainFlow flow;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    flow = new MaintainFlow(folder).set("target-branch", "audit", "min-input-files", "2");
    flow.create(FLAT);
  }

  @Test
  void compactionChangesOnlyTheBranch() {
    flow.appendEach("1,eu,a", "2,eu,b");
    long main = flow.current();
    audit().upsert(List.of(MaintainFlow.row("2,eu,new")), "id");

    JsonNode report = flow.run("COMPACT");

    assertThat(report.get("branch").asText()).isEqualTo("audit");
    assertThat(report.at("/after/dataFiles").asInt()).isEqualTo(1);
    assertThat(report.at("/after/deleteFiles").asInt()).isZero();
    assertThat(report.at("/after/snapshotId").asLong())
        .isEqualTo(Branches.head(flow.table(), "audit"));
    assertThat(rows("audit")).containsExactly("1,eu,a", "2,eu,new");
    assertThat(flow.current()).isEqualTo(main);
    assertThat(flow.table().history()).hasSize(2);
  }

  @Test
  void deletesThatRaceTheCompactionApplyOnlyToTheirOwnBranch() {
    flow.appendEach("1,eu,a", "2,eu,b");
    audit().append(List.of(MaintainFlow.row("3,eu,c")));
    flow.faults.before(
        "newOutputFile",
        () -> {
          flow.deleteKey(0, "1,eu,a");
          audit().upsert(List.of(MaintainFlow.row("2,eu,new")), "id");
        });

    assertThat(flow.run("COMPACT").at("/steps/compact/filesRewritten").asInt()).isEqualTo(3);

    assertThat(rows("audit")).containsExactly("1,eu,a", "2,eu,new", "3,eu,c");
    assertThat(rows("main")).containsExactly("2,eu,b");
  }

  @Test
  void branchThatIsDroppedDuringTheCompactionDoesNotComeBackWithItsRows() {
    flow.append("1,eu,a");
    audit().append(List.of(MaintainFlow.row("2,eu,b")));
    flow.faults.before("newOutputFile", () -> Branches.drop(flow.table(), "audit"));

    flow.run("COMPACT");

    assertThat(flow.table().refs()).containsOnlyKeys("main");
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void missingBranchIsMadeOnlyIfThereIsWorkForIt() {
    flow.append("1,eu,a");
    flow.run("ROUTINE");
    assertThat(flow.table().refs()).containsOnlyKeys("main");

    flow.append("2,eu,b");
    flow.run("ROUTINE");

    assertThat(rows("audit")).containsExactly("1,eu,a", "2,eu,b");
    assertThat(flow.dataFiles()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"audit", "main"})
  void expiryAndOrphanRemovalSpareWhatEachBranchNeeds(String compacted) {
    flow.appendEach("1,eu,a", "2,eu,b");
    audit().append(List.of(MaintainFlow.row("3,eu,c")));
    flow.append("4,eu,d");

    flow.set("target-branch", compacted, "max-snapshot-age", "0 sec").run("ROUTINE");
    flow.age();
    flow.run("REMOVE_ORPHANS");

    assertThat(flow.snapshots()).hasSize(2);
    assertThat(flow.files("data")).hasSize(4);
    assertThat(rows("main")).containsExactly("1,eu,a", "2,eu,b", "4,eu,d");
    assertThat(rows("audit")).containsExactly("1,eu,a", "2,eu,b", "3,eu,c");
  }

  @Test
  void tableWithoutMainIsMaintained() {
    audit().append(List.of(MaintainFlow.row("1,eu,a")));
    audit().append(List.of(MaintainFlow.row("2,eu,b")));

    flow.set("max-snapshot-age", "0 sec", "compact-files", "ALL").run("ROUTINE");
    flow.age();
    flow.run("REMOVE_ORPHANS");

    assertThat(flow.table().currentSnapshot()).isNull();
    assertThat(flow.files("data")).hasSize(1);
    assertThat(rows("audit")).containsExactly("1,eu,a", "2,eu,b");
  }

  @Test
  void erasureOnABranchIsCompleteOnlyOnceItIsPublished() {
    flow.append("1,eu,a", "2,eu,secret");
    audit().upsert(List.of(MaintainFlow.row("2,eu,new")), "id");
    flow.set("compact-files", "WITH_DELETES", "max-snapshot-age", "0 sec");
    assertThat(flow.run("ROUTINE").at("/erasure/olderRefs/0").asText()).isEqualTo("main");

    Branches.publish(flow.table(), "audit");

    assertThat(flow.run("EXPIRE_SNAPSHOTS").at("/erasure/complete").asBoolean()).isTrue();
    assertThat(StoredText.find(flow.root(), "secret")).isEmpty();
  }

  @Test
  void branchIsStillKnownToDescendFromMainAfterExpiries() {
    flow.append("1,eu,a");
    long main = flow.current();
    flow.set("max-snapshot-age", "0 sec");
    for (int id = 2; id < 8; id += 2) {
      audit().append(List.of(MaintainFlow.row(id + ",eu,b")));
      audit().append(List.of(MaintainFlow.row(id + 1 + ",eu,c")));
      flow.run("ROUTINE");
    }
    long head = Branches.head(flow.table(), "audit");

    assertThat(flow.snapshots()).hasSize(2);
    assertThat(Ancestry.descends(flow.table(), head, main)).isTrue();
    assertThat(flow.table().properties()).containsEntry("nifi.ancestor-of." + head, "" + main);

    flow.append("9,eu,z");
    assertThat(Ancestry.descends(flow.table(), head, flow.current())).isFalse();
    flow.run("EXPIRE_SNAPSHOTS");
    assertThat(flow.table().properties().keySet()).noneMatch(key -> key.startsWith("nifi."));
  }

  @Test
  void tagAndEmptyNameAreRefused() {
    flow.appendEach("1,eu,a", "2,eu,b");
    flow.table().manageSnapshots().createTag("audit", flow.current()).commit();

    assertThat(flow.refuse("COMPACT")).contains("audit is a tag");
    assertThat(flow.set("target-branch", "${missing}").refuse("COMPACT")).contains("Target Branch");
    assertThat(flow.snapshots()).hasSize(2);
  }

  private Writers audit() {
    return new Writers(Branch.view(flow.table(), "audit"), FileFormat.PARQUET);
  }

  private List<String> rows(String branch) {
    return MaintainFlow.rowsAt(flow.table(), Branches.head(flow.table(), branch));
  }
}
