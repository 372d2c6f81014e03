package io.icefloe.nifi.sandbox.bench;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.serialization.RecordReaderFactory;

/** The races of PutIceberg, each into a new table, with the rows of one source table. */
record PutCases(Bench bench, Workload workload, Table table) {
  private static final int SMALL_FLOWFILES = 200;
  private static final int SMALL_ROWS = 100;
  private static final String EVOLVING = "with Evolve";
  private static final String AS_TEXT = "bundle, as text";

  void builtInAvro(String title) throws Exception {
    List<Path> input = List.of(avro());
    Race race = toSource().add(Race.BASELINE, baseline(input, Format.AVRO));
    race.add(Race.OURS, ours(input, rig -> rig));
    bench.report.add(title, race.run()).beatsBaseline(workload.name().equals("wide") ? 2 : 3);
  }

  void recordReader(String title, Format format) throws Exception {
    Path input =
        format == Format.AVRO
            ? avro()
            : bench.duck.export(table, format, bench.folder.resolve("input"));
    Race race =
        toSource()
            .add(Race.BASELINE, baseline(List.of(input), format))
            .add(
                Race.OURS,
                ours(
                    List.of(input),
                    rig -> rig.set("record-reader", format.reader(table.schema()))));
    if (format == Format.CSV) {
      race.add(AS_TEXT, ours(List.of(input), rig -> rig.set("record-reader", Format.CSV_AS_TEXT)));
    }
    if (format != Format.AVRO) {
      race.add(Race.DUCKDB, duck(Duck.text(input, format, table.schema())));
      if (bench.options.spark()) {
        race.add(Race.SPARK, into((target, lap) -> bench.spark.load(input, format, target)::run));
      }
    }
    bench
        .report
        .add(title, race.run())
        .beatsBaseline(format == Format.CSV ? 1 : 1.25)
        .beside(AS_TEXT, Race.DUCKDB, Race.SPARK);
  }

  /** The input is the same as for NiFi's readers. */
  void builtInText(String title, Format format) throws Exception {
    List<Path> input = List.of(bench.duck.export(table, format, bench.folder.resolve("input")));
    ScanCases.Setup builtIn = rig -> rig.set("content-format", format).set("csv-null", "NULL");
    Race race =
        toSource()
            .add(Race.OURS, ours(input, builtIn))
            .add(
                EVOLVING,
                ours(
                    input,
                    rig ->
                        builtIn
                            .apply(rig)
                            .set("create-table", true)
                            .set("unmatched-field-behavior", "EVOLVE")))
            .add(Race.DUCKDB, duck(Duck.text(input.get(0), format, table.schema())));
    bench.report.add(title, race.run()).within(1.5, Race.DUCKDB).within(EVOLVING, 1.3, Race.OURS);
  }

  void builtInParquet(String title) throws Exception {
    Path input = bench.folder.resolve("input");
    String file = bench.duck.copy(Duck.files(table), input);
    Race race =
        toSource()
            .add(Race.OURS, ours(List.of(input), rig -> rig.set("content-format", Format.PARQUET)))
            .add(Race.DUCKDB, duck(file));
    bench.report.add(title, race.run()).within(1, Race.DUCKDB);
  }

  void nestedJson(String title) throws Exception {
    List<Path> input =
        List.of(bench.duck.export(table, Format.JSON, bench.folder.resolve("input")));
    Race race =
        toSource()
            .add(Race.BASELINE, baseline(input, Format.JSON))
            .add(Race.OURS, ours(input, rig -> rig.set("content-format", Format.JSON)));
    bench.report.add(title, race.run()).beatsBaseline(3);
  }

  void smallFlowFiles(String title) throws Exception {
    List<Path> input = new ArrayList<>();
    try (DataFileStream<Object> rows =
        new DataFileStream<>(Files.newInputStream(avro()), new GenericDatumReader<>())) {
      while (input.size() < SMALL_FLOWFILES && rows.hasNext()) {
        Path file = Files.createTempFile(bench.folder, "small", "");
        try (DataFileWriter<Object> out = new DataFileWriter<>(new GenericDatumWriter<>())) {
          out.create(rows.getSchema(), file.toFile());
          for (int i = 0; i < SMALL_ROWS && rows.hasNext(); i++) {
            out.append(rows.next());
          }
        }
        input.add(file);
      }
    }
    Race race = bench.race().add(Race.BASELINE, baseline(input, Format.AVRO));
    bench.report.add(title, race.add(Race.OURS, ours(input, rig -> rig)).run()).beatsBaseline(10);
  }

  void copy(String title) throws Exception {
    RecordReaderFactory reader = reader(Format.AVRO);
    Race race =
        toSource()
            .add(
                Race.BASELINE,
                into(
                    (target, lap) ->
                        () -> {
                          Path rows = bench.baselineScan(table, Expressions.alwaysTrue(), lap);
                          Baseline.put(target, rows, reader, bench.log);
                        }))
            .add(
                Race.OURS,
                into(
                    (target, lap) -> {
                      Rig scan = bench.scanner(table, lap).start();
                      Rig put = bench.writer(target, lap).start();
                      return () -> put.send(scan.trigger());
                    }))
            .add(Race.DUCKDB, duck(Duck.files(table)));
    if (bench.options.spark()) {
      race.add(Race.SPARK, into((target, lap) -> bench.spark.copy(table, target)::run));
    }
    bench.report.add(title, race.run()).beatsBaseline(3).beside(Race.DUCKDB, Race.SPARK);
  }

  Race.Contender ours(List<Path> input, ScanCases.Setup setup) {
    return into(
        (target, lap) -> {
          Rig rig = setup.apply(bench.writer(target, lap)).start();
          return () -> rig.send(Rig.Output.of(input));
        });
  }

  /** The table as NiFi's Avro writer spells it. */
  Path avro() throws Exception {
    Path file = bench.folder.resolve(Tables.name(table) + ".avro");
    return Files.exists(file)
        ? file
        : Files.move(bench.baselineScan(table, Expressions.alwaysTrue(), bench.folder), file);
  }

  Race toSource() throws Exception {
    return bench.race().expect(bench.stored(table).call());
  }

  private Race.Contender baseline(List<Path> input, Format format) throws InitializationException {
    RecordReaderFactory reader = reader(format);
    return into(
        (target, lap) ->
            () -> {
              for (Path flowFile : input) {
                Baseline.put(target, flowFile, reader, bench.log);
              }
            });
  }

  private RecordReaderFactory reader(Format format) throws InitializationException {
    return (RecordReaderFactory) format.reader(table.schema()).enable();
  }

  private Race.Contender duck(String relation) {
    return lap ->
        () -> {
          String written = bench.duck.copy(relation, lap.resolve("rows.parquet"));
          return () -> bench.duck.digest(written);
        };
  }

  private Race.Contender into(Filler filler) {
    return lap -> {
      Table target = Tables.writingTo(lap, bench.tables.like(table));
      Work work = filler.prepare(target, lap);
      return () -> {
        work.run();
        return bench.stored(target);
      };
    };
  }

  private interface Filler {
    Work prepare(Table target, Path lap) throws Exception;
  }

  private interface Work {
    void run() throws Exception;
  }
}
