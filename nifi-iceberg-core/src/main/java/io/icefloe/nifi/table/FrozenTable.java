package io.icefloe.nifi.table;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;

/**
 * A read-only view of one version of a table. A long job uses it so that the schema, spec and
 * snapshot stay consistent while others commit.
 */
public final class FrozenTable extends BaseTable {
  private static final long serialVersionUID = 1L;

  private FrozenTable(Table table, TableMetadata version) {
    super(new FrozenOperations(table.io(), version), table.name());
  }

  /** The table's latest version. */
  public static FrozenTable latest(Table table) {
    return new FrozenTable(table, ((HasTableOperations) table).operations().refresh());
  }

  public TableMetadata metadata() {
    return operations().current();
  }
}
