package io.icefloe.nifi.sql;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.sql.run.Action;
import io.icefloe.nifi.sql.run.RunMode;
import io.icefloe.nifi.sql.run.Step;
import io.icefloe.nifi.sql.run.Tables;
import io.icefloe.nifi.sql.run.TrialTables;
import io.icefloe.nifi.sql.run.Trigger;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.exceptions.AlreadyExistsException;
import org.apache.iceberg.exceptions.CommitStateUnknownException;
import org.apache.iceberg.exceptions.NamespaceNotEmptyException;
import org.apache.iceberg.exceptions.ValidationException;

/**
 * Runs the statements of a script in order, each in a commit of its own, and stops at the first
 * that fails. If the same trigger comes again, it goes on after those that were applied.
 */
public final class ScriptRun {
  private final Script script;
  private final Tables tables;
  private final RunMode mode;
  private final Trigger trigger;
  private final List<Step> steps = new ArrayList<>();
  private boolean repeat;

  public ScriptRun(Script script, Catalog catalog, RunMode mode, Trigger trigger) {
    this.script = script;
    this.tables = mode == RunMode.APPLY ? new Tables(catalog) : new TrialTables(catalog);
    this.mode = mode;
    this.trigger = trigger;
  }

  /** Returns the report, or throws a {@link Fault} that names the statement which failed. */
  public ObjectNode run() {
    ObjectNode report = JsonNodeFactory.instance.objectNode().put("dryRun", mode != RunMode.APPLY);
    ArrayNode reports = report.putArray("statements");
    List<InputIdentity> identities = identities();
    Progress progress = mode == RunMode.APPLY ? new Progress(trigger, identities) : null;
    repeat = progress != null && progress.isFinished();
    for (int i = 0; i < identities.size(); i++) {
      trigger.checkCancelled();
      Statement statement = script.statements.get(i);
      ObjectNode own =
          reports.addObject().put("line", statement.line).put("statement", statement.kind);
      Step step = new Step(tables, mode, trigger, identities.get(i), own);
      steps.add(step);
      try {
        if (progress == null) {
          statement.action.run(step);
        } else if (progress.isDone(i)) {
          recall(statement.action, step);
        } else {
          apply(statement.action, step, progress, i);
        }
      } catch (CancellationException stopped) {
        throw stopped;
      } catch (RuntimeException | Error e) {
        throw located(explain(e), i);
      }
    }
    return report;
  }

  /** The statements that were begun, the one that failed included. */
  public List<Step> steps() {
    return steps;
  }

  /** Whether an earlier run had already reached the end of the script. */
  public boolean isRepeat() {
    return repeat;
  }

  /** A statement keeps its identity when others are added to the script, or mended. */
  private List<InputIdentity> identities() {
    List<InputIdentity> identities = new ArrayList<>();
    Multiset<List<String>> seen = HashMultiset.create();
    for (Statement statement : script.statements) {
      List<String> parts =
          Lists.newArrayList("statement", trigger.writer(), trigger.id(), statement.text);
      parts.add(String.join(".", statement.usedNamespace));
      parts.add(Integer.toString(seen.add(ImmutableList.copyOf(parts), 1)));
      statement.parameters.forEach(name -> parts.add(trigger.sourceOf(name)));
      identities.add(new InputIdentity(trigger.entryDate(), parts.toArray(new String[0])));
    }
    return identities;
  }

  private static void apply(Action action, Step step, Progress progress, int index) {
    String earlier = progress.note(index);
    step.keepNotes(earlier, note -> progress.note(index, note));
    try {
      action.run(step);
    } catch (RuntimeException e) {
      // The note about a table is its UUID, and stays, since a purge can fail after its drop.
      if (step.table() == null
          && earlier == null
          && progress.note(index) != null
          && !explain(e).isTemporary()) {
        // The catalog refused the change, so a later try must not take another's for its own.
        progress.note(index, null);
      }
      throw e;
    }
    progress.finish(index);
  }

  private static void recall(Action action, Step step) {
    try {
      action.recall(step);
    } catch (RuntimeException e) {
      // A later statement may have dropped or renamed the table or the branch.
      if (explain(e).code() != ErrorCode.NOT_FOUND) {
        throw e;
      }
    }
    step.replayed();
  }

  /** Iceberg checks a change to a table itself, and says what is wrong in a plain exception. */
  private static Fault explain(Throwable e) {
    if (e instanceof CommitStateUnknownException) {
      return Fault.temporary(
          "the catalog did not say whether the commit went through. The next attempt"
              + " checks the table first, so the statement does not run twice.",
          e);
    }
    Fault fault = Fault.of(e);
    ErrorCode code = fault.isUnexpected() ? codeOf(e) : null;
    return code == null
        ? fault
        : Fault.permanent(code, StringUtils.appendIfMissing(Fault.describe(e), "."), e);
  }

  private static @Nullable ErrorCode codeOf(Throwable e) {
    if (e instanceof AlreadyExistsException) {
      return ErrorCode.ALREADY_EXISTS;
    } else if (e instanceof UnsupportedOperationException) {
      return ErrorCode.UNSUPPORTED;
    }
    return e instanceof ValidationException
            || e instanceof IllegalArgumentException
            || e instanceof NamespaceNotEmptyException
            || e instanceof BadRecord
        ? ErrorCode.BAD_STATEMENT
        : null;
  }

  private Fault located(Fault fault, int index) {
    Statement statement = script.statements.get(index);
    String message =
        String.format("%s at line %d: %s", statement.kind, statement.line, fault.getMessage());
    if (fault.isTemporary()) {
      return Fault.temporary(message, fault);
    }
    if (index > 0 && mode == RunMode.APPLY) {
      message += " The statements before it are applied, and this FlowFile will not repeat them.";
    }
    // What filters and catalogs call a wrong setting is here a part of the statement.
    ErrorCode code = fault.code() == ErrorCode.BAD_SETTING ? ErrorCode.BAD_STATEMENT : fault.code();
    Throwable cause = fault.getCause();
    return cause == null ? Fault.permanent(code, message) : Fault.permanent(code, message, cause);
  }
}
