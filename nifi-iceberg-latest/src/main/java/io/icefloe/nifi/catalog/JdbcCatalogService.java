package io.icefloe.nifi.catalog;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.catalog.jdbc.DatabaseCatalog;
import io.icefloe.nifi.catalog.table.LazyCatalog;
import io.icefloe.nifi.verify.Checklist;
import java.sql.Connection;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.dbcp.DBCPService;

/** Tables that are listed in a relational database. */
@Tags({"iceberg", "lakehouse", "catalog", "jdbc", "sql", "database", "postgresql"})
@CapabilityDescription(
    "Connects the Iceberg processors to a catalog (a list of tables) that is kept"
        + " in a relational database. It can be shared with the JDBC catalogs of Spark,"
        + " Trino and Flink and the SQL catalog of PyIceberg. Only the latest NAR has it.")
@SupportsSensitiveDynamicProperties
@DynamicProperty(
    name = "An Iceberg catalog setting, such as table-default.write.format.default",
    value = "Its value",
    description = "Is passed to Iceberg's JDBC catalog, and to Hadoop for a warehouse on HDFS.")
public class JdbcCatalogService extends CatalogService {
  static final PropertyDescriptor POOL =
      new PropertyDescriptor.Builder()
          .name("connection-pool")
          .displayName("Connection Pool")
          .description(
              "The connections to the catalog's database. The catalog's two tables are created there at first use, if they are missing.")
          .identifiesControllerService(DBCPService.class)
          .required(true)
          .build();
  static final PropertyDescriptor NAME =
      ServiceProperties.text("catalog-name", "Catalog Name")
          .description(
              "The name that the other engines give this catalog, such as prod in spark.sql.catalog.prod. One database can hold several catalogs, and each sees only its own tables.")
          .required(true)
          .build();
  static final PropertyDescriptor WAREHOUSE =
      ServiceProperties.text("warehouse-location", "Warehouse Location")
          .description("Where new tables go, such as s3://lake/warehouse.")
          .required(true)
          .build();

  private static final List<PropertyDescriptor> PROPERTIES =
      List.of(POOL, NAME, WAREHOUSE, HadoopSettings.STORAGE);
  private static final Map<String, PropertyDescriptor> NAMED =
      Map.of(
          "uri",
          POOL,
          "jdbc.user",
          POOL,
          "jdbc.password",
          POOL,
          "warehouse",
          WAREHOUSE,
          "io-impl",
          HadoopSettings.STORAGE);

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return PROPERTIES;
  }

  @Override
  void configure(PropertyContext context, Collection<PropertyDescriptor> all, Configuration conf) {
    properties(context, all, conf);
  }

  private static Map<String, String> properties(
      PropertyContext context, Collection<PropertyDescriptor> all, Configuration conf) {
    Map<String, String> properties = CatalogKeys.dynamic(context, all, NAMED);
    properties.put(
        CatalogProperties.WAREHOUSE_LOCATION,
        Warehouses.location(ServiceProperties.requiredValue(context, WAREHOUSE), conf));
    return properties;
  }

  private static Supplier<Connection> pool(PropertyContext context) {
    return context.getProperty(POOL).asControllerService(DBCPService.class)::getConnection;
  }

  @Override
  Catalog open(ConfigurationContext context, CatalogConnection connection) {
    return open(
        context,
        connection,
        properties(context, context.getProperties().keySet(), connection.conf()));
  }

  private static LazyCatalog<DatabaseCatalog> open(
      PropertyContext context, CatalogConnection connection, Map<String, String> properties) {
    Supplier<Connection> pool = pool(context);
    String name = ServiceProperties.requiredValue(context, NAME);
    return connection.own(
        new LazyCatalog<>(
            name,
            () -> DatabaseCatalog.connect(pool, connection.io(), name, properties),
            UnaryOperator.identity()));
  }

  @Override
  void check(ConfigurationContext context, CatalogConnection connection, Checklist checklist) {
    Map<String, String> properties =
        properties(context, context.getProperties().keySet(), connection.conf());
    // Verify changes nothing, and with these keys neither does Iceberg.
    properties.put("jdbc.init-catalog-tables", "false");
    properties.remove("jdbc.schema-version");
    checklist.step(
        "Database",
        () -> {
          List<String> catalogs = DatabaseCatalog.catalogNames(pool(context));
          if (catalogs == null) {
            return "The database answers, and holds no catalog yet. The first use creates the two"
                + " database tables in which the catalog is kept.";
          }
          String name = ServiceProperties.requiredValue(context, NAME);
          String others =
              catalogs.isEmpty() || catalogs.contains(name)
                  ? ""
                  : " No table has the Catalog Name "
                      + name
                      + ". The database has tables under: "
                      + String.join(", ", catalogs)
                      + ".";
          return "It answers. Namespaces: "
              + ConnectionChecks.namespaces(open(context, connection, properties).listNamespaces())
              + others;
        });
    checklist.step(
        "Warehouse",
        () ->
            ConnectionChecks.warehouse(
                connection, requireNonNull(properties.get(CatalogProperties.WAREHOUSE_LOCATION))));
  }
}
