package io.icefloe.nifi.catalog.table;

import com.google.common.collect.Lists;
import io.icefloe.nifi.catalog.storage.DoAsFileIO;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sql.run.CatalogTraits;
import java.io.Closeable;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.slf4j.LoggerFactory;

/**
 * One of Iceberg's own catalogs, which connects at its first use and not when its service is
 * enabled. It checks the names that it is given, and suggests others for one that is missing.
 */
public final class LazyCatalog<C extends Catalog & SupportsNamespaces & Closeable>
    implements Catalog, SupportsNamespaces, CatalogTraits, Closeable {
  private static final Pattern FOLDER_NAME =
      Pattern.compile("(?!\\.+$)[^/\\\\?#\\p{Cntrl}]{1,255}");

  private final String name;
  private final Supplier<C> connect;
  private final UnaryOperator<String> spelling;
  private @Nullable C connected;
  private boolean closed;

  /** {@code spelling} turns a table's name or a namespace's level into what the catalog stores. */
  public LazyCatalog(String name, Supplier<C> connect, UnaryOperator<String> spelling) {
    this.name = name;
    this.connect = connect;
    this.spelling = spelling;
  }

  /** Connects if need be. A failure is not remembered, so the next call tries again. */
  public synchronized C connected() {
    if (closed) {
      throw DoAsFileIO.disabled();
    }
    if (connected == null) {
      connected = connect.get();
    }
    return connected;
  }

  /** Names may come from FlowFile attributes, and become parts of folders and of addresses. */
  private String checked(String typed) {
    if (!FOLDER_NAME.matcher(typed).matches()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "\""
              + StringUtils.abbreviate(typed, 300)
              + "\" cannot be the name of a table or namespace. Use 1 to 255 characters, without / \\ ? or #.");
    }
    return spelling.apply(typed);
  }

  private Namespace checked(Namespace namespace) {
    return Namespace.of(
        Arrays.stream(namespace.levels()).map(this::checked).toArray(String[]::new));
  }

  private TableIdentifier checked(TableIdentifier table) {
    return TableIdentifier.of(checked(table.namespace()), checked(table.name()));
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public Table loadTable(TableIdentifier table) {
    try {
      // Iceberg takes a name such as "files" for a metadata table of the namespace's last level.
      if (connected().loadTable(checked(table)) instanceof BaseTable found) {
        return found;
      }
      throw missing(table);
    } catch (NoSuchTableException | NoSuchNamespaceException e) {
      throw e.getCause() instanceof Fault ? e : missing(table);
    }
  }

  private NoSuchTableException missing(TableIdentifier table) {
    Namespace namespace = table.namespace();
    try {
      if (namespaceExists(namespace)) {
        return MissingNames.missingTable(
            table, Lists.transform(listTables(namespace), TableIdentifier::name));
      }
      Namespace parent = parent(namespace);
      return MissingNames.missingTable(
          MissingNames.missingNamespace(
              namespace,
              listNamespaces(
                  parent.isEmpty() || namespaceExists(parent) ? parent : Namespace.empty())));
    } catch (RuntimeException notListed) {
      // The user may be allowed to create a table and yet not to list the others.
      return MissingNames.missingTable();
    }
  }

  private static Namespace parent(Namespace namespace) {
    return Namespace.of(Arrays.copyOf(namespace.levels(), namespace.length() - 1));
  }

  @Override
  public TableBuilder buildTable(TableIdentifier table, Schema schema) {
    return connected().buildTable(checked(table), schema);
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    return connected().listTables(checked(namespace));
  }

  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    return connected().dropTable(checked(table), purge);
  }

  @Override
  public boolean nestsNamespaces() {
    return CatalogTraits.of(connected()).nestsNamespaces();
  }

  @Override
  public void checkRename(TableIdentifier table) {
    CatalogTraits.of(connected()).checkRename(checked(table));
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    connected().renameTable(checked(from), checked(to));
  }

  /** Also creates the levels above it, which many REST catalogs demand. */
  @Override
  public void createNamespace(Namespace namespace, Map<String, String> metadata) {
    Namespace wanted = checked(namespace);
    Namespace parent = parent(wanted);
    try {
      if (!parent.isEmpty() && !namespaceExists(parent)) {
        createNamespace(parent);
      }
    } catch (AlreadyExistsException lostRace) {
      LoggerFactory.getLogger(LazyCatalog.class).debug("Another writer has created {}", parent);
    }
    connected().createNamespace(wanted, metadata);
  }

  @Override
  public boolean namespaceExists(Namespace namespace) {
    return connected().namespaceExists(checked(namespace));
  }

  @Override
  public List<Namespace> listNamespaces(Namespace parent) {
    return connected().listNamespaces(checked(parent));
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
    return connected().loadNamespaceMetadata(checked(namespace));
  }

  @Override
  public boolean dropNamespace(Namespace namespace) {
    return connected().dropNamespace(checked(namespace));
  }

  @Override
  public boolean setProperties(Namespace namespace, Map<String, String> properties) {
    return connected().setProperties(checked(namespace), properties);
  }

  @Override
  public boolean removeProperties(Namespace namespace, Set<String> properties) {
    return connected().removeProperties(checked(namespace), properties);
  }

  @Override
  public synchronized void close() throws IOException {
    closed = true;
    if (connected != null) {
      connected.close();
    }
  }
}
