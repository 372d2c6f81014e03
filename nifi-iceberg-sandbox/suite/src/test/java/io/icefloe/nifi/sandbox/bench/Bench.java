package io.icefloe.nifi.sandbox.bench;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.icefloe.nifi.processors.MaintainIceberg;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockComponentLog;

/** What all cases share: a warehouse, the other engines and the report. */
final class Bench implements AutoCloseable {
  final Options options;
  final Report report;
  final Path folder;
  final Warehouse warehouse;
  final Tables tables;
  final Duck duck;
  final SparkRival spark;
  final ComponentLog log = new MockComponentLog("baseline", "baseline");

  private final List<Runnable> running = new ArrayList<>();
  private final AvroRecordSetWriter avroWriter = Format.AVRO_WRITER.enable();

  Bench(Options options, PrintStream out) throws SQLException, InitializationException {
    this.options = options;
    this.report = new Report(out);
    this.folder = Scratch.folder("benchmark");
    this.warehouse = new Warehouse(folder.resolve("warehouse"));
    this.tables = new Tables(warehouse);
    this.duck = new Duck();
    this.spark = new SparkRival(warehouse);
  }

  private Bench(Options options, Bench shared) throws InitializationException {
    this.options = options;
    this.report = new Report(new PrintStream(OutputStream.nullOutputStream()));
    this.folder = shared.folder;
    this.warehouse = shared.warehouse;
    this.tables = shared.tables;
    this.duck = shared.duck;
    this.spark = shared.spark;
  }

  /**
   * The same contenders on small tables, without a report. Code that runs once per file or commit
   * needs hundreds of laps before the compiler is done with it.
   */
  Bench rehearsal() throws InitializationException {
    return new Bench(options.rehearsal(), this);
  }

  Race race() {
    return race(options);
  }

  Race race(Options laps) {
    return new Race(laps, folder, this::stopRunning);
  }

  Rig scanner(Table table, Path lap) {
    return rig(ScanIceberg.class, table, lap).set("read-threads", 1);
  }

  Rig writer(Table table, Path lap) {
    return rig(PutIceberg.class, table, lap);
  }

  Rig maintainer(Table table, Path lap) {
    return rig(MaintainIceberg.class, table, lap);
  }

  private Rig rig(Class<? extends Processor> type, Table table, Path lap) {
    Rig rig = new Rig(type, warehouse, table, lap);
    stopAfterLap(rig::stop);
    return rig;
  }

  void stopAfterLap(Runnable stop) {
    running.add(stop);
  }

  private void stopRunning() {
    running.forEach(Runnable::run);
    running.clear();
  }

  Path baselineScan(Table table, Expression filter, Path lap) throws Exception {
    return Baseline.scan(table, filter, avroWriter, log, Files.createTempFile(lap, "rows", ""));
  }

  Callable<Digest> stored(Table table) {
    return () -> duck.digest(Duck.files(table));
  }

  /** Prints the ratios, also when a later race has failed. */
  @Override
  public void close() throws IOException, SQLException {
    report.finish();
    try (duck;
        spark) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
