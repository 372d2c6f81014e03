package io.icefloe.nifi.nar;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.commons.ClassRemapper;
import org.objectweb.asm.commons.Remapper;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.MethodNode;

/** Finds the NiFi API that one of our classes needs and a set of classes lacks. */
final class Linker {
  private final Map<String, byte[]> classes;
  private final ClassIndex index;

  Linker(Map<String, byte[]> classes) {
    this.classes = classes;
    this.index = new ClassIndex(classes);
  }

  Set<String> missing(String name) {
    Set<String> missing = new TreeSet<>();
    // A remapper is shown every class, field and method that the bytecode names.
    new ClassReader(classes.get(name))
        .accept(new ClassRemapper(new ClassNode(), new References(missing)), 0);
    if ((index.find(name).orElseThrow().access & Opcodes.ACC_ABSTRACT) == 0) {
      List<MethodNode> methods =
          index.hierarchy(name).stream().flatMap(type -> type.methods.stream()).toList();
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

  private final class References extends Remapper {
    private final Set<String> missing;

    References(Set<String> missing) {
      this.missing = missing;
    }

    @Override
    public String map(String name) {
      if (name.startsWith("org/apache/nifi/") && index.find(name).isEmpty()) {
        missing.add(name);
      }
      return name;
    }

    @Override
    public String mapMethodName(String owner, String name, String descriptor) {
      require(
          owner,
          name + descriptor,
          index.hierarchy(owner).stream()
              .flatMap(type -> type.methods.stream())
              .map(m -> m.name + m.desc));
      return name;
    }

    @Override
    public String mapFieldName(String owner, String name, String descriptor) {
      require(
          owner,
          name + ":" + descriptor,
          index.hierarchy(owner).stream()
              .flatMap(type -> type.fields.stream())
              .map(f -> f.name + ":" + f.desc));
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
