package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.MaintainIceberg;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Verification;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Snapshot;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.ConfigVerificationResult.Outcome;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MaintainIcebergTest {
  @TempDir Path folder;
  private MaintainFlow flow;

  @BeforeEach
  void setUp() {
    flow = new MaintainFlow(folder);
    flow.create(FLAT);
  }

  @Test
  void routineReportsTheTableBeforeAndAfter() {
    List<DataFile> files = flow.appendEach("1,eu,a", "2,eu,b", "3,eu,c", "4,eu,d", "5,eu,e");
    flow.deleteKey(0, "1,eu,");
    flow.runner.enqueue("", Map.of("t", "orders"));

    JsonNode report = flow.set("table-name", "${t}", "max-snapshot-age", "0 sec").run("ROUTINE");

    assertThat(report.get("table").asText()).isEqualTo("sales.orders");
    assertThat(report.get("before").toString())
        .contains("\"snapshots\":6,\"manifests\":6,\"dataFiles\":5", "\"deleteFiles\":1");
    assertThat(report.at("/before/dataBytes").asLong())
        .isEqualTo(files.stream().mapToLong(DataFile::fileSizeInBytes).sum());
    assertThat(report.get("after").toString())
        .contains("\"snapshots\":1", "\"dataFiles\":1", "\"deleteFiles\":0");
    assertThat(flow.files("data")).hasSize(1);
    assertThat(flow.rows()).hasSize(4);
    MockFlowFile output = flow.runner.getFlowFilesForRelationship("success").get(0);
    assertThat(output.getAttributes())
        .containsAllEntriesOf(
            Map.of(
                "t",
                "orders",
                "mime.type",
                "application/json",
                "iceberg.namespace",
                "sales",
                "iceberg.table",
                "orders",
                "iceberg.snapshot.id",
                "" + flow.current()));

    List<Path> settled = flow.files("");
    flow.runner.enqueue("", Map.of("t", "orders"));
    flow.run("ROUTINE");
    assertThat(flow.files("")).isEqualTo(settled);
  }

  @Test
  void anEmptyTableNeedsNothing() {
    List<Path> files = flow.files("");
    for (String operation :
        List.of("ROUTINE", "COMPACT", "REWRITE_MANIFESTS", "EXPIRE_SNAPSHOTS", "REMOVE_ORPHANS")) {
      assertThat(flow.run(operation).at("/after/snapshotId").isNull()).isTrue();
    }
    assertThat(flow.files("")).isEqualTo(files);
  }

  @Test
  void aDryRunSaysWhatWouldBeDoneAndTouchesNothing() throws IOException {
    flow.appendEach("1,eu,a", "2,eu,b");
    flow.set("snapshot-id", "" + flow.current(), "max-snapshot-age", "0 sec", "dry-run", "true");
    flow.deleteKey(0, "1,eu,");
    flow.plant("data/x.parquet");
    flow.age();
    List<Path> files = flow.files("");

    assertThat(flow.run("ROUTINE").at("/steps/compact/filesRewritten").asInt()).isEqualTo(2);
    assertThat(flow.run("COMPACT").at("/steps/compact/deleteFilesSpent").asInt()).isEqualTo(1);
    assertThat(flow.run("REWRITE_MANIFESTS").at("/steps/rewriteManifests/manifestsSaved").asInt())
        .isEqualTo(1);
    assertThat(flow.run("EXPIRE_SNAPSHOTS").at("/steps/expireSnapshots/snapshotsExpired").asInt())
        .isEqualTo(2);
    assertThat(flow.run("REMOVE_ORPHANS").at("/steps/removeOrphans/filesDeleted").asInt())
        .isEqualTo(1);
    JsonNode rollback = flow.run("ROLLBACK");
    assertThat(rollback.get("after")).isEqualTo(rollback.get("before"));
    assertThat(flow.files("")).isEqualTo(files);
  }

  @Test
  void dataAndDeleteManifestsAreMergedWithoutChangingWhatDeletesApplyTo() {
    flow.table().updateProperties().set("commit.manifest-merge.enabled", "false").commit();
    for (int id = 1; id <= 3; id++) {
      flow.append(id + ",eu,old");
      flow.deleteKey(0, id + ",eu,");
      flow.append(id + ",eu,new");
    }
    Map<String, String> properties = flow.table().properties();

    JsonNode report = flow.run("REWRITE_MANIFESTS");

    assertThat(report.at("/before/manifests").asInt()).isEqualTo(9);
    assertThat(report.at("/after/manifests").asInt()).isEqualTo(2);
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,new", "2,eu,new", "3,eu,new");
    assertThat(flow.table().currentSnapshot().operation()).isEqualTo("replace");
    assertThat(flow.table().properties()).isEqualTo(properties);
    assertThat(flow.run("REWRITE_MANIFESTS").get("after")).isEqualTo(report.get("after"));
  }

  @Test
  void rollsBackToASnapshotAndForwardAgainToALocalTime() {
    flow.append("1,eu,a");
    long first = flow.current();
    flow.append("2,eu,b");
    Snapshot second = flow.table().currentSnapshot();
    flow.runner.enqueue("", Map.of("id", " " + first));

    flow.set("snapshot-id", "${id}").run("ROLLBACK");
    assertThat(flow.rows()).containsExactly("1,eu,a");

    flow.runner.removeProperty("snapshot-id");
    var time = Instant.ofEpochMilli(second.timestampMillis()).atZone(ZoneId.of("Asia/Shanghai"));
    flow.set("as-of-time", time.toLocalDateTime().toString(), "time-zone", "Asia/Shanghai")
        .run("ROLLBACK");
    assertThat(flow.current()).isEqualTo(second.snapshotId());
  }

  @Test
  void aRollbackTargetThatTheTableNeverWasIsRefused() {
    flow.append("1,eu,a");
    long current = flow.current();
    DataFile file = MaintainFlow.write(flow.table(), List.of(MaintainFlow.row("2,eu,b"))).get(0);
    flow.table().newAppend().appendFile(file).stageOnly().commit();

    flow.set("snapshot-id", "" + flow.snapshots().get(1).snapshotId());
    assertThat(flow.refuse("ROLLBACK")).contains("is not in the table's history");
    assertThat(flow.set("snapshot-id", "7").refuse("ROLLBACK")).contains("no snapshot 7");
    flow.out("failure").get(0).assertAttributeEquals("iceberg.error.code", "NOT_FOUND");
    assertThat(flow.set("snapshot-id", "${missing}").refuse("ROLLBACK"))
        .contains("evaluates to nothing");
    flow.set("as-of-time", "2001-01-01").runner.assertNotValid();
    flow.runner.removeProperty("snapshot-id");
    assertThat(flow.refuse("ROLLBACK")).contains("no snapshot as of");
    flow.runner.removeProperty("as-of-time");
    flow.runner.assertNotValid();
    assertThat(flow.current()).isEqualTo(current);
  }

  @Test
  void withoutInputItRunsOncePerIntervalOnThePrimaryNodeAndNeverRollsBack() {
    flow.append("1,eu,a");
    long first = flow.current();
    flow.append("2,eu,b");
    flow.runner.setIncomingConnection(false);
    flow.runner.setIsConfiguredForClustering(true);
    flow.runner.setPrimaryNode(false);
    flow.runner.run(3);
    flow.runner.assertTransferCount("success", 0);

    flow.runner.setPrimaryNode(true);
    flow.runner.run(3);
    flow.runner.assertAllFlowFilesTransferred("success", 1);

    flow.set("operation", "ROLLBACK", "snapshot-id", "" + first).runner.run(3);
    assertThat(flow.runner.getLogger().getErrorMessages())
        .singleElement()
        .matches(m -> m.getMsg().contains("needs an incoming FlowFile"));
    assertThat(flow.rows()).hasSize(2);
  }

  @Test
  void anOutageOfOneTableLeavesItsTriggerWaitingAndLetsTheNextPass() {
    flow.warehouse.create("other", PutFlow.ORDERS, FLAT, Map.of());
    flow.faults.before(
        "loadTable",
        () -> {
          throw FaultInjectingCatalog.outage();
        });
    flow.runner.enqueue("", Map.of("t", "orders"));
    flow.runner.enqueue("", Map.of("t", "other"));

    flow.set("table-name", "${t}").runner.run(2);

    flow.runner.assertTransferCount("failure", 0);
    assertThat(flow.report().get("table").asText()).isEqualTo("sales.other");
    assertThat(flow.runner.getQueueSize().getObjectCount()).isEqualTo(1);
  }

  @ParameterizedTest
  @CsvSource({
    "table-name, ordres, sales.ordres: ",
    "filter, nope = 1, no column \"nope\"",
    "filter, ${unset}, evaluates to nothing"
  })
  void aMistakeIsExplainedByFailureAndByVerify(String property, String value, String words) {
    assertThat(flow.set(property, value).refuse("ROUTINE")).contains(words);
    assertThat(verify())
        .first()
        .extracting(ConfigVerificationResult::getOutcome)
        .isEqualTo(Outcome.FAILED);
  }

  @ParameterizedTest
  @CsvSource({
    "target-file-size, 0",
    "target-file-size, big",
    "filter, id =",
    "rewrite-threads, 0",
    "min-snapshots, 0"
  })
  void aValueThatCannotWorkIsInvalid(String property, String value) {
    flow.runner.assertValid();
    flow.set(property, value).runner.assertNotValid();
  }

  @Test
  void verifyRehearsesTheRun() {
    flow.appendEach("1,eu,a", "2,eu,b");
    List<Path> files = flow.files("");
    flow.set("min-input-files", "2", "max-snapshot-age", "0 sec");

    List<ConfigVerificationResult> results = verify();

    assertThat(results).allMatch(result -> result.getOutcome() == Outcome.SUCCESSFUL);
    assertThat(results.get(1).getExplanation())
        .contains(
            "A run would compact 2 data files (",
            "It would expire 1 snapshot (",
            "The table now has 2 data files (");
    assertThat(flow.files("")).isEqualTo(files);
  }

  @ParameterizedTest
  @CsvSource({"ROUTINE", "COMPACT", "REWRITE_MANIFESTS", "EXPIRE_SNAPSHOTS", "REMOVE_ORPHANS"})
  void verifySaysWhenThereIsNothingToDo(String operation) {
    flow.appendEach("1,eu,a");
    flow.set("operation", operation);

    assertThat(Verification.steps(flow.runner))
        .last()
        .asString()
        .startsWith(
            "SUCCESSFUL What a run would do: There is nothing to do. The table now has 1 data file (");
  }

  @Test
  void verifyOfARollbackNeedsAnInputThatIsNotALoop() {
    flow.appendEach("1,eu,a");
    String first = flow.run("COMPACT").at("/after/snapshotId").asText();
    flow.set("operation", "ROLLBACK", "snapshot-id", first);
    flow.runner.setIncomingConnection(true);
    flow.runner.setNonLoopConnection(true);
    assertThat(Verification.steps(flow.runner)).last().asString().contains("nothing to do");
    flow.appendEach("2,eu,b");
    assertThat(Verification.steps(flow.runner))
        .allMatch(step -> step.startsWith("SUCCESSFUL"))
        .last()
        .asString()
        .contains("would put the table back as it was at snapshot " + first);

    flow.runner.setNonLoopConnection(false);
    assertThat(Verification.steps(flow.runner).get(0)).startsWith("FAILED Incoming connection");
    flow.runner.setIncomingConnection(false);
    flow.set("table-name", "missing");
    assertThat(Verification.steps(flow.runner))
        .anyMatch(step -> step.startsWith("FAILED Incoming connection"));
  }

  private List<ConfigVerificationResult> verify() {
    return ((MaintainIceberg) flow.runner.getProcessor())
        .verify(flow.runner.getProcessContext(), flow.runner.getLogger(), Map.of());
  }
}
