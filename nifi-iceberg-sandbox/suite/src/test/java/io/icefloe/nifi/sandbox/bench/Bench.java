package io.icefloe.nifi.sandbox.bench;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.concurrent.Callable;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expression;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockComponentLog;

/** What all cases share: a warehouse, the other engines and the report. */
final class Bench implements AutoCloseable {
  final Options options;
  final Report report;
  final Path folder = Scratch.folder("benchmark");
  final Warehouse warehouse = new Warehouse(folder.resolve("warehouse"));
  final Tables tables = new Tables(warehouse);
  final Duck duck = new Duck();
  final ComponentLog log = new MockComponentLog("baseline", "baseline");
  final SparkRival spark = new SparkRival(warehouse);

  private final AvroRecordSetWriter avroWriter = Format.AVRO_WRITER.enable();

  Bench(Options options, PrintStream out) throws SQLException, InitializationException {
    this.options = options;
    this.report = new Report(out);
  }

  Race race() {
    return new Race(options, folder);
  }

  Rig scanner(Table table, Path lap) {
    return new Rig(ScanIceberg.class, warehouse, table, lap).set("read-threads", 1);
  }

  Rig writer(Table table, Path lap) {
    return new Rig(PutIceberg.class, warehouse, table, lap);
  }

  Path baselineScan(Table table, Expression filter, Path lap) throws Exception {
    return Baseline.scan(table, filter, avroWriter, log, Files.createTempFile(lap, "rows", ""));
  }

  Callable<Digest> stored(Table table) {
    return () -> duck.digest(Duck.files(table));
  }

  @Override
  public void close() throws IOException, SQLException {
    try (duck;
        spark) {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }
}
