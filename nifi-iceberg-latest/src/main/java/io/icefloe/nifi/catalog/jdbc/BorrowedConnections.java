package io.icefloe.nifi.catalog.jdbc;

import com.google.common.base.Throwables;
import io.icefloe.nifi.error.Fault;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.actions.Action;
import org.apache.iceberg.jdbc.JdbcClientPool;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Lends Iceberg the connections of NiFi's pool, one for each call, and never repeats a call. */
final class BorrowedConnections extends JdbcClientPool {
  private static final Logger LOG = LoggerFactory.getLogger(BorrowedConnections.class);

  private final Supplier<Connection> pool;

  BorrowedConnections(Supplier<Connection> pool) {
    super("", Map.of());
    this.pool = pool;
  }

  @Override
  public <R> R run(Action<R, Connection, SQLException> action, boolean retry) throws SQLException {
    return lend(action);
  }

  <R> R lend(Action<R, Connection, SQLException> action) throws SQLException {
    Connection connection = borrow();
    try {
      // Iceberg never commits a transaction, so without this the pool would roll each change back.
      connection.setAutoCommit(true);
      return action.run(connection);
    } finally {
      giveBack(connection);
    }
  }

  private Connection borrow() {
    try {
      return pool.get();
    } catch (RuntimeException e) {
      throw Fault.temporary(
          "the Connection Pool gave no connection ("
              + Fault.describe(Throwables.getRootCause(e))
              + "). Check that the database is up, and the pool's address, user and password.",
          e);
    }
  }

  /** A failure here must not hide that the statement has been applied. */
  private static void giveBack(Connection connection) {
    try {
      connection.close();
    } catch (SQLException | RuntimeException e) {
      LOG.debug("Could not close a connection", e);
    }
  }
}
