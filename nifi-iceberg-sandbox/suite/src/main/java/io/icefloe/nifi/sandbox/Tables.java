package io.icefloe.nifi.sandbox;

import com.google.common.collect.Iterables;
import java.io.IOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.data.parquet.GenericParquetWriter;
import org.apache.iceberg.hive.HiveCatalog;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.parquet.Parquet;

/** Fills flat, unpartitioned tables with Iceberg's own writer. A row is the list of its values. */
public final class Tables {
  private Tables() {}

  /** Also creates the namespace. Empty rows leave the table without a snapshot. */
  public static Table create(
      HiveCatalog catalog, TableIdentifier name, Schema schema, Collection<List<Object>> rows)
      throws IOException {
    if (!catalog.namespaceExists(name.namespace())) {
      catalog.createNamespace(name.namespace());
    }
    Map<String, String> properties = Map.of(TableProperties.FORMAT_VERSION, "2");
    Table table = catalog.createTable(name, schema, PartitionSpec.unpartitioned(), properties);
    if (!rows.isEmpty()) {
      append(table, rows);
    }
    return table;
  }

  /** How many snapshots a table has, which is none while it does not exist. */
  public static int snapshots(Catalog catalog, TableIdentifier name) {
    return catalog.tableExists(name) ? Iterables.size(catalog.loadTable(name).snapshots()) : 0;
  }

  /** One file in one snapshot. */
  public static void append(Table table, Collection<List<Object>> rows) throws IOException {
    appendFiles(table, List.of(rows));
  }

  /** Several files in one snapshot. */
  public static void appendFiles(Table table, List<? extends Collection<List<Object>>> files)
      throws IOException {
    AppendFiles append = table.newAppend();
    for (Collection<List<Object>> rows : files) {
      append.appendFile(write(table, rows));
    }
    append.commit();
  }

  private static DataFile write(Table table, Collection<List<Object>> rows) throws IOException {
    String file = table.locationProvider().newDataLocation(UUID.randomUUID() + ".parquet");
    DataWriter<Record> writer =
        Parquet.writeData(table.io().newOutputFile(file))
            .forTable(table)
            .createWriterFunc(GenericParquetWriter::buildWriter)
            .build();
    try (writer) {
      for (List<Object> row : rows) {
        Record record = GenericRecord.create(table.schema());
        for (int i = 0; i < row.size(); i++) {
          record.set(i, row.get(i));
        }
        writer.write(record);
      }
    }
    return writer.toDataFile();
  }
}
