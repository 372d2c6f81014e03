package io.icefloe.nifi.processors.scan;

import com.google.common.base.Throwables;
import io.icefloe.nifi.error.Fault;
import org.apache.nifi.processor.exception.FlowFileAccessException;

/**
 * Classifies a scan's errors. A failure of NiFi's content repository is temporary and must not be
 * blamed on the table. Everything else is left to {@link Fault#of}.
 */
public final class ScanFaults {
  private ScanFaults() {}

  public static Fault of(Throwable thrown) {
    if (!(thrown instanceof Fault && ((Fault) thrown).isTemporary())
        && Throwables.getCausalChain(thrown).stream()
            .anyMatch(FlowFileAccessException.class::isInstance)) {
      return Fault.temporary(
          "NiFi's content repository failed ("
              + Fault.describe(Throwables.getRootCause(thrown))
              + "). Check that its disk has room.",
          thrown);
    }
    return Fault.of(thrown);
  }
}
