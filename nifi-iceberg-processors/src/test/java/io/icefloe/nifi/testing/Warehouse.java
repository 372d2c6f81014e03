package io.icefloe.nifi.testing;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.IcebergGenerics;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.CloseableIterable;

/** Tables in a temporary folder, made and read by Iceberg's own code rather than ours. */
public final class Warehouse {
  public static final String NAMESPACE = "sales";

  private final Path folder;
  private final HadoopCatalog catalog;

  public Warehouse(Path folder) {
    this.folder = folder;
    this.catalog = new HadoopCatalog(new Configuration(), folder.toString());
  }

  public Path folder() {
    return folder;
  }

  public HadoopCatalog catalog() {
    return catalog;
  }

  public Table create(String name, Schema schema, PartitionSpec spec, Map<String, String> props) {
    return catalog.createTable(TableIdentifier.of(NAMESPACE, name), schema, spec, props);
  }

  public Table load(String name) {
    return catalog.loadTable(TableIdentifier.of(NAMESPACE, name));
  }

  /** The table's current rows, as Iceberg's generic reader sees them. */
  public static List<Record> rows(Table table) {
    table.refresh();
    List<Record> rows = new ArrayList<>();
    try (CloseableIterable<Record> records = IcebergGenerics.read(table).build()) {
      records.forEach(rows::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return rows;
  }

  public static Record row(Schema schema, Object... values) {
    Record row = GenericRecord.create(schema);
    for (int i = 0; i < values.length; i++) {
      row.set(i, values[i]);
    }
    return row;
  }
}
