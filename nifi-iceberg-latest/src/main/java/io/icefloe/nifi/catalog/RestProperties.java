package io.icefloe.nifi.catalog;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.choice.Choice;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.net.URI;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.lang3.math.NumberUtils;
import org.apache.iceberg.CatalogProperties;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.ssl.SSLContextService;

/** The properties of {@link RestCatalogService}, and the settings that they make. */
final class RestProperties {
  /** How requests prove who sends them. */
  public enum Authentication implements Choice {
    @Means("The catalog needs no sign-in.")
    NONE,
    @Means("Sends the fixed token that is set in Bearer Token.")
    BEARER_TOKEN,
    @Means(
        value = "Fetches a token with Client ID and Client Secret, and renews it automatically.",
        label = "OAuth2")
    OAUTH2,
    @Means(
        value =
            "Signs each request with the region and keys of the Storage Service, as Glue's"
                + " REST endpoint and API Gateway require.",
        label = "AWS SigV4")
    SIGV4
  }

  static final PropertyDescriptor CATALOG_URI =
      ServiceProperties.text("catalog-uri", "Catalog URI")
          .description(
              "The catalog's address, up to but without /v1, such as https://polaris.example.com/api/catalog.")
          .required(true)
          .build();
  static final PropertyDescriptor WAREHOUSE =
      ServiceProperties.text("warehouse-location", "Warehouse Location")
          .description(
              "Which of the server's warehouses to use. For most catalogs it is a name, and"
                  + " not a path. If not set, the server's default is used.")
          .build();
  static final PropertyDescriptor AUTHENTICATION =
      new PropertyDescriptor.Builder()
          .name("rest-authentication")
          .displayName("Authentication Strategy")
          .description("How requests to the catalog prove who sends them.")
          .allowableValues(Authentication.class)
          .defaultValue(Authentication.NONE.name())
          .required(true)
          .build();
  static final PropertyDescriptor TOKEN =
      when(Authentication.BEARER_TOKEN, "bearer-token", "Bearer Token")
          .description(
              "The token that is sent with each request to the catalog. When it expires,"
                  + " FlowFiles wait until you set a new one.")
          .sensitive(true)
          .required(true)
          .build();
  static final PropertyDescriptor OAUTH2_SERVER =
      when(Authentication.OAUTH2, "oauth2-server-uri", "Authorization Server URI")
          .description(
              "Where tokens are fetched, such as https://login.example.com/oauth2/token. If"
                  + " not set, the catalog's own /v1/oauth/tokens is used.")
          .build();
  static final PropertyDescriptor CLIENT_ID =
      when(Authentication.OAUTH2, "oauth2-client-id", "Client ID")
          .description("The id of the OAuth2 client.")
          .required(true)
          .build();
  static final PropertyDescriptor CLIENT_SECRET =
      when(Authentication.OAUTH2, "oauth2-client-secret", "Client Secret")
          .description("The secret of the OAuth2 client.")
          .sensitive(true)
          .required(true)
          .build();
  static final PropertyDescriptor SCOPE =
      when(Authentication.OAUTH2, "oauth2-scope", "Access Token Scopes")
          .description(
              "The scopes to ask for, separated by spaces. Polaris wants PRINCIPAL_ROLE:ALL.")
          .defaultValue("catalog")
          .required(true)
          .build();
  static final PropertyDescriptor TLS =
      new PropertyDescriptor.Builder()
          .name("ssl-context-service")
          .displayName("SSL Context Service")
          .description(
              "The certificates to trust for the catalog and the authorization server, and"
                  + " the client certificate to present to them. If not set, NiFi's Java decides"
                  + " which are trusted.")
          .identifiesControllerService(SSLContextService.class)
          .build();

  static final List<PropertyDescriptor> ALL =
      List.of(
          CATALOG_URI,
          WAREHOUSE,
          HadoopSettings.STORAGE,
          AUTHENTICATION,
          TOKEN,
          OAUTH2_SERVER,
          CLIENT_ID,
          CLIENT_SECRET,
          SCOPE,
          TLS);

