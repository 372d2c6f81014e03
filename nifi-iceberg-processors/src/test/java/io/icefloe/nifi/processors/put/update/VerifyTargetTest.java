package io.icefloe.nifi.processors.put.update;

import static io.icefloe.nifi.processors.put.update.PartialFlows.verify;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Verify, where the rows go to a branch or to many tables. */
class VerifyTargetTest {
  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = new PutFlow(folder);
  }

  @Test
  void branchIsNamedAndATagIsRefused() {
    flow.create(PutFlow.FLAT, 2);
    flow.seed("1,eu,a");
    flow.table()
        .manageSnapshots()
        .createTag("v1", flow.table().currentSnapshot().snapshotId())
        .commit();

    assertThat(verify(flow.set("target-branch", "audit")).get(1))
        .contains("SUCCESSFUL", "the branch audit");
    assertThat(verify(flow.set("target-branch", "v1")).get(0)).contains("FAILED", "is a tag");
  }

  @Test
  void tableThatIsYetToBeCreatedMayHaveABranch() {
    assertThat(verify(flow.set("target-branch", "audit", "create-table", "true")).get(0))
        .contains("SUCCESSFUL", "does not exist yet");
  }

  @Test
  void routedTablesAreSkippedAndARouteThatNothingUsesIsReported() {
    assertThat(verify(flow.set("route-field", "region")).get(0))
        .contains("FAILED Route Field is set");
    assertThat(verify(flow.set("table-name", "${iceberg.route}")).get(0))
        .contains("SKIPPED Each value");
  }
}
