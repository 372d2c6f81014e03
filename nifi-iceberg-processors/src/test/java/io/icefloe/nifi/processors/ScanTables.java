package io.icefloe.nifi.processors;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.GenericAppenderFactory;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.encryption.EncryptedFiles;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.encryption.EncryptionKeyMetadata;
import org.apache.iceberg.types.Types;

/** Tables to scan, written by Iceberg's own generic writers. */
final class ScanTables {
  static final Schema ORDERS =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "note", Types.StringType.get()));

  private ScanTables() {}

  /** A table whose one commit has {@code files} files of ten ids each, counting from 0. */
  static Table orders(Warehouse warehouse, String name, int files) {
    Table table =
        warehouse.create(
            name, ORDERS, PartitionSpec.unpartitioned(), Map.of("format-version", "2"));
    if (files > 0) {
      AppendFiles append = table.newAppend();
      for (int i = 0; i < files; i++) {
        append.appendFile(file(table, rows(ids(10 * i, 10 * i + 10))));
      }
      append.commit();
    }
    return table;
  }

  static List<Long> ids(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  static List<Record> rows(List<Long> ids) {
    return ids.stream().map(id -> Warehouse.row(ORDERS, id, "n" + id)).toList();
  }

  static long append(Table table, long from, long to) {
    table.newAppend().appendFile(file(table, rows(ids(from, to)))).commit();
    return table.currentSnapshot().snapshotId();
  }

  /** Replaces an order as Flink does: an equality delete and a new row in one commit. */
  static long upsert(Table table, long id, String note) {
    Schema key = ORDERS.select("id");
    var deletes =
        new GenericAppenderFactory(ORDERS, table.spec(), new int[] {1}, key, null)
            .newEqDeleteWriter(newFile(table, FileFormat.PARQUET), FileFormat.PARQUET, null);
    try (deletes) {
      deletes.write(Warehouse.row(key, id));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    table
        .newRowDelta()
        .addDeletes(deletes.toDeleteFile())
        .addRows(file(table, List.of(Warehouse.row(ORDERS, id, note))))
        .commit();
    return table.currentSnapshot().snapshotId();
  }

  static DataFile file(Table table, Iterable<Record> rows) {
    return file(table, rows, FileFormat.PARQUET, null);
  }

  static DataFile file(
      Table table, Iterable<Record> rows, FileFormat format, StructLike partition) {
    var writer =
        new GenericAppenderFactory(table.schema(), table.spec())
            .setAll(table.properties())
            .newDataWriter(newFile(table, format), format, partition);
    try (writer) {
      rows.forEach(writer::write);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toDataFile();
  }

  private static EncryptedOutputFile newFile(Table table, FileFormat format) {
    String path = table.location() + "/data/" + format.addExtension(UUID.randomUUID().toString());
    return EncryptedFiles.encryptedOutput(
        table.io().newOutputFile(path), EncryptionKeyMetadata.EMPTY);
  }
}
