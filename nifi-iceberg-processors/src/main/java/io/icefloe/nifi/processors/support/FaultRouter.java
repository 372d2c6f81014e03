package io.icefloe.nifi.processors.support;

import io.icefloe.nifi.error.Fault;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;

/** Reports a fault in a bulletin, and routes or rolls back the FlowFile that caused it, if any. */
public final class FaultRouter {
  private final ComponentLog log;
  private final Relationship failure;
  private final Backoff backoff;

  public FaultRouter(ComponentLog log, Relationship failure, Backoff backoff) {
    this.backoff = backoff;
    this.log = log;
    this.failure = failure;
  }

  /**
   * A permanent fault sends {@code input} to failure. A temporary one rolls the session back, and
   * the caller must then back off from the table.
   */
  public void route(ProcessSession session, @Nullable FlowFile input, String table, Fault fault) {
    if (fault.isTemporary()) {
      Bulletins.retrying(
          log, fault.about(table) + " Trying again shortly.", fault, backoff.failingFor(table));
      session.rollback();
      return;
    }
    Bulletins.error(log, fault.about(table), fault);
    if (input != null) {
      // Nothing is retried any more, so a later outage is timed from its own start.
      backoff.succeeded(table);
      FlowFile failed = session.putAllAttributes(input, Attributes.ofFailure(table, fault));
      session.transfer(session.penalize(failed), failure);
    }
  }
}
