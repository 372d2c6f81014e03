package io.icefloe.nifi.commit;

import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.table.Branch;
import io.icefloe.nifi.table.FrozenOperations;
import io.icefloe.nifi.table.ManifestCheckingIO;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.encryption.EncryptionManager;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * A table that is held at one version while a commit is prepared. Iceberg operations that commit to
 * it change only its metadata in memory, and {@link Committer} then publishes the result in one
 * step.
 */
final class PinnedOperations implements TableOperations {
  private final TableOperations real;
  private final Queue<String> metadataFiles = new ConcurrentLinkedQueue<>();
  private final String name;
  private final String branch;
  private final FileIO checkingIo;
  private volatile TableMetadata current;

  PinnedOperations(TableOperations real, TableMetadata base, String name, String branch) {
    this.real = real.temp(base);
    this.name = name;
    this.branch = branch;
    this.current = base;
    Table cached =
        new BaseTable(new FrozenOperations(new ManifestListCache(this.real.io()), base), name);
    this.checkingIo = new ManifestCheckingIO(Branch.view(cached, branch));
  }

  /**
   * The table to commit to. Iceberg's operations get the storage that checks manifests. Our own
   * readers get the plain one from {@code Table.io()}, as they check for themselves.
   */
  Table table() {
    Table whole =
        new BaseTable(this, name) {
          private static final long serialVersionUID = 1L;

          @Override
          public FileIO io() {
            return real.io();
          }
        };
    return Branch.view(whole, branch);
  }

  /** Deletes the manifests of commits that will never be published. */
  void deleteMetadataFiles() {
    Storage.discard(real.io(), metadataFiles);
  }

  @Override
  public TableMetadata current() {
    return current;
  }

  @Override
  public TableMetadata refresh() {
    return current;
  }

  @Override
  public void commit(TableMetadata base, TableMetadata metadata) {
    current = metadata;
  }

  @Override
  public FileIO io() {
    return checkingIo;
  }

  @Override
  public EncryptionManager encryption() {
    return real.encryption();
  }

  @Override
  public String metadataFileLocation(String fileName) {
    String location = real.metadataFileLocation(fileName);
    metadataFiles.add(location);
    return location;
  }

  @Override
  public LocationProvider locationProvider() {
    return LocationProviders.locationsFor(current.location(), current.properties());
  }
}
