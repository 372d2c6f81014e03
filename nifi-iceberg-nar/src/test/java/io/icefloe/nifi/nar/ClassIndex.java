package io.icefloe.nifi.nar;

import static java.util.stream.Collectors.toMap;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Some classes and the JDK's, by internal name. It reads bytecode instead of loading it, since NiFi
 * 2's classes are too new for the JVM that runs the build.
 */
final class ClassIndex {
  private final Map<String, byte[]> classes;
  private final Map<String, Optional<ClassNode>> parsed = new HashMap<>();
  private final Map<String, List<ClassNode>> hierarchies = new HashMap<>();
  private final Map<ClassNode, Map<String, MethodNode>> methods = new HashMap<>();

  ClassIndex(Map<String, byte[]> classes) {
    this.classes = classes;
  }

  Optional<ClassNode> find(String name) {
    return parsed.computeIfAbsent(name, key -> bytecode(key).map(ClassIndex::parse));
  }

  /** A class and what it inherits from, in the JVM's order of search: interfaces come last. */
  List<ClassNode> hierarchy(String name) {
    return hierarchies.computeIfAbsent(name, this::ascend);
  }

  /** The method with this name and descriptor that the class itself declares, or null. */
  MethodNode declared(ClassNode type, String signature) {
    return methods
        .computeIfAbsent(
            type, key -> key.methods.stream().collect(toMap(m -> m.name + m.desc, m -> m)))
        .get(signature);
  }

  static List<String> parents(ClassNode type) {
    return Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream()).toList();
  }

  private List<ClassNode> ascend(String name) {
    List<ClassNode> types = new ArrayList<>();
    for (Optional<ClassNode> next = find(name);
        next.isPresent();
        next = Optional.ofNullable(next.get().superName).flatMap(this::find)) {
      types.add(next.get());
    }
    Set<String> seen = new LinkedHashSet<>();
    for (int i = 0; i < types.size(); i++) {
      types.get(i).interfaces.stream()
          .filter(seen::add)
          .forEach(parent -> find(parent).ifPresent(types::add));
    }
    return types;
  }

  private Optional<byte[]> bytecode(String name) {
    if (classes.containsKey(name)) {
      return Optional.of(classes.get(name));
    }
    try (InputStream jdk =
        ClassLoader.getPlatformClassLoader().getResourceAsStream(name + ".class")) {
      return jdk == null ? Optional.empty() : Optional.of(jdk.readAllBytes());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static ClassNode parse(byte[] bytecode) {
    ClassNode type = new ClassNode();
    new ClassReader(bytecode).accept(type, ClassReader.SKIP_DEBUG | ClassReader.SKIP_FRAMES);
    return type;
  }
}