  private static final Map<String, PropertyDescriptor> NAMED =
      ImmutableMap.<String, PropertyDescriptor>builder()
          .put("uri", CATALOG_URI)
          .put("warehouse", WAREHOUSE)
          .put("io-impl", HadoopSettings.STORAGE)
          .put("rest.access-key-id", HadoopSettings.STORAGE)
          .put("rest.secret-access-key", HadoopSettings.STORAGE)
          .put("rest.auth.type", AUTHENTICATION)
          .put("rest.sigv4-enabled", AUTHENTICATION)
          .put("token", TOKEN)
          .put("credential", CLIENT_SECRET)
          .put("scope", SCOPE)
          .build();

  /**
   * Iceberg would wait without end for a server that hangs, and half a minute for one that fails.
   */
  private static final Map<String, Integer> PATIENCE =
      Map.of(
          "rest.client.connection-timeout-ms",
          10_000,
          "rest.client.socket-timeout-ms",
          60_000,
          "rest.client.max-retries",
          2);

  /** Amazon's own catalogs are signed for under the first part of their host's name. */
  private static final Pattern AMAZON =
      Pattern.compile("(glue|s3tables)\\..*\\.amazonaws\\.com(\\.cn)?");

  private RestProperties() {}

  private static PropertyDescriptor.Builder when(
      Authentication way, String name, String displayName) {
    return ServiceProperties.text(name, displayName).dependsOn(AUTHENTICATION, way.name());
  }

  static Authentication authentication(PropertyContext context) {
    return Authentication.valueOf(context.getProperty(AUTHENTICATION).getValue());
  }

  static @Nullable URI authorizationServer(PropertyContext context) {
    return ServiceProperties.address(
        context, OAUTH2_SERVER, "https://login.example.com/oauth2/token");
  }

  /** The token without the word before it, which is often pasted along. */
  static String token(PropertyContext context) {
    return ServiceProperties.requiredValue(context, TOKEN).replaceFirst("(?i)^Bearer\\s+", "");
  }

  /** The settings under Iceberg's keys. Throws a fault if one is wrong. */
  static Map<String, String> settings(PropertyContext context, Collection<PropertyDescriptor> all) {
    Map<String, String> settings = CatalogKeys.dynamic(context, all, NAMED);
    URI catalog =
        ServiceProperties.address(context, CATALOG_URI, "https://polaris.example.com/api/catalog");
    if (catalog == null) {
      throw Fault.permanent(ErrorCode.BAD_SETTING, "Catalog URI is not set.");
    }
    settings.put(CatalogProperties.URI, catalog.toString().replaceFirst("/v1(/config)?$", ""));
    String warehouse = ServiceProperties.value(context, WAREHOUSE);
    if (warehouse != null) {
      settings.put(CatalogProperties.WAREHOUSE_LOCATION, warehouse);
    }
    PATIENCE.forEach(
        (key, unset) -> {
          if (NumberUtils.toInt(settings.computeIfAbsent(key, absent -> unset.toString())) < 1) {
            throw Fault.permanent(
                ErrorCode.BAD_SETTING, key + " takes a whole number of at least 1.");
          }
        });
    Matcher amazon = AMAZON.matcher(catalog.getHost());
    if (amazon.matches()) {
      settings.putIfAbsent("rest.signing-name", amazon.group(1));
    }
    // No scan of Iceberg's own runs here, so its thread for reports would have nothing to send.
    settings.put("rest-metrics-reporting-enabled", "false");
    switch (authentication(context)) {
      case OAUTH2 -> authorizationServer(context);
      case SIGV4 -> {
        if (!context.getProperty(HadoopSettings.STORAGE).isSet()) {
          throw Fault.permanent(
              ErrorCode.BAD_SETTING,
              "AWS SigV4 takes its region and keys from the Storage Service. Set one.");
        }
      }
      default -> {}
    }
    return settings;
  }
}
