package io.icefloe.nifi.sandbox.recipes;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.catalog.Services;
import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.sandbox.Definition;
import io.icefloe.nifi.sandbox.Postgres;
import io.icefloe.nifi.sandbox.PostgresNar;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;

/** What the recipes run on: a NiFi that is not on UTC, a metastore and a PostgreSQL. */
final class Site implements AutoCloseable {
  /** A schedule for stand-ins, which send a FlowFile only when a test asks for one. */
  private static final String NEVER = "0 0 0 1 1 ? 2099";

  private final Services services = new Services();
  private final Postgres postgres;
  private final Sandbox sandbox;
  private final HiveCatalog reader;

  /** Iceberg's own HiveCatalog needs more of Hive than the tests have to register a struct. */
  private final Catalog writer;

  private Group running;

  Site(Path folder) throws IOException {
    postgres = Postgres.start(folder.resolve("postgres"));
    sandbox = Sandbox.start(folder, PostgresNar.platform(), ZoneId.of("Asia/Shanghai"));
    reader = sandbox.metastore().catalog();
    writer =
        services.enable(
            new HiveCatalogService(), Map.of("hive-metastore-uri", sandbox.metastore().uri()));
  }

  /** Stands in for a source that cannot be had here. The test says what it sends, and when. */
  static void source(Flow flow) {
    flow.processor("", Kind.GENERATE_FLOW_FILE, Cell.at(0, 0)).at(NEVER);
  }

  Postgres postgres() {
    return postgres;
  }

  Path folder(String name) throws IOException {
    return Files.createDirectories(sandbox.folder().resolve(name).toAbsolutePath());
  }

  Definition recipe(String file) throws IOException {
    return Definition.shipped(file).set("metastore.uri", sandbox.metastore().uri());
  }

  Group start(Definition recipe) {
    running = recipe.uploadTo(sandbox.nifi());
    return running.enable().start();
  }

  void stopFlow() {
    if (running != null) {
      running.stop();
    }
  }

  /** Leaves out the errors about the FlowFiles that tests have made to fail. */
  List<String> classesThatFailedToLink() throws IOException {
    return sandbox.nifi().loggedFaults().stream()
        .filter(line -> !line.contains(" ERROR "))
        .toList();
  }

  /** Unlike {@link Group#await}, this goes on waiting when a FlowFile has failed. */
  void await(String what, BooleanSupplier condition) {
    sandbox.nifi().await(what, condition);
  }

  /** Waits for the one FlowFile that a processor fails, and returns its reason. */
  String awaitFailure(String processor) {
    await(processor + " has failed", () -> running.queued(processor, "failure") > 0);
    return Iterables.getOnlyElement(running.flowFiles(processor, "failure")).get("iceberg.error");
  }

  /** Waits for a figure on NiFi's Counters page, where the flows' labels send their users. */
  void awaitCounter(String name, long least) {
    running.await(name + " is " + least, () -> counter(name) >= least);
  }

  long counter(String name) {
    return sandbox.nifi().rest().get("/counters").findParents("valueCount").stream()
        .filter(counter -> counter.get("name").asText().equals(name))
        .filter(counter -> counter.get("context").asText().startsWith("All "))
        .mapToLong(counter -> counter.get("valueCount").asLong())
        .sum();
  }

  Table create(String name, Schema schema, List<List<Object>> rows) throws IOException {
    TableIdentifier id = TableIdentifier.parse(name);
    if (!reader.namespaceExists(id.namespace())) {
      reader.createNamespace(id.namespace());
    }
    Table table = writer.buildTable(id, schema).withProperty("format-version", "2").create();
    if (!rows.isEmpty()) {
      Tables.append(table, rows);
    }
    return table;
  }

  Table table(String name) {
    return reader.loadTable(TableIdentifier.parse(name));
  }

  List<List<Object>> rows(String table) {
    return Rows.of(table(table));
  }

  @Override
  public void close() throws IOException {
    try (postgres;
        sandbox) {
      services.afterEach(null);
    }
  }
}
