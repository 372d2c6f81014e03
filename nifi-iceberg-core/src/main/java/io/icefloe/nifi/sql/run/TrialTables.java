package io.icefloe.nifi.sql.run;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.maintain.clean.TablePurge;
import io.icefloe.nifi.table.FrozenOperations;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.LocationProvider;

/**
 * The catalog of a dry run. It reads the real one and keeps every change in memory, so that each
 * statement sees the tables, columns and branches that those before it would have made.
 */
public final class TrialTables extends Tables {
  private final Map<TableIdentifier, Optional<Table>> tables = new HashMap<>();
  private final Map<Namespace, Boolean> namespaces = new HashMap<>();

  public TrialTables(Catalog catalog) {
    super(catalog);
  }

  @Override
  public boolean exists(Namespace namespace) {
    Boolean exists = namespaces.get(namespace);
    return exists == null ? super.exists(namespace) : exists;
  }

  @Override
  public List<TableIdentifier> list(Namespace namespace) {
    Set<TableIdentifier> found = new LinkedHashSet<>();
    if (!namespaces.containsKey(namespace)) {
      found.addAll(super.list(namespace));
    }
    tables.forEach(
        (name, table) -> {
          if (!table.isPresent()) {
            found.remove(name);
          } else if (name.namespace().equals(namespace)) {
            found.add(name);
          }
        });
    return new ArrayList<>(found);
  }

  @Override
  public void create(Namespace namespace, Map<String, String> properties) {
    namespaces.put(namespace, true);
  }

  @Override
  public void drop(Namespace namespace) {
    namespaces.put(namespace, false);
  }

  @Override
  public Table load(TableIdentifier name) {
    return tables
        .computeIfAbsent(name, unused -> Optional.of(copy(super.load(name))))
        .orElseThrow(TrialTables::gone);
  }

  private static NoSuchTableException gone() {
    String message = "an earlier statement drops or renames the table.";
    return new NoSuchTableException(Fault.permanent(ErrorCode.NOT_FOUND, message), "%s", message);
  }

  private static Table copy(Table real) {
    TableMetadata version = ((HasTableOperations) real).operations().current();
    return new BaseTable(new InMemory(real.io(), version), real.name());
  }

  @Override
  public void create(
      TableIdentifier name,
      PartitionSpec spec,
      @Nullable String location,
      Map<String, String> properties) {
    builder(name, spec.schema()).withLocation(location);
    TableMetadata empty =
        TableMetadata.newTableMetadata(
            spec.schema(), spec, location == null ? "/new" : location, properties);
    tables.put(
        name, Optional.of(new BaseTable(new InMemory(new HadoopFileIO(), empty), name.toString())));
  }

  @Override
  public void drop(TableIdentifier name, @Nullable TablePurge purge) {
    tables.put(name, Optional.empty());
  }

  @Override
  public void rename(TableIdentifier from, TableIdentifier to) {
    tables.put(to, Optional.of(load(from)));
    tables.put(from, Optional.empty());
  }

  /** Takes commits without publishing them. */
  private static final class InMemory implements TableOperations {
    private FrozenOperations version;

    InMemory(FileIO io, TableMetadata metadata) {
      this.version = new FrozenOperations(new TrialFileIO(io), metadata);
    }

    @Override
    public TableMetadata current() {
      return version.current();
    }

    @Override
    public TableMetadata refresh() {
      return version.current();
    }

    @Override
    public void commit(TableMetadata base, TableMetadata next) {
      version = new FrozenOperations(io(), next);
    }

    @Override
    public FileIO io() {
      return version.io();
    }

    @Override
    public String metadataFileLocation(String name) {
      return version.metadataFileLocation(name);
    }

    @Override
    public LocationProvider locationProvider() {
      return version.locationProvider();
    }
  }
}
