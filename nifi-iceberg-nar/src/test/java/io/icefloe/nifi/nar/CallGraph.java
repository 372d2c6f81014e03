package io.icefloe.nifi.nar;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.objectweb.asm.Handle;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;
import org.objectweb.asm.tree.AbstractInsnNode;
import org.objectweb.asm.tree.ClassNode;
import org.objectweb.asm.tree.FieldInsnNode;
import org.objectweb.asm.tree.InvokeDynamicInsnNode;
import org.objectweb.asm.tree.LdcInsnNode;
import org.objectweb.asm.tree.MethodInsnNode;
import org.objectweb.asm.tree.MethodNode;
import org.objectweb.asm.tree.MultiANewArrayInsnNode;
import org.objectweb.asm.tree.TypeInsnNode;

/**
 * Walks from some classes to every bundled method that they can reach, and notes each class, method
 * or field that such a method needs and nobody supplies.
 *
 * <p>This is rapid type analysis: a virtual call reaches the overriding methods of those classes
 * that reached code instantiates. The code of the JDK and NiFi is not walked; it is taken to call
 * every method that overrides one of its own.
 */
final class CallGraph {
  /** Calls that take a class constant only for its name, so that no instance comes of it. */
  private static final Set<String> NAME_ONLY =
      Set.of(
          "getLogger",
          "getLog",
          "getName",
          "getSimpleName",
          "getCanonicalName",
          "desiredAssertionStatus",
          "getClassLoader");

  /** One link of the chain by which the walk got somewhere. A root has no caller. */
  private record Step(String name, Step caller) {
    @Override
    public String toString() {
      return caller == null ? name : name + "\n    from " + caller;
    }
  }

  private final ClassIndex index;
  private final Set<String> bundled;
  private final Reflection reflection;
  private final Set<String> unreachable;

  private final Deque<Runnable> work = new ArrayDeque<>();
  private final Set<MethodNode> reached = new HashSet<>();
  private final Set<String> loaded = new HashSet<>();
  private final Set<String> initialized = new HashSet<>();
  private final Set<String> instantiated = new HashSet<>();
  private final Map<String, List<String>> instancesByType = new HashMap<>();
  private final Map<String, Map<String, Step>> virtualCallsByType = new HashMap<>();
  private final Map<String, String> missing = new TreeMap<>();

  /** The code of an {@code unreachable} class is taken never to run, whatever the bytecode says. */
  CallGraph(ClassIndex index, Set<String> bundled, Reflection reflection, Set<String> unreachable) {
    this.index = index;
    this.bundled = bundled;
    this.reflection = reflection;
    this.unreachable = unreachable;
  }

  /** Takes every method of the roots to run, and the others to be instantiated by reflection. */
  CallGraph walk(Collection<String> roots, Collection<String> loadedByName) {
    for (String root : roots) {
      Step step = new Step(root, null);
      instantiate(root, step);
      ClassNode type = index.find(root).orElseThrow();
      type.methods.forEach(method -> reach(type, method, step));
    }
    loadedByName.forEach(name -> construct(name, new Step("a setting", null)));
    while (!work.isEmpty()) {
      work.remove().run();
    }
    return this;
  }

  /** Each thing that is missing, with one chain of calls that leads to it. */
  Map<String, String> missing() {
    return missing;
  }

  /** The bundled classes whose code may run. */
  Set<String> initialized() {
    Set<String> classes = new TreeSet<>(initialized);
    classes.retainAll(bundled);
    return classes;
  }

  private void reach(ClassNode type, MethodNode method, Step caller) {
    if (bundled.contains(type.name) && reached.add(method)) {
      Step step = new Step(type.name + "." + method.name, caller);
      work.add(() -> method.instructions.forEach(instruction -> follow(instruction, step)));
    }
  }

  private void follow(AbstractInsnNode instruction, Step step) {
    if (instruction instanceof MethodInsnNode call) {
      int opcode = call.getOpcode();
      boolean virtual = opcode == Opcodes.INVOKEVIRTUAL || opcode == Opcodes.INVOKEINTERFACE;
      call(call.owner, call.name + call.desc, virtual, step);
    } else if (instruction instanceof FieldInsnNode field) {
      access(field, step);
    } else if (instruction instanceof TypeInsnNode use && use.getOpcode() == Opcodes.NEW) {
      instantiate(use.desc, step);
    } else if (instruction instanceof TypeInsnNode use) {
      load(Type.getObjectType(use.desc), step);
    } else if (instruction instanceof MultiANewArrayInsnNode array) {
      load(Type.getType(array.desc), step);
    } else if (instruction instanceof InvokeDynamicInsnNode lambda) {
      link(lambda, step);
    } else if (instruction instanceof LdcInsnNode constant) {
      hold(constant, step);
    }
  }

  /** A lambda's body is taken to run once the lambda exists. */
  private void link(InvokeDynamicInsnNode lambda, Step step) {
    Type made = Type.getReturnType(lambda.desc);
    if (load(made, step) && made.getSort() == Type.OBJECT) {
      instantiate(made.getInternalName(), step);
    }
    for (Object argument : lambda.bsmArgs) {
      if (argument instanceof Handle body && body.getTag() >= Opcodes.H_INVOKEVIRTUAL) {
        if (body.getTag() == Opcodes.H_NEWINVOKESPECIAL) {
          instantiate(body.getOwner(), step);
        }
        boolean virtual = body.getTag() == Opcodes.H_INVOKEVIRTUAL || body.isInterface();
        call(body.getOwner(), body.getName() + body.getDesc(), virtual, step);
      }
    }
  }

