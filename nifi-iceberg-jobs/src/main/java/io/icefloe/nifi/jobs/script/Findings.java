package io.icefloe.nifi.jobs.script;

import static java.util.stream.Collectors.toList;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;

/**
 * What reading a script turns up. Reading goes on after a problem, so that all are told at once.
 */
final class Findings {
  private final Map<Node, String> problems = new LinkedHashMap<>();
  private final Map<Node, List<String>> notes = new LinkedHashMap<>();
  private final Set<String> variables = new TreeSet<>();

  /** Keeps a place's first problem; later ones follow from it. */
  void problem(Node place, String text) {
    problems.putIfAbsent(place, place + ": " + text);
  }

  boolean hasProblem(Node place) {
    return problems.containsKey(place);
  }

  void note(Node place, String text) {
    notes.computeIfAbsent(place, unused -> new ArrayList<>()).add(place + ": " + text);
  }

  void requireNoProblem() throws Refused {
    if (!problems.isEmpty()) {
      throw new Refused(String.join("\n", inFileOrder(problems)));
    }
  }

  List<String> notes() {
    return inFileOrder(notes).stream().flatMap(List::stream).distinct().collect(toList());
  }

  Set<String> variables() {
    return variables;
  }

  private static <T> List<T> inFileOrder(Map<Node, T> found) {
    return found.entrySet().stream()
        .sorted(Map.Entry.comparingByKey(Comparator.comparing(Node::line)))
        .map(Map.Entry::getValue)
        .collect(toList());
  }
}
