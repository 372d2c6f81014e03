package io.icefloe.nifi.processors.scan;

import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.plan.Split;
import java.util.List;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/**
 * Makes the FlowFiles for the splits of one planned scan: their rows in ScanIceberg, and their
 * descriptors in ListIcebergSplits. It holds all that a running scan keeps in memory, which is the
 * plan and any delete files that have been loaded.
 */
public abstract class SplitEmitter implements AutoCloseable {
  public final String scanId;
  public final ScanPlan plan;

  /** How many threads may call {@link #emit} at once, each with a session of its own. */
  final int threads;

  /** How many splits are committed together in one session. */
  final int batchSize;

  protected SplitEmitter(String scanId, ScanPlan plan, int threads, int batchSize) {
    this.scanId = scanId;
    this.plan = plan;
    this.threads = threads;
    this.batchSize = batchSize;
  }

  /** Called when a scan begins, and not when it is resumed, so that a warning is logged once. */
  public void begin() {}

  /** Creates the split's FlowFiles and leaves it to the caller to transfer them. */
  public abstract List<FlowFile> emit(
      ProcessSession session, Split split, ScanAttributes attributes);

  @Override
  public void close() {}
}
