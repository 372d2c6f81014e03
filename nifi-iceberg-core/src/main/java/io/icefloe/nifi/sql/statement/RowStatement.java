package io.icefloe.nifi.sql.statement;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import io.icefloe.nifi.commit.AppliedScans;
import io.icefloe.nifi.commit.CommitRequest;
import io.icefloe.nifi.commit.Committer;
import io.icefloe.nifi.commit.IdempotentCommitter;
import io.icefloe.nifi.commit.ScanOrder;
import io.icefloe.nifi.filter.Assignment;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.filter.syntax.Operand;
import io.icefloe.nifi.filter.syntax.ParsedFilter;
import io.icefloe.nifi.filter.syntax.ScriptCursor;
import io.icefloe.nifi.filter.syntax.WhereClause;
import io.icefloe.nifi.sql.run.Action;
import io.icefloe.nifi.sql.run.RunMode;
import io.icefloe.nifi.sql.run.Step;
import io.icefloe.nifi.sql.run.Tables;
import io.icefloe.nifi.table.Branch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.SnapshotUpdate;
import org.apache.iceberg.Table;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** DELETE, UPDATE and TRUNCATE TABLE. Each makes at most one snapshot, with a commit marker. */
public final class RowStatement implements Action {
  /** The summary key that holds the number of rows, for a replay to report. */
  private static final String ROWS = "nifi.statement.rows";

  private static final String BRANCH_PREFIX = "branch_";

  private final List<String> name;
  private final List<Map.Entry<List<String>, Operand>> assignments = new ArrayList<>();
  private final ColumnNames columns;
  private @Nullable ParsedFilter where;

  private RowStatement(Clauses clauses, boolean takesAlias) {
    ScriptCursor in = clauses.in;
    name = clauses.tableName();
    // Without AS, a word is an alias only before a clause. Else "DELETE FROM t WHER" would take
    // the slip for an alias, and delete every row.
    String word = in.word();
    boolean aliased =
        takesAlias
            && (in.accept("AS")
                || (!word.isEmpty()
                    && !word.equals("WHERE")
                    && !word.equals("SET")
                    && (in.sees(word + " WHERE") || in.sees(word + " SET"))));
    columns = new ColumnNames(aliased ? ImmutableList.of(in.name()) : name);
  }

  public static Action truncate(Clauses clauses) {
    RowStatement statement = new RowStatement(clauses, false);
    clauses.refuse("Use DELETE with a condition", "PARTITION");
    return statement;
  }

  public static Action delete(Clauses clauses) {
    clauses.in.expect("FROM");
    return new RowStatement(clauses, true).readWhere(clauses.in);
  }

  public static Action update(Clauses clauses) {
    ScriptCursor in = clauses.in;
    RowStatement statement = new RowStatement(clauses, true);
    in.expect("SET");
    statement.assignments.addAll(in.list(() -> statement.readAssignment(in)));
    return statement.readWhere(in);
  }

  private Map.Entry<List<String>, Operand> readAssignment(ScriptCursor in) {
    List<String> column = in.path();
    in.expect("=");
    int start = in.offset();
    Operand value = in.value();
    if (value == null || !(in.atStatementEnd() || in.sees(",") || in.sees("WHERE"))) {
      throw in.error(
          start,
          "expected a literal, a :parameter or NULL, and then a comma or WHERE. To compute a value, use Expression Language in a parameter");
    }
    return Maps.immutableEntry(column, value);
  }

  private RowStatement readWhere(ScriptCursor in) {
    if (in.accept("WHERE")) {
      where = WhereClause.parse(in);
    } else if (!in.atStatementEnd()) {
      throw in.error("expected WHERE or the end of the statement");
    }
    return this;
  }

