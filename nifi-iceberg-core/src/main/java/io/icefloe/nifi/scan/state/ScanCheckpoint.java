package io.icefloe.nifi.scan.state;

import com.google.common.base.Splitter;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.scan.plan.ScanSnapshot;
import java.util.BitSet;
import java.util.StringJoiner;
import java.util.UUID;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;

/**
 * The stored form of an unfinished scan: the request and snapshot from which its plan is made
 * again, that plan's fingerprint, and the splits already released. It lives in a {@link ScanState}
 * until the scan is complete. The names of the fields are a stored format.
 */
public final class ScanCheckpoint {
  /**
   * A request with longer JSON is left out, to keep the state small. It is evaluated again when the
   * scan resumes, and the plan's fingerprint shows whether it came out the same.
   */
  private static final int MAX_STORED_REQUEST = 2048;

  private String id = "";
  private String settings = "";

  /** The {@link ScanPlan#fingerprint}. */
  private String plan = "";

  private @Nullable ScanRequest request;

  /** What the scan reads. The field has this name because stored state does. */
  private ScanSnapshot scope = new ScanSnapshot();

  /**
   * The released splits as ranges of indexes, such as "0-41,43-43". Splits start in order, so there
   * are few ranges.
   */
  private String released = "";

  private ScanCheckpoint() {}

  /** A new scan with a new identifier; {@code settings} is a digest of the unevaluated settings. */
  public static ScanCheckpoint begin(ScanPlan plan, String settings) {
    ScanRequest request = plan.scan().request;
    ScanCheckpoint checkpoint = new ScanCheckpoint();
    checkpoint.id = UUID.randomUUID().toString();
    checkpoint.settings = settings;
    checkpoint.plan = plan.fingerprint();
    checkpoint.request =
        VersionedJson.write(request).length() <= MAX_STORED_REQUEST ? request : null;
    checkpoint.scope = plan.scan().snapshot;
    return checkpoint;
  }

  public String id() {
    return id;
  }

  public boolean hasSettings(String digest) {
    return settings.equals(digest);
  }

  /**
   * The request as it was when the scan began, so that an expression like now() keeps its value.
   * Null if it was too long to store.
   */
  public @Nullable ScanRequest request() {
    return request;
  }

  /** Makes the scan's plan again. Returns null if the table no longer gives the same splits. */
  public @Nullable ScanPlan replan(
      Table table, ScanRequest current, Function<String, String> bindings, RateLimiter limiter) {
    if (!scope.isReadable(table)) {
      return null;
    }
    if (request == null) {
      current.bind(scope.schema(table, current), bindings);
    }
    ScanPlan again =
        ScanPlan.of(new BoundScan(table, request == null ? current : request, scope), limiter);
    return again.fingerprint().equals(plan) ? again : null;
  }

  public BitSet released() {
    BitSet splits = new BitSet();
    for (String run : Splitter.on(',').omitEmptyStrings().split(released)) {
      splits.set(
          Integer.parseInt(StringUtils.substringBefore(run, "-")),
          Integer.parseInt(StringUtils.substringAfter(run, "-")) + 1);
    }
    return splits;
  }

  public void addReleased(BitSet more) {
    BitSet splits = released();
    splits.or(more);
    StringJoiner runs = new StringJoiner(",");
    for (int start = splits.nextSetBit(0); start >= 0; ) {
      int end = splits.nextClearBit(start);
      runs.add(start + "-" + (end - 1));
      start = splits.nextSetBit(end);
    }
    released = runs.toString();
  }
}
