package io.icefloe.nifi.sandbox.sql;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.sandbox.Rows;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/**
 * What one run of a chain did to one table.
 *
 * @param source the rows that the run read
 * @param failures the attributes of the FlowFiles that it sent to failure
 * @param warnings PutIceberg's warning bulletins so far
 */
record Outcome(
    List<List<Object>> source,
    List<List<Object>> before,
    List<List<Object>> after,
    int commits,
    int successes,
    List<Map<String, String>> failures,
    List<String> warnings) {

  void isAppended() {
    holds(concat(before, source));
  }

  void isUpserted() {
    Set<Object> keys = source.stream().map(row -> row.get(0)).collect(toSet());
    holds(concat(before.stream().filter(row -> !keys.contains(row.get(0))).toList(), source));
  }

  void isOverwrittenInOneCommit() {
    holds(source);
    assertThat(commits).as("commits").isOne();
    assertThat(successes).as("FlowFiles in success").isOne();
    assertThat(warnings).isEmpty();
  }

  /** Refused, with the advice that makes any chain one group. */
  void isRefused() {
    assertThat(successes).as("FlowFiles in success, beside the failures %s", failures).isZero();
    assertThat(commits).as("commits").isZero();
    Rows.requireSame("The table", before, after);
    assertThat(errors())
        .isNotEmpty()
        .allSatisfy(error -> assertThat(error).contains("Group ID", "Group Size"));
  }

  /** Of two routes under the same fragment attributes, the second is not taken for a replay. */
  void hasOneRouteAppendedAndTheOtherRefused() {
    assertThat(successes).as("FlowFiles in success").isOne();
    assertThat(errors()).singleElement().asString().contains("Batch By");
    long refused = failures.get(0).get("QueryRecord.Route").equals("even") ? 0 : 1;
    Rows.requireSame(
        "The table",
        concat(before, source.stream().filter(row -> (long) row.get(0) % 2 != refused).toList()),
        after);
  }

  private void holds(List<List<Object>> rows) {
    assertThat(failures).isEmpty();
    Rows.requireSame("The table", rows, after);
  }

  private List<String> errors() {
    return failures.stream().map(attributes -> attributes.get("iceberg.error")).toList();
  }

  private static List<List<Object>> concat(List<List<Object>> first, List<List<Object>> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }
}
