package io.icefloe.nifi.sql.statement;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sql.run.Step;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableMetadata;
import org.apache.iceberg.TableOperations;

/**
 * A change to one table's metadata, which is committed at most once.
 *
 * <p>It adds no snapshot to carry a commit marker. So the same commit adds the statement's identity
 * to a table property. A second try then does not, say, reset a branch that has had rows since.
 */
@FunctionalInterface
interface Alteration {
  String MARKS = "nifi.statements";
  String MARKS_VERSION = "1";

  /**
   * A mark is needed only until the processor has saved its progress, which is the next thing it
   * does.
   */
  int MARKS_KEPT = 10;

  /** Commits the change, if one is needed, to a version that no other writer can alter. */
  void apply(Table base, Step step);

  @SuppressWarnings("ReferenceEquality") // Iceberg tells versions apart by identity.
  default void commit(Step step, List<String> table) {
    new Committer(step.loadToChange(table))
        .commit(
            base -> {
              if (isMarked(base, step)) {
                step.replayed();
                return;
              }
              TableOperations ops = ((HasTableOperations) base).operations();
              TableMetadata before = ops.current();
              apply(base, step);
              if (ops.current() == before) {
                step.unchanged();
              } else {
                Map<String, String> marks = withMark(before.properties(), step);
                ops.commit(
                    ops.current(),
                    TableMetadata.buildFrom(ops.current()).setProperties(marks).build());
              }
            });
  }

  static boolean isMarked(Table table, Step step) {
    return marks(table.properties()).contains(step.identity().id().toString());
  }

  /** The property to set, which is its version and then the latest marks, newest first. */
  static Map<String, String> withMark(Map<String, String> properties, Step step) {
    List<String> parts = Lists.newArrayList(MARKS_VERSION, step.identity().id().toString());
    Iterables.addAll(parts, Iterables.limit(marks(properties), MARKS_KEPT - 1));
    return ImmutableMap.of(MARKS, String.join(",", parts));
  }

  static List<String> marks(Map<String, String> properties) {
    List<String> parts =
        Splitter.on(',').splitToList(properties.getOrDefault(MARKS, MARKS_VERSION));
    if (!parts.get(0).equals(MARKS_VERSION)) {
      throw Fault.permanent(
          ErrorCode.UNSUPPORTED,
          "the table property "
              + MARKS
              + " was set by a newer release of this bundle. Install the newer release again.");
    }
    return parts.subList(1, parts.size());
  }
}
