package io.icefloe.nifi.sql.statement;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.commit.Ancestry;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.sql.run.Action;
import io.icefloe.nifi.sql.run.Step;
import io.icefloe.nifi.table.Branch;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.SnapshotRef;
import org.apache.iceberg.Table;

/** {@code CALL system.fast_forward(table, branch, to)}, which publishes one branch as another. */
public final class FastForward {
  private static final List<String> PARAMETERS = ImmutableList.of("TABLE", "BRANCH", "TO");

  private FastForward() {}

  public static Action parse(Clauses clauses) {
    ScriptCursor in = clauses.in;
    int start = in.offset();
    String procedure = String.join(".", in.path());
    if (!procedure.matches("(?i)([^.]+\\.)?system\\.fast_forward")) {
      throw in.unsupported(
          start,
          "CALL " + procedure,
          "The only procedure is system.fast_forward. MaintainIceberg compacts, expires snapshots, removes orphans and rolls back");
    }
    in.expect("(");
    int first = in.offset();
    Map<String, String> arguments = new HashMap<>();
    do {
      int offset = in.offset();
      String parameter = in.word().isEmpty() && !in.sees("`") ? null : Ascii.toUpperCase(in.name());
      if (parameter != null) {
        in.expect("=>");
      } else if (arguments.size() < PARAMETERS.size()) {
        parameter = PARAMETERS.get(arguments.size());
      }
      if (!PARAMETERS.contains(parameter) || arguments.put(parameter, in.text().trim()) != null) {
        throw in.error(offset, "expected table, branch and to, once each");
      }
    } while (in.accept(","));
    String table = arguments.get("TABLE");
    String branch = arguments.get("BRANCH");
    String to = arguments.get("TO");
    if (table == null || branch == null || to == null) {
      throw in.error("expected three arguments: table, branch and to");
    }
    in.expect(")");
    List<String> name = clauses.qualified(in.split(table, first), first);
    Alteration change = (base, step) -> forward(base, branch, to, step.report());
    return step -> change.commit(step, name);
  }

  private static void forward(Table base, String branch, String to, ObjectNode report) {
    SnapshotRef source = base.refs().get(to);
    long target = (source == null ? RefChanges.require(base, to, true) : source).snapshotId();
    // As in Spark, a missing branch is made. The view refuses a tag, and a slip of case.
    Branch.view(base, branch);
    SnapshotRef previous = base.refs().get(branch);
    report.put("branch", branch);
    report.put(
        "previousSnapshotId", previous == null ? null : Long.toString(previous.snapshotId()));
    report.put(Step.SNAPSHOT_ID, Long.toString(target));
    if (previous != null && previous.snapshotId() == target) {
      return;
    }
    if (previous != null && !Ancestry.descends(base, target, previous.snapshotId())) {
      throw Fault.permanent(
          ErrorCode.TABLE_CHANGED,
          String.format(
              "%1$s is not in the history of %2$s, so publishing would lose its latest"
                  + " commits. Create %2$s again from %1$s, and write to it again.",
              branch, to));
    }
    RefChanges.point(base, branch, true, target);
  }
}
