package io.icefloe.nifi.processors.scan;

import io.icefloe.nifi.scan.plan.Split;
import java.util.List;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/** Makes the FlowFiles for the splits of one scan: their rows, or their descriptors. */
public interface SplitEmitter extends AutoCloseable {

  /** How many threads may call {@link #emit} at once, each with a session of its own. */
  default int threads() {
    return 1;
  }

  /** How many splits go into one session. */
  default int batchSize() {
    return 1;
  }

  /** Called once for a scan, however often it is resumed. */
  default void begin() {}

  /** Creates the split's FlowFiles and leaves it to the caller to transfer them. */
  List<FlowFile> emit(ProcessSession session, Split split, ScanAttributes attributes);

  @Override
  default void close() {}
}
