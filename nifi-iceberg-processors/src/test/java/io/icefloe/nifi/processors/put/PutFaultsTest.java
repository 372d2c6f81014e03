package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Breaks each step of a write and its commit in turn, and lets other writers cut in. */
class PutFaultsTest {
  @TempDir Path folder;

  @ParameterizedTest
  @CsvSource({"APPEND,QUEUE,true", "POSITION_DELETES,QUEUE,false"})
  void faultAtAnyStepLosesAndDoublesNothing(Way way, String batchBy, boolean crash) {
    PutFlow flow = start(way, batchBy);
    FaultInjectingCatalog faults = new FaultInjectingCatalog(flow.runner);
    int step = 0;
    for (boolean reached = true; reached; step++) {
      String at = way + " at step " + step;
      reset(flow);
      enqueue(flow, "group" + step);
      AtomicBoolean hit = crash ? faults.crashAt(step) : faults.failAt(step);
      flow.run();
      reached = hit.get();
      assertThat(flow.errors()).as(at).isEmpty();
      assertThat(Set.copyOf(flow.rows()))
          .as(at)
          .isIn(Set.of("1,eu,old", "2,us,old"), Set.copyOf(way.rows));

      faults.mend();
      flow.run();
      flow.runner.assertQueueEmpty();
      assertThat(flow.errors()).as(at).isEmpty();
      assertThat(flow.rows()).as(at).containsExactlyInAnyOrderElementsOf(way.rows);
      assertThat(flow.snapshots()).as(at).hasSize(2);
    }
    assertThat(step).as("the steps of the shortest write, an append").isGreaterThanOrEqualTo(10);
  }

  @Tag("full")
  @ParameterizedTest
  @EnumSource(Way.class)
  void faultAtAnyStepOfAnyWayLosesAndDoublesNothing(Way way) {
    for (String batchBy : List.of("QUEUE", "FRAGMENTS")) {
      faultAtAnyStepLosesAndDoublesNothing(way, batchBy, false);
      faultAtAnyStepLosesAndDoublesNothing(way, batchBy, true);
    }
  }

  @Test
  void lostReplyIsResolvedByLookingForTheSnapshot() {
    PutFlow flow = start(Way.APPEND, "QUEUE");
    reset(flow);
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.REPLY,
            () -> {
              throw FaultInjectingCatalog.outage();
            });

    flow.put("5,eu,new");

