package io.icefloe.nifi.catalog;

import com.google.common.collect.ImmutableList;
import com.google.common.net.HostAndPort;
import io.icefloe.nifi.catalog.hive.MetastoreCatalog;
import io.icefloe.nifi.catalog.hive.MetastoreConnector;
import io.icefloe.nifi.catalog.hive.MetastoreSettings;
import io.icefloe.nifi.verify.Checklist;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.catalog.Namespace;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ConfigurationContext;

/** Tables in a Hive metastore. */
@Tags({"iceberg", "lakehouse", "catalog", "hive", "metastore", "hms", "thrift", "hdfs", "kerberos"})
@CapabilityDescription(
    "Connects the Iceberg processors to tables in a Hive metastore, which they"
        + " share with Spark, Trino, Flink and Hive. It fails over between metastores and"
        + " between NameNodes, and has a user of its own, with or without Kerberos.")
@SupportsSensitiveDynamicProperties
@DynamicProperty(
    name = "A Hadoop or Hive setting, such as dfs.nameservices",
    value = "Its value",
    description = "Overrides the same setting in the files of Hadoop Configuration Resources.")
public class HiveCatalogService extends CatalogService {
  public static final PropertyDescriptor METASTORE =
      ServiceProperties.text("hive-metastore-uri", "Hive Metastore URI")
          .description(
              "The address of the Hive metastore, such as thrift://host:9083. Separate"
                  + " several with commas. If not set, hive.metastore.uris from Hadoop"
                  + " Configuration Resources is used.")
          .build();

  public static final PropertyDescriptor WAREHOUSE =
      ServiceProperties.text("warehouse-location", "Default Warehouse Location")
          .description(
              "Where new namespaces (databases) go, such as hdfs://mycluster/warehouse. A new"
                  + " table goes in its namespace's folder. If not set, it is"
                  + " hive.metastore.warehouse.dir from Hadoop Configuration Resources, or else the"
                  + " metastore's own setting.")
          .build();

  private static final List<PropertyDescriptor> PROPERTIES =
      ImmutableList.<PropertyDescriptor>builder()
          .add(METASTORE, WAREHOUSE)
          .addAll(HadoopSettings.PROPERTIES)
          .build();

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return PROPERTIES;
  }

  @Override
  void configure(PropertyContext context, Collection<PropertyDescriptor> all, Configuration conf) {
    MetastoreSettings.resolveAliases(conf);
    String uris = ServiceProperties.value(context, METASTORE);
    if (uris != null) {
      conf.set(MetastoreSettings.URIS, uris);
    }
    String warehouse = ServiceProperties.value(context, WAREHOUSE);
    if (warehouse != null) {
      conf.set(MetastoreSettings.WAREHOUSE, Warehouses.location(warehouse, conf));
    }
    if (HadoopSettings.usesKerberos(conf)) {
      conf.setIfUnset(MetastoreSettings.SASL, "true");
    } else if (conf.getBoolean(MetastoreSettings.SASL, false)) {
      throw HadoopSettings.needsKerberos(MetastoreSettings.SASL + "=true");
    }
    MetastoreSettings.check(conf);
  }

  @Override
  MetastoreCatalog open(ConfigurationContext context, CatalogConnection connection) {
    MetastoreCatalog catalog =
        new MetastoreCatalog(
            new MetastoreSettings(connection.conf()), connection.hadoopUser(), connection.io());
    connection.own(catalog);
    return catalog;
  }

  @Override
  void check(ConfigurationContext context, CatalogConnection connection, Checklist checklist) {
    if (!ConnectionChecks.login(connection, checklist)) {
      return;
    }
    Configuration conf = connection.conf();
    int timeout = new MetastoreSettings(conf).timeoutMillis();
    conf.set(MetastoreSettings.TIMEOUT, Math.min(timeout, ConnectionChecks.TIMEOUT_MILLIS) + "ms");
    MetastoreSettings settings = new MetastoreSettings(conf);
    MetastoreConnector connector = new MetastoreConnector(settings, connection.hadoopUser());
    boolean answered = false;
    for (HostAndPort address : settings.addresses()) {
      answered |=
          checklist.step(
              "Metastore thrift://" + address,
              () -> {
                connector.probe(address);
                return "It answers.";
              });
    }
    if (!answered) {
      checklist.skip("Warehouse", "No metastore answered.");
      checklist.skip("Namespaces", "No metastore answered.");
      return;
    }
    MetastoreCatalog catalog = open(context, connection);
    checklist.step(
        "Warehouse", () -> ConnectionChecks.warehouse(connection, warehouse(conf, catalog)));
    checklist.step("Namespaces", () -> ConnectionChecks.namespaces(catalog.listNamespaces()));
  }

  /**
   * Returns the warehouse location to verify. A path without a scheme refers to the metastore's
   * file system, so the location of the default database is used instead.
   */
  private static String warehouse(Configuration conf, MetastoreCatalog catalog) {
    String own = conf.getTrimmed(MetastoreSettings.WAREHOUSE, "");
    return own.contains(":")
        ? own
        : catalog.loadNamespaceMetadata(Namespace.of("default")).getOrDefault("location", own);
  }
}
