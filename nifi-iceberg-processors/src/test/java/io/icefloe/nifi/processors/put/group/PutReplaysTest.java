package io.icefloe.nifi.processors.put.group;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static io.icefloe.nifi.processors.testing.PutFlow.splitAttributes;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A FlowFile is a replay only if it has the same content, however familiar its attributes are. */
class PutReplaysTest {
  private PutFlow flow;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    flow = new PutFlow(folder);
    flow.create(FLAT, 2);
  }

  /** Twelve members are listed in a file, and fewer in the snapshot's summary. */
  @ParameterizedTest
  @ValueSource(ints = {1, 2, 12})
  void otherRowsUnderACommittedSplitAreRefusedAndTheSameRowsAreAReplay(int count) {
    IntStream.range(0, count).forEach(i -> split(i, count, i + ",eu,a"));
    flow.run();

    split(count - 1, count, "99,us,other");
    split(0, count, "0,eu,a");
    flow.run();

    assertThat(flow.errors())
        .singleElement()
        .asString()
        .contains("without this content", "Batch By");
    assertThat(flow.out("success")).singleElement().matches(f -> f.getContent().contains("eu"));
    assertThat(flow.rows()).hasSize(count);
  }

  @Test
  void sameRowsUnderAnIndexThatTheGroupDidNotHaveAreRefused() {
    split(0, 1, "1,eu,a");
    split(1, 1, "1,eu,a");
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("fragment 1 of group scan");
  }

  @Test
  void asManyOtherRowsUnderAStagedIndexAreRefused() {
    split(0, 2, "1,eu,a");
    split(0, 2, "2,us,b");
    split(1, 2, "3,eu,c");
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("staged with other content");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "3,eu,c");
  }

  @Test
  void ofTwoTasksThatStageOneIndexAtOnceOneIsRefused() {
    new FaultInjectingCatalog(flow.runner)
        .before(
            "newOutputFile",
            () -> {
              split(0, 2, "2,us,b");
              flow.runAnotherTask();
            });
    split(0, 2, "1,eu,a");
    flow.run();
    assertThat(flow.out("failure")).singleElement().matches(f -> f.getContent().contains("eu"));

    split(1, 2, "3,eu,c");
    flow.run();
    assertThat(flow.rows()).containsExactlyInAnyOrder("2,us,b", "3,eu,c");
  }

  @Test
  void fragmentWhoseGroupIsCommittedWithoutItWhileItIsWrittenIsRefused() {
    split(1, 2, "3,eu,c");
    flow.run();
    new FaultInjectingCatalog(flow.runner)
        .before(
            "newOutputFile",
            () -> {
              split(0, 2, "2,us,b");
              flow.runAnotherTask();
            });
    split(0, 2, "1,eu,a");
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("without this content");
    assertThat(flow.rows()).containsExactlyInAnyOrder("2,us,b", "3,eu,c");
  }

  @Test
  void rowsUnderAGroupThatWasCompleteWithoutAnyAreRefused() {
    split(0, 2);
    split(1, 2);
    split(1, 2, "1,eu,a");
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("already complete without any");
  }

  @Test
  void queueBatchWritesBothRoutesOfOneSplit() {
    flow.set("batch-by", "QUEUE");
    split(0, 1, "1,eu,a");
    split(0, 1, "2,us,b");
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,us,b");
  }

  @Test
  void lostListOfMembersRefusesAReplayInsteadOfGuessing() throws IOException {
    IntStream.range(0, 12).forEach(i -> split(i, 12, i + ",eu,a"));
    flow.run();
    Files.delete(
        Path.of(
            flow.table()
                .currentSnapshot()
                .summary()
                .get("nifi.batch.members-file")
                .replaceFirst("^file:", "")));

    split(0, 12, "0,eu,a");
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("is gone");
  }

  @ParameterizedTest
  @CsvSource({"APPEND,1,false", "APPEND,2,false", "UPSERT,2,false", "APPEND,2,true"})
  void invalidRecordsThatAreMendedAndSentAgainAreWritten(String mode, int count, boolean declared) {
    flow.set("write-mode", mode, "max-invalid-records", "5");
    if (mode.equals("UPSERT")) {
      flow.set("key-columns", "id");
    }
    if (declared) {
      flow.set("group-id", "load", "group-size", "2");
    }
    MockFlowFile invalid = loadWithOneBadRecord(count);

    flow.resend(invalid, json("7,eu,mended"));
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(flow.rows()).hasSize(count + 1).contains("7,eu,mended");
  }

  @ParameterizedTest
  @ValueSource(strings = {"AUTO", "QUEUE"})
  void mendedRecordsDoNotOverwriteTheRestOfTheirLoad(String batchBy) {
    flow.set("write-mode", "OVERWRITE", "max-invalid-records", "5", "batch-by", batchBy);
    MockFlowFile invalid = loadWithOneBadRecord(1);

    flow.resend(invalid, json("7,eu,mended"));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("Write Mode is Append");
    assertThat(flow.rows()).containsExactly("0,eu,a");
  }

  @Test
  void scanThatIsMergedInBinsOfAnySizeIsAppendedWhole() {
    flow.runner.enqueue(json("0,eu,a", "1,eu,a"), merged(2, 3));
    Map<String, String> alone = splitAttributes("scan", 2, 3);
    alone.put("merge.count", "1");
    flow.runner.enqueue(json("2,eu,a"), alone);
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("success", 2);
    assertThat(flow.rows()).hasSize(3);
  }

  @Test
  void scanOverwritesOnlyIfAllOfItIsMerged() {
    flow.set("write-mode", "OVERWRITE").seed("9,eu,old");
    flow.runner.enqueue(json("0,eu,a", "1,eu,a"), merged(2, 3));
    flow.run();
    assertThat(flow.errors()).singleElement().asString().contains("Defragment");
    assertThat(flow.rows()).containsExactly("9,eu,old");

    flow.runner.enqueue(json("0,eu,a", "1,eu,a", "2,eu,a"), merged(3, 3));
    flow.run();
    assertThat(flow.rows()).containsExactlyInAnyOrder("0,eu,a", "1,eu,a", "2,eu,a");
  }

  private MockFlowFile loadWithOneBadRecord(int count) {
    split(0, count, "0,eu,a", "seven,eu,bad");
    IntStream.range(1, count).forEach(i -> split(i, count, i + ",eu,a"));
    flow.run();
    return flow.out("invalid").get(0);
  }

  private static Map<String, String> merged(int merged, int count) {
    Map<String, String> attributes = splitAttributes("scan", 0, count);
    attributes.remove("fragment.index");
    attributes.put("merge.count", "" + merged);
    return attributes;
  }

  private void split(int index, int count, String... rows) {
    flow.runner.enqueue(json(rows), splitAttributes("scan", index, count));
  }
}
