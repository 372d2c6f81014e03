package io.icefloe.nifi.processors.support;

import org.apache.nifi.logging.ComponentLog;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reports a fault on the canvas. Given an exception, NiFi adds the class name and message of each
 * of its causes to the bulletin, which then says the same thing several times. So the bulletin gets
 * only our sentence, and the stack trace goes to the log in an entry of its own.
 */
public final class Bulletins {
  private static final Logger TRACES = LoggerFactory.getLogger(Bulletins.class);

  private Bulletins() {}

  public static void warn(ComponentLog log, String message, Throwable cause) {
    log.warn("{}", message);
    trace(cause);
  }

  public static void error(ComponentLog log, String message, Throwable cause) {
    log.error("{}", message);
    trace(cause);
  }

  private static void trace(Throwable fault) {
    // A fault that we raised ourselves has no cause, and its message says all that there is.
    if (fault.getCause() != null) {
      TRACES.info("The stack trace of the fault that was just reported:", fault);
    }
  }
}
