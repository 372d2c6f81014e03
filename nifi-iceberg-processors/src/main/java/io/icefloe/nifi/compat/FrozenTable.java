package io.icefloe.nifi.compat;

import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * One version of a table, for a long job during which its schema, spec and snapshot must agree.
 * Iceberg's own static table reads its metadata file again, which may be gone by then.
 */
public final class FrozenTable extends BaseTable {
  private static final long serialVersionUID = 1L;

  private FrozenTable(Table table, TableMetadata version) {
    super(new Operations(table.io(), version), table.name());
  }

  /** The table's latest version. */
  public static FrozenTable latest(Table table) {
    return new FrozenTable(table, ((HasTableOperations) table).operations().refresh());
  }

  public TableMetadata metadata() {
    return operations().current();
  }

  private static final class Operations implements TableOperations {
    private final FileIO io;
    private final TableMetadata version;

    Operations(FileIO io, TableMetadata version) {
      this.io = io;
      this.version = version;
    }

    @Override
    public TableMetadata current() {
      return version;
    }

    @Override
    public TableMetadata refresh() {
      return version;
    }

    @Override
    public FileIO io() {
      return io;
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor(version.location(), version.properties());
    }

    @Override
    public void commit(TableMetadata base, TableMetadata metadata) {
      throw new UnsupportedOperationException("A frozen table takes no commits");
    }

    @Override
    public String metadataFileLocation(String fileName) {
      throw new UnsupportedOperationException("A frozen table takes no commits");
    }
  }
}
