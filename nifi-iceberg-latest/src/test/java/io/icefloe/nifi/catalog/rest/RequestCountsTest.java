package io.icefloe.nifi.catalog.rest;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.s3.FakeS3;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * How many requests the store gets, since each costs a round trip. The benchmark measures the time.
 */
class RequestCountsTest {
  @TempDir Path folder;
  @AutoClose private RestWarehouse lake;

  @BeforeEach
  void start() throws IOException {
    lake = RestWarehouse.start(folder);
  }

  private List<String> requestsOf(Runnable work) {
    lake.s3.requests.clear();
    work.run();
    return lake.s3.requests.stream()
        .map(request -> request.getRequestMethod() + " " + request.getRequestURI())
        .toList();
  }

  /**
   * The first write after a start also looks for incomplete groups, so the processor is left
   * running.
   */
  private static void trigger(PutFlow flow) {
    flow.runner.clearTransferState();
    flow.runner.run(1, false, false);
  }

  @Test
  void smallAppendTakesAtMostTen() {
    PutFlow flow = new PutFlow(lake);
    flow.create(FLAT, 2);
    flow.runner.enqueue(json("0,eu,a"));
    flow.runner.run(1, false, true);
    for (int id = 1; id < 4; id++) {
      flow.runner.enqueue(json(id + ",eu,a"));
      flow.runner.enqueue(json(id + ",us,a"));
      // A catalog other than REST adds three: to read the metadata, to write it, and to delete the
      // oldest. The merging of manifests adds one on average.
      assertThat(requestsOf(() -> trigger(flow))).hasSizeBetween(3, 10 - 3 - 1);
      flow.runner.assertAllFlowFilesTransferred("success", 2);
    }
    flow.run();
  }

  @ParameterizedTest
  @CsvSource({"APPEND, false", "APPEND, true", "UPSERT, false"})
  void stagedFragmentTakesAtMostEight(String mode, boolean declared) {
    PutFlow flow = new PutFlow(lake).set("write-mode", mode, "batch-by", "FRAGMENTS");
    if (declared) {
      flow.set("group-id", "run", "group-size", "12");
    } else if (mode.equals("UPSERT")) {
      flow.set("key-columns", "id");
    }
    flow.create(FLAT, 2);
    flow.fragment("run", 0, 12, json("0,eu,a"));
    flow.runner.run(1, false, true);
    for (int index = 1; index < 11; index++) {
      flow.fragment("run", index, 12, json(index + ",eu,a"));
      // One is left for the listing of another shard, when the fragment fills its own.
      assertThat(requestsOf(() -> trigger(flow))).hasSizeBetween(2, 8 - 1);
      flow.runner.assertAllFlowFilesTransferred("staged", 1);
    }
    flow.fragment("run", 11, 12, json("11,eu,a"));
    assertThat(requestsOf(() -> trigger(flow))).noneMatch(request -> request.startsWith("DELETE"));
    assertThat(flow.rows()).hasSize(12);
    flow.run();
  }

  @ParameterizedTest
  @ValueSource(strings = {"parquet", "orc", "avro"})
  void scanTakesOneForEachSmallFileAndNoticesOneThatIsCutShort(String format) {
    MaintainFlow table = new MaintainFlow(lake);
    table.create(PutFlow.BY_REGION).updateProperties().set("write.format.default", format).commit();
    List<DataFile> files =
        table.append(
            IntStream.range(0, 20).mapToObj(id -> id + ",r" + id + ",a").toArray(String[]::new));
    TestRunner scan = TestRunners.newTestRunner(ScanIceberg.class);
    Runners.register(scan, lake);
    scan.setProperty("table-name", "orders");

    scan.enqueue("");
    assertThat(requestsOf(scan::run)).filteredOn(request -> request.contains("/data/")).hasSize(20);
    assertThat(scan.getFlowFilesForRelationship("success"))
        .map(split -> split.getAttribute("record.count"))
        .containsExactly("20");

    lake.s3.objects.computeIfPresent(
        files.get(15).location().replace(FakeS3.BUCKET, ""),
        (key, content) -> Arrays.copyOf(content, content.length - 17));
    scan.enqueue("");
    scan.run();
    assertThat(scan.getFlowFilesForRelationship("failure"))
        .map(failed -> failed.getAttribute("iceberg.error"))
        .singleElement()
        .asString()
        .contains(files.get(15).location(), "is cut short");
  }

  @Test
  void expiryDeletesInBulk() {
    MaintainFlow flow =
        new MaintainFlow(lake).set("max-snapshot-age", "0 sec", "min-snapshots", "1");
    flow.create(FLAT);
    flow.appendEach("1,eu,a", "2,eu,a", "3,eu,a");
    flow.table().newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    assertThat(requestsOf(() -> flow.run("EXPIRE_SNAPSHOTS")))
        .filteredOn(request -> request.matches("(DELETE|POST) .*"))
        .singleElement()
        .asString()
        .endsWith("?delete");
    assertThat(lake.s3.objects.keySet()).noneMatch(key -> key.endsWith(".parquet"));
  }
}
