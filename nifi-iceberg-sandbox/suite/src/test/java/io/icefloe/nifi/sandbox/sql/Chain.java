package io.icefloe.nifi.sandbox.sql;

import static java.util.stream.Collectors.joining;

import java.util.List;

/**
 * Processors in a row, and the PutIcebergs that each get a copy of what comes out.
 *
 * @param flowFiles how many come out in one run
 * @param inBatchGroup whether the steps are in a child group whose Outbound Policy is Batch Output
 */
record Chain(List<Step> steps, int flowFiles, boolean inBatchGroup, List<Target> targets) {
  static Chain of(int flowFiles, Step... steps) {
    return new Chain(List.of(steps), flowFiles, false, List.of());
  }

  static Chain inBatchGroup(int flowFiles, Step... steps) {
    return new Chain(List.of(steps), flowFiles, true, List.of());
  }

  Chain into(Target... others) {
    return new Chain(steps, flowFiles, inBatchGroup, List.of(others));
  }

  String name() {
    return steps.stream()
        .map(Step::label)
        .collect(joining(", ", inBatchGroup ? "In a group: " : "", ""));
  }
}
