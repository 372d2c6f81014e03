package io.icefloe.nifi.catalog.rest;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.Branches;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A REST catalog is sent changes and requirements, which must name the branch and not main. */
class RestBranchTest {
  @TempDir Path folder;
  @AutoClose private RestWarehouse lake;
  private PutFlow flow;

  @BeforeEach
  void start() throws IOException {
    lake = RestWarehouse.start(folder);
    flow = new PutFlow(lake).set("target-branch", "audit");
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3})
  void branchIsWrittenAndCompactedWithoutMain(int version) {
    Table table = flow.create(FLAT, version);
    flow.put("1,eu,a", "2,eu,b");
    flow.table().manageSnapshots().setMinSnapshotsToKeep("audit", 2).commit();
    flow.set("write-mode", "UPSERT", "key-columns", "id").put("2,eu,x");

    new MaintainFlow(lake)
        .set("target-branch", "audit", "compact-files", "WITH_DELETES", "max-snapshot-age", "0 sec")
        .run("ROUTINE");

    assertThat(rows("audit")).containsExactly("1,eu,a", "2,eu,x");
    table.refresh();
    assertThat(table.refs()).containsOnlyKeys("audit");
    assertThat(table.refs().get("audit").minSnapshotsToKeep()).isEqualTo(2);
    assertThat(table.snapshots()).hasSize(2);
    assertThat(table.history()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"main, 2", "audit, 2", "other, 2", "other, 3"})
  void rivalCommitToAnyBranchLosesNoRow(String rival, int version) {
    flow.create(FLAT, version);
    flow.seed("1,eu,a");
    lake.beforeNextCommit(
        () -> {
          Table table = flow.table();
          DataFile file = MaintainFlow.write(table, List.of(MaintainFlow.row("2,eu,b"))).get(0);
          table.newAppend().appendFile(file).toBranch(rival).commit();
        });

    flow.put("3,eu,c");

    assertThat(rows(rival)).contains("1,eu,a", "2,eu,b");
    assertThat(rows("main")).doesNotContain("3,eu,c");
    assertThat(rows("audit")).hasSize(rival.equals("other") ? 2 : 3).contains("1,eu,a", "3,eu,c");
  }

  private List<String> rows(String branch) {
    return MaintainFlow.rowsAt(flow.table(), Branches.head(flow.table(), branch));
  }
}
