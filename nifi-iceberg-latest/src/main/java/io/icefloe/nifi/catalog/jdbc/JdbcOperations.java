package io.icefloe.nifi.catalog.jdbc;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.catalog.table.MetadataPointer;
import io.icefloe.nifi.catalog.table.PointerOperations;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.CommitFailedException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.io.FileIO;

/**
 * One table's row in {@code iceberg_tables}. Iceberg's own operations are not used, because they
 * repeat an update whose reply was lost and then report a conflict, and they commit over metadata
 * that they only partly understand.
 */
final class JdbcOperations extends PointerOperations {
  private static final String ROW =
      " WHERE catalog_name = ? AND table_namespace = ? AND table_name = ?";
  private static final int TIMEOUT_SECONDS = 60;

  private final BorrowedConnections connections;
  private final List<String> key;

  JdbcOperations(
      BorrowedConnections connections, FileIO io, String catalog, TableIdentifier table) {
    super(io);
    this.connections = connections;
    this.key = List.of(catalog, table.namespace().toString(), table.name());
  }

  @Override
  protected @Nullable MetadataPointer locate() {
    try {
      return connections
          .lend(
              connection -> {
                try (PreparedStatement query =
                        connection.prepareStatement("SELECT * FROM iceberg_tables" + ROW);
                    ResultSet row = bound(query, key).executeQuery()) {
                  return row.next() ? Optional.of(pointer(row)) : Optional.<MetadataPointer>empty();
                }
              })
          .orElse(null);
    } catch (SQLException e) {
      throw Fault.of(e);
    }
  }

  /** The column that tells views from tables exists only where an engine has added it. */
  private static MetadataPointer pointer(ResultSet row) throws SQLException {
    for (int column = 1; column <= row.getMetaData().getColumnCount(); column++) {
      if ("iceberg_type".equalsIgnoreCase(row.getMetaData().getColumnName(column))
          && "VIEW".equals(row.getString(column))) {
        throw Fault.permanent(
            ErrorCode.UNSUPPORTED, "that is a view, and not a table. Check the name.");
      }
    }
    return new MetadataPointer(row.getString("metadata_location"));
  }

  @Override
  protected void updatePointer(
      @Nullable MetadataPointer from,
      @Nullable TableMetadata base,
      TableMetadata next,
      String file) {
    int changed =
        from == null
            ? send(
                "INSERT INTO iceberg_tables (metadata_location, catalog_name, table_namespace, table_name) VALUES (?, ?, ?, ?)",
                Iterables.concat(List.of(file), key))
            : send(
                "UPDATE iceberg_tables SET metadata_location = ?, previous_metadata_location = ?"
                    + ROW
                    + " AND metadata_location = ?",
                Iterables.concat(List.of(file, from.location()), key, List.of(from.location())));
    if (changed == 0) {
      throw new CommitFailedException("The table changed after it was read");
    }
  }

  private int send(String sql, Iterable<String> values) {
    AtomicBoolean sent = new AtomicBoolean();
    try {
      return connections.lend(
          connection -> {
            try (PreparedStatement statement = connection.prepareStatement(sql)) {
              bound(statement, values);
              sent.set(true);
              return statement.executeUpdate();
            }
          });
    } catch (SQLException | RuntimeException | Error e) {
      String state = e instanceof SQLException refusal ? refusal.getSQLState() : null;
      // The standard's codes for a duplicate key, and for a transaction that lost to another.
      if (StringUtils.startsWithAny(state, "23", "40001")) {
        throw new CommitFailedException(e, "The table changed after it was read");
      }
      // These say that a value, a read-only transaction or a permission ruled the statement out.
      if (!sent.get() || StringUtils.startsWithAny(state, "22", "25", "42")) {
        throw Fault.of(e);
      }
      throw new CommitStateUnknownException(e);
    }
  }

  private static PreparedStatement bound(PreparedStatement statement, Iterable<String> values)
      throws SQLException {
    statement.setQueryTimeout(TIMEOUT_SECONDS);
    int position = 1;
    for (String value : values) {
      statement.setString(position++, value);
    }
    return statement;
  }
}
