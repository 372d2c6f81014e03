package io.icefloe.nifi.sandbox.bench;

import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;

/**
 * The heap that the bundle holds, with the table's own row groups and with small ones. The first
 * grow with these tables; the second stop growing, as those of a large table do at 128 MB.
 */
record HeapCase(Bench bench, Workload workload, Table table) {
  private static final int SMALL_GROUP_BYTES = 2 << 20;
  private static final int MILLIS_BETWEEN_COLLECTIONS = 20;

  void run(String title) throws Exception {
    PutCases source = new PutCases(bench, workload, table);
    List<Path> input = List.of(source.avro());
    Table small = bench.tables.like(table);
    small
        .updateProperties()
        .set(TableProperties.PARQUET_ROW_GROUP_SIZE_BYTES, String.valueOf(SMALL_GROUP_BYTES))
        .commit();
    Path folder = Files.createTempDirectory(bench.folder, "fill");
    bench.writer(small, folder).start().send(Rig.Output.of(input));

    Digest scanned = Digest.ofAvro(input);
    Digest stored = bench.stored(table).call();
    for (Table layout : List.of(table, small)) {
      double scan = held(new ScanCases(bench, workload, layout).ours(layout, rig -> rig), scanned);
      double put = held(new PutCases(bench, workload, layout).ours(input, rig -> rig), stored);
      int groups = Tables.files(layout).stream().mapToInt(f -> f.splitOffsets().size()).sum();
      bench.report.note(
          title,
          "%s row groups (%d): scan %.0f MB, put %.0f MB"
              .formatted(layout == small ? "2 MB" : "default", groups, scan, put));
    }
    // How much a format holds does not depend on the table, so the narrow one is enough.
    if (workload.name().equals("lineitem")) {
      for (Format format : List.of(Format.CSV, Format.JSON, Format.PARQUET)) {
        List<Path> content =
            List.of(bench.duck.copy(Duck.files(table), format, bench.folder.resolve("input")));
        double scan = held(new ScanCases(bench, workload, small).ours(format), stored);
        double put =
            held(
                new PutCases(bench, workload, small)
                    .ours(content, rig -> rig.set("content-format", format)),
                stored);
        bench.report.note(
            title,
            "2 MB row groups, as %s: scan %.0f MB, put %.0f MB".formatted(format, scan, put));
      }
    }
  }

  /** The most megabytes that were live during a lap, beyond those that are live after it. */
  private double held(Race.Contender contender, Digest rows) throws Exception {
    Race race = bench.race(bench.options.once()).expect(rows);
    double peak = race.add(Race.OURS, collecting(contender)).run().get(Race.OURS).heap();
    System.gc();
    return peak - ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1e6;
  }

  /** The meter sees the heap only at a collection, and a short lap may set off none. */
  private static Race.Contender collecting(Race.Contender contender) {
    return lap -> {
      Race.Job job = contender.prepare(lap);
      return () -> {
        ScheduledExecutorService collector = Executors.newSingleThreadScheduledExecutor();
        try {
          collector.scheduleWithFixedDelay(
              System::gc, 0, MILLIS_BETWEEN_COLLECTIONS, TimeUnit.MILLISECONDS);
          return job.run();
        } finally {
          collector.shutdown();
        }
      };
    };
  }
}
