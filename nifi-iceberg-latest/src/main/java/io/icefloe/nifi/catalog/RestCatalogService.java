package io.icefloe.nifi.catalog;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.catalog.rest.ClientCredentials;
import io.icefloe.nifi.catalog.rest.HttpClients;
import io.icefloe.nifi.catalog.rest.RemoteCatalog;
import io.icefloe.nifi.catalog.rest.RestAuthentication;
import io.icefloe.nifi.catalog.s3.S3Store;
import io.icefloe.nifi.catalog.table.LazyCatalog;
import io.icefloe.nifi.verify.Checklist;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.ForbiddenException;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.SupportsSensitiveDynamicProperties;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.ConfigurationContext;
import org.apache.nifi.ssl.SSLContextService;

/** Tables behind Iceberg's REST protocol. */
@Tags({
  "iceberg",
  "lakehouse",
  "catalog",
  "rest",
  "polaris",
  "lakekeeper",
  "gravitino",
  "unity",
  "oauth2"
})
@CapabilityDescription(
    "Connects the Iceberg processors to a catalog (a list of tables) that speaks"
        + " Iceberg's REST protocol, such as Polaris. It signs in with a token, OAuth2 or"
        + " AWS's signature, and can reach S3 with the keys that the catalog hands out."
        + " Only the latest NAR has it.")
@SupportsSensitiveDynamicProperties
@DynamicProperty(
    name = "An Iceberg catalog setting, such as header.X-Tenant",
    value = "Its value",
    description = "Is passed to Iceberg's REST client, and to Hadoop for tables on HDFS.")
public class RestCatalogService extends CatalogService {
  /** Verify looks this far for a table whose storage it can try. */
  private static final int NAMESPACES_SEARCHED = 10;

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return RestProperties.ALL;
  }

  @Override
  void configure(PropertyContext context, Collection<PropertyDescriptor> all, Configuration conf) {
    RestProperties.settings(context, all);
  }

  @Override
  boolean vendsKeys() {
    return true;
  }

  @Override
  Catalog open(ConfigurationContext context, CatalogConnection connection) {
    return open(context, connection, Map.of());
  }

  private static LazyCatalog<RemoteCatalog> open(
      ConfigurationContext context, CatalogConnection connection, Map<String, String> overrides) {
    Collection<PropertyDescriptor> all = context.getProperties().keySet();
    Map<String, String> settings = RestProperties.settings(context, all);
    settings.putAll(overrides);
    S3Store s3 = connection.s3();
    if (s3 != null && s3.takesVendedKeys()) {
      settings.putIfAbsent("header.X-Iceberg-Access-Delegation", "vended-credentials");
    }
    SSLContextService tls =
        context.getProperty(RestProperties.TLS).asControllerService(SSLContextService.class);
    HttpClients clients =
        new HttpClients(
            settings,
            tls == null ? null : tls.createContext(),
            ServiceProperties.censor(context, all));
    RestAuthentication authentication =
        switch (RestProperties.authentication(context)) {
          case NONE -> RestAuthentication.NONE;
          case BEARER_TOKEN -> RestAuthentication.bearer(RestProperties.token(context));
          case OAUTH2 ->
              new ClientCredentials(
                  clients,
                  RestProperties.authorizationServer(context),
                  ServiceProperties.requiredValue(context, RestProperties.CLIENT_ID),
                  ServiceProperties.requiredValue(context, RestProperties.CLIENT_SECRET),
                  ServiceProperties.requiredValue(context, RestProperties.SCOPE));
          case SIGV4 -> RestAuthentication.sigV4(requireNonNull(s3).aws(), settings);
        };
    return connection.own(
        new LazyCatalog<>(
            "rest",
            () -> RemoteCatalog.connect(clients, authentication, connection.hadoop(), s3),
            UnaryOperator.identity()));
  }

  @Override
  void check(ConfigurationContext context, CatalogConnection connection, Checklist checklist) {
    LazyCatalog<RemoteCatalog> catalog =
        open(
            context,
            connection,
            Map.of(
                "rest.client.socket-timeout-ms",
                "" + ConnectionChecks.TIMEOUT_MILLIS,
                "rest.client.max-retries",
                "1"));
    AtomicReference<TableIdentifier> table = new AtomicReference<>();
    if (checklist.step(
        "Catalog, sign-in and warehouse",
        () -> {
          catalog.connected();
          return "The catalog answers.";
        })) {
      checklist.step(
          "Namespaces",
          () -> {
            table.set(anyTable(catalog));
            return ConnectionChecks.namespaces(catalog.listNamespaces());
          });
    }
    TableIdentifier found = table.get();
    if (found == null) {
      checklist.skip("Storage", "It is tried on one of the catalog's tables, and none was found.");
    } else {
      checklist.step("Storage", () -> checkStorage(catalog, found));
    }
  }

  /**
   * Only a table shows where the catalog keeps files, and only for a table does it hand out keys.
   */
  private static String checkStorage(Catalog catalog, TableIdentifier name) {
    Table table = catalog.loadTable(name);
    String metadata = ((HasTableOperations) table).operations().current().metadataFileLocation();
    table.io().newInputFile(metadata).getLength();
    return "The files of " + name + " can be read.";
  }

  private static @Nullable TableIdentifier anyTable(LazyCatalog<RemoteCatalog> catalog) {
    Deque<Namespace> waiting = new ArrayDeque<>(catalog.listNamespaces());
    for (int searched = 0; searched < NAMESPACES_SEARCHED && !waiting.isEmpty(); searched++) {
      Namespace namespace = waiting.remove();
      try {
        List<TableIdentifier> tables = catalog.listTables(namespace);
        if (!tables.isEmpty()) {
          return tables.get(0);
        }
        waiting.addAll(catalog.listNamespaces(namespace));
      } catch (ForbiddenException anotherUsers) {
        // A user often sees the names of namespaces whose tables are not theirs.
      }
    }
    return null;
  }
}
