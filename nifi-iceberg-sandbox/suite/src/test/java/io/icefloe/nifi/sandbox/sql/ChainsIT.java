package io.icefloe.nifi.sandbox.sql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicContainer.dynamicContainer;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.Nar;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.DynamicNode;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** Feeds the bundle from PostgreSQL through NiFi's own processors, and writes back to it. */
@Tag("full")
@Tag(Nar.EACH)
class ChainsIT {
  private static final int CHAINS_AT_ONCE = 6;

  private static Servers servers;
  private static ExecutorService threads;

  @BeforeAll
  static void start() throws IOException {
    threads = Executors.newFixedThreadPool(CHAINS_AT_ONCE);
    servers = new Servers(Scratch.folder("chains"));
  }

  @AfterAll
  static void stop() throws IOException {
    threads.shutdownNow();
    if (servers != null) {
      servers.close();
    }
  }

  @TestFactory
  List<DynamicNode> eachChainEndsWithTheRightRowsOrIsRefused() {
    return Stream.of(Chains.counted(), Chains.regrouped(), Chains.inBatchGroups(), Chains.others())
        .flatMap(chains -> chains)
        .map(ChainsIT::runTwice)
        .toList();
  }

  private static DynamicNode runTwice(Chain chain) {
    Future<List<Map<Target, Outcome>>> runs =
        threads.submit(
            () -> {
              try (RunningChain running = new RunningChain(servers, chain)) {
                Map<Target, Outcome> first = running.finish();
                running.runAgain();
                return List.of(first, running.finish());
              }
            });
    return dynamicContainer(
        chain.name(),
        chain.targets().stream()
            .map(
                target ->
                    dynamicTest(
                        chain.name() + ": " + target.name(),
                        () -> runs.get().forEach(run -> target.check().accept(run.get(target))))));
  }

  @Test
  void batchGroupHoldsTheRunUntilAFailedPageHasBeenFetched() throws Exception {
    Orders gate = servers.orders();
    // For the first page this divides by zero, until the gate has rows.
    String query = "SELECT 1 / (count(*) + ${fragment.index}) FROM " + gate.name();
    Step fetch = Step.fetchPage().maxRows(5).with("", "sql-pre-query", query);
    Chain chain =
        Chain.inBatchGroup(6, Step.generateTableFetch(3), fetch).into(Target.OVERWRITE_BY_GROUP);

    try (RunningChain running = new RunningChain(servers, chain)) {
      Group group = running.group();
      servers
          .sandbox()
          .nifi()
          .await(
              "two pages wait at the port, and one has failed",
              () ->
                  group.queued("ExecuteSQL", "success") == 4
                      && group.queued("ExecuteSQL", "failure") == 1);
      gate.fill();

      running.finish().get(Target.OVERWRITE_BY_GROUP).isOverwrittenInOneCommit();
    }
  }

  @Test
  void mendedRecordsAreAppended() throws IOException {
    MendingLoop loop = new MendingLoop(servers, Target.APPEND);

    assertThat(loop.errors()).isEmpty();
    Rows.requireSame("The table", MendingLoop.ALL_ROWS, loop.rows());
  }

  @Test
  void mendedRecordsAreUpserted() throws IOException {
    MendingLoop loop = new MendingLoop(servers, Target.UPSERT);

    assertThat(loop.errors()).isEmpty();
    Rows.requireSame("The table", MendingLoop.ALL_ROWS, loop.rows());
  }

  @Test
  void mendedRecordsDoNotOverwriteTheGoodOnes() throws IOException {
    MendingLoop loop = new MendingLoop(servers, Target.OVERWRITE);

    assertThat(loop.errors())
        .hasSize(2)
        .allSatisfy(error -> assertThat(error).containsIgnoringCase("append"));
    Rows.requireSame("The table", MendingLoop.GOOD_ROWS, loop.rows());
  }

  @Test
  void scanWithTextTimesArrivesInPostgresUnchanged() throws IOException, SQLException {
    Orders source = servers.orders().fill();
    source
        .postgres()
        .execute("UPDATE " + source.name() + " SET placed = placed + '7 us', paid = paid + '9 us'");
    IcebergTable table = servers.table(Orders.UUID_AS_TEXT, source.rowsWithUuidAsText());
    Orders target = servers.orders();
    Flow flow = new Flow("To PostgreSQL");
    Service catalog = servers.sandbox().metastore().catalogService(flow);
    Processor scan =
        Sandbox.onTable(flow, "Scan", Kind.SCAN_ICEBERG, catalog, table.name(), Cell.at(0, 0))
            .set("type-mapping", "TEXT_TIMES");
    Processor put =
        flow.processor("Put", Kind.PUT_DATABASE_RECORD, Cell.at(0, 1))
            .set("put-db-record-record-reader", flow.service("Reader", Kind.AVRO_READER))
            .set("put-db-record-dcbp-service", servers.connections(flow, "?stringtype=unspecified"))
            .set("db-type", "PostgreSQL")
            .set("put-db-record-statement-type", "INSERT")
            .set("put-db-record-table-name", target.name())
            .terminate("retry", "failure");
    flow.connect(scan, "success", put);
    flow.collect(put, "success", Cell.at(0, 2));

    Group group = servers.start(flow);
    group.await("the rows are inserted", () -> group.queued("Put", "success") == 1);

    Rows.requireSame("PostgreSQL's table", table.rows(), target.rowsWithUuidAsText());
  }
}
