package io.icefloe.nifi.sandbox.bench;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.catalog.HadoopCluster;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.icefloe.nifi.sandbox.nifi.NiFi;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;

/** The wide table copied by a flow in a real NiFi, with a real metastore and HDFS. */
record ClusterCase(Bench bench, Workload workload) {
  private static final Namespace NAMESPACE = Namespace.of("bench");

  void run() throws Exception {
    try (NiFi nifi = new NiFi(bench.folder.resolve("nifi"), Platform.DEFAULT).launch();
        HadoopCluster cluster = HadoopCluster.plain()) {
      HiveCatalog catalog = catalog(cluster);
      catalog.createNamespace(NAMESPACE);
      Table source = Tables.fill(create(catalog, "source"), workload, Benchmark.FILES);
      nifi.awaitReady();
      Race race = bench.race().expect(digest(source, bench.folder));
      race.add(
          Race.NIFI,
          lap -> {
            Table target = create(catalog, lap.getFileName().toString());
            Group group = nifi.upload(flow(cluster, source, target)).enable();
            return () -> {
              group.start().await("the copy is committed", () -> isCommitted(target));
              return () -> digest(target, lap);
            };
          });
      Map<String, Meter.Reading> medians = race.run();
      double megabytes =
          Tables.files(source).stream().mapToLong(DataFile::fileSizeInBytes).sum() / 1e6;
      double seconds = medians.get(Race.NIFI).wall();
      String title = "cluster, %,d wide rows".formatted(workload.count());
      bench.report.add(title, medians);
      bench.report.note(
          title,
          "%.0f MB of Parquet: %.1f MB and %,.0f rows a second"
              .formatted(megabytes, megabytes / seconds, workload.count() / seconds));
    }
  }

  private static Flow flow(HadoopCluster cluster, Table source, Table target) {
    Flow flow = new Flow(Tables.name(target));
    Service catalog = flow.service("Catalog", Kind.HIVE_CATALOG);
    cluster.byShortcut().forEach(catalog::set);
    Processor scan =
        Sandbox.onTable(flow, "Scan", Kind.SCAN_ICEBERG, catalog, name(source), Cell.at(0, 0))
            .set("min-run-interval", "1 day");
    Processor put =
        Sandbox.onTable(flow, "Put", Kind.PUT_ICEBERG, catalog, name(target), Cell.at(0, 1));
    flow.connect(scan, "success", put.terminate("success"));
    return flow;
  }

  private static TableIdentifier name(Table table) {
    return TableIdentifier.of(NAMESPACE, Tables.name(table));
  }

  private static boolean isCommitted(Table table) {
    table.refresh();
    return table.currentSnapshot() != null;
  }

  private static HiveCatalog catalog(HadoopCluster cluster) {
    Configuration conf = new Configuration();
    cluster.byDynamicProperties().forEach(conf::set);
    conf.set("dfs.replication", "1");
    HiveCatalog catalog = new HiveCatalog();
    catalog.setConf(conf);
    catalog.initialize(
        "bench", Map.of("uri", cluster.metastore().uri(), "warehouse", HadoopCluster.WAREHOUSE));
    return catalog;
  }

  private Table create(HiveCatalog catalog, String name) {
    return catalog
        .buildTable(TableIdentifier.of(NAMESPACE, name), workload.schema())
        .withProperties(Tables.PROPERTIES)
        .create();
  }

  /** DuckDB cannot reach HDFS, so it is given copies of the files. */
  private Digest digest(Table table, Path folder) throws IOException, SQLException {
    List<String> copies = new ArrayList<>();
    for (DataFile file : Tables.files(table)) {
      Path copy = folder.resolve("copy" + copies.size());
      try (InputStream in = table.io().newInputFile(file.path().toString()).newStream()) {
        Files.copy(in, copy);
      }
      copies.add(copy.toString());
    }
    return bench.duck.digest(Duck.parquet(copies));
  }
}