  @Override
  public void run(Step step) {
    Table table = open(step);
    if (step.mode() != RunMode.APPLY) {
      preview(step, table);
      return;
    }
    CommitRequest request =
        new CommitRequest(
            ImmutableList.of(step.identity()),
            ImmutableList.of(),
            null,
            ImmutableList.of(),
            ImmutableMap.of());
    RowChange change = new RowChange(step.trigger()::checkCancelled);
    try {
      Long snapshot =
          committer(step)
              .commit(
                  new Committer(table),
                  table,
                  request,
                  (base, summary) -> {
                    // The branch may have been dropped since it was opened, and must not come back.
                    requireBranch(table);
                    SnapshotUpdate<?> operation =
                        change.operation(base, filter(base, step), assignments(base, step));
                    if (operation != null) {
                      operation.set(ROWS, Long.toString(change.rows()));
                      summary.commit(base, operation);
                    }
                  });
      report(step, snapshot, snapshot == null ? 0 : change.rows());
      if (snapshot == null) {
        change.abort();
      }
    } catch (CommitStateUnknownException unknown) {
      throw unknown;
    } catch (IdempotentCommitter.AlreadyCommitted replay) {
      change.abort();
      recall(step);
      step.replayed();
    } catch (RuntimeException e) {
      change.abort();
      throw e;
    }
  }

  @Override
  public void recall(Step step) {
    Table table = open(step);
    Long id =
        committer(step).find(table, ImmutableList.of(step.identity())).get(step.identity().id());
    report(
        step,
        id,
        id == null ? 0 : Long.parseLong(table.snapshot(id).summary().getOrDefault(ROWS, "0")));
  }

  private void preview(Step step, Table table) {
    RowFilter filter = filter(table, step);
    boolean updates = !assignments(table, step).isEmpty();
    step.report().put("condition", filter.describe());
    RowChange change = new RowChange(step.trigger()::checkCancelled);
    step.report().put("filesThatMayMatch", RowChange.check(table, filter, updates));
    if (step.mode() == RunMode.DRY_RUN) {
      report(step, null, change.count(table, filter));
    }
  }

  private void report(Step step, @Nullable Long snapshot, long rows) {
    step.report().put(assignments.isEmpty() ? Step.ROWS_DELETED : Step.ROWS_UPDATED, rows);
    if (snapshot != null) {
      step.report().put(Step.SNAPSHOT_ID, snapshot.toString());
    } else if (rows == 0) {
      step.unchanged();
    }
  }

  /** A last part such as branch_audit is a branch, unless only a table can be meant. */
  private Table open(Step step) {
    String last = Iterables.getLast(name);
    List<String> front = name.subList(0, name.size() - 1);
    Tables tables = step.tables();
    if (front.size() < 2
        || !StringUtils.startsWithIgnoreCase(last, BRANCH_PREFIX)
        || (tables.find(tables.identifier(front)) == null
            && tables.find(tables.identifier(name)) != null)) {
      return step.loadToChange(name);
    }
    String branch = last.substring(BRANCH_PREFIX.length());
    step.report().put("branch", branch);
    Table view = Branch.view(step.loadToChange(front), branch);
    requireBranch(view);
    return view;
  }

  private static void requireBranch(Table view) {
    if (!Branch.isMain(view)) {
      RefChanges.require(Branch.wholeTable(view), Branch.nameOf(view), true);
    }
  }

  private RowFilter filter(Table table, Step step) {
    return where == null
        ? RowFilter.ALL
        : RowFilter.ofStatement(
            where,
            table.schema(),
            path -> columns.unqualified(path, table.schema()),
            step.trigger().zone());
  }

  private List<Assignment> assignments(Table table, Step step) {
    List<Assignment> bound = new ArrayList<>();
    for (Map.Entry<List<String>, Operand> each : assignments) {
      Assignment next =
          new Assignment(
              table.schema(),
              columns.unqualified(each.getKey(), table.schema()),
              each.getValue(),
              step.trigger().zone());
      bound.forEach(next::requireApartFrom);
      bound.add(next);
    }
    return bound;
  }

  private static IdempotentCommitter committer(Step step) {
    String writer = step.trigger().writer();
    return new IdempotentCommitter(writer, new AppliedScans(writer, ScanOrder.WARN, warning -> {}));
  }
}
