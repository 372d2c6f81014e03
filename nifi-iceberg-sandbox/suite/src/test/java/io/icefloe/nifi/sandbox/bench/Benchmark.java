package io.icefloe.nifi.sandbox.bench;

import java.io.IOException;
import java.io.PrintStream;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import java.util.TimeZone;
import org.apache.iceberg.Table;

/** Races the processors against a straightforward connector; see docs/performance.md. */
public final class Benchmark {
  static final int FILES = 8;

  private static final int LINEITEM_ROWS = 300_000;
  private static final int WIDE_ROWS = 60_000;
  private static final int EVENT_ROWS = 100_000;

  private Benchmark() {}

  public static void main(String[] arguments) throws Exception {
    Options options;
    try {
      options = Options.parse(arguments);
    } catch (IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(2);
      return;
    }
    // DuckDB writes the text input in UTC, and NiFi's readers take the JVM's zone.
    TimeZone.setDefault(TimeZone.getTimeZone(ZoneOffset.UTC));
    run(options, System.out);
  }

  static void run(Options options, PrintStream out) throws Exception {
    try (Bench bench = new Bench(options, out)) {
      for (String table : options.tables()) {
        if (options.warmUp() > 0) {
          run(bench.rehearsal(), table);
        }
        run(bench, table);
      }
      if (options.warmUp() > 0) {
        runEvents(bench.rehearsal());
      }
      runEvents(bench);
      if (options.cases().contains("upsert")) {
        new UpsertCase(bench).run();
      }
      if (options.cases().contains("compact")) {
        new CompactionCase(bench).run();
      }
      if (options.cases().contains("latency")) {
        bench.spark.close();
        try (LatencyCase latency = new LatencyCase(bench)) {
          latency.run();
        }
      }
      if (options.cases().contains("cluster")) {
        bench.spark.close();
        new ClusterCase(bench, workload(options, "wide", 10), workload(options, "lineitem", 10))
            .run();
      }
    }
  }

  private static void run(Bench bench, String table) throws Exception {
    List<String> names = new ArrayList<>(bench.options.cases());
    names.removeAll(Options.OWN_TABLES);
    if (names.isEmpty()) {
      return;
    }
    Workload workload = workload(bench.options, table, 1);
    Table source = fill(bench, workload);
    for (String name : names) {
      run(name, new ScanCases(bench, workload, source), new PutCases(bench, workload, source));
    }
  }

  private static void runEvents(Bench bench) throws Exception {
    if (bench.options.cases().contains("nested")) {
      Workload events = Workload.events(bench.options.scaled(EVENT_ROWS));
      Table source = fill(bench, events);
      new PutCases(bench, events, source).nestedJson("nested, put from JSON");
      new ScanCases(bench, events, source).nestedAvro("nested, scan to Avro");
    }
    if (bench.options.cases().contains("debezium")) {
      new DebeziumCase(bench).run();
    }
  }

  private static void run(String name, ScanCases scan, PutCases put) throws Exception {
    String title = name + ", " + scan.workload().name();
    switch (name) {
      case "scan" -> scan.builtInAvro(title);
      case "scan-csv" -> scan.builtIn(title, Format.CSV);
      case "scan-json" -> scan.builtIn(title, Format.JSON);
      case "scan-parquet" -> scan.builtIn(title, Format.PARQUET);
      case "load-csv" -> put.builtInText(title, Format.CSV);
      case "load-json" -> put.builtInText(title, Format.JSON);
      case "load-parquet" -> put.builtInParquet(title);
      case "scan-writer" -> scan.recordWriter(title);
      case "scan-deletes" -> scan.equalityDeletes(title);
      case "scan-key" -> scan.splitKey(title);
      case "scan-threads" -> scan.twoThreads(title);
      case "put" -> put.builtInAvro(title);
      case "put-avro" -> put.recordReader(title, Format.AVRO);
      case "put-json" -> put.recordReader(title, Format.JSON);
      case "put-csv" -> put.recordReader(title, Format.CSV);
      case "put-small" -> put.smallFlowFiles(title);
      case "copy" -> put.copy(title);
      case "tenfold" -> tenfold(scan.bench(), scan.workload().name());
      case "heap" -> heap(scan.bench(), scan.workload(), scan.table());
      default -> throw new IllegalArgumentException(name);
    }
  }

  /** The races of scan and put again, to set their times beside the smaller ones. */
  private static void tenfold(Bench bench, String table) throws Exception {
    Workload workload = workload(bench.options, table, 10);
    Table source = fill(bench, workload);
    ScanCases scan = new ScanCases(bench, workload, source);
    scan.builtInAvro("scan, 10 x " + table);
    scan.twoThreads("scan-threads, 10 x " + table);
    new PutCases(bench, workload, source).builtInAvro("put, 10 x " + table);
    bench.report.growth("scan, " + table, "scan, 10 x " + table);
    bench.report.growth("put, " + table, "put, 10 x " + table);
  }

  private static void heap(Bench bench, Workload workload, Table table) throws Exception {
    new HeapCase(bench, workload, table).run("heap, " + workload.name());
    Workload larger = workload(bench.options, workload.name(), 10);
    new HeapCase(bench, larger, fill(bench, larger)).run("heap, 10 x " + workload.name());
  }

  private static Table fill(Bench bench, Workload workload) throws IOException {
    return Tables.fill(bench.tables.empty(workload.schema()), workload, FILES);
  }

  private static Workload workload(Options options, String table, int times) {
    return table.equals("wide")
        ? Workload.wide(options.scaled(WIDE_ROWS) * times)
        : Workload.lineitem(options.scaled(LINEITEM_ROWS) * times);
  }
}
