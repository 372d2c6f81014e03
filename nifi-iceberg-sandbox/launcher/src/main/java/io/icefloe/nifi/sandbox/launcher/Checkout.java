package io.icefloe.nifi.sandbox.launcher;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.net.URISyntaxException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;

/** Finds what the build left in the checkout that this code runs from. */
public final class Checkout {
  private static final String SANDBOX = "nifi-iceberg-sandbox";

  private Checkout() {}

  public static Path root() {
    for (Path folder = launcher(); folder != null; folder = folder.getParent()) {
      if (Files.isDirectory(folder.resolve(SANDBOX))) {
        return folder;
      }
    }
    throw new IllegalStateException(launcher() + " is not inside a checkout of the project");
  }

  /** The build folder of a sandbox module, such as {@code metastore}. */
  public static Path target(String module) {
    return root().resolve(SANDBOX).resolve(module).resolve("target");
  }

  /** The classes and libraries of a sandbox module. */
  public static String classPath(String module) {
    Path libraries = target(module).resolve("classpath.txt");
    try {
      return target(module).resolve("classes")
          + File.pathSeparator
          + new String(Files.readAllBytes(libraries), UTF_8);
    } catch (IOException e) {
      throw new IllegalStateException("Cannot read " + libraries + ". Run mvn package first.", e);
    }
  }

  /** The jar or folder that holds this package. */
  static Path launcher() {
    try {
      return Paths.get(Checkout.class.getProtectionDomain().getCodeSource().getLocation().toURI());
    } catch (URISyntaxException e) {
      throw new IllegalStateException(e);
    }
  }
}
