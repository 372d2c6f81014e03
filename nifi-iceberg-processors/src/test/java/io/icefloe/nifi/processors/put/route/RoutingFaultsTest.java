package io.icefloe.nifi.processors.put.route;

import static io.icefloe.nifi.processors.put.route.RoutedFlow.lines;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ContiguousSet;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.SmallHeap;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoutingFaultsTest {
  private static final List<String> TABLES = List.of("a", "b", "c");
  private static final String THREE_TABLES =
      lines("{'kind':'a','id':1}", "{'kind':'b','id':1}", "{'kind':'c','id':1}");

  @TempDir Path folder;

  @ParameterizedTest
  @ValueSource(strings = {"APPEND", "UPSERT"})
  void everyRowLandsOnceWhereverItCrashes(String mode) {
    int step = 0;
    for (boolean crashed = true; crashed; step += 2) {
      RoutedFlow flow =
          new RoutedFlow(folder.resolve("at" + step))
              .builtIn("JSON")
              .set("write-mode", mode, "max-invalid-records", "1");
      if (mode.equals("UPSERT")) {
        flow.set("key-columns", "id");
      }
      TABLES.forEach(
          name ->
              flow.put.warehouse.create(
                  name, PutFlow.ORDERS.select("id"), PutFlow.FLAT, Map.of("format-version", "2")));
      FaultInjectingCatalog catalog = new FaultInjectingCatalog(flow.put.runner);
      flow.put.runner.enqueue(THREE_TABLES + lines("", "{'kind':'b','id':'bad'}"));
      flow.put.runner.enqueue(lines("{'kind':'c','id':2}", "{'kind':'a','id':2}"));
      AtomicBoolean reached = catalog.crashAt(step);
      flow.put.runner.run();
      crashed = reached.get();
      catalog.mend();
      flow.put.runner.run(2);

      flow.put.runner.assertTransferCount("success", 2);
      flow.put.runner.assertTransferCount("invalid", 1);
      assertThat(TABLES.stream().map(name -> flow.rows(name).stream().sorted().toList()))
          .as("step %d", step)
          .containsExactly(List.of("1", "2"), List.of("1"), List.of("1", "2"));
      assertThat(TABLES).allSatisfy(name -> assertThat(flow.table(name).snapshots()).hasSize(1));
    }
    assertThat(step).isGreaterThan(20);
  }

  @Test
  void refusedCommitNamesTheTablesThatHaveTheirRowsAndASecondTryWritesTheRest() {
    RoutedFlow flow = new RoutedFlow(folder);
    FaultInjectingCatalog catalog = new FaultInjectingCatalog(flow.put.runner);
    TABLES.forEach(
        name ->
            flow.put.warehouse.create(name, PutFlow.ORDERS.select("id"), PutFlow.FLAT, Map.of()));
    AtomicInteger commits = new AtomicInteger();
    catalog.onStep(
        step -> {
          if (step.equals(FaultInjectingCatalog.COMMIT) && commits.incrementAndGet() == 2) {
            throw Fault.permanent(ErrorCode.ACCESS_DENIED, "the catalog denied access.");
          }
        });

    assertThat(flow.put.refuse(THREE_TABLES))
        .startsWith("sales.b: the catalog denied")
        .endsWith("These tables have its rows: sales.a.");
    assertThat(flow.rows("c")).isEmpty();

    MockFlowFile failed = flow.put.out("failure").get(0);
    failed.assertAttributeEquals("iceberg.error.code", "ACCESS_DENIED");
    flow.put.runner.enqueue(failed);
    flow.put.run();
    flow.put.out("success").get(0).assertAttributeNotExists("iceberg.error.code");
    assertThat(TABLES).allSatisfy(name -> assertThat(flow.rows(name)).containsExactly("1"));
  }

  @Test
  void badRecordsOfACommittedFlowFileOutlastANewColumnAndAnOutage() {
    RoutedFlow flow =
        new RoutedFlow(folder)
            .set("write-mode", "UPSERT", "key-columns", "id", "max-invalid-records", "1");
    flow.put.succeed(lines("{'kind':'a','id':0}"));
    FaultInjectingCatalog catalog = new FaultInjectingCatalog(flow.put.runner);
    catalog.onStep(
        step -> {
          if (flow.columns("a").size() == 2) {
            throw FaultInjectingCatalog.outage();
          }
        });
    flow.put.runner.enqueue(lines("{'kind':'a','id':1}", "{'kind':'a','id':'bad'}"));
    flow.put.runner.enqueue(lines("{'kind':'a','id':2,'new':2}"));
    flow.put.runner.run();
    assertThat(flow.put.runner.getQueueSize().getObjectCount()).isEqualTo(2);

    catalog.mend();
    flow.put.run();

    assertThat(flow.rows("a")).containsExactlyInAnyOrder("0,null", "1,null", "2,2");
    assertThat(flow.put.out("invalid"))
        .singleElement()
        .matches(invalid -> invalid.getContent().contains("bad"));
    assertThat(flow.put.runner.getCounterValue("Invalid records: sales.a")).isEqualTo(1);
    assertThat(flow.put.runner.getCounterValue("Replays skipped: sales.a")).isEqualTo(1);
  }

  @Tag("full")
  @Test
  void threeHundredTablesInOneFlowFileFitASmallHeap() throws Exception {
    assertThat(SmallHeap.run(RoutingFaultsTest.class, folder.toString())).contains("rows: 300000");
  }

  /**
   * The records are dealt in turn, so every table has some in each stretch that is spooled to disk.
   */
  public static void main(String[] args) throws IOException {
    RoutedFlow flow =
        new RoutedFlow(Path.of(args[0]))
            .builtIn("JSON")
            .set("write-mode", "UPSERT", "key-columns", "id");
    Path content = Path.of(args[0], "content.json");
    Files.write(
        content,
        Iterables.transform(
            ContiguousSet.closedOpen(0, 300_000),
            i ->
                lines(
                    "{'kind':'t%d','id':%d,'only%1$d':'%s'}"
                        .formatted(i % 300, i, "x".repeat(100)))));
    flow.put.runner.enqueue(content);
    flow.put.run();
    flow.put.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(flow.columns("t299")).containsExactly("id long", "only299 string");
    System.out.println(
        "rows: " + IntStream.range(0, 300).map(i -> Set.copyOf(flow.rows("t" + i)).size()).sum());
  }
}
