package io.icefloe.nifi.sandbox.bench;

import com.google.common.base.Preconditions;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.OutputFileFactory;

/** The compaction of many small files of {@code lineitem}, each with a position delete file. */
record CompactionCase(Bench bench) {
  private static final int FILES = 1000;
  private static final int ROWS_A_FILE = 1000;

  /** Every row in this many is deleted. */
  private static final int STRIDE = 20;

  void run() throws Exception {
    int files = Math.max(10, (int) (FILES * bench.options.size()));
    Workload workload = Workload.lineitem(files * ROWS_A_FILE);
    Table base = Tables.fill(bench.tables.empty(workload.schema()), workload, files);
    List<DeleteFile> deletes = new ArrayList<>();
    for (DataFile file : Tables.files(base)) {
      deletes.add(deleteFrom(base, file));
    }
    Race race = bench.race().expect(Digest.ofTable(withDeletes(base, deletes)));
    race.add(
        Race.OURS,
        lap -> {
          Table target = Tables.writingTo(lap, withDeletes(base, deletes));
          Rig rig = bench.maintainer(target, lap).set("operation", "COMPACT").start();
          return () -> {
            rig.trigger();
            return () -> compacted(target);
          };
        });
    if (bench.options.spark()) {
      race.add(
          Race.SPARK,
          lap -> {
            Table target = Tables.writingTo(lap, withDeletes(base, deletes));
            Runnable compact = bench.spark.compact(target);
            return () -> {
              compact.run();
              return () -> compacted(target);
            };
          });
    }
    bench
        .report
        .add("compact, %,d files".formatted(files), race.run())
        .beats(Race.OURS, 2, Race.SPARK);
  }

  private static Digest compacted(Table table) throws IOException {
    Preconditions.checkState(Tables.files(table).size() == 1, "The table is not compacted");
    return Digest.ofTable(table);
  }

  private Table withDeletes(Table base, List<DeleteFile> deletes) throws IOException {
    Table twin = bench.tables.twin(base);
    RowDelta delta = twin.newRowDelta();
    deletes.forEach(delta::addDeletes);
    delta.commit();
    return twin;
  }

  /** Full bounds on the path tell a reader which data file the deletes are for. */
  private static DeleteFile deleteFrom(Table table, DataFile file) throws IOException {
    PositionDeleteWriter<Record> writer =
        new GenericAppenderFactory(table.schema(), table.spec())
            .setAll(Tables.PROPERTIES)
            .set("write.metadata.metrics.default", "full")
            .newPosDeleteWriter(
                OutputFileFactory.builderFor(table, 0, 0).build().newOutputFile(),
                FileFormat.PARQUET,
                null);
    try (writer) {
      for (long position = 0; position < file.recordCount(); position += STRIDE) {
        writer.write(PositionDelete.<Record>create().set(file.path(), position, null));
      }
    }
    return writer.toDeleteFile();
  }
}
