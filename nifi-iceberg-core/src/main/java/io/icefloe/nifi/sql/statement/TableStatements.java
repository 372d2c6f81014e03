package io.icefloe.nifi.sql.statement;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.maintain.clean.TablePurge;
import io.icefloe.nifi.sql.run.Action;
import io.icefloe.nifi.sql.run.Step;
import io.icefloe.nifi.sql.run.Tables;
import java.util.List;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** DROP TABLE and RENAME TO, which change the catalog, and the start of every ALTER TABLE. */
public final class TableStatements {
  /** The note of a purge that may be unfinished, once the user has been told. */
  private static final String REPORTED = "reported";

  private TableStatements() {}

  public static Action drop(Clauses clauses) {
    boolean ifExists = clauses.in.accept("IF EXISTS");
    List<String> name = clauses.tableName();
    boolean purges = clauses.in.accept("PURGE");
    return step -> {
      TableIdentifier id = step.subject(name);
      Table table = step.tables().find(id);
      if (isGone(step, table)) {
        if (purges && !REPORTED.equals(step.inDoubt())) {
          throw interruptedPurge(step);
        }
        step.replayed();
      } else if (table == null && ifExists) {
        step.unchanged();
      } else {
        drop(step, id, step.load(name), purges);
      }
    };
  }

  /** Nothing names the files once the table is gone, so their deletion cannot be taken up again. */
  private static Fault interruptedPurge(Step step) {
    step.sending(REPORTED);
    return Fault.permanent(
        ErrorCode.NOT_FOUND,
        "the table is dropped, but the purge was interrupted, so some of its files may remain. Delete them from its folder, or in a Hadoop catalog from .dropped. Then send the FlowFile back to go on.");
  }

  private static void drop(Step step, TableIdentifier id, Table table, boolean purges) {
    step.tables().traits().checkDrop(id);
    TablePurge purge = null;
    if (purges) {
      purge = new TablePurge(table, step.trigger()::checkCancelled);
      purge.describe(step.report());
    }
    step.sending(uuid(table));
    step.tables().drop(id, purge);
  }

  public static Action alter(Clauses clauses) {
    List<String> name = clauses.tableName();
    if (clauses.in.accept("RENAME TO")) {
      List<String> newName = clauses.in.path();
      return step -> rename(step, name, newName);
    }
    for (Function<Clauses, Alteration> kind :
        ImmutableList.<Function<Clauses, Alteration>>of(
            ColumnChanges::parse, LayoutChanges::parse, RefChanges::parse)) {
      Alteration change = kind.apply(clauses);
      if (change != null) {
        return step -> change.commit(step, name);
      }
    }
    clauses.refuse(
        "Use Spark for it",
        "SET LOCATION",
        "SET SERDE",
        "ADD PARTITION",
        "DROP PARTITION",
        "REPLACE COLUMNS");
    throw clauses.in.error(
        "expected RENAME TO, or a change of a COLUMN, TBLPROPERTIES, PARTITION FIELD, WRITE order, IDENTIFIER FIELDS, BRANCH or TAG");
  }

  private static void rename(Step step, List<String> name, List<String> newName) {
    Tables tables = step.tables();
    TableIdentifier from = step.subject(name);
    TableIdentifier to =
        newName.size() == 1
            ? TableIdentifier.of(from.namespace(), newName.get(0))
            : tables.identifier(newName);
    step.report().put("renamedTo", to.toString());
    Table target = tables.find(to);
    if (target != null && uuid(target).equals(step.inDoubt()) && isGone(step, tables.find(from))) {
      step.replayed();
      return;
    }
    Table table = step.load(name);
    tables.traits().checkRename(from);
    if (target != null) {
      throw Fault.permanent(ErrorCode.ALREADY_EXISTS, "there is a table " + to + " already.");
    }
    requireNamespace(tables, to);
    step.sending(uuid(table));
    tables.rename(from, to);
  }

  /**
   * Whether an earlier try took the table away from its name. Another table may have that name by
   * now, as PutIceberg creates one that it misses, and that table must be left alone.
   */
  private static boolean isGone(Step step, @Nullable Table named) {
    return step.inDoubt() != null && (named == null || !uuid(named).equals(step.inDoubt()));
  }

  private static String uuid(Table table) {
    return String.valueOf(((HasTableOperations) table).operations().current().uuid());
  }

  static void requireNamespace(Tables tables, TableIdentifier table) {
    if (!tables.exists(table.namespace())) {
      throw Fault.permanent(
          ErrorCode.NOT_FOUND,
          "there is no namespace " + table.namespace() + ". Make it with CREATE NAMESPACE.");
    }
  }

  /** Ends a statement whose work is done already: by an earlier try, or else by someone else. */
  static void settle(Step step, boolean accepted, ErrorCode code, String refusal) {
    if (step.inDoubt() != null) {
      step.replayed();
    } else if (accepted) {
      step.unchanged();
    } else {
      throw Fault.permanent(code, refusal);
    }
  }
}
