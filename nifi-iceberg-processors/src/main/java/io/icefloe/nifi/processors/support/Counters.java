package io.icefloe.nifi.processors.support;

import org.apache.nifi.processor.ProcessSession;

/** Keeps NiFi's counters, each as a total and once more for every table. */
public final class Counters {
  private Counters() {}

  /** Adds to the counters when the session is committed. */
  public static void add(ProcessSession session, String counter, String table, long amount) {
    session.adjustCounter(counter, amount, false);
    session.adjustCounter(counter + ": " + table, amount, false);
  }

  /** Adds to the counters whatever becomes of the session. */
  public static void addAtOnce(ProcessSession session, String counter, String table, long amount) {
    session.adjustCounter(counter, amount, true);
    session.adjustCounter(counter + ": " + table, amount, true);
  }
}
