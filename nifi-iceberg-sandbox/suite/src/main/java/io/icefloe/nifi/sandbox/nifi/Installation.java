package io.icefloe.nifi.sandbox.nifi;

import com.google.common.io.Resources;
import io.icefloe.nifi.sandbox.launcher.Checkout;
import io.icefloe.nifi.sandbox.launcher.Loopback;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.Stream;

/** Lays out a NiFi home folder, with the bundle in {@code lib} as a user would install it. */
final class Installation {
  private Installation() {}

  /** Makes these the only NARs of the bundle in {@code lib}. */
  static void install(Path home, List<Nar> nars) throws IOException {
    for (Path file : list(home.resolve("lib"))) {
      if (file.getFileName().toString().matches("nifi-iceberg-(latest-)?nar-.*")) {
        Files.delete(file);
      }
    }
    for (Nar nar : nars) {
      Files.copy(nar.file(), home.resolve("lib").resolve(nar.file().getFileName()));
    }
  }

  static void create(Path home, Platform platform, int port) throws IOException {
    for (String folder : List.of("lib", "conf", "extensions", "docs")) {
      Files.createDirectories(home.resolve(folder));
    }
    Path parts = Checkout.target(platform.module()).resolve("nifi");
    for (Path library : list(parts.resolve("lib"))) {
      Files.createSymbolicLink(home.resolve("lib").resolve(library.getFileName()), library);
    }
    install(home, platform.nars());
    for (Path file : list(parts.resolve("conf"))) {
      Files.copy(file, home.resolve("conf").resolve(file.getFileName()));
    }
    try (OutputStream out = Files.newOutputStream(home.resolve("conf/logback.xml"))) {
      Resources.copy(Resources.getResource(Installation.class, "logback.xml"), out);
    }
    configure(home.resolve("conf/nifi.properties"), port, platform.settings());
  }

  private static void configure(Path file, int port, Map<String, String> settings)
      throws IOException {
    Properties properties = new Properties();
    try (InputStream stock = Files.newInputStream(file);
        InputStream overrides = Installation.class.getResourceAsStream("overrides.properties")) {
      properties.load(stock);
      properties.load(overrides);
    }
    properties.setProperty("nifi.web.http.host", Loopback.HOST);
    properties.setProperty("nifi.web.http.port", Integer.toString(port));
    properties.setProperty("nifi.sensitive.props.key", UUID.randomUUID().toString());
    properties.putAll(settings);
    try (OutputStream out = Files.newOutputStream(file)) {
      properties.store(out, null);
    }
  }

  private static List<Path> list(Path folder) throws IOException {
    try (Stream<Path> files = Files.list(folder)) {
      return files.toList();
    }
  }
}
