package io.icefloe.nifi.sandbox.bench;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** The races of ScanIceberg on one table. Every contender that writes Avro, writes it plain. */
record ScanCases(Bench bench, Workload workload, Table table) {
  private static final int DELETE_FILES = 200;
  private static final int RANGES = 8;

  void builtInAvro(String title) throws Exception {
    String files = Duck.files(table);
    Race race =
        againstBaseline(table, rig -> rig)
            .add(
                Race.DUCKDB,
                lap ->
                    () -> {
                      long rows = bench.duck.read(files);
                      return () -> new Digest(rows, null);
                    });
    bench
        .report
        .add(title, withSpark(race, table).run())
        .beatsBaseline(6)
        .within(3, Race.DUCKDB)
        .beside(Race.SPARK);
  }

  /** DuckDB judges both outputs, which it reads with the table's types. */
  void builtIn(String title, Format format) throws Exception {
    String files = Duck.files(table);

    Scan duck = lap -> () -> List.of(bench.duck.copy(files, format, lap.resolve("rows")));
    Race race =
        bench
            .race()
            .expect(bench.stored(table).call())
            .add(Race.OURS, ours(format))
            .add(Race.DUCKDB, written(duck, format));
    bench.report.add(title, race.run()).within(1.5, Race.DUCKDB);
  }

  void nestedAvro(String title) throws Exception {
    bench.report.add(title, againstBaseline(table, rig -> rig).run()).beatsBaseline(4);
  }

  Race.Contender ours(Format format) {
    return written(scan(table, rig -> rig.set("output-format", format)), format);
  }

  private Race.Contender written(Scan scan, Format format) {
    return lap -> {
      Callable<List<Path>> job = scan.prepare(lap);
      return () -> {
        List<Path> files = job.call();
        return () -> bench.duck.digest(Duck.relation(files, format, table.schema(), ""));
      };
    };
  }

  void recordWriter(String title) throws Exception {
    Race race = againstBaseline(table, rig -> rig.set("record-writer", Format.AVRO_WRITER));
    bench.report.add(title, race.run()).beatsBaseline(1.2);
  }

  void equalityDeletes(String title) throws Exception {
    Table deleted = bench.tables.twin(table);
    String key = table.schema().columns().get(0).name();
    long greatest =
        Long.parseLong(bench.duck.row("SELECT max(" + key + ") FROM " + Duck.files(table)).get(0));
    Tables.deleteByEquality(
        deleted,
        Math.min(DELETE_FILES, workload.count() / 20),
        Math.max(1, workload.count() / 3000),
        greatest);
    Race race = withSpark(againstBaseline(deleted, rig -> rig), deleted);
    bench.report.add(title, race.run()).beatsBaseline(8).beside(Race.SPARK);
  }

  void splitKey(String title) throws Exception {
    Race race =
        bench
            .race()
            .add(Race.BASELINE, apart(lap -> () -> scanPerRange(lap)))
            .add(
                Race.OURS,
                apart(
                    scan(
                        table,
                        rig -> rig.set("split-key", workload.spread()).set("split-count", RANGES))))
            .add("no key", ours(table, rig -> rig));
    bench.report.add(title, race.run()).beatsBaseline(5).within(1.3, "no key");
  }

  void twoThreads(String title) throws Exception {
    long file =
        Tables.files(table).stream().mapToLong(DataFile::fileSizeInBytes).max().orElseThrow();
    Race race =
        bench
            .race()
            .add("one thread", ours(table, rig -> rig.set("split-size", file + " B")))
            .add(
                Race.OURS,
                ours(table, rig -> rig.set("split-size", file + " B").set("read-threads", 2)));
    bench.report.add(title, race.run()).soonerThan("one thread", 1.7);
  }

  Race.Contender ours(Table source, Setup setup) {
    return lap -> {
      Callable<List<Path>> job = scan(source, setup).prepare(lap);
      return () -> avro(job.call());
    };
  }

  private Scan scan(Table source, Setup setup) {
    return lap -> {
      Rig rig = setup.apply(bench.scanner(source, lap)).start();
      return () -> rig.trigger().stream().map(Rig.Output::content).toList();
    };
  }

  /** A scan that must also keep the ranges of the key apart. */
  private Race.Contender apart(Scan scan) {
    return lap -> {
      Callable<List<Path>> job = scan.prepare(lap);
      return () -> {
        List<Path> files = job.call();
        return () -> Digest.ofRanges(files, workload.spread(), RANGES);
      };
    };
  }

  private Race againstBaseline(Table source, Setup setup) {
    return bench
        .race()
        .add(
            Race.BASELINE,
            lap -> () -> avro(List.of(bench.baselineScan(source, Expressions.alwaysTrue(), lap))))
        .add(Race.OURS, ours(source, setup));
  }

  private Race withSpark(Race race, Table source) {
    return bench.options.spark() ? race.add(Race.SPARK, lap -> bench.spark.read(source)) : race;
  }

  private List<Path> scanPerRange(Path lap) throws Exception {
    List<Path> files = new ArrayList<>();
    long width = Workload.SPREAD / RANGES;
    for (int range = 0; range < RANGES; range++) {
      long end = range == RANGES - 1 ? Long.MAX_VALUE : (range + 1) * width;
      Expression filter =
          Expressions.and(
              Expressions.greaterThanOrEqual(workload.spread(), range * width),
              Expressions.lessThan(workload.spread(), end));
      files.add(bench.baselineScan(table, filter, lap));
    }
    return files;
  }

  private static Callable<Digest> avro(List<Path> files) {
    return () -> Digest.ofAvro(files);
  }

  private interface Scan {
    Callable<List<Path>> prepare(Path lap) throws Exception;
  }

  /** Sets the properties of a case. */
  interface Setup {
    Rig apply(Rig rig) throws Exception;
  }
}
