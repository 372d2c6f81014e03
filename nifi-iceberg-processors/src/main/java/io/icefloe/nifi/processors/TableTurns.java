package io.icefloe.nifi.processors;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.FlowFileFilter.FlowFileFilterResult;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/** Takes FlowFiles one at a time, leaving those of a table that has to wait in their order. */
final class TableTurns {
  private final Backoff backoff;
  private final boolean exclusive;
  private final Set<String> busy = ConcurrentHashMap.newKeySet();

  private TableTurns(Backoff backoff, boolean exclusive) {
    this.backoff = backoff;
    this.exclusive = exclusive;
  }

  /** Any number of tasks may work on one table. */
  static TableTurns shared(Backoff backoff) {
    return new TableTurns(backoff, false);
  }

  /** A table also waits until the turn of the task that has it is closed. */
  static TableTurns exclusive(Backoff backoff) {
    return new TableTurns(backoff, true);
  }

  /** Takes the first FlowFile that may go, and yields if all that are queued must wait. */
  Turn next(ProcessContext context, ProcessSession session, Function<FlowFile, String> tableOf) {
    Turn turn = new Turn();
    Set<String> passed = new HashSet<>();
    try {
      session
          .get(
              flowFile -> {
                String table = tableOf.apply(flowFile);
                if (passed.contains(table) || backoff.isWaiting(table) || !turn.claim(table)) {
                  passed.add(table);
                  return FlowFileFilterResult.REJECT_AND_CONTINUE;
                }
                return FlowFileFilterResult.ACCEPT_AND_TERMINATE;
              })
          .forEach(taken -> turn.flowFile = taken);
    } catch (RuntimeException e) {
      turn.close();
      throw e;
    }
    if (turn.flowFile == null && !passed.isEmpty()) {
      context.yield();
    }
    return turn;
  }

  /** One task's FlowFile, or none. */
  final class Turn implements AutoCloseable {
    @Nullable FlowFile flowFile;
    private @Nullable String claimed;

    private boolean claim(String table) {
      String name = table.toLowerCase(Locale.ROOT);
      if (exclusive && busy.add(name)) {
        claimed = name;
      }
      return !exclusive || claimed != null;
    }

    @Override
    public void close() {
      if (claimed != null) {
        busy.remove(claimed);
      }
    }
  }
}
