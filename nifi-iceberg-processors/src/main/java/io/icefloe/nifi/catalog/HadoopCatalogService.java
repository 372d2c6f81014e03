package io.icefloe.nifi.catalog;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.catalog.folder.FolderCatalog;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.verify.Checklist;
import java.util.Collection;
import java.util.List;
import org.apache.hadoop.conf.Configuration;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ConfigurationContext;

/** Tables in a folder. */
@Tags({
  "iceberg",
  "lakehouse",
  "catalog",
  "hadoop",
  "warehouse",
  "folder",
  "directory",
  "local",
  "hdfs",
  "kerberos"
})
@CapabilityDescription(
    "Connects the Iceberg processors to tables in a plain folder, on the local disk"
        + " or on HDFS, with a subfolder for each namespace and table. It needs no"
        + " server, so it is the quickest way to start.")
@SupportsSensitiveDynamicProperties
@DynamicProperty(
    name = "A Hadoop setting, such as dfs.replication",
    value = "Its value",
    description = "Overrides the same setting in the files of Hadoop Configuration Resources.")
public class HadoopCatalogService extends CatalogService {
  public static final PropertyDescriptor WAREHOUSE =
      ServiceProperties.text("warehouse-path", "Warehouse Path")
          .description(
              "The folder that holds the tables, such as /data/tables or"
                  + " hdfs://mycluster/warehouse. The first table creates it.")
          .required(true)
          .build();

  private static final List<PropertyDescriptor> PROPERTIES =
      ImmutableList.<PropertyDescriptor>builder()
          .add(WAREHOUSE)
          .addAll(HadoopSettings.PROPERTIES)
          .build();

  private static final String WAREHOUSE_KEY = "io.icefloe.warehouse";

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return PROPERTIES;
  }

  @Override
  void configure(PropertyContext context, Collection<PropertyDescriptor> all, Configuration conf) {
    String warehouse = ServiceProperties.value(context, WAREHOUSE);
    if (warehouse == null) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, "there is no warehouse. Set Warehouse Path to a folder.");
    }
    String location = Warehouses.location(warehouse, conf);
    Warehouses.requireAtomicRename(location);
    conf.set(WAREHOUSE_KEY, location);
  }

  @Override
  FolderCatalog open(ConfigurationContext context, CatalogConnection connection) {
    return new FolderCatalog(
        connection.hadoop(), connection.io(), connection.conf().getRaw(WAREHOUSE_KEY));
  }

  @Override
  void check(ConfigurationContext context, CatalogConnection connection, Checklist checklist) {
    if (!ConnectionChecks.login(connection, checklist)) {
      return;
    }
    String warehouse = connection.conf().getRaw(WAREHOUSE_KEY);
    if (checklist.step("Warehouse", () -> ConnectionChecks.warehouse(connection, warehouse))) {
      checklist.step(
          "Namespaces",
          () -> ConnectionChecks.namespaces(open(context, connection).listNamespaces()));
    } else {
      checklist.skip("Namespaces", "They are folders in the warehouse.");
    }
  }
}
