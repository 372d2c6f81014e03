package io.icefloe.nifi.sandbox.bench;

import com.google.common.base.Preconditions;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableSortedMultiset;
import com.google.common.math.Quantiles;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.catalog.S3StorageService;
import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.MaintainIceberg;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.sandbox.Metastore;
import io.icefloe.nifi.sandbox.MockFlow;
import io.icefloe.nifi.sandbox.S3Server;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.spark.Spark;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/**
 * Small work on S3 under a metastore, where the time goes to round trips. It counts the store's
 * requests, and delays each.
 */
final class LatencyCase implements AutoCloseable {
  private static final Duration DELAY = Duration.ofMillis(30);
  private static final int FILES = 200;
  private static final int APPENDS = 201;
  private static final int FRAGMENTS = 600;
  private static final String LINE = "%-24s %7s %7s  %s";

  private final Bench bench;
  private final S3Server s3;
  private final Metastore metastore;
  private final SlowLink link;
  private final List<TestRunner> running = new ArrayList<>();

  LatencyCase(Bench bench) throws IOException {
    this.bench = bench;
    s3 = new S3Server(Scratch.folder("s3")).start();
    metastore = new Metastore(Scratch.folder("metastore")).start();
    link = new SlowLink(s3.port());
  }

  void run() {
    appends();
    fragments();
    TestRunner put = writer("files", "table-property.commit.manifest-merge.enabled", "false");
    IntStream.range(0, FILES).forEach(id -> send(put, id, Map.of()));
    TestRunner scan = runner(ScanIceberg.class, "files");
    TestRunner list = runner(ListIcebergSplits.class, "files");
    delayed("plan " + FILES + " manifests", Race.OURS, () -> trigger(list));
    // The scans should measure the data files, so their manifests become one.
    trigger(runner(MaintainIceberg.class, "files", "operation", "REWRITE_MANIFESTS"));
    delayed(
        "scan " + FILES + " files",
        Race.OURS,
        () -> {
          int rows =
              trigger(scan).stream()
                  .mapToInt(split -> Integer.parseInt(split.getAttribute("record.count")))
                  .sum();
          Preconditions.checkState(rows == FILES, "The scan gave %s rows", rows);
        });
    if (bench.options.spark()) {
      spark();
    }
    TestRunner expiry =
        runner(
            MaintainIceberg.class,
            "files",
            "operation",
            "EXPIRE_SNAPSHOTS",
            "max-snapshot-age",
            "0 sec");
    note("expire " + FILES + " snapshots", "requests", requests(() -> trigger(expiry)), "");
  }

  private void appends() {
    TestRunner put = writer("appends");
    send(put, 0, Map.of());
    int[] each =
        IntStream.range(1, APPENDS).map(id -> requests(() -> send(put, id, Map.of()))).toArray();
    // Each hundredth append merges the manifests of those before it, as in any engine.
    double mean = Arrays.stream(each).average().orElseThrow();
    note(
        "small append",
        "mean requests",
        "%.2f".formatted(mean),
        Report.verdict("<= 10", mean <= 10));
    note(
        "small append", "requests: appends", ImmutableSortedMultiset.copyOf(Ints.asList(each)), "");
    time("small append", Race.OURS, () -> send(put, 0, Map.of()));
  }

  private void fragments() {
    int count = bench.options.scaled(FRAGMENTS);
    TestRunner put = writer("fragments", "batch-by", "FRAGMENTS");
    send(put, -1, PutFlow.fragmentAttributes("first", 0, 1));
    int[] each =
        IntStream.range(0, count)
            .map(
                index ->
                    requests(
                        () -> send(put, index, PutFlow.fragmentAttributes("group", index, count))))
            .toArray();
    int most = Arrays.stream(each, 0, count - 1).max().orElseThrow();
    note("fragment of " + count, "most requests", most, Report.verdict("<= 8", most <= 8));
    note(
        "fragment of " + count,
        "mean requests",
        "%.2f".formatted(Arrays.stream(each, 0, count - 1).average().orElseThrow()),
        "");
    Preconditions.checkState(
        put.getFlowFilesForRelationship("success").size() == 1 && each[count - 1] > count,
        "The fragments were not committed as a group");
    note("commit of " + count + " fragments", "requests", each[count - 1], "");
  }

