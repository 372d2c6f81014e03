package io.icefloe.nifi.sandbox.catalog;

import io.icefloe.nifi.sandbox.Scratch;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import java.nio.file.Path;
import java.util.Map;

/** Hadoop's real key server, without Kerberos. */
final class Kms implements AutoCloseable {
  private final int port = Loopback.freePort();
  private final ServerJvm jvm;

  Kms() {
    Path folder = Scratch.folder("kms");
    SiteFile.write(folder.resolve("core-site.xml"), Map.of());
    SiteFile.write(folder.resolve("kms-acls.xml"), Map.of());
    SiteFile.write(
        folder.resolve("kms-site.xml"),
        Map.of(
            "hadoop.kms.http.host",
            Loopback.HOST,
            "hadoop.kms.http.port",
            Integer.toString(port),
            "hadoop.kms.key.authorization.enable",
            "false",
            "hadoop.kms.key.provider.uri",
            "jceks://file" + folder.resolve("keys.jceks")));
    jvm =
        new ServerJvm(
                folder,
                Checkout.classPath("kms"),
                "org.apache.hadoop.crypto.key.kms.server.KMSWebServer")
            .options("-Xmx256m", "--add-opens=java.base/java.lang=ALL-UNNAMED")
            .property("kms.config.dir", folder)
            .property("kms.log.dir", folder)
            .property("java.io.tmpdir", folder);
    jvm.start().awaitPort(port);
  }

  String uri() {
    return "kms://http@" + Loopback.HOST + ":" + port + "/kms";
  }

  @Override
  public void close() {
    jvm.close();
  }
}
