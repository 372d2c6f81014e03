package io.icefloe.nifi.catalog.folder;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.catalog.table.MissingNames;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.fs.Path;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.hadoop.HadoopCatalog;
import org.apache.iceberg.io.FileIO;

/**
 * Iceberg's {@link HadoopCatalog}, with the same folder layout, on one service's storage. It checks
 * names and commits through {@link FolderOperations}, whose comment says why Iceberg's own commit
 * will not do. {@code HadoopCatalogServiceTest.sharesTablesWithIcebergsOwnCatalog} checks that the
 * two catalogs can share a table.
 */
public final class FolderCatalog extends HadoopCatalog {
  private static final CharMatcher PATH_SYNTAX =
      CharMatcher.anyOf("/\\:").or(CharMatcher.javaIsoControl());

  /** The limit of local disks, and HDFS's by default. */
  private static final int LONGEST_NAME = 255;

  private final DoAsFileIO storage;
  private final FileIO io;

  /** The warehouse is on {@code storage}. Tables get {@code io}, which may reach further. */
  public FolderCatalog(DoAsFileIO storage, FileIO io, String warehouse) {
    this.storage = storage;
    this.io = io;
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
      return super.loadTable(table);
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
      return super.listNamespaces(Namespace.empty());
    } catch (NoSuchNamespaceException e) {
      return Collections.emptyList();
    }
  }

  /** Names may come from FlowFile attributes, and must not lead out of the warehouse. */
  private static void checkFolderNames(String... names) {
    for (String name : names) {
      if (CharMatcher.is('.').matchesAllOf(name) || PATH_SYNTAX.matchesAnyOf(name)) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "\""
                + name
                + "\" cannot be the name of a table's folder. Use a Namespace and a Table Name"
                + " without slashes, colons or empty parts.");
      }
      if (name.getBytes(UTF_8).length > LONGEST_NAME) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            "a folder's name has at most "
                + LONGEST_NAME
                + " bytes. Use a shorter Namespace or Table Name.");
      }
    }
  }

  /** Does nothing: the inherited method closes a lock manager that the whole JVM shares. */
  @Override
  public void close() {}
}
