package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.logging.Level;
import java.util.logging.Logger;
import javax.annotation.Nullable;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTUtil;

/**
 * A REST catalog that asks for OAuth2, and an S3 server for which it hands out the keys. It needs
 * the latest NAR.
 */
public final class RestLake implements Lake {
  public static final String CLIENT_SECRET = "sandbox-client-secret";

  /**
   * Iceberg 1.1.0's REST client makes Jackson warn of a deprecated class, in the middle of the
   * demo's output. The field keeps the logger, and so its level, from being collected.
   */
  private static final Logger JACKSON = Logger.getLogger("com.fasterxml.jackson.databind");

  static {
    JACKSON.setLevel(Level.SEVERE);
  }

  private final int port = Loopback.freePort();
  private final S3Server s3;
  private final ServerJvm jvm;
  private @Nullable RESTCatalog catalog;

  public RestLake(Path folder) throws IOException {
    s3 = new S3Server(Files.createDirectories(folder.resolve("s3")));
    jvm =
        new ServerJvm(
                folder.resolve("rest"),
                Checkout.classPath("rest"),
                "io.icefloe.nifi.sandbox.rest.RestMain")
            .options("-Xmx256m")
            .arguments(
                Integer.toString(port),
                s3.buckets().toString(),
                s3.endpoint(),
                S3Server.KEY_ID,
                S3Server.SECRET);
  }

  @Override
  public RestLake start() {
    jvm.start();
    s3.start();
    jvm.awaitPort(port);
    return this;
  }

  public S3Server s3() {
    return s3;
  }

  @Override
  public String uri() {
    return "http://" + Loopback.HOST + ":" + port;
  }

  @Override
  public Service catalogService(Flow flow) {
    return flow.service("REST catalog", Kind.REST_CATALOG)
        .set("catalog-uri", uri())
        .set("warehouse-location", "lake")
        .set("rest-authentication", "OAUTH2")
        .set("oauth2-client-id", "sandbox-client")
        .setSensitive("oauth2-client-secret", CLIENT_SECRET)
        .set(
            "storage-service",
            flow.service("S3", Kind.S3_STORAGE).set("s3-authentication", "FROM_CATALOG"));
  }

  @Override
  public synchronized Catalog catalog() {
    if (catalog == null) {
      catalog = new RESTCatalog();
      catalog.initialize(
          "sandbox",
          RESTUtil.merge(
              s3.diskSettings(), Map.of(CatalogProperties.URI, uri(), "token", "sandbox-token")));
    }
    return catalog;
  }

  @Override
  public void close() {
    try (s3) {
      jvm.close();
    }
  }
}
