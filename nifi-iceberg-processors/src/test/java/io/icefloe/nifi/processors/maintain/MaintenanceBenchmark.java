package io.icefloe.nifi.processors.maintain;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Prints the figures of docs/maintenance.md: a table after many small upserts, the same table after
 * routine maintenance, and the same rows freshly loaded. It runs only when asked for by name.
 */
class MaintenanceBenchmark {
  private static final int ROWS = Integer.getInteger("rows", 500_000);
  private static final int COMMITS = Integer.getInteger("commits", 1_000);
  private static final int ROWS_PER_COMMIT = 10;
  private static final int SCANS = 21;

  @TempDir Path streamed;
  @TempDir Path fresh;

  @Test
  void scanBeforeAndAfterRoutineMaintenance() {
    Random random = new Random(1);
    String[] rows = IntStream.range(0, ROWS).mapToObj(id -> row(id, random)).toArray(String[]::new);
    MaintainFlow maintain = load(streamed, rows).set("max-snapshot-age", "0 sec");
    PutFlow put = new PutFlow(streamed).set("write-mode", "UPSERT", "key-columns", "id");
    for (int commit = 0; commit < COMMITS; commit++) {
      put.put(
          random
              .ints(ROWS_PER_COMMIT, 0, ROWS)
              .mapToObj(id -> rows[id] = row(id, random))
              .toArray(String[]::new));
    }
    MaintainFlow baseline = load(fresh, rows);

    TestRunner scan = scanner(streamed);
    TestRunner freshScan = scanner(fresh);
    List<Cost> before = new ArrayList<>();
    for (int i = 0; i < 5; i++) {
      before.add(scan(scan));
    }
    Cost routine = Cost.of(() -> maintain.run("ROUTINE"));
    JsonNode report = maintain.report();
    List<Cost> after = new ArrayList<>();
    List<Cost> loaded = new ArrayList<>();
    for (int i = 0; i < 2 * SCANS; i++) {
      after.add(scan(scan));
      loaded.add(scan(freshScan));
    }

    assertThat(maintain.rows().stream().sorted().toList())
        .isEqualTo(Arrays.stream(rows).sorted().toList());
    System.out.printf(
        "before  %s scan %s%nafter   %s scan %s%nfresh   %s scan %s%nROUTINE %s%n",
        report.get("before"),
        Cost.median(before),
        report.get("after"),
        Cost.median(after.subList(SCANS, 2 * SCANS)),
        baseline.set("dry-run", "true").run("ROUTINE").get("before"),
        Cost.median(loaded.subList(SCANS, 2 * SCANS)),
        routine);
  }

  private static String row(int id, Random random) {
    return id + ",r" + id % 7 + ",n" + Long.toHexString(random.nextLong());
  }

  private static MaintainFlow load(Path folder, String[] rows) {
    MaintainFlow flow = new MaintainFlow(folder);
    flow.create(PutFlow.BY_ID);
    flow.append(rows);
    return flow;
  }

  private static TestRunner scanner(Path folder) {
    TestRunner runner = TestRunners.newTestRunner(ScanIceberg.class);
    Runners.register(runner, new Warehouse(folder));
    runner.setProperty("table-name", "orders");
    runner.setProperty("read-threads", "1");
    return runner;
  }

  private static Cost scan(TestRunner runner) {
    runner.clearTransferState();
    runner.enqueue("");
    Cost cost =
        Cost.of(
            () -> {
              runner.run(1, false, true);
              while (runner.getFlowFilesForRelationship("original").isEmpty()) {
                runner.assertTransferCount("failure", 0);
                runner.run(1, false, false);
              }
            });
    runner.run(0, true, false);
    assertThat(
            runner.getFlowFilesForRelationship("success").stream()
                .mapToInt(f -> Integer.parseInt(f.getAttribute("record.count")))
                .sum())
        .isEqualTo(ROWS);
    return cost;
  }

  /** Milliseconds on the clock, and of this whole process's CPU. */
  private record Cost(long wall, long cpu) {
    static Cost of(Runnable work) {
      long start = System.nanoTime();
      Duration cpu = cpuSoFar();
      work.run();
      return new Cost((System.nanoTime() - start) / 1_000_000, cpuSoFar().minus(cpu).toMillis());
    }

    static Cost median(List<Cost> costs) {
      return new Cost(
          costs.stream().mapToLong(Cost::wall).sorted().toArray()[costs.size() / 2],
          costs.stream().mapToLong(Cost::cpu).sorted().toArray()[costs.size() / 2]);
    }

    private static Duration cpuSoFar() {
      return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
  }
}
