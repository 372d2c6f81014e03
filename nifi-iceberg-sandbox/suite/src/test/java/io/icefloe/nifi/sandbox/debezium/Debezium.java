package io.icefloe.nifi.sandbox.debezium;

import io.icefloe.nifi.sandbox.Postgres;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** Real Debezium, with a connector for each of some {@link Modes}, all on one database. */
public final class Debezium implements AutoCloseable {
  private final Path folder;
  private final List<Modes> connectors;
  private final ServerJvm jvm;

  /** One connector, with Debezium's default modes. */
  public Debezium(Path folder, Postgres source) throws IOException {
    this(folder, source, Modes.ALL.subList(0, 1));
  }

  Debezium(Path folder, Postgres source, List<Modes> connectors) throws IOException {
    this.connectors = connectors;
    this.folder = folder.toAbsolutePath();
    jvm =
        new ServerJvm(
                folder,
                Checkout.classPath("debezium"),
                "io.icefloe.nifi.sandbox.debezium.DebeziumMain")
            .options("-Xmx512m")
            .property("user.timezone", "UTC");
    for (Modes modes : connectors) {
      Path file = Files.createDirectories(this.folder.resolve(modes.name())).resolve("properties");
      jvm.arguments(Files.write(file, properties(modes, source)).toString());
    }
    jvm.start();
  }

  /** Waits until every connector has written an event of this table. */
  public void awaitEvent(String table) {
    jvm.await(
        "every connector has an event of " + table,
        () -> connectors.stream().allMatch(m -> Files.exists(file(m, table, "enveloped"))));
  }

  /** The first connector's events of a table, in their envelopes. */
  public List<String> events(String table) throws IOException {
    return events(connectors.get(0), table, "enveloped");
  }

  /** A table's events as JSON; {@code form} is {@code enveloped} or {@code unwrapped}. */
  List<String> events(Modes modes, String table, String form) throws IOException {
    return Files.readAllLines(file(modes, table, form));
  }

  @Override
  public void close() {
    jvm.close();
  }

  private Path file(Modes modes, String table, String form) {
    return folder.resolve(modes.name()).resolve(table + "." + form);
  }

  private static List<String> properties(Modes modes, Postgres source) {
    return List.of(
        "name=" + modes.name(),
        "topic.prefix=" + modes.name(),
        "slot.name=" + modes.name(),
        "connector.class=io.debezium.connector.postgresql.PostgresConnector",
        "plugin.name=pgoutput",
        "offset.storage=org.apache.kafka.connect.storage.MemoryOffsetBackingStore",
        "record.processing.threads=1",
        "database.hostname=" + Loopback.HOST,
        "database.port=" + source.port(),
        "database.user=" + Postgres.USER,
        "database.password=" + source.password(),
        "database.dbname=" + Postgres.DATABASE,
        "time.precision.mode=" + modes.time(),
        "decimal.handling.mode=" + modes.decimal(),
        "binary.handling.mode=" + modes.binary());
  }
}
