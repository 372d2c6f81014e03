package io.icefloe.nifi.catalog.rest;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.Orders;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.sandbox.rest.RestServer.Reply;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What can happen to a commit between NiFi and a REST catalog. */
class RestCommitsTest {
  @TempDir Path folder;
  @AutoClose private RestWarehouse lake;

  @BeforeEach
  void start() throws IOException {
    lake = RestWarehouse.start(folder);
  }

  private PutFlow appender() {
    PutFlow flow = new PutFlow(lake);
    flow.create(FLAT, 2);
    flow.seed("1,eu,old");
    return flow;
  }

  @ParameterizedTest
  @CsvSource({"0, true", "0, false", "502, true", "408, false"})
  void commitThatLandsAfterItsFailureKeepsItsFilesAndIsWrittenOnce(
      int status, boolean beforeTheRetry) {
    PutFlow flow = appender();
    List<Supplier<Reply>> delayed = new CopyOnWriteArrayList<>();
    lake.rest.around =
        (request, proper) ->
            request.isCommit() && delayed.add(proper) ? new Reply(status, "") : proper.get();
    flow.runner.enqueue(json("2,eu,new"));
    flow.run();
    flow.runner.assertQueueNotEmpty();
    lake.mend();

    if (!beforeTheRetry) {
      flow.run();
    }
    assertThat(delayed.get(0).get().status()).isEqualTo(beforeTheRetry ? 200 : 409);
    flow.run();

    flow.runner.assertQueueEmpty();
    assertThat(flow.errors()).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,old", "2,eu,new");
  }

  @Test
  void refusalOfARepeatedCommitKeepsTheFilesThatTheFirstCopyNeeds() {
    PutFlow flow = appender();
    List<Supplier<Reply>> delayed = new CopyOnWriteArrayList<>();
    lake.rest.around =
        (request, proper) ->
            request.isCommit() && delayed.add(proper)
                ? Reply.error(delayed.size() == 1 ? 429 : 403, "Gateway", "No")
                : proper.get();
    flow.runner.enqueue(json("2,eu,new"));
    flow.run();
    lake.mend();

    assertThat(delayed).hasSize(2);
    assertThat(delayed.get(0).get().status()).isEqualTo(200);
    flow.run();

    assertThat(flow.errors()).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,old", "2,eu,new");
  }

  @ParameterizedTest
  @CsvSource({
    "403, denied access",
    "400, refused a request",
    "405, refused a request",
    "413, refused a request",
    "422, refused a request",
    "501, refused a request"
  })
  void refusedCommitFailsAndLeavesNoFile(int status, String words) {
    PutFlow flow = appender();
    Set<String> before = Set.copyOf(lake.s3.objects.keySet());
    lake.rest.around =
        (request, proper) ->
            request.isCommit() ? Reply.error(status, "Refusal", "No") : proper.get();
    assertThat(flow.refuse(json("2,eu,new"))).contains(words);
    assertThat(lake.s3.objects.keySet()).isEqualTo(before);
  }

  @Test
  void tableWhoseHistoryIsHiddenIsWrittenOnlyByConsent() {
    PutFlow flow = appender();
    flow.table().updateProperties().set("nessie.catalog.content-id", "1").commit();
    assertThat(flow.refuse(json("2,eu,new")))
        .contains("could be written twice", "nifi.check-history");
    flow.table().updateProperties().set("nifi.check-history", "false").commit();
    flow.put("2,eu,new");
    assertThat(flow.rows()).hasSize(2);
  }

  @Test
  void nullIsNotCommittedToAColumnThatIsMadeRequiredMeanwhile() {
    PutFlow flow = appender();
    lake.beforeNextCommit(
        () ->
            flow.table().updateSchema().allowIncompatibleChanges().requireColumn("note").commit());
    flow.runner.enqueue(json("2,eu,null"));
    flow.run();
    flow.run();
    assertThat(flow.errors()).singleElement().asString().contains("note");
    assertThat(flow.rows()).containsExactly("1,eu,old");
  }

  @Test
  void appendFollowsAnUpgradeOfTheFormatThatOvertakesIt() {
    PutFlow flow = appender();
    lake.beforeNextCommit(
        () -> flow.table().updateProperties().set("format-version", "3").commit());
    flow.runner.enqueue(json("2,eu,new"));
    flow.run();
    flow.run();
    assertThat(flow.errors()).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,old", "2,eu,new");
  }

  /** Leaves a first snapshot whose file only that snapshot needs. */
  private MaintainFlow expiryOfAnOverwrittenSnapshot() {
    MaintainFlow flow =
        new MaintainFlow(lake).set("max-snapshot-age", "0 sec", "min-snapshots", "1");
    flow.create(FLAT);
    flow.append("1,eu,first");
    flow.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    flow.append("2,eu,second");
    return flow;
  }

  @Test
  void expiryBesideARollbackHarmsNothing() {
    MaintainFlow flow = expiryOfAnOverwrittenSnapshot();
    long first = flow.snapshots().get(0).snapshotId();
    lake.beforeNextCommit(() -> flow.table().manageSnapshots().rollbackTo(first).commit());
    flow.run("EXPIRE_SNAPSHOTS");
    assertThat(flow.rows()).containsExactly("1,eu,first");
    assertThat(flow.snapshots()).hasSize(1);
  }

  @Test
  void tagThatIsMadeWhileAnExpiryIsPreparedKeepsItsSnapshot() {
    MaintainFlow flow = expiryOfAnOverwrittenSnapshot();
    long first = flow.snapshots().get(0).snapshotId();
    flow.faults.before(
        FaultInjectingCatalog.COMMIT,
        () -> flow.table().manageSnapshots().createTag("audit", first).commit());
    flow.run("EXPIRE_SNAPSHOTS");
    assertThat(MaintainFlow.rowsAt(flow.table(), flow.table().snapshot("audit").snapshotId()))
        .containsExactly("1,eu,first");
  }

  @Test
  void tagThatOvertakesAnExpiryIsReportedAndKeepsItsFiles() {
    MaintainFlow flow = expiryOfAnOverwrittenSnapshot();
    long first = flow.snapshots().get(0).snapshotId();
    lake.beforeNextCommit(() -> flow.table().manageSnapshots().createTag("audit", first).commit());

    String error = flow.refuse("EXPIRE_SNAPSHOTS");

    assertThat(error).contains("the tag or branch audit");
    Table rescued =
        lake.catalog()
            .registerTable(
                TableIdentifier.of("sales", "rescued"),
                StringUtils.substringBetween(error, "register ", " as"));
    assertThat(MaintainFlow.rowsAt(rescued, rescued.snapshot("audit").snapshotId()))
        .containsExactly("1,eu,first");
  }

  @Test
  void tableThatIsCreatedAgainMeanwhileGetsNoFilesOfTheOldOne() {
    PutFlow flow = appender();
    lake.beforeNextCommit(
        () -> {
          lake.catalog().dropTable(Orders.NAME, false);
          flow.create(FLAT, 2);
        });
    flow.runner.enqueue(json("2,eu,new"));
    flow.run();
    assertThat(flow.rows()).isEmpty();
    flow.run();
    assertThat(flow.rows()).containsExactly("2,eu,new");
  }
}
