package io.icefloe.nifi.sandbox;

import io.icefloe.nifi.sandbox.launcher.Checkout;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Working folders under the suite's build folder, where logs outlast the run that wrote them. */
public final class Scratch {
  private Scratch() {}

  /** A new, empty folder whose name starts with the given one. */
  public static Path folder(String name) {
    try {
      Path runs = Files.createDirectories(Checkout.target("suite").resolve("runs"));
      return Files.createTempDirectory(runs, name + "-");
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
