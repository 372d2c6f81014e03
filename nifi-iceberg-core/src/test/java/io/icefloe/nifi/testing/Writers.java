package io.icefloe.nifi.testing;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.scan.read.Projector;
import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.avro.Avro;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.orc.ORC;
import org.apache.iceberg.parquet.Parquet;

/** Writes data and delete files with Iceberg's own writers, as Spark and Flink do. */
public final class Writers {
  private final Table table;
  private final FileFormat format;

  public Writers(Table table, FileFormat format) {
    this.table = table;
    this.format = format;
  }

  /** A file in the partition of the first row. */
  public DataFile data(Iterable<Record> rows) {
    StructLike partition = table.spec().isPartitioned() ? partition(Iterables.get(rows, 0)) : null;
    OutputFile file = file();
    DataWriter<Record> writer =
        new DataWriter<>(
            StockIceberg.appender(file, format, table.schema(), table.properties()),
            format,
            file.location(),
            table.spec(),
            partition,
            null);
    UnaryOperator<Record> storable = StockIceberg.storable(format, table.schema());
    rows.forEach(row -> writer.write(storable.apply(row)));
    close(writer);
    return writer.toDataFile();
  }

  public DataFile append(List<Record> rows) {
    DataFile file = data(rows);
    table.newAppend().appendFile(file).commit();
    return file;
  }

  /** One delete file for any data files of one partition, with full path bounds. */
  public DeleteFile positions(Map<DataFile, List<Long>> positions) {
    DataFile first = positions.keySet().iterator().next();
    PositionDeleteWriter<Record> writer =
        positionWriter(table.specs().get(first.specId()), first.partition());
    Map<String, List<Long>> byPath = new TreeMap<>();
    positions.forEach((file, list) -> byPath.put(file.path().toString(), list));
    byPath.forEach(
        (path, list) ->
            list.stream()
                .sorted()
                .forEach(
                    pos -> {
                      PositionDelete<Record> delete = PositionDelete.create();
                      delete.set(0, path);
                      delete.set(1, pos);
                      writer.write(delete);
                    }));
    close(writer);
    return writer.toDeleteFile();
  }

  /** A delete file of whole rows or of keys, in the partition of the first of {@code rows}. */
  public DeleteFile equality(List<Record> rows, boolean wholeRows, String... keyColumns) {
    return equality(table.spec(), partition(rows.get(0)), rows, wholeRows, keyColumns);
  }

  public DeleteFile equality(
      PartitionSpec spec,
      StructLike partition,
      List<Record> rows,
      boolean wholeRows,
      String... keyColumns) {
    Schema schema = table.schema();
    Schema written = wholeRows ? schema : schema.select(keyColumns);
    int[] ids = Stream.of(keyColumns).mapToInt(name -> schema.findField(name).fieldId()).toArray();
    OutputFile file = file();
    EqualityDeleteWriter<Record> writer =
        new EqualityDeleteWriter<>(
            StockIceberg.appender(file, format, written, Map.of()),
            format,
            file.location(),
            spec,
            partition,
            null,
            null,
            ids);
    rows.stream()
        .map(Projector.of(schema, written))
        .map(StockIceberg.storable(format, written))
        .forEach(writer::write);
    close(writer);
    return writer.toDeleteFile();
  }

  public void commit(DeleteFile... deletes) {
    RowDelta delta = table.newRowDelta();
    Stream.of(deletes).forEach(delta::addDeletes);
    delta.commit();
  }

  /** Deletes the rows' keys and adds the rows, in one commit. */
  public void upsert(List<Record> rows, String... keyColumns) {
    table.newRowDelta().addDeletes(equality(rows, false, keyColumns)).addRows(data(rows)).commit();
  }

  private StructLike partition(Record row) {
    if (table.spec().isUnpartitioned()) {
      return null;
    }
    PartitionKey key = new PartitionKey(table.spec(), table.schema());
    key.partition(new InternalRecordWrapper(table.schema().asStruct()).wrap(row));
    return key;
  }

  @SuppressWarnings("deprecation")
  private PositionDeleteWriter<Record> positionWriter(PartitionSpec spec, StructLike partition) {
    MetricsConfig full =
        MetricsConfig.fromProperties(Map.of(TableProperties.DEFAULT_WRITE_METRICS_MODE, "full"));
    try {
      return switch (format) {
        case PARQUET ->
            Parquet.writeDeletes(file())
                .withSpec(spec)
                .withPartition(partition)
                .metricsConfig(full)
                .buildPositionWriter();
        case ORC ->
            ORC.writeDeletes(file())
                .withSpec(spec)
                .withPartition(partition)
                .metricsConfig(full)
                .buildPositionWriter();
        default ->
            Avro.writeDeletes(file())
                .withSpec(spec)
                .withPartition(partition)
                .metricsConfig(full)
                .buildPositionWriter();
      };
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private OutputFile file() {
    String name = format.addExtension(UUID.randomUUID().toString());
    return table.io().newOutputFile(table.locationProvider().newDataLocation(name));
  }

  private static void close(Closeable writer) {
    try {
      writer.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
