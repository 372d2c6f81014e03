package io.icefloe.nifi.processors.put.group;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.apache.iceberg.types.Types;
import org.apache.nifi.util.LogMessage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PutFragmentsTest {
  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = new PutFlow(folder).set("write-mode", "OVERWRITE");
    flow.create(FLAT, 2);
    flow.seed("0,eu,old");
  }

  @ParameterizedTest
  @CsvSource({"2,0,1", "3,1,2", "700,10,20"})
  void readersSeeTheOldRowsUntilTheLastFragment(int first, int second, int third) {
    assertThat(send(first, 3, "1,eu,a")).isEqualTo("staged");
    assertThat(send(second, 3)).isEqualTo("staged");
    assertThat(flow.rows()).containsExactly("0,eu,old");

    assertThat(send(third, 3, "2,eu,b")).isEqualTo("success");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
    assertThat(flow.snapshots()).hasSize(2);
    assertThat(flow.files("_nifi")).isEmpty();
    flow.out("success").get(0).assertAttributeEquals("iceberg.batch.record.count", "2");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1})
  void largeGroupCompletesOnceInAnyOrderOnManyTasks(int firstIndex) {
    flow.set("file-format", "AVRO");
    List<Integer> indexes =
        new ArrayList<>(IntStream.range(firstIndex, firstIndex + 257).boxed().toList());
    Collections.shuffle(indexes, new Random(firstIndex));
    indexes.forEach(index -> flow.fragment("g", index, 257, json(index + ",eu,a")));
    flow.runner.setThreadCount(3);
    flow.run();

    assertThat(flow.errors()).isEmpty();
    flow.runner.assertTransferCount("success", 1);
    assertThat(flow.rows()).hasSize(257).doesNotHaveDuplicates();
    assertThat(flow.snapshots()).hasSize(2);
  }

  @Test
  void fragmentThatComesAgainIsWrittenOnce() {
    send(0, 2, "1,eu,a");
    assertThat(send(0, 2, "1,eu,a")).isEqualTo("staged");
    send(1, 2, "2,eu,b");
    assertThat(send(0, 2, "1,eu,a")).isEqualTo("success");

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
    assertThat(flow.snapshots()).hasSize(2);
    assertThat(flow.files("_nifi")).isEmpty();
  }

  @Test
  void otherRowsUnderAStagedIndexFail() {
    send(0, 2, "1,eu,a");

    assertThat(send(0, 2, "2,eu,b", "3,eu,c")).contains("its own fragment.index");
  }

  @Test
  void fanOutCopiesMakeAGroupInEachProcessor() {
    PutFlow other = new PutFlow(flow.warehouse.folder()).set("batch-by", "FRAGMENTS");
    flow.set("write-mode", "APPEND", "batch-by", "FRAGMENTS");
    for (int index = 0; index < 2; index++) {
      send(index, 2, index + ",us,a");
      other.fragment("g", index, 2, json(index + ",us,a"));
      other.run();
    }

    assertThat(flow.rows()).hasSize(5);
  }

  @Test
  void appendGroupsOnlyTheFragmentsOfAScan() {
    flow.set("write-mode", "APPEND");
    assertThat(send(0, 2, "1,eu,a")).isEqualTo("success");

    Map<String, String> split = PutFlow.splitAttributes("scan", 0, 2);
    split.put("iceberg.snapshot.id", "42");
    flow.runner.enqueue(json("2,eu,b"), split);
    flow.run();
    flow.runner.assertAllFlowFilesTransferred("staged", 1);
    flow.out("staged").get(0).assertAttributeNotExists("iceberg.snapshot.id");
  }

  @Test
  void highestIndexWinsForAKeyInTwoFragments() {
    flow.set("write-mode", "UPSERT", "key-columns", "id", "batch-by", "FRAGMENTS");
    send(1, 2, "0,us,last");
    send(0, 2, "0,cn,first", "1,cn,a");

    assertThat(flow.rows()).containsExactlyInAnyOrder("0,us,last", "1,cn,a");
  }

  @ParameterizedTest
  @ValueSource(strings = {"OVERWRITE", "UPSERT"})
  void groupSurvivesAChangeOfColumnsAndPartitioning(String mode) {
    flow.set("write-mode", mode, "batch-by", "FRAGMENTS");
    if (mode.equals("UPSERT")) {
      flow.set("key-columns", "id");
    }
    send(0, 2, "0,eu,a");
    flow.table().updateSchema().addColumn("extra", Types.StringType.get()).commit();
    flow.table().updateSpec().addField("region").commit();
    send(1, 2, "2,us,b,x");

    assertThat(flow.rows()).containsExactlyInAnyOrder("0,eu,a,null", "2,us,b,x");
  }

  @ParameterizedTest
  @CsvSource({"fragment.index,", "fragment.count,", "fragment.count,two", "fragment.identifier,"})
  void fragmentThatCannotBePlacedFails(String attribute, String value) {
    Map<String, String> attributes = PutFlow.fragmentAttributes("g", 0, 1);
    attributes.compute(attribute, (name, old) -> value);
    flow.runner.enqueue(json("1,eu,a"), attributes);
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains(attribute + " is ");
    assertThat(flow.rows()).containsExactly("0,eu,old");
  }

  @Test
  void fragmentsThatDisagreeOnTheCountFail() {
    send(0, 3, "1,eu,a");

    assertThat(send(1, 2, "2,eu,b")).contains("fragment.count");
    assertThat(flow.rows()).containsExactly("0,eu,old");
  }

  @Test
  void limitOfBadRecordsIsForTheWholeGroupWhichCanStillBeMended() {
    flow.set("max-invalid-records", "1");
    flow.fragment("g", 0, 3, json("1,eu,a", "x,eu,bad"));
    flow.run();
    flow.runner.assertTransferCount("invalid", 1);

    assertThat(send(1, 3, "2,eu,b", "y,eu,bad")).contains("Max Invalid Records");
    assertThat(send(2, 3, "3,eu,c")).contains("fragment 1 took the group past its limit");
    assertThat(flow.rows()).containsExactly("0,eu,old");

    assertThat(send(1, 3, "2,eu,b")).isEqualTo("staged");
    assertThat(send(2, 3, "3,eu,c")).isEqualTo("success");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b", "3,eu,c");
  }

  @ParameterizedTest
  @CsvSource({"25,3", "24,1"})
  void percentOfBadRecordsIsJudgedAtTheEnd(String percent, int rows) {
    flow.set("max-invalid-percent", percent);
    flow.fragment("g", 0, 2, json("x,eu,bad"));
    flow.fragment("g", 1, 2, json("1,eu,a", "2,eu,b", "3,eu,c"));
    flow.run();

    assertThat(flow.rows()).hasSize(rows);
    assertThat(flow.files("data")).hasSize(rows == 1 ? 1 : 2);
  }

  @Test
  void groupThatLostAStagedFileIsNotCommitted() throws IOException {
    List<Path> before = flow.files("data");
    send(0, 2, "1,eu,a");
    Files.delete(flow.files("data").stream().filter(f -> !before.contains(f)).findAny().get());

    assertThat(send(1, 2, "2,eu,b")).contains("lost its staged file");
    assertThat(flow.rows()).containsExactly("0,eu,old");
  }

  @Test
  void recordThatACrashCutShortDoesNotCount() throws IOException {
    send(0, 2, "1,eu,a");
    Path record =
        flow.files("_nifi").stream().filter(f -> ("" + f).endsWith("json")).findAny().get();
    Files.writeString(record, Files.readString(record).substring(0, 40));

    assertThat(send(1, 2, "2,eu,b")).isEqualTo("staged");
    assertThat(send(0, 2, "1,eu,a")).isEqualTo("success");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,b");
  }

  @Test
  void emptyGroupThatIsSkippedIsRemembered() {
    flow.set("empty-overwrite", "SKIP");
    send(0, 2);
    assertThat(send(1, 2)).isEqualTo("success");
    assertThat(send(0, 2)).isEqualTo("success");

    assertThat(flow.snapshots()).hasSize(1);
  }

  @Test
  void emptyGroupThatTwoTasksFindCompleteFailsNoFragment() {
    flow.set("write-mode", "APPEND", "batch-by", "FRAGMENTS");
    FaultInjectingCatalog faults = new FaultInjectingCatalog(flow.runner);
    send(0, 2);
    // A second task finishes the group just after the first has begun to commit it.
    faults.onStep(
        step -> {
          if (flow.files("_nifi").stream().anyMatch(f -> ("" + f).contains("committing"))) {
            faults.mend();
            flow.fragment("g", 0, 2, json());
            flow.runAnotherTask();
          }
        });

    assertThat(send(1, 2)).isEqualTo("staged");
    flow.runner.assertTransferCount("success", 1);
  }

  @Test
  void fragmentOfAnIncompleteGroupCostsFourListings() {
    AtomicInteger listings = new AtomicInteger();
    new FaultInjectingCatalog(flow.runner)
        .onStep(step -> listings.addAndGet(step.equals("listPrefix") ? 1 : 0));

    assertThat(send(0, 3, "1,eu,a")).isEqualTo("staged");
    // The cleaner lists the staging area once when the processor first opens the table.
    assertThat(listings).hasValue(1 + 4);
  }

  @ParameterizedTest
  @ValueSource(ints = {2, 3, 4, 5})
  void rowsAreNotLostWhenAnotherTaskEndsTheGroupAsEmpty(int beforeListing) {
    flow.set("write-mode", "APPEND", "batch-by", "FRAGMENTS");
    send(0, 2);
    AtomicInteger listings = new AtomicInteger();
    new FaultInjectingCatalog(flow.runner)
        .onStep(
            step -> {
              if (step.equals("listPrefix") && listings.incrementAndGet() == beforeListing) {
                flow.fragment("g", 1, 2, json());
                flow.runAnotherTask();
              }
            });

    String error = send(1, 2, "1,eu,a");

    flow.runner.assertTransferCount("failure", 1);
    flow.runner.assertTransferCount("success", 1);
    boolean recordWasWritten = beforeListing > 3;
    assertThat(error).contains(recordWasWritten ? "other content" : "already complete");
    assertThat(flow.rows().contains("1,eu,a")).isEqualTo(recordWasWritten);
  }

  @Test
  void idleGroupIsNamedInAWarningAndThenDiscarded() throws IOException {
    send(1, 4, "1,eu,a");
    age(Duration.ofHours(2));
    send(3, 4, "3,eu,c");
    assertThat(flow.runner.getLogger().getWarnMessages())
        .anySatisfy(message -> assertThat(text(message)).contains("Missing indexes: 0, 2, 3."));

    age(Duration.ofHours(49));
    assertThat(send(0, 4, "2,eu,b")).contains("discarded");
    assertThat(flow.runner.getLogger().getErrorMessages())
        .anySatisfy(message -> assertThat(text(message)).contains("Missing indexes: 0, 2."));
    assertThat(flow.files("data")).hasSize(1);
  }

  @Test
  void idleGroupIsDiscardedWhileTheQueueIsEmpty() throws InterruptedException {
    send(0, 2, "1,eu,a");
    flow.set("fragment-timeout", "1 ms").runner.run(1, false);
    for (int waits = 0;
        waits < 600 && flow.runner.getLogger().getErrorMessages().isEmpty();
        waits++) {
      Thread.sleep(50);
    }
    flow.runner.stop();

    assertThat(text(flow.runner.getLogger().getErrorMessages().get(0))).contains("discarded");
  }

  @Test
  void cleanerSparesTheFilesOfACommitThatWasNotClearedUp() throws IOException {
    FaultInjectingCatalog faults = new FaultInjectingCatalog(flow.runner);
    send(0, 2, "1,eu,a");
    faults.before(
        "deletePrefix",
        () -> {
          throw FaultInjectingCatalog.outage();
        });
    assertThat(send(1, 2, "2,eu,b")).isEqualTo("success");
    flow.seed("3,eu,c");
    flow.table().expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();

    age(Duration.ofHours(49));
    flow.set("write-mode", "APPEND").put("4,eu,d");

    assertThat(flow.rows()).hasSize(4);
    assertThat(flow.files("_nifi")).noneMatch(file -> file.toString().endsWith("json"));
  }

  @Test
  void emptyFirstFragmentWaitsForTheTableToBeCreated() {
    flow.set("table-name", "fresh", "create-table", "true");
    flow.fragment("g", 0, 2, "");
    flow.fragment("g", 1, 2, json("1,eu,a"));
    flow.run();
    flow.run();

    flow.runner.assertTransferCount("success", 1);
    assertThat(Warehouse.rows(flow.warehouse.load("fresh"))).hasSize(1);
  }

  /** Sends a fragment to a freshly started processor; returns its relationship, or its error. */
  private String send(int index, int count, String... rows) {
    flow.fragment("g", index, count, json(rows));
    flow.run();
    flow.runner.assertQueueEmpty();
    if (!flow.errors().isEmpty()) {
      return flow.errors().get(0);
    }
    return flow.out("staged").isEmpty() ? "success" : "staged";
  }

  private void age(Duration age) throws IOException {
    for (Path file : flow.files("_nifi")) {
      Files.setLastModifiedTime(file, FileTime.from(Instant.now().minus(age)));
    }
  }

  private static String text(LogMessage message) {
    return message.getMsg() + Arrays.toString(message.getArgs());
  }
}
