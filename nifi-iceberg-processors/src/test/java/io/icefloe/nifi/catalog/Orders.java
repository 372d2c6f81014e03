package io.icefloe.nifi.catalog;

import io.icefloe.nifi.testing.StockIceberg;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.DataWriter;
import org.apache.iceberg.types.Types;

/** A small table, written and read with Iceberg's own classes. */
public final class Orders {
  public static final TableIdentifier NAME = TableIdentifier.of(Warehouse.NAMESPACE, "orders");
  public static final Schema SCHEMA =
      new Schema(
          Types.NestedField.required(1, "id", Types.LongType.get()),
          Types.NestedField.optional(2, "region", Types.StringType.get()));

  private Orders() {}

  /** The file has no extension, like those of a table that was migrated from Hive. */
  public static DataFile file(Table table, FileFormat format, long id) {
    String location = table.locationProvider().newDataLocation(UUID.randomUUID().toString());
    var appender =
        StockIceberg.appender(table.io().newOutputFile(location), format, table.schema(), Map.of());
    var writer =
        new DataWriter<>(appender, format, location, PartitionSpec.unpartitioned(), null, null);
    try (writer) {
      writer.write(Warehouse.row(table.schema(), id));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return writer.toDataFile();
  }

  public static void append(Table table, long id) {
    table.newFastAppend().appendFile(file(table, FileFormat.AVRO, id)).commit();
  }

  public static List<Long> ids(Table table) {
    return Warehouse.rows(table).stream().map(row -> (Long) row.getField("id")).sorted().toList();
  }
}
