package io.icefloe.nifi.sandbox.bench;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Inbox;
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
import java.util.LongSummaryStatistics;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.hive.HiveCatalog;

/**
 * The wide table copied, and a CSV file loaded, by flows in a real NiFi with a real metastore and
 * HDFS.
 */
record ClusterCase(Bench bench, Workload wide, Workload lineitem) {
  private static final Namespace NAMESPACE = Namespace.of("bench");
  private static final String TWO_TASKS = Race.NIFI + ", two tasks";

  void run() throws Exception {
    try (NiFi nifi = new NiFi(bench.folder.resolve("nifi"), Platform.DEFAULT).launch();
        HadoopCluster cluster = HadoopCluster.plain()) {
      HiveCatalog catalog = catalog(cluster);
      catalog.createNamespace(NAMESPACE);
      nifi.awaitReady();
      copy(nifi, cluster, catalog);
      load(nifi, cluster, catalog);
    }
  }

  /** With two tasks, each file is a split of its own, so that reading and writing overlap. */
  private void copy(NiFi nifi, HadoopCluster cluster, HiveCatalog catalog) throws Exception {
    Table source = Tables.fill(create(catalog, "source", wide), wide, Benchmark.FILES);
    LongSummaryStatistics sizes =
        Tables.files(source).stream().mapToLong(DataFile::fileSizeInBytes).summaryStatistics();
    Race race = race().expect(digest(source, bench.folder));
    for (String name : List.of(Race.NIFI, TWO_TASKS)) {
      race.add(
          name,
          lap -> {
            Table target = create(catalog, lap.getFileName().toString(), wide);
            Flow flow = new Flow(Tables.name(target));
            Service hive = hive(flow, cluster);
            Processor scan =
                Sandbox.onTable(flow, "Scan", Kind.SCAN_ICEBERG, hive, name(source), Cell.at(0, 0))
                    .set("min-run-interval", "1 day");
            Processor put = put(flow, hive, scan, target);
            if (name.equals(TWO_TASKS)) {
              scan.set("split-size", sizes.getMax() + " B");
              put.tasks(2);
            }
            return untilCommitted(nifi.upload(flow).enable(), target, lap);
          });
    }
    report("cluster, copy of wide", race.run(), sizes.getSum(), "Parquet", wide);
  }

  /** The time includes GetFile's import into NiFi's content repository. */
  private void load(NiFi nifi, HadoopCluster cluster, HiveCatalog catalog) throws Exception {
    Table source = Tables.fill(bench.tables.empty(lineitem.schema()), lineitem, Benchmark.FILES);
    Path csv = bench.duck.export(source, Format.CSV, bench.folder.resolve("input"));
    Race race = race().expect(bench.stored(source).call());
    race.add(
        Race.NIFI,
        lap -> {
          Table target = create(catalog, lap.getFileName().toString(), lineitem);
          Inbox inbox = Inbox.create(lap.resolve("inbox"));
          Files.createLink(inbox.folder().resolve("lineitem.csv"), csv);
          Flow flow = new Flow(Tables.name(target));
          put(flow, hive(flow, cluster), inbox.pickUp(flow, "Get", Cell.at(0, 0)), target)
              .set("content-format", "CSV");
          return untilCommitted(nifi.upload(flow).enable(), target, lap);
        });
    report("cluster, CSV of lineitem", race.run(), Files.size(csv), "CSV", lineitem);
  }

  /** There is no rehearsal in NiFi, and its compiler is busy for the first few laps. */
  private Race race() {
    return bench.race(bench.options.warmingUp(6));
  }

  private Race.Job untilCommitted(Group group, Table target, Path lap) {
    return () -> {
      group.start().await("the rows are committed", () -> isCommitted(target));
      bench.stopAfterLap(group::stop);
      return () -> digest(target, lap);
    };
  }

  private void report(
      String title,
      Map<String, Meter.Reading> medians,
      long bytes,
      String format,
      Workload workload) {
    bench.report.add(title, medians);
    medians.forEach(
        (name, time) ->
            bench.report.note(
                title,
                "%s: %.0f MB of %s, %.1f MB and %,.0f rows a second"
                    .formatted(
                        name,
                        bytes / 1e6,
                        format,
                        bytes / 1e6 / time.wall(),
                        workload.count() / time.wall())));
  }

  private static Service hive(Flow flow, HadoopCluster cluster) {
    Service catalog = flow.service("Catalog", Kind.HIVE_CATALOG);
    cluster.byShortcut().forEach(catalog::set);
    return catalog;
  }

  private static Processor put(Flow flow, Service catalog, Processor source, Table target) {
    Processor put =
        Sandbox.onTable(flow, "Put", Kind.PUT_ICEBERG, catalog, name(target), Cell.at(0, 1));
    flow.connect(source, "success", put.terminate("success"));
    return put;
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

  private static Table create(HiveCatalog catalog, String name, Workload workload) {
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
