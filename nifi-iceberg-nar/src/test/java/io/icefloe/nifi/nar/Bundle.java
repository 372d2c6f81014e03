package io.icefloe.nifi.nar;

import java.io.IOException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import org.objectweb.asm.ClassReader;

/** Some jars as a NAR in a NiFi. */
final class Bundle {
  /** A site file or a dynamic property may name any class that extends one of these. */
  private static final Set<String> CONFIGURABLE =
      Set.of(
          "org/apache/hadoop/fs/FileSystem",
          "org/apache/hadoop/io/compress/CompressionCodec",
          "org/apache/hadoop/io/retry/FailoverProxyProvider",
          "org/apache/hadoop/security/GroupMappingServiceProvider",
          "org/apache/hadoop/security/SaslPropertiesResolver");

  private final Map<String, byte[]> classes = new HashMap<>();
  private final Set<String> bundled = new TreeSet<>();
  private final ClassIndex index = new ClassIndex(classes);
  private final Reflection reflection;
  private final List<String> configurable;

  Bundle(Collection<Archive> jars, Host host) throws IOException {
    jars.forEach(jar -> classes.putAll(jar.classes()));
    bundled.addAll(classes.keySet());
    // NiFi asks the parent class loader first, so its classes replace those of the bundle.
    Map<String, byte[]> supplied = host.classes();
    classes.putAll(supplied);
    bundled.removeAll(supplied.keySet());
    reflection = new Reflection(jars);
    configurable = bundled.stream().filter(this::isConfigurable).toList();
  }

  /** Walks from every method of our own classes, and never past the {@code unreachable}. */
  CallGraph walk(Set<String> unreachable) {
    List<String> ours = bundled.stream().filter(name -> name.startsWith("io/icefloe/")).toList();
    return new CallGraph(index, Set.copyOf(bundled), reflection, unreachable)
        .walk(ours, configurable);
  }

  /** Sees the bundle, its NiFi and the JDK, and nothing of the tests' class path. */
  ClassLoader classLoader() {
    return new ClassLoader(ClassLoader.getPlatformClassLoader()) {
      @Override
      protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytecode = classes.get(name.replace('.', '/'));
        if (bytecode == null) {
          throw new ClassNotFoundException(name);
        }
        return defineClass(name, bytecode, 0, bytecode.length);
      }
    };
  }

  /** Reads only the headers, since parsing every class would take several times as long. */
  private boolean isConfigurable(String name) {
    if (name == null || !classes.containsKey(name)) {
      return false;
    }
    ClassReader header = new ClassReader(classes.get(name));
    return CONFIGURABLE.contains(name)
        || isConfigurable(header.getSuperName())
        || List.of(header.getInterfaces()).stream().anyMatch(this::isConfigurable);
  }
}
