package io.icefloe.nifi.processors.put.queue;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.icefloe.nifi.commit.AppliedScans;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.commit.ScanOrder;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.table.Branch;
import io.icefloe.nifi.testing.Branches;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.Table;
import org.apache.nifi.processor.ProcessSession;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A branch's place among the changelog scans goes wherever its rows go. */
class BranchScansTest {
  private final List<ScanNumber> scans =
      Stream.iterate(ScanNumber.first("scanner", "sales.source", null), ScanNumber::successor)
          .limit(5)
          .toList();

  private PutFlow flow;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    flow = new PutFlow(folder).set("write-mode", "UPSERT", "key-columns", "id");
    flow.set("change-format", "FIELD", "changelog-order", "WAIT");
    flow.create(FLAT, 2);
    apply("main", 1);
  }

  @Test
  void branchGoesOnFromMainAndMainFromWhatIsPublished() {
    apply("audit", 2);
    assertWaits("main", 3, "up to 1");

    publish("audit");

    apply("main", 3);
    assertThat(flow.rows()).containsExactly("1,eu,scan3");
    assertThat(positions()).hasSize(1);
  }

  @Test
  void scansOfABranchThatIsDroppedHaveToComeAgain() {
    apply("audit", 2);
    publish("audit");
    apply("audit", 3);
    apply("audit", 4);

    Branches.drop(flow.table(), "audit");

    assertWaits("audit", 5, "up to 2");
    apply("audit", 3);
    publish("audit");
    assertThat(flow.rows()).containsExactly("1,eu,scan3");
  }

  @Test
  void branchThatMainHasLeftBehindHasItsOwnPlace() {
    flow.table()
        .manageSnapshots()
        .createBranch("dev", Branches.head(flow.table(), "main"))
        .commit();
    apply("main", 2);
    apply("main", 3);

    assertWaits("dev", 4, "up to 1");
    apply("dev", 2);

    assertThat(flow.warnings()).isEmpty();
  }

  @Test
  void olderScanIsRefusedAfterPublishing() {
    flow.set("changelog-order", "FAIL");
    apply("audit", 3);
    publish("audit");

    send("next", 2, json("UPDATE 1,eu,late"));

    assertThat(flow.errors()).singleElement().asString().contains("after a later scan");
  }

  @Test
  void scanWithoutRowsCountsOnABranch() {
    apply("audit", 2);
    send("audit", 3, json());
    publish("audit");

    apply("audit", 4);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void placeOutlivesTheExpiryOfItsSnapshot(boolean published) {
    apply("audit", 2);
    MaintainFlow maintain = new MaintainFlow(flow.warehouse).set("max-snapshot-age", "0 sec");
    maintain.set("compact-files", "ALL", "target-branch", "audit").run("COMPACT");
    if (published) {
      publish("audit");
    }

    maintain.run("EXPIRE_SNAPSHOTS");

    if (!published) {
      assertWaits("main", 3, "up to 1");
    }
    apply("audit", 3);
  }

  @Test
  void storedPlaceOfABranchIsRead() {
    flow.set("changelog-order", "WARN", "target-branch", "audit").put("INSERT 2,eu,b");
    String key = positions().get(0) + "@" + Branches.head(flow.table(), "audit");
    flow.table().updateProperties().set(key, "" + scans.get(3)).commit();
    flow.set("changelog-order", "WAIT");

    assertWaits("main", 5, "up to 1");
    apply("audit", 5);
  }

  private void apply(String branch, int scan) {
    send(branch, scan, json("UPDATE 1,eu,scan" + scan));
    flow.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(MaintainFlow.rowsAt(flow.table(), Branches.head(flow.table(), branch)))
        .contains("1,eu,scan" + scan);
  }

  private void assertWaits(String branch, int scan, String applied) {
    AppliedScans record =
        new AppliedScans(flow.runner.getProcessor().getIdentifier(), ScanOrder.WAIT, text -> {});
    Table view = Branch.view(flow.table(), branch);
    assertThatThrownBy(() -> record.requirePredecessor(view, scans.get(scan - 1)))
        .hasMessageContaining(applied);
    send(branch, scan, json("UPDATE 1,eu,early"));
    flow.runner.assertQueueNotEmpty();
    ProcessSession session = flow.runner.getProcessSessionFactory().createSession();
    session.remove(session.get());
    session.commitAsync();
  }

  private void send(String branch, int scan, String content) {
    String number = scans.get(scan - 1).toString();
    Map<String, String> attributes = PutFlow.splitAttributes(number, 0, 1);
    attributes.put("iceberg.changelog.order", number);
    flow.set("target-branch", branch).runner.enqueue(content, attributes);
    flow.run();
  }

  private void publish(String branch) {
    Branches.publish(flow.table(), branch);
    Branches.drop(flow.table(), branch);
  }

  private List<String> positions() {
    return flow.table().properties().keySet().stream()
        .filter(key -> key.startsWith("nifi.changelog."))
        .toList();
  }
}
