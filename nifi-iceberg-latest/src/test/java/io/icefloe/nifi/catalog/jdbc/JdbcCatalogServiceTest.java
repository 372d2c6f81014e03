package io.icefloe.nifi.catalog.jdbc;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import io.icefloe.nifi.catalog.CatalogStatements;
import io.icefloe.nifi.catalog.JdbcCatalogService;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.catalog.StandIn;
import io.icefloe.nifi.processors.TableModel;
import io.icefloe.nifi.processors.testing.OrdersFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ServedWarehouse;
import io.icefloe.nifi.processors.testing.StatementFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.dbcp.DBCPService;
import org.apache.nifi.processor.exception.ProcessException;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * On a database in memory that Iceberg's own catalog shares. The sandbox's tests use PostgreSQL.
 */
class JdbcCatalogServiceTest {
  /** Stands between a commit's statement and the database. */
  private interface Wire {
    Object send(Callable<Object> update) throws Exception;
  }

  @RegisterExtension final Services services = new Services();
  @TempDir Path folder;
  @AutoClose private final JdbcCatalog icebergs = new JdbcCatalog();
  private final String url = "jdbc:h2:mem:" + UUID.randomUUID() + ";DATABASE_TO_LOWER=TRUE";
  private Wire wire = Callable::call;
  private boolean down;

  private Map<String, String> properties() {
    return Map.of(
        "connection-pool", "pool", "catalog-name", "prod", "warehouse-location", folder.toString());
  }

  private void enablePool(TestRunner runner) {
    Runners.enable(
        runner, "pool", StandIn.of(DBCPService.class, "getConnection", this::connect), Map.of());
  }

  /** As some pools are set up to, this one lends connections that do not commit by themselves. */
  private Connection connect() throws SQLException {
    if (down) {
      throw new ProcessException(new SQLException("Connection refused", "08001"));
    }
    Connection real = DriverManager.getConnection(url);
    real.setAutoCommit(false);
    return Reflection.newProxy(
        Connection.class,
        (proxy, method, arguments) -> {
          Object result = call(real, method, arguments);
          if (!(result instanceof PreparedStatement statement)
              || !arguments[0].toString().startsWith("UPDATE")) {
            return result;
          }
          return Reflection.newProxy(
              PreparedStatement.class,
              (same, step, values) ->
                  step.getName().equals("executeUpdate")
                      ? wire.send(statement::executeUpdate)
                      : call(statement, step, values));
        });
  }

  private static Object call(Object target, Method method, Object[] arguments) throws Throwable {
    try {
      return method.invoke(target, arguments);
    } catch (InvocationTargetException e) {
      throw e.getCause();
    }
  }

  private Warehouse warehouse(String schemaVersion) {
    icebergs.setConf(new Configuration());
    icebergs.initialize(
        "prod",
        Map.of("uri", url, "warehouse", folder.toString(), "jdbc.schema-version", schemaVersion));
    return new ServedWarehouse(folder, icebergs) {
      @Override
      protected ControllerService enable(TestRunner runner) {
        enablePool(runner);
        return Runners.enable(runner, Runners.SERVICE_ID, new JdbcCatalogService(), properties());
      }
    };
  }

  private PutFlow appender() {
    PutFlow flow = new PutFlow(warehouse("V1"));
    flow.create(FLAT, 2);
    flow.seed("1,eu,old");
    return flow;
  }

  @Test
  void runsEveryKindOfStatement() {
    StatementFlow flow = new StatementFlow(warehouse("V1"));

    CatalogStatements.check(flow);

    assertThat(flow.files()).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"V0", "V1"})
  void icebergsOwnCatalogReadsATableThatIsCreatedInANestedNamespace(String schemaVersion) {
    new PutFlow(warehouse(schemaVersion))
        .set("create-table", "true", "catalog-namespace", "emea.raw", "table-name", "it's")
        .put("1,eu,a");
    assertThat(Warehouse.rows(icebergs.loadTable(TableIdentifier.of("emea", "raw", "it's"))))
        .map(OrdersFlow::spell)
        .containsExactly("1,eu,a");
  }

  @Tag("full")
  @Test
  void tableFollowsTheModel() {
    new TableModel(warehouse("V1")).play("AUTO", "PARQUET", "2", 20);
  }

  @Test
  void commitThatLosesARaceIsMadeAgain() {
    PutFlow flow = appender();
    wire =
        update -> {
          wire = Callable::call;
          flow.seed("3,eu,rival");
          return update.call();
        };
    flow.put("2,eu,new");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,old", "2,eu,new", "3,eu,rival");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void connectionThatIsLostInACommitLosesAndDoublesNothing(boolean applied) {
    PutFlow flow = appender();
    wire =
        update -> {
          if (applied) {
            update.call();
          }
          down = true;
          throw new SQLException("The connection was lost", "08006");
        };
    flow.runner.enqueue(json("2,eu,new"));
    flow.run();
    flow.run();
    assertThat(flow.warnings().toString()).contains("did not say whether", "gave no connection");

    wire = Callable::call;
    down = false;
    flow.run();
    flow.runner.assertAllFlowFilesTransferred("success", 1);
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,old", "2,eu,new");
  }

  @Test
  void deniedCommitFailsAndLeavesNoFile() {
    PutFlow flow = appender();
    List<Path> before = flow.files("");
    wire =
        update -> {
          throw new SQLException("permission denied for table iceberg_tables", "42501");
        };
    assertThat(flow.refuse(json("2,eu,new"))).contains("Connection Pool's user");
    assertThat(flow.files("")).isEqualTo(before);
  }

  @Test
  void nameCannotLeadOutOfTheWarehouse() {
    assertThat(
            appender()
                .set("create-table", "true", "table-name", "../../x")
                .refuse(json("2,eu,new")))
        .contains("cannot be the name");
  }

  @Test
  void verifyChangesNothingAndNamesTheOtherCatalogs() throws SQLException {
    enablePool(services.runner());
    try (Connection open = DriverManager.getConnection(url)) {
      assertThat(services.verify(new JdbcCatalogService(), properties()).get(0))
          .contains("SUCCESSFUL", "no catalog yet");
      assertThat(open.getMetaData().getTables(null, null, "iceberg%", null).next()).isFalse();
    }
    appender();
    assertThat(services.verify(new JdbcCatalogService(), properties()).get(0))
        .endsWith("Found 1: sales.");
    assertThat(
            services
                .verify(
                    new JdbcCatalogService(),
                    RESTUtil.merge(properties(), Map.of("catalog-name", "Prod")))
                .get(0))
        .contains("has tables under: prod");
    down = true;
    assertThat(services.verify(new JdbcCatalogService(), properties()).get(0))
        .contains("FAILED Database", "Connection refused");
  }
}
