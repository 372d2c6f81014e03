package io.icefloe.nifi.processors.put.group;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.fragmentAttributes;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static io.icefloe.nifi.processors.testing.PutFlow.splitAttributes;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Loads that come in pieces. The attributes are those that NiFi's SQL processors write; the sandbox
 * runs the processors themselves.
 */
class OverwriteGuardTest {
  private static final long LONG_AGO = 1_700_000_000_000L;

  @TempDir Path folder;
  private PutFlow flow;
  private long ids = 1000;

  @BeforeEach
  void createTable() {
    flow = new PutFlow(folder).set("write-mode", "OVERWRITE");
    flow.create(BY_REGION, 2);
    flow.seed("9,eu,old");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 2})
  void pageThatIsAGroupOfItsOwnIsRefusedEvenWithNoOtherPageInSight(int offset) {
    queue(page(offset, 2, "query", 0, 2), 0, "1,eu,a");
    queue(page(offset, 2, "query", 1, 2), 0, "2,eu,a");
    flow.run();

    assertRefused("one page of GenerateTableFetch");
  }

  @Test
  void pagesThatKeepTheirNumbersAreOneCommitRunAfterRun() {
    for (String run : List.of("first", "second")) {
      queue(page(0, 1, run, 0, 2), 0, "1,eu," + run);
      queue(page(1, 1, run, 1, 2), 0, "2,eu," + run);
    }
    flow.run();

    assertThat(flow.errors()).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,second", "2,eu,second");
  }

  @Test
  void onlyPageMayBeSplitAgain() {
    queue(page(0, 100, "query", 0, 2), 0, "1,eu,a");
    queue(page(0, 100, "query", 1, 2), 0, "2,eu,a");
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,eu,a");
  }

  @Test
  void outputBatchesThatInheritACountOfOneAreAllRefused() {
    IntStream.range(0, 3).forEach(i -> queue(page(0, 100, "query", i, 1), 0, i + ",eu,a"));
    flow.run();

    assertRefused("Output Batch Size");
    flow.runner.assertAllFlowFilesTransferred("failure", 3);
  }

  @ParameterizedTest
  @ValueSource(strings = {"AUTO", "QUEUE"})
  void outputBatchesWithNoCountAreRefusedWithAdviceThatKeepsTheRows(String batchBy) {
    flow.set("batch-by", batchBy);
    queue(
        new HashMap<>(Map.of("fragment.identifier", "query", "fragment.index", "0")), 0, "1,eu,a");
    flow.run();

    assertRefused("Output Batch Size is set. Set that to 0, or set Group ID");
  }

  @ParameterizedTest
  @CsvSource({
    "input.flowfile.uuid,TABLE",
    "executesql.query.executiontime,TABLE",
    "querydbtable.row.count,TABLE",
    "input.flowfile.uuid,PARTITIONS"
  })
  void queryWhosePiecesAreSplitAgainIsRefusedWhole(String attribute, String scope) {
    flow.set("overwrite-scope", scope);
    splitPiece("first", attribute, 0);
    splitPiece("second", attribute, 5);
    flow.run();

    assertRefused("no longer counted as one group");
  }

  @ParameterizedTest
  @ValueSource(strings = {"QueryRecord.Route", "unknown"})
  void groupOfWhichTwoRoutesComeIsNotCommittedWithOne(String attribute) {
    for (int i = 0; i < 6; i++) {
      Map<String, String> attributes = fragmentAttributes("query", i / 2, 3);
      attributes.put(attribute, "route " + i % 2);
      queue(attributes, 0, i + ",eu,a");
    }
    flow.run();

    assertRefused("QueryRecord");
  }

  @Test
  void pieceThatComesAfterARestartDoesNotReplaceTheOneBefore() {
    splitPiece("first", "input.flowfile.uuid", 0);
    flow.run();
    splitPiece("second", "input.flowfile.uuid", 5);
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("another piece of this load");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,first", "2,eu,first");
  }

  @ParameterizedTest
  @ValueSource(strings = {"executesql.query.executiontime", "querydbtable.row.count"})
  void laterRunOfAQueryThatIsSplitOnceReplacesTheEarlierWithNoWarning(String attribute) {
    splitPiece("first", attribute, 0);
    splitPiece("second", attribute, 60_000);
    flow.run();

    assertThat(flow.errors()).isEmpty();
    assertThat(flow.warnings()).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,second", "2,eu,second");
  }

  @Test
  void overwritesThatOnlyLookLikeOneRunAreCommittedWithAWarning() {
    queue(new HashMap<>(), 0, "1,eu,a");
    queue(new HashMap<>(), 10, "2,eu,b");
    flow.run();

    assertThat(flow.rows()).containsExactly("2,eu,b");
    assertThat(flow.warnings()).singleElement().asString().contains("only the last is kept");
  }

  @Test
  void groupThatQueueBatchesWouldCutIsRefusedToItsLastFragment() {
    flow.set("batch-by", "QUEUE", "batch-max-flowfiles", "2");
    IntStream.range(0, 3).forEach(i -> flow.fragment("g", i, 3, json(i + ",eu,a")));
    flow.run();

    assertRefused("Set Batch By to Auto");
    flow.runner.assertAllFlowFilesTransferred("failure", 3);
  }

  @Test
  void queueBatchDoesNotOverwriteWithoutAFragmentThatFailed() {
    flow.set("batch-by", "QUEUE");
    flow.fragment("g", 0, 2, json("1,eu,a"));
    flow.fragment("g", 1, 2, json("bad,eu,a"));
    flow.run();

    flow.runner.assertAllFlowFilesTransferred("failure", 2);
    assertThat(flow.rows()).containsExactly("9,eu,old");
  }

  @Test
  void queueBatchOfPartOfAScanIsRefused() {
    flow.set("batch-by", "QUEUE");
    flow.runner.enqueue(json("1,eu,a"), splitAttributes("scan", 0, 2));
    flow.run();

    assertRefused("only some of the FlowFiles");
  }

  @Test
  void fragmentsThatEachReplaceTheirOwnPartitionsMayBeCommittedApart() {
    flow.set("batch-by", "QUEUE", "batch-max-flowfiles", "1", "overwrite-scope", "PARTITIONS");
    flow.fragment("g", 0, 3, json("1,eu,a"));
    flow.fragment("g", 1, 3, json("2,us,b"));
    flow.fragment("g", 2, 3, json("3,us,c"));
    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("another piece of this load");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,us,b");
  }

  @Test
  void fragmentsThatEachHaveTheirOwnFilterMayBeCommittedApart() {
    flow.set("batch-by", "QUEUE", "overwrite-scope", "FILTER", "overwrite-filter", "region = :r");
    for (String region : List.of("eu", "us")) {
      Map<String, String> attributes =
          fragmentAttributes("regions", region.equals("eu") ? 0 : 1, 2);
      attributes.putAll(
          Map.of("r", region, "executesql.row.count", "1", "input.flowfile.uuid", region));
      queue(attributes, 0, "1," + region + ",a");
    }
    flow.run();

    assertThat(flow.warnings()).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "1,us,a");
  }

  private void assertRefused(String words) {
    assertThat(flow.errors()).isNotEmpty().allMatch(error -> error.contains(words));
    assertThat(flow.out("success")).isEmpty();
    assertThat(flow.rows()).containsExactly("9,eu,old");
  }

  /** A FlowFile of two rows from a query, which SplitRecord has made into a group. */
  private void splitPiece(String group, String attribute, long millis) {
    for (int index = 0; index < 2; index++) {
      Map<String, String> attributes = fragmentAttributes(group, index, 2);
      attributes.putAll(
          Map.of("segment.original.filename", "f", "executesql.row.count", "2", attribute, "2"));
      queue(attributes, millis, (index + 1) + ",eu," + group);
    }
  }

  private static Map<String, String> page(
      int offset, int limit, String group, int index, int count) {
    Map<String, String> attributes = fragmentAttributes(group, index, count);
    attributes.put("generatetablefetch.tableName", "orders");
    attributes.put("generatetablefetch.offset", "" + offset);
    attributes.put("generatetablefetch.limit", "" + limit);
    attributes.put("input.flowfile.uuid", group + offset);
    attributes.put("executesql.row.count", "1");
    return attributes;
  }

  /** Queues a FlowFile whose lineage began at a given time, and which was made 50 ms later. */
  private void queue(Map<String, String> attributes, long millis, String row) {
    MockFlowFile flowFile = new Dated(ids++, LONG_AGO + millis);
    flowFile.putAttributes(attributes);
    flowFile.setData(json(row).getBytes(StandardCharsets.UTF_8));
    flow.runner.enqueue(flowFile);
  }

  private static final class Dated extends MockFlowFile {
    private final long began;

    Dated(long id, long began) {
      super(id);
      this.began = began;
    }

    @Override
    public long getLineageStartDate() {
      return began;
    }

    @Override
    public long getEntryDate() {
      return began + 50;
    }
  }

  @Test
  void badRecordsAreStillKnownAfterAMergeHasDroppedTheirCounts() {
    flow.set("max-invalid-records", "1").put("1,eu,a", "bad,eu,a");
    Map<String, String> merged = new HashMap<>(flow.out("invalid").get(0).getAttributes());
    merged.keySet().removeAll(List.of("uuid", "iceberg.invalid.count"));
    flow.runner.enqueue(json("2,eu,mended"), merged);

    flow.run();

    assertThat(flow.errors()).singleElement().asString().contains("set aside as invalid");
    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void changelogThatWasMergedInPartIsRefusedRatherThanAppliedOutOfOrder() {
    flow.set("write-mode", "UPSERT", "key-columns", "id");
    Map<String, String> merged = splitAttributes("scan", 0, 3);
    merged.remove("fragment.index");
    merged.put("merge.count", "2");
    merged.put("iceberg.changelog.order", ScanNumber.first("scan", "t", null).toString());
    flow.runner.enqueue(json("9,eu,new"), merged);

    flow.run();

    assertRefused("merged from only part of its group");
  }
}
