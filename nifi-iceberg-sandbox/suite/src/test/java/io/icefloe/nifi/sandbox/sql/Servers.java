package io.icefloe.nifi.sandbox.sql;

import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Postgres;
import io.icefloe.nifi.sandbox.PostgresNar;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.SQLException;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.iceberg.Schema;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;

/** A NiFi that is not on UTC, with a metastore and a PostgreSQL. Several threads may use it. */
final class Servers implements AutoCloseable {
  private final AtomicInteger names = new AtomicInteger();
  private final Postgres postgres;
  private final Sandbox sandbox;
  private final HiveCatalog catalog;

  Servers(Path folder) throws IOException {
    postgres = Postgres.start(folder.resolve("postgres"));
    sandbox = Sandbox.start(folder, PostgresNar.platform(), ZoneId.of("Asia/Shanghai"));
    catalog = sandbox.metastore().catalog();
  }

  Sandbox sandbox() {
    return sandbox;
  }

  /** A new, empty table in PostgreSQL. */
  Orders orders() throws SQLException {
    return new Orders(postgres, "orders_" + names.incrementAndGet()).create();
  }

  /** A new table in the metastore. */
  IcebergTable table(Schema schema, List<List<Object>> rows) throws IOException {
    TableIdentifier name = TableIdentifier.of("default", "table_" + names.incrementAndGet());
    return new IcebergTable(name, Tables.create(catalog, name, schema, rows));
  }

  /** Adds the connection service to a flow. The options are the end of the JDBC URL. */
  Service connections(Flow flow, String options) {
    return PostgresNar.connections(flow, postgres, options);
  }

  Group start(Flow flow) {
    return sandbox.nifi().upload(flow).enable().start();
  }

  @Override
  public void close() throws IOException {
    try (postgres) {
      sandbox.close();
    }
  }
}
