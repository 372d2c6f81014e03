package io.icefloe.nifi.sql.run;

import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.maintain.clean.TablePurge;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchTableException;

/** The catalog, as statements use it. {@link TrialTables} makes the same changes in memory. */
public class Tables {
  private final Catalog catalog;
  private final SupportsNamespaces namespaces;

  public Tables(Catalog catalog) {
    this.catalog = catalog;
    this.namespaces = (SupportsNamespaces) catalog;
  }

  public final CatalogTraits traits() {
    return CatalogTraits.of(catalog);
  }

  /**
   * Resolves a namespace as it is written in a script. Of several parts, the first is the name of a
   * Spark catalog, unless there is a namespace of that name which can hold others.
   */
  public final Namespace namespace(List<String> parts) {
    boolean prefixed =
        parts.size() > 1 && !(traits().nestsNamespaces() && exists(Namespace.of(parts.get(0))));
    return Namespace.of(parts.subList(prefixed ? 1 : 0, parts.size()).toArray(new String[0]));
  }

  public final TableIdentifier identifier(List<String> parts) {
    return TableIdentifier.of(
        namespace(parts.subList(0, parts.size() - 1)), Iterables.getLast(parts));
  }

  public boolean exists(Namespace namespace) {
    return namespaces.namespaceExists(namespace);
  }

  public List<TableIdentifier> list(Namespace namespace) {
    return catalog.listTables(namespace);
  }

  public void create(Namespace namespace, Map<String, String> properties) {
    namespaces.createNamespace(namespace, properties);
  }

  public void drop(Namespace namespace) {
    if (!namespaces.dropNamespace(namespace) && exists(namespace)) {
      throw Fault.permanent(ErrorCode.ACCESS_DENIED, "the catalog did not drop the namespace.");
    }
  }

  public Table load(TableIdentifier table) {
    return catalog.loadTable(table);
  }

  public final @Nullable Table find(TableIdentifier table) {
    try {
      return load(table);
    } catch (NoSuchTableException e) {
      return null;
    }
  }

  /** Our catalogs check a new table's name as soon as they are asked for its builder. */
  final Catalog.TableBuilder builder(TableIdentifier table, Schema schema) {
    return catalog.buildTable(table, schema);
  }

  public void create(
      TableIdentifier table,
      PartitionSpec spec,
      @Nullable String location,
      Map<String, String> properties) {
    builder(table, spec.schema())
        .withPartitionSpec(spec)
        .withLocation(location)
        .withProperties(properties)
        .create();
  }

  /** Drops a table, and then deletes the files of {@code purge}, if there is one. */
  public void drop(TableIdentifier table, @Nullable TablePurge purge) {
    // Iceberg's own purge also deletes imported files, and ignores the files that it cannot delete.
    if (!catalog.dropTable(table, purge != null && traits().findsTablesByFolder())) {
      throw Fault.permanent(ErrorCode.NOT_FOUND, "the table was dropped or renamed meanwhile.");
    }
    try {
      if (purge != null) {
        purge.run();
      }
    } catch (RuntimeException e) {
      // A retry would find no table, and so could not finish the work.
      throw Fault.permanent(
          ErrorCode.ACCESS_DENIED,
          "the table is dropped, but some of its files could not be deleted ("
              + Fault.describe(Throwables.getRootCause(e))
              + "). Delete them from its folder.",
          e);
    }
  }

  public void rename(TableIdentifier from, TableIdentifier to) {
    catalog.renameTable(from, to);
  }
}
