package io.icefloe.nifi.table;

import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;
import org.apache.iceberg.util.LocationUtil;

/**
 * Read-only table operations over metadata that is held in memory, committed or not. Iceberg's
 * {@code StaticTableOperations} reads its metadata from a file, which may not exist yet or any
 * more.
 */
public final class FrozenOperations implements TableOperations {
  private final FileIO io;
  private final TableMetadata version;

  public FrozenOperations(FileIO io, TableMetadata version) {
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
  public void commit(TableMetadata base, TableMetadata next) {
    throw new UnsupportedOperationException("A frozen table takes no commits");
  }

  @Override
  public FileIO io() {
    return io;
  }

  @Override
  public String metadataFileLocation(String name) {
    String folder =
        version.property(
            TableProperties.WRITE_METADATA_LOCATION,
            LocationUtil.stripTrailingSlash(version.location()) + "/metadata");
    return LocationUtil.stripTrailingSlash(folder) + "/" + name;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(version.location(), version.properties());
  }
}
