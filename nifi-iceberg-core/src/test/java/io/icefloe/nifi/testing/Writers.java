package io.icefloe.nifi.testing;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.parquet.ParquetUuidRows;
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
import org.apache.iceberg.PartitionKey;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.RowDelta;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.deletes.EqualityDeleteWriter;
import org.apache.iceberg.deletes.PositionDelete;
import org.apache.iceberg.deletes.PositionDeleteWriter;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.encryption.EncryptionKeyMetadata;
import org.apache.iceberg.io.DataWriter;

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
    DataWriter<Record> writer =
        new GenericAppenderFactory(table.schema(), table.spec())
            .setAll(table.properties())
            .newDataWriter(file(), format, partition);
    UnaryOperator<Record> storable = storable(table.schema());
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
        new GenericAppenderFactory(table.schema(), table.specs().get(first.specId()))
            .set(TableProperties.DEFAULT_WRITE_METRICS_MODE, "full")
            .newPosDeleteWriter(file(), format, first.partition());
    Map<String, List<Long>> byPath = new TreeMap<>();
    positions.forEach((file, list) -> byPath.put(file.path().toString(), list));
    byPath.forEach(
        (path, list) ->
            list.stream()
                .sorted()
                .forEach(
                    pos -> writer.write(PositionDelete.<Record>create().set(path, pos, null))));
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
    EqualityDeleteWriter<Record> writer =
        new GenericAppenderFactory(schema, spec, ids, written, null)
            .newEqDeleteWriter(file(), format, partition);
    rows.stream().map(Projector.of(schema, written)).map(storable(written)).forEach(writer::write);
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

  private UnaryOperator<Record> storable(Schema schema) {
    return format == FileFormat.PARQUET ? ParquetUuidRows.toBytes(schema) : row -> row;
  }

  private EncryptedOutputFile file() {
    String name = format.addExtension(UUID.randomUUID().toString());
    return EncryptedFiles.encryptedOutput(
        table.io().newOutputFile(table.locationProvider().newDataLocation(name)),
        EncryptionKeyMetadata.empty());
  }

  private static void close(Closeable writer) {
    try {
      writer.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