  private void spark() {
    try (Spark spark = new Spark(Scratch.folder("spark"), metastore)) {
      Map.of(
              "", "org.apache.iceberg.spark.SparkCatalog",
              ".uri", metastore.uri(),
              ".cache-enabled", "false",
              ".io-impl", "org.apache.iceberg.aws.s3.S3FileIO",
              ".s3.endpoint", link.endpoint(),
              ".s3.path-style-access", "true",
              ".client.region", "us-east-1",
              ".s3.access-key-id", S3Server.KEY_ID,
              ".s3.secret-access-key", S3Server.SECRET)
          .forEach((key, value) -> spark.sql("SET `spark.sql.catalog.lake%s` = %s", key, value));
      spark.sql("SET `spark.sql.iceberg.aggregate-push-down.enabled` = false");
      time(
          "small append",
          Race.SPARK,
          () -> spark.sql("INSERT INTO lake.latency.appends VALUES (1)"));
      // The snapshot before the manifests were merged still has one for each file.
      String unmerged =
          spark
              .sql("SELECT parent_id FROM lake.latency.files.snapshots WHERE operation = 'replace'")
              .get(0)
              .replaceAll("\\D", "");
      time(
          "plan " + FILES + " manifests",
          Race.SPARK,
          () ->
              spark.sql(
                  "SELECT id FROM lake.latency.files VERSION AS OF %s WHERE id < 0", unmerged));
      time(
          "scan " + FILES + " files",
          Race.SPARK,
          () ->
              Preconditions.checkState(
                  spark
                      .sql("SELECT count(id) AS n FROM lake.latency.files")
                      .equals(List.of("{\"n\":" + FILES + "}"))));
    }
  }

  private void delayed(String title, String contender, Runnable work) {
    double ratio = time(title, contender, work);
    note(
        title, "delayed / not", "%.2f".formatted(ratio), Report.verdict("<= 2.0 wall", ratio <= 2));
  }

  /**
   * Notes the median wall times without and with the delay, and returns how many times longer the
   * second is.
   */
  private double time(String title, String contender, Runnable work) {
    Stopwatch warmUp = Stopwatch.createStarted();
    do {
      work.run();
    } while (warmUp.elapsed().toMillis() < bench.options.warmUp() * 3000);
    double[][] seconds = new double[2][bench.options.rounds()];
    for (int round = 0; round < bench.options.rounds(); round++) {
      for (int slow = 0; slow < 2; slow++) {
        link.delay = DELAY.multipliedBy(slow);
        Stopwatch lap = Stopwatch.createStarted();
        work.run();
        seconds[slow][round] = lap.elapsed().toNanos() / 1e9;
      }
    }
    link.delay = Duration.ZERO;
    double direct = Quantiles.median().compute(seconds[0]);
    double delayed = Quantiles.median().compute(seconds[1]);
    bench.report.note(
        "latency, " + title,
        "%s: %.2f s, %.2f s delayed, %d requests"
            .formatted(contender, direct, delayed, requests(work)));
    return delayed / direct;
  }

  private void note(String title, String figure, Object value, String verdict) {
    bench.report.note("latency, " + title, LINE.formatted(figure, "", value, verdict));
  }

  private int requests(Runnable work) {
    int before = link.requests.get();
    work.run();
    return link.requests.get() - before;
  }

  private TestRunner writer(String table, String... properties) {
    TestRunner runner = configured(PutIceberg.class, table, properties);
    Runners.enable(runner, "record-reader", new JsonTreeReader());
    runner.setProperty("create-table", "true");
    runner.run(0, false, true);
    return runner;
  }

  private TestRunner runner(Class<? extends Processor> type, String table, String... properties) {
    TestRunner runner = configured(type, table, properties);
    runner.run(0, false, true);
    return runner;
  }

  private TestRunner configured(
      Class<? extends Processor> type, String table, String... properties) {
    TestRunner runner = TestRunners.newTestRunner(type);
    Runners.enable(
        runner,
        "s3",
        new S3StorageService(),
        Map.of(
            "s3-endpoint",
            link.endpoint(),
            "s3-path-style-access",
            "true",
            "s3-access-key-id",
            S3Server.KEY_ID,
            "s3-secret-access-key",
            S3Server.SECRET));
    Runners.enable(
        runner,
        Runners.SERVICE_ID,
        new HiveCatalogService(),
        Map.of(
            "hive-metastore-uri",
            metastore.uri(),
            "warehouse-location",
            S3Server.BUCKET + "/tables",
            "storage-service",
            "s3"));
    Map.of(
            "catalog-service",
            Runners.SERVICE_ID,
            "catalog-namespace",
            "latency",
            "table-name",
            table)
        .forEach(runner::setProperty);
    for (int i = 0; i < properties.length; i += 2) {
      runner.setProperty(properties[i], properties[i + 1]);
    }
    running.add(runner);
    return runner;
  }

  private static void send(TestRunner put, int id, Map<String, String> attributes) {
    put.enqueue("{\"id\":" + id + "}", attributes);
    finish(put);
  }

  private static List<MockFlowFile> trigger(TestRunner runner) {
    runner.enqueue("");
    return finish(runner);
  }

  private static List<MockFlowFile> finish(TestRunner runner) {
    runner.clearTransferState();
    runner.run(1, false, false);
    return MockFlow.succeeded(runner);
  }

  @Override
  public void close() throws IOException {
    try (s3;
        metastore;
        link) {
      for (TestRunner runner : running) {
        runner.run(0, true, false);
        runner.disableControllerService(runner.getControllerService(Runners.SERVICE_ID));
      }
    }
  }
}
