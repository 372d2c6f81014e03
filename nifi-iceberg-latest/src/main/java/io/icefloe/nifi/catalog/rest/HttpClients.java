package io.icefloe.nifi.catalog.rest;

import java.util.HashMap;
import java.util.Map;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import javax.net.ssl.SSLContext;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTUtil;
import org.apache.iceberg.rest.auth.TLSConfigurer;

/** Opens Iceberg's HTTP clients with one service's settings and certificates. */
public final class HttpClients {
  /**
   * Iceberg builds its TLS settings from a class name, so the certificates are handed over here.
   */
  private static final ThreadLocal<SSLContext> BEING_OPENED = new ThreadLocal<>();

  private final Map<String, String> properties;
  private final @Nullable SSLContext tls;
  private final UnaryOperator<String> censor;

  /** Without {@code tls}, the JVM's own certificates are trusted. */
  public HttpClients(
      Map<String, String> properties, @Nullable SSLContext tls, UnaryOperator<String> censor) {
    this.properties = properties;
    this.tls = tls;
    this.censor = censor;
  }

  Map<String, String> properties() {
    return properties;
  }

  String censor(String text) {
    return censor.apply(text);
  }

  /** {@code config} is the service's properties, with whatever the catalog has added to them. */
  RESTClient open(Map<String, String> config, RestAuthentication authentication) {
    Map<String, String> settings = new HashMap<>(config);
    if (tls != null) {
      settings.put("rest.client.tls.configurer-impl", Certificates.class.getName());
      BEING_OPENED.set(tls);
    }
    try {
      return RepeatDetector.watch(
          HTTPClient.builder(settings)
              .uri(settings.get(CatalogProperties.URI))
              .withHeaders(RESTUtil.configHeaders(settings))
              .withAuthSession(authentication)
              .build());
    } finally {
      BEING_OPENED.remove();
    }
  }

  /** Iceberg constructs this while it builds a client. */
  public static final class Certificates implements TLSConfigurer {
    @Override
    public SSLContext sslContext() {
      return BEING_OPENED.get();
    }
  }
}
