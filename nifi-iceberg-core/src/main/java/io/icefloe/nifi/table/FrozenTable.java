package io.icefloe.nifi.table;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/**
 * A read-only view of one version of a table. A long job uses it so that the schema, spec and
 * snapshot stay consistent while others commit.
 */
public final class FrozenTable extends BaseTable {
  private static final long serialVersionUID = 1L;

  private FrozenTable(TableOperations version, String name) {
    super(version, name);
  }

  /** The table's latest version. That of a {@link Branch} is a view of the same branch. */
  public static FrozenTable latest(Table table) {
    TableMetadata version = ((HasTableOperations) Branch.wholeTable(table)).operations().refresh();
    Table whole = new BaseTable(new FrozenOperations(table.io(), version), table.name());
    Table view = Branch.view(whole, Branch.nameOf(table));
    return new FrozenTable(((HasTableOperations) view).operations(), table.name());
  }

  public TableMetadata metadata() {
    return operations().current();
  }
}
