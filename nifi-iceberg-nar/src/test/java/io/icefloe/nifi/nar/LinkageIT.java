package io.icefloe.nifi.nar;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import java.util.Map;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.objectweb.asm.Type;

/** A component that needs an API which its NiFi lacks can vanish from the canvas unannounced. */
class LinkageIT {
  @ParameterizedTest
  @EnumSource
  void bundleLinksAgainstOtherNiFiReleases(Host host) throws IOException {
    Map<String, byte[]> classes = Archive.read(Archive.NAR).classes();
    List<String> ours = classes.keySet().stream().filter(c -> c.startsWith("io/icefloe/")).toList();
    // NiFi asks the parent class loader first, so its classes replace those of the bundle.
    classes.putAll(host.classes());
    Linker linker = new Linker(classes);

    assertThat(ours).isNotEmpty();
    assertThat(ours.stream().flatMap(c -> linker.missing(c).stream().map(m -> c + " needs " + m)))
        .isEmpty();
  }

  @Test
  void noticesApiThatNiFi2Removed() throws IOException {
    Map<String, byte[]> classes = Host.NEWEST.classes();
    String name = Type.getInternalName(UsesVariableRegistry.class);
    try (InputStream in = getClass().getResourceAsStream("/" + name + ".class")) {
      classes.put(name, in.readAllBytes());
    }

    assertThat(new Linker(classes).missing(name))
        .singleElement()
        .asString()
        .contains("ExpressionLanguageScope.VARIABLE_REGISTRY");
  }

  static final class UsesVariableRegistry {
    final Object scope = ExpressionLanguageScope.VARIABLE_REGISTRY;
  }
}
