package io.icefloe.nifi.processors.support;

import java.time.Duration;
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

  /** A restart or a failover is over sooner. After this long, someone should look. */
  private static final Duration LONGEST_WARNING = Duration.ofMinutes(5);

  private Bulletins() {}

  /** Warns of work that will be tried again, or reports an error once it has failed for long. */
  public static void retrying(
      ComponentLog log, String message, Throwable cause, Duration failingFor) {
    if (failingFor.compareTo(LONGEST_WARNING) < 0) {
      warn(log, message, cause);
    } else {
      error(
          log, message + " It has been failing for " + failingFor.toMinutes() + " minutes.", cause);
    }
  }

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
