package io.icefloe.nifi.testing;

import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.LocationProviders;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableMetadataParser;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * A catalog of one table that shares no code with ours, on a {@link MemoryFileIO}. Like a REST
 * client, it checks no table UUID and throws whatever its transport throws.
 */
public final class MemoryCatalog extends BaseMetastoreCatalog {
  public static final TableIdentifier NAME = TableIdentifier.of(Warehouse.NAMESPACE, "orders");

  public final MemoryFileIO io = new MemoryFileIO();

  private final AtomicReference<String> pointer = new AtomicReference<>();
  private volatile Consumer<Runnable> transport = Runnable::run;

  public Table create(Schema schema, PartitionSpec spec) {
    return createTable(NAME, schema, spec, Map.of("format-version", "2"));
  }

  public Table table() {
    return loadTable(NAME);
  }

  /**
   * Hands the next commit's request to {@code carrier}, which may run it, keep it for later, or
   * throw.
   */
  public void onNextCommit(Consumer<Runnable> carrier) {
    transport =
        request -> {
          transport = Runnable::run;
          carrier.accept(request);
        };
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier name) {
    return new Operations();
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier name) {
    return "mem://bucket/orders";
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return pointer.get() == null ? List.of() : List.of(NAME);
  }

  @Override
  public boolean dropTable(TableIdentifier name, boolean purge) {
    return pointer.getAndSet(null) != null;
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    throw new UnsupportedOperationException("The catalog has one table");
  }

  private final class Operations implements TableOperations {
    private TableMetadata current;

    @Override
    public TableMetadata current() {
      return current == null ? refresh() : current;
    }

    @Override
    public TableMetadata refresh() {
      String file = pointer.get();
      if (file == null || current == null || !file.equals(current.metadataFileLocation())) {
        current = file == null ? null : TableMetadataParser.read(io, file);
      }
      return current;
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
      String file = metadataFileLocation(UUID.randomUUID() + ".metadata.json");
      TableMetadataParser.write(next, io.newOutputFile(file));
      String expected = base == null ? null : base.metadataFileLocation();
      transport.accept(
          () -> {
            if (!file.equals(
                pointer.updateAndGet(now -> Objects.equals(now, expected) ? file : now))) {
              throw new CommitFailedException("The table has changed");
            }
          });
      refresh();
    }

    @Override
    public FileIO io() {
      return io;
    }

    @Override
    public String metadataFileLocation(String name) {
      return "mem://bucket/orders/metadata/" + name;
    }

    @Override
    public LocationProvider locationProvider() {
      return LocationProviders.locationsFor("mem://bucket/orders", Map.of());
    }
  }
}
