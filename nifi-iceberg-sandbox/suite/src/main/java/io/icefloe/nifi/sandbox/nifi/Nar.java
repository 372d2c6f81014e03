package io.icefloe.nifi.sandbox.nifi;

import io.icefloe.nifi.sandbox.launcher.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarFile;
import java.util.stream.Stream;

/** One of the two NARs that the build makes. */
public enum Nar {
  DEFAULT("nifi-iceberg-nar"),
  LATEST("nifi-iceberg-latest-nar");

  /** The tag of the tests that run in a real NiFi once with each NAR. */
  public static final String EACH = "each-nar";

  /**
   * The one that tests install. The build and {@code ./runtimes} choose it with a system property.
   */
  public static final Nar UNDER_TEST = valueOf(System.getProperty("sandbox.nar", DEFAULT.name()));

  private final String module;

  Nar(String module) {
    this.module = module;
  }

  /** The bundle's version, as NiFi knows it. */
  public String version() throws IOException {
    try (JarFile nar = new JarFile(file().toFile())) {
      return nar.getManifest().getMainAttributes().getValue("Nar-Version");
    }
  }

  Path file() throws IOException {
    Path target = Checkout.root().resolve(module).resolve("target");
    try (Stream<Path> files = Files.list(target)) {
      List<Path> nars = files.filter(file -> file.toString().endsWith(".nar")).toList();
      if (nars.size() != 1) {
        throw new IllegalStateException(target + " must hold one NAR. Run mvn clean package.");
      }
      return nars.get(0);
    }
  }
}
