package io.icefloe.nifi.processors.support;

import static io.icefloe.nifi.processors.support.Descriptors.expression;
import static io.icefloe.nifi.processors.support.Descriptors.property;

import com.google.common.base.Splitter;
import io.icefloe.nifi.api.IcebergCatalogService;
import io.icefloe.nifi.scan.plan.ScanRequest;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.util.StandardValidators;

/** The properties that say which table a processor works on. */
public final class TableAddress {
  public static final PropertyDescriptor CATALOG =
      property("catalog-service", "Catalog Service")
          .description(
              "The catalog, which knows each table's name and where its files are. Choose a"
                  + " HiveCatalogService for a Hive metastore, or a HadoopCatalogService for tables"
                  + " in a folder. The latest NAR also has services for REST, JDBC and Glue"
                  + " catalogs.")
          .identifiesControllerService(IcebergCatalogService.class)
          .required(true)
          .build();

  public static final PropertyDescriptor NAMESPACE =
      expression("catalog-namespace", "Namespace", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "The table's namespace, which Hive and Glue call its database. Dots separate the levels of a nested one.")
          .required(true)
          .build();

  public static final PropertyDescriptor TABLE =
      expression("table-name", "Table Name", StandardValidators.NON_BLANK_VALIDATOR)
          .description("The table's name, without its namespace.")
          .required(true)
          .build();

  public static final PropertyDescriptor BRANCH =
      expression("target-branch", "Target Branch", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "The branch to change. A branch is a separate line of changes to the table,"
                  + " which readers of main, the usual branch, do not see until ExecuteIcebergStatement publishes it. A branch that does not exist is created from main."
                  + " If not set, main is changed.")
          .build();

  private TableAddress() {}

  /** The Target Branch, or null for main. */
  public static @Nullable String branch(PropertyContext context, Map<String, String> attributes) {
    return PropertyValues.optional(context, BRANCH, attributes);
  }

  public static Catalog catalog(PropertyContext context) {
    return context.getProperty(CATALOG).asControllerService(IcebergCatalogService.class).catalog();
  }

  public static TableIdentifier identifier(
      PropertyContext context, Map<String, String> attributes) {
    return identifier(
        PropertyValues.required(context, NAMESPACE, attributes),
        PropertyValues.required(context, TABLE, attributes));
  }

  /** Dots separate the levels of the namespace. */
  public static TableIdentifier identifier(String namespace, String table) {
    String[] levels = Splitter.on('.').splitToList(namespace).toArray(new String[0]);
    return TableIdentifier.of(Namespace.of(levels), table);
  }

  /** As {@link #label}, with the Target Branch if that is not main. */
  public static String labelWithBranch(PropertyContext context, Map<String, String> attributes) {
    String branch;
    try {
      branch =
          context.getProperty(BRANCH).isSet()
              ? PropertyValues.evaluate(context, BRANCH, attributes)
              : SnapshotRef.MAIN_BRANCH;
    } catch (RuntimeException | Error e) {
      branch = "unknown";
    }
    return label(context, attributes)
        + (branch.equals(SnapshotRef.MAIN_BRANCH) ? "" : " (branch " + branch + ")");
  }

  /**
   * The table's name as typed, for messages and to tell which FlowFiles share a table. A name with
   * a dot is quoted, so that table c of namespace a.b differs from table b.c of namespace a. Unlike
   * {@link #identifier} it never throws. An expression that fails here fails again when the
   * FlowFile is processed, and the FlowFile can then be routed to failure.
   */
  public static String label(PropertyContext context, Map<String, String> attributes) {
    try {
      return ScanRequest.label(
          PropertyValues.evaluate(context, NAMESPACE, attributes),
          PropertyValues.evaluate(context, TABLE, attributes));
    } catch (RuntimeException | Error e) {
      return context.getProperty(TABLE).getValue();
    }
  }
}
