package io.icefloe.nifi.processors.testing;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.testing.Writers;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;

/** Tables to scan, written by Iceberg's own generic writers. */
public final class ScanTables {
  public static final Schema ORDERS =
      new Schema(
          required(1, "id", Types.LongType.get()), optional(2, "note", Types.StringType.get()));

  private ScanTables() {}

  /** A table whose one commit has {@code files} files of ten ids each, counting from 0. */
  public static Table orders(Warehouse warehouse, String name, int files) {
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

  public static List<Long> ids(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  public static List<Record> rows(List<Long> ids) {
    return ids.stream().map(id -> Warehouse.row(ORDERS, id, "n" + id)).toList();
  }

  public static long append(Table table, long from, long to) {
    table.newAppend().appendFile(file(table, rows(ids(from, to)))).commit();
    return table.currentSnapshot().snapshotId();
  }

  /** Replaces an order as Flink does: an equality delete and a new row in one commit. */
  public static long upsert(Table table, long id, String note) {
    new Writers(table, FileFormat.PARQUET).upsert(List.of(Warehouse.row(ORDERS, id, note)), "id");
    return table.currentSnapshot().snapshotId();
  }

  public static DataFile file(Table table, Iterable<Record> rows) {
    return new Writers(table, FileFormat.PARQUET).data(rows);
  }
}
