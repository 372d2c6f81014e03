package io.icefloe.nifi.verify;

import static java.util.stream.Collectors.joining;

import org.apache.iceberg.PartitionField;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** How Verify describes a table. */
public final class Wording {
  private Wording() {}

  /** One line, however wide the table. */
  public static String table(TableIdentifier name, Table table) {
    return table.spec().isUnpartitioned()
        ? name + " exists."
        : table.spec().fields().stream()
            .map(PartitionField::name)
            .collect(joining(", ", name + " exists, partitioned by ", "."));
  }

  public static String columns(Schema schema) {
    return schema.columns().stream()
        .map(column -> column.name() + " " + column.type())
        .collect(joining(", ", "", "."));
  }
}
