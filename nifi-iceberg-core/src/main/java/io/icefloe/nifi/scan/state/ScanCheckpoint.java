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
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;

/** A scan that has begun: enough to make its plan again, and the splits that are released. */
public final class ScanCheckpoint {
  /** A longer request is evaluated again, which the plan's fingerprint then has to confirm. */
  private static final int MAX_STORED_REQUEST = 2048;

  private String id = "";
  private String settings = "";
  private String plan = "";
  private @Nullable ScanRequest request;
  private ScanSnapshot scope = new ScanSnapshot();

  /** Runs of split indexes, as in "0-41,43-43". Splits start in order, so there are few. */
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
    checkpoint.scope = plan.scan().scope;
    return checkpoint;
  }

  public String id() {
    return id;
  }

  public boolean hasSettings(String digest) {
    return settings.equals(digest);
  }

  /** The request as it was when the scan began, so that an expression like now() stands still. */
  public ScanRequest request(Supplier<ScanRequest> evaluated) {
    return request == null ? evaluated.get() : request;
  }

  /** The scan's plan, or null if the table can no longer give it. */
  public @Nullable ScanPlan replan(
      Table table, ScanRequest current, Function<String, String> bindings, RateLimiter limiter) {
    if (!scope.isReadable(table)) {
      return null;
    }
    if (request == null) {
      current.bind(scope.schema(table, current), bindings);
    }
    ScanPlan again = ScanPlan.of(new BoundScan(table, request(() -> current), scope), limiter);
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
