package io.icefloe.nifi.processors.support;

import static io.icefloe.nifi.processors.support.Descriptors.property;

import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.controller.NodeTypeProvider;
import org.apache.nifi.processor.util.StandardValidators;

/**
 * Keeps a processor without input from running on every node, and over and over at NiFi's default
 * schedule of 0 sec.
 */
public final class RunInterval {
  public static final PropertyDescriptor PROPERTY =
      property("min-run-interval", "Minimum Run Interval", StandardValidators.TIME_PERIOD_VALIDATOR)
          .description(
              "The least time from the end of one run to the start of the next, if the"
                  + " processor has no incoming connection. Starting the processor runs it at once."
                  + " Set 0 sec to leave the timing to the Scheduling tab.")
          .defaultValue("5 min")
          .required(true)
          .build();

  private volatile @Nullable Long lastEndNanos;

  /**
   * Whether this node may run a processor that has no input. NiFi's {@code PrimaryNodeOnly}
   * annotation cannot be used for this, because it forbids incoming connections.
   */
  public static boolean isPrimary(NodeTypeProvider node) {
    return !node.isConfiguredForClustering() || node.isPrimary();
  }

  /** Makes the next run due; call it when the processor is started. */
  public void reset() {
    lastEndNanos = null;
  }

  public boolean isDue(PropertyContext context) {
    Long last = lastEndNanos;
    return last == null
        || System.nanoTime() - last
            >= context.getProperty(PROPERTY).asTimePeriod(TimeUnit.NANOSECONDS);
  }

  /** Starts the interval; call it when a run ends. */
  public void ran() {
    lastEndNanos = System.nanoTime();
  }
}
