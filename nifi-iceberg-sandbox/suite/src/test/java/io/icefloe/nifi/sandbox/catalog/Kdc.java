package io.icefloe.nifi.sandbox.catalog;

import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** A real KDC that knows the servers, alice and bob. */
final class Kdc implements AutoCloseable {
  static final String REALM = "EXAMPLE.COM";
  static final String HDFS = "hdfs/localhost";
  static final String HIVE = "hive/localhost";
  static final String HTTP = "HTTP/localhost";

  private final Path folder = Scratch.folder("kdc");
  private final int port = Loopback.freePort();
  private final ServerJvm jvm =
      new ServerJvm(folder, Checkout.classPath("hdfs"), "io.icefloe.nifi.sandbox.hdfs.KdcMain")
          .options("-Xmx128m")
          .arguments(Integer.toString(port), HDFS, HIVE, HTTP, "alice", "bob");

  Kdc() {
    jvm.start().await("the KDC is ready", () -> Files.exists(folder.resolve("ready")));
  }

  String keytab(String principal) {
    return folder.resolve(principal.replace('/', '_') + ".keytab").toString();
  }

  /** A krb5.conf whose users ask for tickets of that lifetime. */
  String configuration(Duration lifetime) {
    String text =
        """
        [libdefaults]
          default_realm = %s
          udp_preference_limit = 1
          dns_lookup_kdc = false
          dns_lookup_realm = false
          ticket_lifetime = %ss
        [realms]
          %1$s = {
            kdc = %s:%s
          }
        """
            .formatted(REALM, lifetime.toSeconds(), Loopback.HOST, port);
    try {
      return Files.writeString(folder.resolve("krb5-" + lifetime + ".conf"), text).toString();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    jvm.close();
  }
}
