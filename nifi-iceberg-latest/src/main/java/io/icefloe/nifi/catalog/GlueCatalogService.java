package io.icefloe.nifi.catalog;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.catalog.glue.DataCatalog;
import io.icefloe.nifi.catalog.s3.AwsClients;
import io.icefloe.nifi.catalog.table.LazyCatalog;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.verify.Checklist;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ConfigurationContext;
import software.amazon.awssdk.services.glue.GlueClient;
import software.amazon.awssdk.services.glue.GlueClientBuilder;

/** Tables in the AWS Glue Data Catalog. */
@Tags({"iceberg", "lakehouse", "catalog", "glue", "aws", "amazon", "athena", "s3"})
@CapabilityDescription(
    "Connects the Iceberg processors to tables in the AWS Glue Data Catalog, which"
        + " they share with Athena, EMR, Spark and Trino. It uses the region and keys of"
        + " its Storage Service. Only the latest NAR has it.")
@SupportsSensitiveDynamicProperties
@DynamicProperty(
    name = "An Iceberg catalog setting, such as glue.skip-archive",
    value = "Its value",
    description = "Is passed to Iceberg's Glue catalog.")
public class GlueCatalogService extends CatalogService {
  static final PropertyDescriptor STORAGE =
      new PropertyDescriptor.Builder()
          .fromPropertyDescriptor(HadoopSettings.STORAGE)
          .description(
              "The S3StorageService that reads and writes the tables' files. Its region and"
                  + " keys are used for Glue too.")
          .required(true)
          .build();
  static final PropertyDescriptor ID =
      ServiceProperties.text("glue-catalog-id", "Glue Catalog ID")
          .description(
              "The AWS account that owns the catalog, such as 123456789012. If not set, the"
                  + " account of the Storage Service's keys is used.")
          .build();
  static final PropertyDescriptor ENDPOINT =
      ServiceProperties.text("glue-endpoint", "Glue Endpoint URL")
          .description(
              "The address of a private endpoint or a compatible service. If not set,"
                  + " Amazon's endpoint in the Storage Service's region is used.")
          .build();
  static final PropertyDescriptor WAREHOUSE =
      ServiceProperties.text("warehouse-location", "Warehouse Location")
          .description(
              "Where a new table goes if its database has no location, such as s3://lake/warehouse.")
          .build();

  private static final List<PropertyDescriptor> PROPERTIES =
      List.of(STORAGE, WAREHOUSE, ID, ENDPOINT);
  private static final Map<String, PropertyDescriptor> NAMED =
      Map.of("glue.id", ID, "glue.endpoint", ENDPOINT, "warehouse", WAREHOUSE, "io-impl", STORAGE);

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return PROPERTIES;
  }

  @Override
  void configure(PropertyContext context, Collection<PropertyDescriptor> all, Configuration conf) {
    endpoint(context);
    properties(context, all, conf);
  }

  private static @Nullable URI endpoint(PropertyContext context) {
    return ServiceProperties.address(context, ENDPOINT, "https://glue.eu-west-1.amazonaws.com");
  }

  private static Map<String, String> properties(
      PropertyContext context, Collection<PropertyDescriptor> all, Configuration conf) {
    Map<String, String> properties = CatalogKeys.dynamic(context, all, NAMED);
    if (Boolean.parseBoolean(properties.get("glue.lakeformation-enabled"))
        || properties.containsKey("lock-impl")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "Lake Formation's keys and lock managers are not supported. Remove glue.lakeformation-enabled and lock-impl.");
    }
    String id = ServiceProperties.value(context, ID);
    if (id != null) {
      // Amazon's console shows an account with hyphens.
      properties.put(
          AwsProperties.GLUE_CATALOG_ID,
          id.matches("\\d{4}-\\d{4}-\\d{4}") ? id.replace("-", "") : id);
    }
    String warehouse = ServiceProperties.value(context, WAREHOUSE);
    if (warehouse != null) {
      properties.put(CatalogProperties.WAREHOUSE_LOCATION, Warehouses.location(warehouse, conf));
    }
    return properties;
  }

  @Override
  LazyCatalog<DataCatalog> open(ConfigurationContext context, CatalogConnection connection) {
    Map<String, String> properties =
        properties(context, context.getProperties().keySet(), connection.conf());
    AwsClients aws = requireNonNull(connection.s3(), "Storage Service is not set").aws();
    GlueClientBuilder client = GlueClient.builder().endpointOverride(endpoint(context));
    return connection.own(
        new LazyCatalog<>(
            "glue",
            () -> new DataCatalog(aws.build(client), connection.io(), properties),
            DataCatalog::spelled));
  }

  @Override
  void check(ConfigurationContext context, CatalogConnection connection, Checklist checklist) {
    checklist.step(
        "Glue namespaces (databases)",
        () -> ConnectionChecks.namespaces(open(context, connection).listNamespaces()));
    String warehouse = ServiceProperties.value(context, WAREHOUSE);
    if (warehouse == null) {
      checklist.skip(
          "Warehouse", "It is not set, so a new table needs a database that has a location.");
    } else {
      checklist.step(
          "Warehouse",
          () ->
              ConnectionChecks.warehouse(
                  connection, Warehouses.location(warehouse, connection.conf())));
    }
  }
}
