package io.icefloe.nifi.processors.put;

import java.util.Optional;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.ProcessContext;

/**
 * Caps the Write Memory property at what the heap can give. A value that is too high does not make
 * PutIceberg invalid, because a saved flow may have such a value and yet run well on small batches.
 */
public final class WriteMemory {
  private final long asked;
  private final int tasks;
  private final long available;

  public WriteMemory(ProcessContext context) {
    this.asked = context.getProperty(PutProperties.WRITE_MEMORY).asDataSize(DataUnit.B).longValue();
    this.tasks = Math.max(1, context.getMaxConcurrentTasks());
    this.available = Runtime.getRuntime().maxMemory() / 2 / tasks;
  }

  /** What one task may use. */
  long bytes() {
    return Math.min(asked, available);
  }

  /** What to tell the user if the setting cannot be followed. */
  public Optional<String> problem() {
    if (asked <= available) {
      return Optional.empty();
    }
    return Optional.of(
        String.format(
            "Write Memory is %d MB, but half of NiFi's heap gives each of %d concurrent tasks only %d"
                + " MB, so that is what they use. Lower Write Memory, or raise the heap.",
            asked >> 20, tasks, available >> 20));
  }
}
