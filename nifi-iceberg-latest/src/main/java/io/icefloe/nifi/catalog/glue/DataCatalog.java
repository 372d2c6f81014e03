package io.icefloe.nifi.catalog.glue;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sql.run.CatalogTraits;
import java.util.Locale;
import java.util.Map;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.LockManager;
import org.apache.iceberg.TableOperations;
import org.apache.iceberg.aws.AwsProperties;
import org.apache.iceberg.aws.glue.GlueCatalog;
import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.common.DynMethods;
import org.apache.iceberg.exceptions.ValidationException;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.rest.RESTUtil;
import software.amazon.awssdk.services.glue.GlueClient;

/**
 * Iceberg's catalog for the AWS Glue Data Catalog, on the Storage Service's client and with {@link
 * GlueOperations}.
 */
public final class DataCatalog extends GlueCatalog implements CatalogTraits {
  /**
   * The public way to start the catalog builds a client of its own, from keys in plain properties.
   */
  private static final DynMethods.UnboundMethod INITIALIZE =
      DynMethods.builder("initialize")
          .hiddenImpl(
              GlueCatalog.class,
              String.class,
              String.class,
              AwsProperties.class,
              S3FileIOProperties.class,
              GlueClient.class,
              LockManager.class,
              Map.class)
          .build();

  private final GlueClient glue;
  private final AwsProperties settings;
  private final FileIO io;

  public DataCatalog(GlueClient glue, FileIO io, Map<String, String> properties) {
    this.glue = glue;
    this.io = io;
    // Names are checked by spelled(), which allows the hyphens that Glue does.
    this.settings =
        new AwsProperties(
            RESTUtil.merge(
                properties, Map.of(AwsProperties.GLUE_CATALOG_SKIP_NAME_VALIDATION, "true")));
    INITIALIZE.invoke(
        this,
        "glue",
        properties.get(CatalogProperties.WAREHOUSE_LOCATION),
        settings,
        new S3FileIOProperties(),
        glue,
        null,
        properties);
  }

  /** Glue stores names in lower case. */
  public static String spelled(String name) {
    if (!name.matches("[\\w-]+")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "\""
              + name
              + "\" cannot be a name in Glue. Use ASCII letters, digits, underscores and hyphens.");
    }
    return name.toLowerCase(Locale.ROOT);
  }

  /** Iceberg would take the first level of a nested namespace for the whole. */
  private static void requireFlat(Namespace namespace) {
    if (namespace.length() != 1) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "Glue has no nested namespaces. Set Namespace to the name of a database, without a dot.");
    }
  }

  @Override
  public boolean nestsNamespaces() {
    return false;
  }

  @Override
  public void checkRename(TableIdentifier table) {
    throw Fault.permanent(
        ErrorCode.UNSUPPORTED,
        "Glue cannot rename a table in one step, and a commit between the copy of its entry and the drop would be lost. Stop its writers, and rename it with a query engine.");
  }

  @Override
  protected boolean isValidIdentifier(TableIdentifier table) {
    if (table.hasNamespace()) {
      requireFlat(table.namespace());
    }
    return table.hasNamespace();
  }

  @Override
  public Map<String, String> loadNamespaceMetadata(Namespace namespace) {
    requireFlat(namespace);
    return super.loadNamespaceMetadata(namespace);
  }

  @Override
  protected TableOperations newTableOps(TableIdentifier table) {
    return new GlueOperations(glue, settings, io, table);
  }

  @Override
  protected String defaultWarehouseLocation(TableIdentifier table) {
    try {
      return super.defaultWarehouseLocation(table);
    } catch (ValidationException e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the database "
              + table.namespace()
              + " has no location for a new table. Give it one, or set Warehouse Location.",
          e);
    }
  }
}
