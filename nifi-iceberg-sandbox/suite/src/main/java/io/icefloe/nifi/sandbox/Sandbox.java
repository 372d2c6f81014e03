package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;

/** A NiFi and a metastore for it to use, with their files in one folder. */
public record Sandbox(Path folder, NiFi nifi, Metastore metastore) implements AutoCloseable {
  /** Boots both at once. The settings go into nifi.properties. */
  public static Sandbox start(Path folder, Map<String, String> settings) throws IOException {
    NiFi nifi = new NiFi(folder.resolve("nifi"), settings).launch();
    Metastore metastore = new Metastore(folder.resolve("metastore")).start();
    return new Sandbox(folder, nifi.awaitReady(), metastore);
  }

  /** Adds a processor that works on a table, with a queue for its failures beside it. */
  public static Processor onTable(
      Flow flow, String name, Kind kind, Service catalog, TableIdentifier table, Cell cell) {
    Processor processor =
        flow.processor(name, kind, cell)
            .set("catalog-service", catalog)
            .set("catalog-namespace", table.namespace().toString())
            .set("table-name", table.name());
    flow.collect(processor, "failure", cell.right());
    return processor;
  }

  /** Adds the catalog service for this metastore to a flow. */
  public Service catalogService(Flow flow) {
    return flow.service("Hive metastore", Kind.HIVE_CATALOG)
        .set("hive-metastore-uri", metastore.uri())
        .set("warehouse-location", metastore.warehouse());
  }

  @Override
  public void close() {
    try (metastore) {
      nifi.close();
    }
  }
}
