package io.icefloe.nifi.catalog.hive;

import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.icefloe.nifi.catalog.storage.HadoopUser;
import io.icefloe.nifi.catalog.table.MissingNames;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sql.run.CatalogTraits;
import java.io.Closeable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.apache.hadoop.hive.metastore.api.Database;
import org.apache.hadoop.hive.metastore.api.GetTablesRequest;
import org.apache.hadoop.hive.metastore.api.InvalidOperationException;
import org.apache.hadoop.hive.metastore.api.NoSuchObjectException;
import org.apache.hadoop.hive.metastore.api.PrincipalType;
import org.apache.iceberg.BaseMetastoreCatalog;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.util.LocationUtil;
import org.apache.thrift.TException;

/**
 * An Iceberg catalog on a Hive metastore, reached through one service's connections. No statement
 * alters a namespace, so those methods are unsupported.
 *
 * <p>Iceberg's {@code HiveCatalog} is not used. Before 1.3.0 it shares one static client pool, and
 * so the first caller's user, among all catalogs with the same URI. {@code
 * KerberosIT.twoPrincipalsEachActAsThemselves} needs two users on one metastore. Its commits are
 * also unsafe: see {@link MetastoreOperations}.
 */
public final class MetastoreCatalog extends BaseMetastoreCatalog
    implements SupportsNamespaces, CatalogTraits, Closeable {
  private static final int TABLES_PER_CALL = 100;

  private final MetastoreSettings settings;
  private final HadoopUser user;
  private final FileIO io;
  private final MetastoreClient metastore;

  public MetastoreCatalog(MetastoreSettings settings, HadoopUser user, FileIO io) {
    this.settings = settings;
    this.user = user;
    this.io = io;
    this.metastore = new MetastoreClient(settings, user);
  }

  @Override
  public String name() {
    return "hive";
  }

  @Override
  protected boolean isValidIdentifier(TableIdentifier table) {
    return table.namespace().length() == 1;
  }

  @Override
  protected MetastoreOperations newTableOps(TableIdentifier table) {
    return new MetastoreOperations(metastore, settings, user, io, table);
  }

  @Override
  public Table loadTable(TableIdentifier table) {
    try {
      return MissingNames.requireOwnTable(super.loadTable(table));
    } catch (NoSuchTableException e) {
      try {
        throw MissingNames.missingTable(table, tableNames(table.namespace()));
      } catch (NoSuchNamespaceException missing) {
        throw MissingNames.missingTable(missing);
      }
    }
  }

  /** Refuses a name that Hive cannot take before anything is created, the namespace included. */
  @Override
  public TableBuilder buildTable(TableIdentifier table, Schema schema) {
    folderName(table.name());
    if (!namespaceExists(table.namespace())) {
      folderName(table.namespace().toString());
    }
    return super.buildTable(table, schema);
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    String folder = database(table.namespace()).getLocationUri();
    return LocationUtil.stripTrailingSlash(folder) + "/" + folderName(table.name());
  }

  /** Names may come from FlowFile attributes, and must not lead out of the warehouse. */
  private static String folderName(String name) {
    if (!name.matches("\\w{1,128}")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "\""
              + name
              + "\" cannot be a name in Hive. Use up to 128 ASCII letters, digits and underscores.");
    }
    return name.toLowerCase(Locale.ROOT);
  }

  @Override
  public List<TableIdentifier> listTables(Namespace namespace) {
    List<TableIdentifier> tables = new ArrayList<>();
    for (List<String> names : Lists.partition(tableNames(namespace), TABLES_PER_CALL)) {
      GetTablesRequest request = new GetTablesRequest(namespace.level(0));
      request.setTblNames(names);
      read(client -> client.get_table_objects_by_name_req(request)).getTables().stream()
          .filter(TableEntry::isIceberg)
          .forEach(entry -> tables.add(TableIdentifier.of(namespace, entry.getTableName())));
    }
    return tables;
  }

  private List<String> tableNames(Namespace namespace) {
    String database = database(namespace).getName();
    return read(client -> client.get_all_tables(database));
  }

  private Database database(Namespace namespace) {
    if (namespace.length() != 1) {
      throw MissingNames.missingNamespace(namespace, listNamespaces());
    }
    try {
      return metastore.read(client -> client.get_database(namespace.level(0)));
    } catch (NoSuchObjectException e) {
      throw MissingNames.missingNamespace(namespace, listNamespaces());
    } catch (TException e) {
      throw Fault.of(e);
    }
  }

  @Override
  public List<Namespace> listNamespaces(Namespace parent) {
    if (!parent.isEmpty()) {
      database(parent);
      return ImmutableList.of();
    }
    return ImmutableList.copyOf(
        Lists.transform(read(client -> client.get_all_databases()), name -> Namespace.of(name)));
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
    Database database = database(namespace);
    Map<String, String> metadata =
        new HashMap<>(database.isSetParameters() ? database.getParameters() : ImmutableMap.of());
    metadata.put("location", database.getLocationUri());
    return metadata;
  }

  /** If the service sets no warehouse, the metastore chooses the namespace's location. */
  @Override
  public void createNamespace(Namespace namespace, Map<String, String> metadata) {
    Database database = new Database();
    database.setName(folderName(namespace.toString()));
    database.setOwnerName(user.user().getShortUserName());
    database.setOwnerType(PrincipalType.USER);
    database.setParameters(new HashMap<>(metadata));
    String location = database.getParameters().remove("location");
    String warehouse = settings.conf.getTrimmed(MetastoreSettings.WAREHOUSE, "");
    if (location == null && !warehouse.isEmpty()) {
      location = LocationUtil.stripTrailingSlash(warehouse) + "/" + database.getName() + ".db";
    }
    database.setLocationUri(location);
    try {
      metastore.send(client -> client.create_database(database));
    } catch (org.apache.hadoop.hive.metastore.api.AlreadyExistsException e) {
      throw new AlreadyExistsException(e, "Namespace already exists: %s", namespace);
    } catch (TException e) {
      throw Fault.of(e);
    }
  }

  private <T> T read(MetastoreClient.Call<T> call) {
    try {
      return metastore.read(call);
    } catch (TException e) {
      throw Fault.of(e);
    }
  }

  @Override
  public boolean nestsNamespaces() {
    return false;
  }

  /** Removes the table's entry. Files are deleted by the caller, which knows whose they are. */
  @Override
  public boolean dropTable(TableIdentifier table, boolean purge) {
    Preconditions.checkArgument(!purge, "The metastore catalog deletes no files");
    return isValidIdentifier(table) && newTableOps(table).drop();
  }

  @Override
  public void renameTable(TableIdentifier from, TableIdentifier to) {
    String database = database(to.namespace()).getName();
    newTableOps(from).rename(database, folderName(to.name()));
  }

  @Override
  public boolean dropNamespace(Namespace namespace) {
    try {
      return namespace.length() == 1
          && metastore.attempt(
              client -> {
                client.drop_database(namespace.level(0), false, false);
                return true;
              });
    } catch (NoSuchObjectException e) {
      return false;
    } catch (InvalidOperationException e) {
      throw new NamespaceNotEmptyException(e, "The database %s is not empty", namespace);
    } catch (TException e) {
      throw Fault.of(e);
    }
  }

  @Override
  public boolean setProperties(Namespace namespace, Map<String, String> properties) {
    throw new UnsupportedOperationException("Alter the namespace with a query engine");
  }

  @Override
  public boolean removeProperties(Namespace namespace, Set<String> properties) {
    throw new UnsupportedOperationException("Alter the namespace with a query engine");
  }

  @Override
  public void close() {
    metastore.close();
  }
}
