package io.icefloe.nifi.sandbox.bench;

import com.google.common.collect.Streams;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.OutputFileFactory;
import org.apache.iceberg.io.TaskWriter;
import org.apache.iceberg.io.UnpartitionedWriter;

/** Makes the benchmark's tables, with Iceberg's own writers. */
final class Tables {
  static final Map<String, String> PROPERTIES =
      Map.of("format-version", "2", "write.parquet.compression-codec", "zstd");

  private final Warehouse warehouse;
  private int made;

  Tables(Warehouse warehouse) {
    this.warehouse = warehouse;
  }

  Table empty(Schema schema) {
    return warehouse.create("t" + made++, schema, PartitionSpec.unpartitioned(), PROPERTIES);
  }

  /** An empty table with the same columns and properties. */
  Table like(Table table) {
    Map<String, String> properties = new HashMap<>(PROPERTIES);
    properties.putAll(table.properties());
    return warehouse.create("t" + made++, table.schema(), table.spec(), properties);
  }

  /** Has a table write its new files into a lap's folder, so that they are deleted with it. */
  static Table writingTo(Path lap, Table table) {
    table.updateProperties().set("write.data.path", lap.resolve("data").toString()).commit();
    return table;
  }

  /** Another table over the same data files. */
  Table twin(Table table) throws IOException {
    Table twin = empty(table.schema());
    AppendFiles append = twin.newAppend();
    files(table).forEach(append::appendFile);
    append.commit();
    return twin;
  }

  /** Adds the rows in one commit, as that many files of equal length. */
  static Table fill(Table table, Workload workload, int files) throws IOException {
    AppendFiles append = table.newAppend();
    Iterator<Record> rows = workload.rows().iterator();
    while (rows.hasNext()) {
      TaskWriter<Record> writer = writer(table);
      for (int i = 0; i <= (workload.count() - 1) / files && rows.hasNext(); i++) {
        writer.write(rows.next());
      }
      Arrays.stream(writer.dataFiles()).forEach(append::appendFile);
    }
    append.commit();
    return table;
  }

  /** Deletes by the first column: each file has keys from all over the table. */
  static void deleteByEquality(Table table, int files, int keysPerFile, long greatestKey)
      throws IOException {
    Schema key = new Schema(table.schema().columns().get(0));
    int[] ids = {key.columns().get(0).fieldId()};
    GenericAppenderFactory writers =
        new GenericAppenderFactory(table.schema(), table.spec(), ids, key, null).setAll(PROPERTIES);
    OutputFileFactory names = OutputFileFactory.builderFor(table, 0, 0).build();
    Random random = new Random(1);
    RowDelta delta = table.newRowDelta();
    for (int file = 0; file < files; file++) {
      EqualityDeleteWriter<Record> writer =
          writers.newEqDeleteWriter(names.newOutputFile(), FileFormat.PARQUET, null);
      try (writer) {
        random.longs(keysPerFile, 0, greatestKey).forEach(k -> writer.write(Warehouse.row(key, k)));
      }
      delta.addDeletes(writer.toDeleteFile());
    }
    delta.commit();
  }

  static TaskWriter<Record> writer(Table table) {
    return new UnpartitionedWriter<>(
        table.spec(),
        FileFormat.PARQUET,
        new GenericAppenderFactory(table.schema(), table.spec()).setAll(table.properties()),
        OutputFileFactory.builderFor(table, 0, 0).build(),
        table.io(),
        TableProperties.WRITE_TARGET_FILE_SIZE_BYTES_DEFAULT);
  }

  static List<DataFile> files(Table table) throws IOException {
    table.refresh();
    try (CloseableIterable<FileScanTask> tasks = table.newScan().planFiles()) {
      return Streams.stream(tasks).map(FileScanTask::file).toList();
    }
  }

  static String name(Table table) {
    return StringUtils.substringAfterLast(table.name(), '.');
  }
}