    assertThat(flow.rows()).hasSize(3);
  }

  @Test
  void errorAfterTheCommitKeepsTheFilesAndWritesNothingTwice() {
    PutFlow flow = start(Way.APPEND, "QUEUE");
    reset(flow);
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.REPLY,
            () -> {
              throw new OutOfMemoryError("on purpose");
            });
    enqueue(flow, "g");

    flow.run();
    flow.run();

    flow.runner.assertQueueEmpty();
    assertThat(flow.errors()).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrderElementsOf(Way.APPEND.rows);
  }

  @Test
  void commitThatSurelyFailedLeavesNoFile() {
    PutFlow flow = start(Way.POSITION_DELETES, "QUEUE");
    reset(flow);
    List<Path> before = flow.files("");
    new FaultInjectingCatalog(flow.runner)
        .onStep(
            step -> {
              if (step.equals(FaultInjectingCatalog.COMMIT)) {
                throw new IllegalStateException("refused");
              }
            });
    enqueue(flow, "g");
    flow.run();

    assertThat(flow.errors()).hasSize(2);
    assertThat(flow.files("")).isEqualTo(before);
  }

  @ParameterizedTest
  @EnumSource(Way.class)
  void rowsThatAnotherWriterAddsMeanwhileAreTakenIntoAccount(Way way) {
    PutFlow flow = start(way, "QUEUE");
    reset(flow);
    new FaultInjectingCatalog(flow.runner)
        .before(FaultInjectingCatalog.COMMIT, () -> flow.seed("3,eu,rival"));
    enqueue(flow, "g");
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 2);
    List<String> expected = new ArrayList<>(way.rows);
    if (way == Way.APPEND) {
      expected.add("3,eu,rival");
    }
    assertThat(flow.rows()).containsExactlyInAnyOrderElementsOf(expected);
  }

  @Test
  void lookUpIsKeptWhenAnotherWriterTouchesOtherRows() {
    PutFlow flow = start(Way.REWRITE, "QUEUE");
    reset(flow);
    List<Path> written = new ArrayList<>();
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.COMMIT,
            () -> {
              flow.seed("99,eu,rival");
              written.addAll(flow.files("data"));
            });
    flow.put("1,eu,new");

    assertThat(flow.files("data")).isEqualTo(written);
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,new", "2,us,old", "99,eu,rival");
  }

  @Test
  void columnThatIsAddedMeanwhileKeepsItsValues() {
    PutFlow flow = start(Way.OVERWRITE_FILTER, "QUEUE");
    reset(flow);
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.COMMIT,
            () -> {
              flow.table().updateSchema().addColumn("extra", Types.StringType.get()).commit();
              flow.seed("7,eu,rival,x", "8,us,rival,y");
            });
    flow.runner.enqueue(json("1,eu,new"));
    flow.run();
    flow.run();

    assertThat(flow.rows())
        .containsExactlyInAnyOrder("1,eu,new,null", "2,us,old,null", "8,us,rival,y");
  }

  @ParameterizedTest
  @ValueSource(strings = {"QUEUE", "FRAGMENTS"})
  void nullIsNotCommittedToAColumnThatIsMadeRequiredMeanwhile(String batchBy) {
    PutFlow flow = start(Way.APPEND, batchBy);
    reset(flow);
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.COMMIT,
            () ->
                flow.table()
                    .updateSchema()
                    .allowIncompatibleChanges()
                    .requireColumn("note")
                    .commit());
    flow.set("file-format", "PARQUET").fragment("g", 0, 2, json("3,eu,null"));
    flow.fragment("g", 1, 2, json("4,eu,new"));
    flow.run();
    flow.run();
    assertThat(flow.errors()).singleElement().asString().contains("note");
    assertThat(flow.rows()).doesNotContain("3,eu,null");
  }

  @ParameterizedTest
  @ValueSource(strings = {"QUEUE", "FRAGMENTS"})
  void batchThatAnotherNodeCommitsMeanwhileIsCaughtAtTheCommit(String batchBy) {
    PutFlow flow = start(Way.APPEND, batchBy);
    reset(flow);
    Map<String, String> last = PutFlow.splitAttributes("scan", 1, 2);
    flow.fragment("scan", 0, 2, json("1,eu,new"));
    flow.run();
    // A second task of the same processor stands in for the node, and gets in first.
    new FaultInjectingCatalog(flow.runner)
        .before(
            FaultInjectingCatalog.COMMIT,
            () -> {
              flow.runner.enqueue(json("3,eu,new"), last);
              flow.runAnotherTask();
            });
    flow.runner.enqueue(json("3,eu,new"), last);
    flow.run();

    assertThat(flow.errors()).isEmpty();
    flow.runner.assertQueueEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrderElementsOf(Way.APPEND.rows);
  }

  private PutFlow start(Way way, String batchBy) {
    return new PutFlow(folder).set(way.properties).set("batch-by", batchBy, "file-format", "AVRO");
  }

  private static void reset(PutFlow flow) {
    flow.warehouse.catalog().dropTable(TableIdentifier.of("sales", "orders"));
    flow.create(FLAT, 2);
    flow.seed("1,eu,old", "2,us,old");
  }

  private static void enqueue(PutFlow flow, String group) {
    flow.fragment(group, 0, 2, json("1,eu,new"));
    flow.fragment(group, 1, 2, json("3,eu,new"));
  }
}
