package io.icefloe.nifi.sandbox.nifi;

import io.icefloe.nifi.sandbox.launcher.ServerJvm;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/**
 * Which NiFi to run, and how.
 *
 * @param module the sandbox module that puts the release together
 * @param settings what goes into nifi.properties
 */
public record Platform(String module, Path javaHome, Map<String, String> settings, List<Nar> nars) {
  /** One node of NiFi 1, on the Java that runs this code. */
  public static final Platform DEFAULT =
      new Platform("nifi", ServerJvm.OWN_JAVA_HOME, Map.of(), List.of(Nar.UNDER_TEST));

  public Platform withJava(Path home) {
    return new Platform(module, home, settings, nars);
  }

  public Platform withSettings(Map<String, String> others) {
    return new Platform(module, javaHome, others, nars);
  }

  public Platform withNars(Nar... installed) {
    return new Platform(module, javaHome, settings, List.of(installed));
  }
}
