package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.nio.file.Path;
import java.time.ZoneId;
import org.apache.iceberg.catalog.TableIdentifier;

/** A NiFi and a catalog for it to use, with their files in one folder. */
public record Sandbox(Path folder, NiFi nifi, Lake lake) implements AutoCloseable {
  /** Boots both at once. If either fails, neither is left running. */
  public static Sandbox start(Path folder, Platform platform) throws IOException {
    return start(folder, platform, ZoneId.systemDefault());
  }

  /** The same, with NiFi's JVM in the given time zone. */
  public static Sandbox start(Path folder, Platform platform, ZoneId zone) throws IOException {
    return start(folder, platform, zone, new Metastore(folder.resolve("metastore")));
  }

  /** The same, with another catalog than a metastore. */
  public static Sandbox start(Path folder, Platform platform, ZoneId zone, Lake lake)
      throws IOException {
    Sandbox sandbox = new Sandbox(folder, new NiFi(folder.resolve("nifi"), platform), lake);
    try {
      sandbox.nifi.inZone(zone).launch();
      lake.start();
      sandbox.nifi.awaitReady();
      return sandbox;
    } catch (RuntimeException e) {
      sandbox.close();
      throw e;
    }
  }

  public Metastore metastore() {
    return (Metastore) lake;
  }

  /** Adds a processor that works on a table, with a queue for its failures beside it. */
  public static Processor onTable(
      Flow flow, String name, Kind kind, Service catalog, TableIdentifier table, Cell cell) {
    Processor processor =
        flow.processor(name, kind, cell)
            .set("catalog-service", catalog)
            .set("catalog-namespace", table.namespace().toString())
            .set("table-name", table.name());
    flow.collect(processor, "failure", cell.beside());
    return processor;
  }

  @Override
  public void close() {
    try (lake) {
      nifi.close();
    }
  }
}
