package io.icefloe.nifi.nar;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.objectweb.asm.Type;

/** A component that needs an API which its NiFi lacks can vanish from the canvas unannounced. */
class LinkageIT {
  @ParameterizedTest
  @CsvSource({"1.18.0, 1.18.0", "2.3.0, 2.0.0"})
  void bundleLinksAgainstOtherNiFiReleases(String release, String api) throws IOException {
    Map<String, byte[]> classes = Archive.read(Archive.NAR).classes();
    List<String> ours = classes.keySet().stream().filter(c -> c.startsWith("io/icefloe/")).toList();
    // NiFi asks the parent class loader first, so its classes replace those of the bundle.
    classes.putAll(host(release, api));
    Linker linker = new Linker(classes);

    assertThat(ours).isNotEmpty();
    assertThat(ours.stream().flatMap(c -> linker.missing(c).stream().map(m -> c + " needs " + m)))
        .isEmpty();
  }

  @Test
  void noticesApiThatNiFi2Removed() throws IOException {
    Map<String, byte[]> classes = host("2.3.0", "2.0.0");
    String name = Type.getInternalName(UsesVariableRegistry.class);
    try (InputStream in = getClass().getResourceAsStream("/" + name + ".class")) {
      classes.put(name, in.readAllBytes());
    }

    assertThat(new Linker(classes).missing(name))
        .singleElement()
        .asString()
        .contains("ExpressionLanguageScope.VARIABLE_REGISTRY");
  }

  private static Map<String, byte[]> host(String release, String api) throws IOException {
    Path hosts = Archive.NAR.resolveSibling("hosts");
    Map<String, byte[]> classes = new TreeMap<>();
    for (String file :
        List.of("nifi-standard-services-api-nar-" + release + ".nar", "nifi-api-" + api + ".jar")) {
      classes.putAll(Archive.read(hosts.resolve(file)).classes());
    }
    return classes;
  }

  static final class UsesVariableRegistry {
    final Object scope = ExpressionLanguageScope.VARIABLE_REGISTRY;
  }
}
