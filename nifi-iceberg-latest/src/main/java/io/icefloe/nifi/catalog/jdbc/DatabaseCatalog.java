package io.icefloe.nifi.catalog.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTUtil;

/** Iceberg's JDBC catalog, on NiFi's connections and with {@link JdbcOperations}. */
public final class DatabaseCatalog extends JdbcCatalog {
  private final BorrowedConnections connections;
  private final FileIO io;

  private DatabaseCatalog(BorrowedConnections connections, FileIO io) {
    super(properties -> io, properties -> connections, true);
    this.connections = connections;
    this.io = io;
  }

  /**
   * Creates the catalog's two tables in the database if they are missing, unless the properties
   * forbid it.
   */
  public static DatabaseCatalog connect(
      Supplier<Connection> pool, FileIO io, String name, Map<String, String> properties) {
    DatabaseCatalog catalog = new DatabaseCatalog(new BorrowedConnections(pool), io);
    // Iceberg demands an address, which only its own pool would use.
    catalog.initialize(name, RESTUtil.merge(properties, Map.of(CatalogProperties.URI, "")));
    return catalog;
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new JdbcOperations(connections, io, name(), table);
  }

  /**
   * For Verify: the catalogs that have tables in the database, or null if it has no {@code
   * iceberg_tables} yet.
   */
  public static @Nullable List<String> catalogNames(Supplier<Connection> pool) throws SQLException {
    try {
      return new BorrowedConnections(pool)
          .lend(
              connection -> {
                List<String> names = new ArrayList<>();
                try (Statement query = connection.createStatement();
                    ResultSet rows =
                        query.executeQuery(
                            "SELECT DISTINCT catalog_name FROM iceberg_tables ORDER BY catalog_name")) {
                  while (rows.next()) {
                    names.add(rows.getString(1));
                  }
                }
                return names;
              });
    } catch (SQLException e) {
      // These are the codes for a missing table in PostgreSQL, in Derby, and in ODBC's family.
      if (StringUtils.startsWithAny(e.getSQLState(), "42P01", "42X05", "42S0")) {
        return null;
      }
      throw e;
    }
  }
}
