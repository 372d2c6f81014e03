package io.icefloe.nifi.sql.run;

import java.time.ZoneId;
import javax.annotation.Nullable;

/**
 * What one run of a script is for: a FlowFile, which comes again after an outage or a crash, and
 * the settings of the processor that took it.
 */
public interface Trigger {
  /** Tells the processor from every other. */
  String writer();

  /** Tells the FlowFile from every other. */
  String id();

  long entryDate();

  /**
   * What a parameter's value is made from. Unlike a value such as the current time, it is the same
   * in a replay. It differs when a FlowFile comes round again to ask for something else.
   */
  String sourceOf(String parameter);

  /** What {@link #saveProgress} was last given for this FlowFile, or null. */
  @Nullable
  String progress();

  /**
   * Keeps the text through a crash. Progress that is {@code finished} is the first to be forgotten.
   */
  void saveProgress(String progress, boolean finished);

  ZoneId zone();

  /** Throws a CancellationException if the processor is being stopped. */
  void checkCancelled();
}
