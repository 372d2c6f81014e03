package io.icefloe.nifi.catalog.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.catalog.table.MissingNames;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.sql.run.CatalogTraits;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.commons.lang3.StringUtils;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.FileInfo;

/**
 * Iceberg's {@link HadoopCatalog}, with the same folder layout, on one service's storage. It checks
 * names and commits through {@link FolderOperations}, whose comment says why Iceberg's own commit
 * will not do. {@code HadoopCatalogServiceTest.sharesTablesWithIcebergsOwnCatalog} checks that the
 * two catalogs can share a table.
 */
public final class FolderCatalog extends HadoopCatalog implements CatalogTraits {
  /** The folder in the warehouse that keeps the tables which were dropped without a purge. */
  private static final String DROPPED = ".dropped";

  private static final CharMatcher PATH_SYNTAX =
      CharMatcher.anyOf("/\\:").or(CharMatcher.javaIsoControl());

  /** The limit of local disks, and HDFS's by default. */
  private static final int LONGEST_NAME = 255;

  private final DoAsFileIO storage;
  private final FileIO io;
  private final Path warehouse;

  /** The warehouse is on {@code storage}. Tables get {@code io}, which may reach further. */
  public FolderCatalog(DoAsFileIO storage, FileIO io, String warehouse) {
    this.storage = storage;
    this.io = io;
    this.warehouse = new Path(warehouse);
    setConf(storage.fileSystem(new Path(warehouse)).getConf());
    initialize("hadoop", ImmutableMap.of(CatalogProperties.WAREHOUSE_LOCATION, warehouse));
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    checkFolderNames(table.namespace().levels());
    checkFolderNames(table.name());
    return new FolderOperations(storage, io, defaultWarehouseLocation(table));
  }

  @Override
  public Table loadTable(TableIdentifier table) {
    try {
      return MissingNames.requireOwnTable(super.loadTable(table));
    } catch (NoSuchTableException e) {
      List<TableIdentifier> others;
      try {
        others = listTables(table.namespace());
      } catch (NoSuchNamespaceException missing) {
        throw MissingNames.missingTable(
            MissingNames.missingNamespace(table.namespace(), listNamespaces()));
      }
      throw MissingNames.missingTable(table, Lists.transform(others, TableIdentifier::name));
    }
  }

  @Override
  public void createNamespace(Namespace namespace, Map<String, String> properties) {
    checkFolderNames(namespace.levels());
    super.createNamespace(namespace, properties);
  }

  /** Returns an empty list if the warehouse folder does not exist yet. */
  @Override
  public List<Namespace> listNamespaces() {
    try {
      return listNamespaces(Namespace.empty());
    } catch (NoSuchNamespaceException e) {
      return Collections.emptyList();
    }
  }

  @Override
  public List<Namespace> listNamespaces(Namespace parent) {
    List<Namespace> namespaces = new ArrayList<>(super.listNamespaces(parent));
    namespaces.remove(Namespace.of(DROPPED));
    return namespaces;
  }

  @Override
  public boolean namespaceExists(Namespace namespace) {
    checkFolderNames(namespace.levels());
    return super.namespaceExists(namespace);
  }

  @Override
  public boolean findsTablesByFolder() {
    return true;
  }

  /**
   * Iceberg's own drop deletes the folder even without a purge, and other tables in it too. Here
   * the folder is moved aside in one step, and is deleted from there only by a purge.
   */
  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    if (newTableOps(table).current() == null) {
      return false;
    }
    checkDrop(table);
    Path folder = new Path(defaultWarehouseLocation(table));
    Path aside =
        new Path(
            new Path(warehouse, DROPPED),
            StringUtils.left(table.toString(), 50) + "-" + UUID.randomUUID());
    FileSystem fs = storage.fileSystem(folder);
    try {
      if (!fs.mkdirs(aside.getParent()) || !fs.rename(folder, aside)) {
        throw Fault.permanent(
            ErrorCode.ACCESS_DENIED,
            "its folder could not be moved to " + aside.getParent() + ". Check the permissions.");
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    if (purge) {
      delete(fs, aside);
    }
    return true;
  }

  /** A failure is permanent, because a retry would find the table gone and call that success. */
  private static void delete(FileSystem fs, Path dropped) {
    String left =
        "the table is dropped, but its files could not be deleted. Delete " + dropped + ".";
    try {
      if (!fs.delete(dropped, true)) {
        throw Fault.permanent(ErrorCode.ACCESS_DENIED, left);
      }
    } catch (IOException e) {
      throw Fault.permanent(ErrorCode.ACCESS_DENIED, left, e);
    }
  }

  /** Refuses a folder that another table needs, since dropping takes the whole folder away. */
  @Override
  public void checkDrop(TableIdentifier table) {
    TableMetadata metadata = newTableOps(table).current();
    if (metadata != null && !metadata.propertyAsBoolean(TableProperties.GC_ENABLED, true)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "its property gc.enabled is false, so another table may use the files in its folder. Set that property to true only if none does.");
    }
    String folder = defaultWarehouseLocation(table);
    String own = new Path(folder, "metadata").toUri().getPath();
    for (FileInfo listed : Storage.list(io, folder)) {
      Path file = new Path(listed.location());
      // Other catalogs start the name of a metadata file with five digits and a hyphen.
      if (StringUtils.endsWithAny(file.getName(), ".metadata.json", ".metadata.json.gz")
          && (!file.getParent().toUri().getPath().equals(own)
              || file.getName().matches("\\d{5}-.*"))) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "its folder also holds another table, which has " + file + ". Drop that one first.");
      }
    }
  }

  @Override
  public void checkRename(TableIdentifier table) {
    throw Fault.permanent(
        ErrorCode.UNSUPPORTED,
        "a table of a Hadoop catalog is found by its folder, so it cannot be renamed. Copy its rows to a new table.");
  }

  /** Names may come from FlowFile attributes, and must not lead out of the warehouse. */
  private static void checkFolderNames(String... names) {
    for (String name : names) {
      if (CharMatcher.is('.').matchesAllOf(name) || PATH_SYNTAX.matchesAnyOf(name)) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "\""
                + name
                + "\" cannot be the name of a table's folder. Use a namespace and a name"
                + " without slashes, colons or empty parts.");
      }
      if (name.getBytes(UTF_8).length > LONGEST_NAME) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "a folder's name has at most "
                + LONGEST_NAME
                + " bytes. Use a shorter namespace or name.");
      }
    }
  }

  /** Does nothing: the inherited method closes a lock manager that the whole JVM shares. */
  @Override
  public void close() {}
}