  /** A class that is named by a constant is taken to be instantiated by reflection. */
  private void hold(LdcInsnNode constant, Step step) {
    String name = constant.cst instanceof String text ? text : null;
    if (constant.cst instanceof Type type && load(type, step)) {
      boolean nameOnly =
          constant.getNext() instanceof MethodInsnNode next && NAME_ONLY.contains(next.name);
      name = nameOnly ? null : type.getClassName();
    }
    if (name != null) {
      reflection.candidates(name).filter(bundled::contains).forEach(each -> construct(each, step));
    }
  }

  private void construct(String name, Step step) {
    ClassNode type = index.find(name).orElseThrow();
    if ((type.access & Opcodes.ACC_ABSTRACT) == 0 && !unreachable.contains(name)) {
      instantiate(name, step);
      type.methods.stream()
          .filter(method -> method.name.equals("<init>"))
          .forEach(method -> reach(type, method, step));
    }
  }

  private void call(String owner, String signature, boolean virtual, Step step) {
    if (!load(Type.getObjectType(owner), step) || owner.startsWith("[")) {
      return;
    }
    Optional<ClassNode> declarer =
        index.hierarchy(owner).stream()
            .filter(t -> index.declared(t, signature) != null)
            .findFirst();
    if (declarer.isEmpty()) {
      lack(owner, signature, step);
      return;
    }
    MethodNode method = index.declared(declarer.get(), signature);
    if (!virtual || (method.access & (Opcodes.ACC_STATIC | Opcodes.ACC_PRIVATE)) != 0) {
      if (!unreachable.contains(owner)) {
        initialize(declarer.get().name, step);
        reach(declarer.get(), method, step);
      }
    } else if (virtualCalls(owner).putIfAbsent(signature, step) == null) {
      instances(owner).forEach(instance -> dispatch(instance, signature, step));
    }
  }

  private void access(FieldInsnNode field, Step step) {
    if (load(Type.getObjectType(field.owner), step)) {
      index.hierarchy(field.owner).stream()
          .filter(
              t ->
                  t.fields.stream()
                      .anyMatch(f -> f.name.equals(field.name) && f.desc.equals(field.desc)))
          .findFirst()
          .ifPresentOrElse(
              declarer -> initialize(declarer.name, step),
              () -> lack(field.owner, field.name, step));
    }
  }

  private void instantiate(String name, Step step) {
    if (unreachable.contains(name)
        || !instantiated.add(name)
        || !load(Type.getObjectType(name), step)) {
      return;
    }
    initialize(name, step);
    Step instance = new Step("new " + name, step);
    for (ClassNode type : index.hierarchy(name)) {
      instances(type.name).add(name);
      virtualCalls(type.name).keySet().forEach(signature -> dispatch(name, signature, instance));
      if (!bundled.contains(type.name)) {
        type.methods.stream()
            .filter(method -> !method.name.startsWith("<"))
            .forEach(method -> dispatch(name, method.name + method.desc, instance));
      }
    }
  }

  /** Reaches the nearest method of a class or, if no class has one, every default method. */
  private void dispatch(String instance, String signature, Step step) {
    for (ClassNode type : index.hierarchy(instance)) {
      MethodNode method = index.declared(type, signature);
      if (method != null) {
        reach(type, method, step);
        if ((type.access & Opcodes.ACC_INTERFACE) == 0) {
          return;
        }
      }
    }
  }

  private void initialize(String name, Step step) {
    if (initialized.add(name)) {
      for (ClassNode type : index.hierarchy(name)) {
        MethodNode initializer = index.declared(type, "<clinit>()V");
        if (initializer != null) {
          reach(type, initializer, step);
        }
      }
    }
  }

  /** Returns whether the class is there. Loading it also loads all that it inherits from. */
  private boolean load(Type type, Step step) {
    Type element = type.getSort() == Type.ARRAY ? type.getElementType() : type;
    if (element.getSort() != Type.OBJECT) {
      return true;
    }
    String name = element.getInternalName();
    Optional<ClassNode> found = index.find(name);
    if (found.isEmpty()) {
      missing.computeIfAbsent(name, key -> step.toString());
    } else if (loaded.add(name) && bundled.contains(name)) {
      ClassIndex.parents(found.get())
          .forEach(parent -> load(Type.getObjectType(parent), new Step(name, step)));
    }
    return found.isPresent();
  }

  /** Libraries probe for the JDK's members, and a missing parent is reported in its own right. */
  private void lack(String owner, String member, Step step) {
    boolean whole =
        index.hierarchy(owner).stream()
            .flatMap(type -> ClassIndex.parents(type).stream())
            .allMatch(parent -> index.find(parent).isPresent());
    if (whole && !owner.matches("(java|sun)/.*")) {
      missing.computeIfAbsent(owner + "." + member, key -> step.toString());
    }
  }

  private List<String> instances(String type) {
    return instancesByType.computeIfAbsent(type, key -> new ArrayList<>());
  }

  private Map<String, Step> virtualCalls(String type) {
    return virtualCallsByType.computeIfAbsent(type, key -> new LinkedHashMap<>());
  }
}
