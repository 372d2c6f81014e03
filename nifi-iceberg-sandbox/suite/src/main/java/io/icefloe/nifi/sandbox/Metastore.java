package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import java.io.File;
import java.nio.file.Path;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.hive.HiveCatalog;

/** A real Hive metastore, with its database and warehouse in one folder. */
public final class Metastore implements Lake {
  private final int port = Loopback.freePort();
  private final String warehouse;
  private final ServerJvm jvm;

  public Metastore(Path folder) {
    this(folder, "file:" + folder.toAbsolutePath().resolve("warehouse"), Map.of());
  }

  /** A core-site.xml in the folder tells it about HDFS; system properties set Hive's keys. */
  public Metastore(Path folder, String warehouse, Map<String, String> properties) {
    this(folder, warehouse, properties, "metastore", "metastore.MetastoreMain");
  }

  /** A metastore of Hive 2.3.10 without lock tables. It needs the build's {@code -Pfull}. */
  public static Metastore lockless(Path folder) {
    return new Metastore(
        folder,
        "file:" + folder.toAbsolutePath().resolve("warehouse"),
        Map.of(),
        "spark4",
        "spark.LocklessMetastoreMain");
  }

  private Metastore(
      Path folder, String warehouse, Map<String, String> properties, String module, String main) {
    this.warehouse = warehouse;
    jvm =
        new ServerJvm(
                folder,
                "." + File.pathSeparator + Checkout.classPath(module),
                "io.icefloe.nifi.sandbox." + main)
            .options("-Xmx512m")
            .property("hive.metastore.warehouse.dir", warehouse)
            .arguments(Integer.toString(port));
    properties.forEach(jvm::property);
  }

  /** Returns once it answers. After {@link #kill}, it comes back with the same port and tables. */
  @Override
  public Metastore start() {
    jvm.start().awaitPort(port);
    return this;
  }

  public void kill() {
    jvm.kill();
  }

  public int port() {
    return port;
  }

  @Override
  public String uri() {
    return "thrift://" + Loopback.HOST + ":" + port;
  }

  public String warehouse() {
    return warehouse;
  }

  @Override
  public Service catalogService(Flow flow) {
    return flow.service("Hive metastore", Kind.HIVE_CATALOG)
        .set("hive-metastore-uri", uri())
        .set("warehouse-location", warehouse);
  }

  @Override
  public HiveCatalog catalog() {
    return catalog(Map.of());
  }

  /** The same, with the Hadoop settings that a warehouse on HDFS needs. */
  public HiveCatalog catalog(Map<String, String> settings) {
    Configuration conf = new Configuration();
    settings.forEach(conf::set);
    HiveCatalog catalog = new HiveCatalog();
    catalog.setConf(conf);
    catalog.initialize(
        "sandbox",
        Map.of(CatalogProperties.URI, uri(), CatalogProperties.WAREHOUSE_LOCATION, warehouse));
    return catalog;
  }

  @Override
  public void close() {
    jvm.close();
  }
}
