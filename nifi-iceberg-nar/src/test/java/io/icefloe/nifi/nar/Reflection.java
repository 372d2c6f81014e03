package io.icefloe.nifi.nar;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * The classes that code may load by name, given a name that it holds: the class of that name, the
 * providers of that service, and the classes that Hadoop's default for that key lists.
 */
final class Reflection {
  private static final String SERVICES = "META-INF/services/";
  private static final Pattern DEFAULT =
      Pattern.compile("<name>([^<]+)</name>\\s*<value>([^<]+)</value>");

  private final Map<String, List<String>> listed = new HashMap<>();

  Reflection(Collection<Archive> jars) {
    jars.forEach(jar -> jar.entries().forEach(this::read));
  }

  /** Takes a dotted name and gives internal names, most of which are of no class. */
  Stream<String> candidates(String name) {
    return Stream.concat(Stream.of(name), listed.getOrDefault(name, List.of()).stream())
        .map(candidate -> candidate.replace('.', '/'));
  }

  private void read(String entry, byte[] content) {
    if (entry.startsWith(SERVICES)) {
      list(entry.substring(SERVICES.length()), new String(content, UTF_8).replaceAll("#.*", ""));
    } else if (entry.endsWith("-default.xml")) {
      DEFAULT
          .matcher(new String(content, UTF_8))
          .results()
          .forEach(property -> list(property.group(1), property.group(2)));
    }
  }

  private void list(String name, String classes) {
    listed
        .computeIfAbsent(name, key -> new ArrayList<>())
        .addAll(List.of(classes.split("[\\s,]+")));
  }
}
