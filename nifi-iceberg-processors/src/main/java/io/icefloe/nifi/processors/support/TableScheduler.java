package io.icefloe.nifi.processors.support;

import static org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult.ACCEPT_AND_TERMINATE;
import static org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult.REJECT_AND_CONTINUE;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/**
 * Decides which table a task may work on. A table is skipped while it is backing off, or while
 * another task holds it exclusively. Once one of a table's FlowFiles is skipped, so are its later
 * ones, which keeps them in order.
 */
public final class TableScheduler {
  private final Backoff backoff;
  private final Predicate<FlowFile> exclusive;
  private final Set<String> busy = ConcurrentHashMap.newKeySet();

  /**
   * A FlowFile for which {@code exclusive} is true must wait while another task is working on such
   * a FlowFile for the same table.
   */
  public TableScheduler(Backoff backoff, Predicate<FlowFile> exclusive) {
    this.backoff = backoff;
    this.exclusive = exclusive;
  }

  /** A scheduler that lets any number of tasks work on one table. */
  public static TableScheduler shared(Backoff backoff) {
    return new TableScheduler(backoff, flowFile -> false);
  }

  /** A scheduler that lets one task at a time work on a table, until it closes its {@link Turn}. */
  public static TableScheduler exclusive(Backoff backoff) {
    return new TableScheduler(backoff, flowFile -> true);
  }

  /** Starts a {@link Turn} with no table chosen yet, for a task that filters the queue itself. */
  public Turn begin() {
    return new Turn();
  }

  /**
   * Takes the first FlowFile whose table is available, and yields if all queued FlowFiles must
   * wait.
   */
  public Turn next(
      ProcessContext context, ProcessSession session, Function<FlowFile, String> tableOf) {
    Turn turn = begin();
    try {
      session
          .get(
              f ->
                  turn.startsWith(f, tableOf.apply(f)) ? ACCEPT_AND_TERMINATE : REJECT_AND_CONTINUE)
          .forEach(taken -> turn.flowFile = taken);
    } catch (RuntimeException e) {
      turn.close();
      throw e;
    }
    if (turn.flowFile == null && turn.passedSome()) {
      context.yield();
    }
    return turn;
  }

  /**
   * One task's selection of a table: the tables it has skipped, and the one it holds exclusively,
   * if any. Close it to release that table once the FlowFiles are routed or rolled back.
   */
  public final class Turn implements AutoCloseable {
    /** What {@link TableScheduler#next} took, if anything. */
    @Nullable public FlowFile flowFile;

    private final Set<String> passed = new HashSet<>();
    private @Nullable String claimed;
    private boolean metBusyTable;

    /** Selects this FlowFile's table and returns true, or skips the table if it has to wait. */
    public boolean startsWith(FlowFile first, String table) {
      if (passed.contains(table)
          || backoff.isWaiting(table)
          || (exclusive.test(first) && !claim(table))) {
        passOver(table);
        return false;
      }
      return true;
    }

    public void passOver(String table) {
      passed.add(table);
    }

    public boolean passedSome() {
      return !passed.isEmpty();
    }

    /** Whether a table was passed over only because another task has it. */
    public boolean metBusyTable() {
      return metBusyTable;
    }

    @Override
    public void close() {
      if (claimed != null) {
        busy.remove(claimed);
      }
    }

    private boolean claim(String table) {
      // Hive ignores case, so two spellings may be one table.
      String name = table.toLowerCase(Locale.ROOT);
      if (busy.add(name)) {
        claimed = name;
      } else {
        metBusyTable = true;
      }
      return claimed != null;
    }
  }
}
