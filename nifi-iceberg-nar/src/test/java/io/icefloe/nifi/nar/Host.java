package io.icefloe.nifi.nar;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A NiFi release, as far as a bundle may rely on it: its API, its logging and the parent NAR. The
 * parent's own parent holds Jetty, which is left out, since its version and packages vary.
 */
enum Host {
  OLDEST("1.18.0", "1.18.0"),
  NEWEST("2.3.0", "2.0.0");

  private final List<String> files;

  Host(String release, String api) {
    files =
        List.of(
            "nifi-standard-services-api-nar-" + release + ".nar",
            "nifi-api-" + api + ".jar",
            "slf4j-api.jar",
            "log4j-over-slf4j.jar");
  }

  Map<String, byte[]> classes() throws IOException {
    Path hosts = Archive.NAR.resolveSibling("hosts");
    Map<String, byte[]> classes = new TreeMap<>();
    for (String file : files) {
      classes.putAll(Archive.read(hosts.resolve(file)).classes());
    }
    return classes;
  }
}
