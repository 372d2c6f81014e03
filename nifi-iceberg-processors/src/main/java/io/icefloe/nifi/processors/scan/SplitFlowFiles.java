package io.icefloe.nifi.processors.scan;

import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Counters;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.output.SplitCopier;
import io.icefloe.nifi.scan.output.SplitSink;
import io.icefloe.nifi.scan.plan.Split;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/** Turns one split into record FlowFiles, the same way for ScanIceberg and FetchIcebergSplit. */
public final class SplitFlowFiles implements SplitSink {
  private final ProcessSession session;
  private final SplitCopier copier;
  private final Split split;
  private final ScanAttributes scan;
  private final int fragmentCount;
  private final FlowFile[] flowFiles;
  private long records;

  public SplitFlowFiles(
      ProcessSession session,
      SplitCopier copier,
      Split split,
      ScanAttributes scan,
      int fragmentCount) {
    this.session = session;
    this.copier = copier;
    this.split = split;
    this.scan = scan;
    this.fragmentCount = fragmentCount;
    this.flowFiles = new FlowFile[split.ranges().size()];
  }

  /** Returns the FlowFiles, not yet transferred, or throws and leaves none in the session. */
  public List<FlowFile> write(Supplier<FlowFile> create, RateLimiter limiter) {
    Arrays.setAll(flowFiles, range -> create.get());
    try {
      copier.copy(split, this, limiter);
    } catch (RuntimeException | Error e) {
      try {
        session.remove(Arrays.asList(flowFiles));
      } catch (RuntimeException rolledBack) {
        // NiFi rolls a session back by itself when the content repository fails.
        e.addSuppressed(rolledBack);
      }
      throw e;
    }
    String table = copier.scan().request.label();
    Counters.add(session, "Records Read", table, records);
    Counters.add(session, "Data File Bytes Read", table, split.length());
    return Arrays.asList(flowFiles);
  }

  @Override
  public Map<String, String> attributes(int range) {
    return attributes(range, "");
  }

  @Override
  public OutputStream open(int range) {
    return session.write(flowFiles[range]);
  }

  @Override
  public void written(int range, long count, String extension, Map<String, String> content) {
    Map<String, String> all = attributes(range, extension);
    all.putAll(content);
    all.put(Attributes.RECORD_COUNT, Long.toString(count));
    flowFiles[range] = session.putAllAttributes(flowFiles[range], all);
    records += count;
  }

  private Map<String, String> attributes(int range, String extension) {
    return scan.fragment(
        split.firstFragment() + range, fragmentCount, split.ranges().get(range), extension);
  }
}
