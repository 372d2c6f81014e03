package io.icefloe.nifi.fault;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.Iterables;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/** Tells from a library's exception whether a retry can cure it, and words it for the user. */
final class Diagnosis {
  private static final int LONGEST_DETAIL = 600;

  private Diagnosis() {}

  static Fault of(Throwable thrown) {
    List<Throwable> chain = Throwables.getCausalChain(thrown);
    for (Throwable cause : chain) {
      if (cause instanceof Fault) {
        return (Fault) cause;
      }
      // Whatever caused it, giving up on the FlowFile could write its rows twice.
      if (cause instanceof CommitStateUnknownException) {
        return Fault.temporary(
            "it is not yet known whether the commit applied ("
                + detail(Iterables.getLast(chain))
                + "). The next attempt looks for it before it writes.",
            thrown);
      }
    }
    for (Symptom symptom : Symptom.values()) {
      for (Throwable cause : chain) {
        if (symptom.showsIn(cause)) {
          return symptom.fault(detail(cause), thrown);
        }
      }
    }
    Throwable root = Iterables.getLast(chain);
    String outer = firstLine(thrown);
    boolean addsContext =
        !outer.isEmpty() && !outer.equals(firstLine(root)) && !outer.contains(root.toString());
    return Fault.permanent(
        (addsContext ? outer + ": " : "") + detail(root) + ". See the NiFi log for the details.",
        thrown);
  }

  private static String detail(Throwable cause) {
    String type = cause.getClass().getSimpleName();
    String message = firstLine(cause);
    return message.isEmpty() ? type : type + ": " + message;
  }

  /** Servers send their whole stack trace as the message. */
  private static String firstLine(Throwable cause) {
    String line = StringUtils.substringBefore(Strings.nullToEmpty(cause.getMessage()), "\n\tat ");
    line = StringUtils.substringBefore(line, "; For more details see:");
    return StringUtils.abbreviate(
        StringUtils.stripEnd(StringUtils.normalizeSpace(line), "."), LONGEST_DETAIL);
  }
}
