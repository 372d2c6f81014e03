package io.icefloe.nifi.nar;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/**
 * Finds what a class needs and a set of classes lacks. It reads bytecode instead of loading it,
 * since NiFi 2's classes are too new for the JVM that runs the build.
 */
final class Linker {
  private final Map<String, byte[]> classes;
  private final Map<String, Optional<ClassNode>> parsed = new HashMap<>();

  Linker(Map<String, byte[]> classes) {
    this.classes = classes;
  }

  Set<String> missing(String name) {
    Set<String> missing = new TreeSet<>();
    // A remapper is shown every class, field and method that the bytecode names.
    new ClassReader(classes.get(name))
        .accept(new ClassRemapper(new ClassNode(), new References(missing)), 0);
    if ((find(name).orElseThrow().access & Opcodes.ACC_ABSTRACT) == 0) {
      List<MethodNode> methods = lineage(name).flatMap(type -> type.methods.stream()).toList();
      List<String> unimplemented = new ArrayList<>(signatures(methods, Opcodes.ACC_ABSTRACT));
      unimplemented.removeAll(signatures(methods, 0));
      unimplemented.forEach(method -> missing.add("an implementation of " + method));
    }
    return missing;
  }

  private static List<String> signatures(List<MethodNode> methods, int abstractFlag) {
    return methods.stream()
        .filter(method -> (method.access & Opcodes.ACC_ABSTRACT) == abstractFlag)
        .map(method -> method.name + method.desc)
        .toList();
  }

  /** A class and all that it inherits from. */
  private Stream<ClassNode> lineage(String name) {
    return find(name).stream()
        .flatMap(
            type ->
                Stream.concat(
                    Stream.of(type),
                    Stream.concat(Stream.ofNullable(type.superName), type.interfaces.stream())
                        .flatMap(this::lineage)));
  }

  private Optional<ClassNode> find(String name) {
    return parsed.computeIfAbsent(name, key -> bytecode(key).map(Linker::parse));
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
    new ClassReader(bytecode).accept(type, ClassReader.SKIP_CODE);
    return type;
  }

  private final class References extends Remapper {
    private final Set<String> missing;

    References(Set<String> missing) {
      this.missing = missing;
    }

    @Override
    public String map(String name) {
      if (name.startsWith("org/apache/nifi/") && find(name).isEmpty()) {
        missing.add(name);
      }
      return name;
    }

    @Override
    public String mapMethodName(String owner, String name, String descriptor) {
      require(
          owner,
          name + descriptor,
          lineage(owner).flatMap(type -> type.methods.stream()).map(m -> m.name + m.desc));
      return name;
    }

    @Override
    public String mapFieldName(String owner, String name, String descriptor) {
      require(
          owner,
          name + ":" + descriptor,
          lineage(owner).flatMap(type -> type.fields.stream()).map(f -> f.name + ":" + f.desc));
      return name;
    }

    /** Our own classes count as owners, for the members that they inherit from NiFi's. */
    private void require(String owner, String member, Stream<String> members) {
      if (owner.matches("(org/apache/nifi|io/icefloe)/.*") && members.noneMatch(member::equals)) {
        missing.add(owner + "." + member);
      }
    }
  }
}
