package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.flow.Extension;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.nifi.Platform;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/** The sandbox's NAR whose service stands in for DBCPConnectionPool. */
public final class PostgresNar {
  private static final Extension CONNECTIONS =
      new Extension(
          "io.icefloe.nifi.sandbox.jdbc.PostgresConnections",
          "io.icefloe",
          "nifi-iceberg-sandbox-jdbc-nar",
          "0.2.0");

  private PostgresNar() {}

  /** A NiFi that has the NAR, and that looks for work often. */
  public static Platform platform() {
    Path nars = Checkout.target("jdbc-nar");
    if (!Files.isDirectory(nars)) {
      throw new IllegalStateException(nars + " is missing. Build with -Pfull.");
    }
    return Platform.DEFAULT.withSettings(
        Map.of(
            "nifi.nar.library.directory.jdbc",
            nars.toString(),
            "nifi.bored.yield.duration",
            "50 millis"));
  }

  /** Adds the connection service to a flow. The options are the end of the JDBC URL. */
  public static Service connections(Flow flow, Postgres postgres, String options) {
    return flow.service("PostgreSQL", CONNECTIONS)
        .set("url", postgres.url() + options)
        .set("user", Postgres.USER)
        .setSensitive("password", postgres.password());
  }
}
