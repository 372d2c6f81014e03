package io.icefloe.nifi.scan.state;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.scan.plan.ScanRequest;
import javax.annotation.Nullable;
import org.apache.commons.io.IOUtils;

/** One entry of a processor's state: how far a table has been read, and the scan under way. */
public final class ScanState {
  /** The {@link ScanRequest#tableKey} when last read, by which a table created again is noticed. */
  public String table = "";

  public @Nullable LastSnapshot position;
  public @Nullable ScanCheckpoint scan;

  /** The number that the next changelog scan gets; null before the first. */
  public @Nullable String nextNumber;

  /** The node that runs the scan, where FlowFiles on several nodes could trigger it. */
  public @Nullable String node;

  public long updatedMillis;

  public static ScanState parse(String json) {
    return VersionedJson.read(
        IOUtils.toInputStream(json, UTF_8),
        ScanState.class,
        "the processor's state",
        "To start over, clear the processor's state.");
  }

  public String toJson() {
    return VersionedJson.write(this);
  }
}
