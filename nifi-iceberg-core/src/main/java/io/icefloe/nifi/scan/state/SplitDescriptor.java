package io.icefloe.nifi.scan.state;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.scan.changelog.ChangelogTask;
import io.icefloe.nifi.scan.keyrange.KeyRange;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanMode;
import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.scan.plan.ScanSnapshot;
import io.icefloe.nifi.scan.plan.Split;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.ScanTask;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Table;

/**
 * The JSON that ListIcebergSplits sends to FetchIcebergSplit: one {@link Split}, with the request
 * and snapshot that another node needs to read it. The names of the fields are a stored format.
 */
public final class SplitDescriptor {
  private static final String WHAT = "the split descriptor";
  private static final String ADVICE =
      "Send FetchIcebergSplit the output of ListIcebergSplits, unchanged.";

  private String scanId = "";
  private ScanRequest request = new ScanRequest();

  /** What the scan reads. The field has this name because queued descriptors do. */
  private ScanSnapshot scope = new ScanSnapshot();

  private int index;
  private int firstFragment;
  private int fragmentCount;
  private List<KeyRange> ranges = new ArrayList<>();
  private List<JsonNode> files = new ArrayList<>();

  private SplitDescriptor() {}

  public static String write(String scanId, ScanPlan plan, Split split) {
    SplitDescriptor descriptor = new SplitDescriptor();
    descriptor.scanId = scanId;
    descriptor.request = plan.scan().request;
    descriptor.scope = plan.scan().snapshot;
    descriptor.index = split.index();
    descriptor.firstFragment = split.firstFragment();
    descriptor.fragmentCount = plan.fragmentCount();
    descriptor.ranges = split.ranges();
    // A scan with Max Records or of a metadata table is one split with any number of files. They
    // are not listed here, and FetchIcebergSplit plans the scan again.
    if (!descriptor.request.isUndivided()) {
      descriptor.files = split.tasks().stream().map(ScanTask::toJson).collect(toList());
    }
    return VersionedJson.writeWithChecksum(descriptor);
  }

  public static SplitDescriptor read(InputStream json) {
    SplitDescriptor descriptor =
        VersionedJson.readWithChecksum(json, SplitDescriptor.class, WHAT, ADVICE);
    if (descriptor.scanId.isEmpty()
        || descriptor.request.table.isEmpty()
        || descriptor.ranges.isEmpty()) {
      throw Fault.permanent(ErrorCode.BAD_CONTENT, WHAT + " is incomplete. " + ADVICE);
    }
    return descriptor;
  }

  public String scanId() {
    return scanId;
  }

  public ScanRequest request() {
    return request;
  }

  public int fragmentCount() {
    return fragmentCount;
  }

  /** Equal for descriptors that {@link #bind} to the same scan. */
  public String scanKey() {
    return scanId + VersionedJson.write(request) + VersionedJson.write(scope);
  }

  public BoundScan bind(Table table) {
    if (!scope.isOf(table)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "this is not the table that the split was listed from. Give FetchIcebergSplit the catalog"
              + " of ListIcebergSplits or, if the table was dropped and created again, list it anew.");
    }
    if (!scope.isReadable(table)) {
      throw Fault.permanent(
          ErrorCode.TABLE_CHANGED,
          "snapshot "
              + scope.snapshotId
              + " has expired since the split was listed. List the table again, and keep"
              + " snapshots for longer than splits wait in the queue (Max Snapshot Age in"
              + " MaintainIceberg).");
    }
    return new BoundScan(table, request, scope);
  }

  public Split split(BoundScan scan, RateLimiter limiter) {
    if (request.isUndivided()) {
      return Iterables.getOnlyElement(ScanPlan.of(scan, limiter).splits());
    }
    List<ScanTask> tasks = new ArrayList<>();
    try {
      for (JsonNode file : files) {
        tasks.add(
            request.mode == ScanMode.CHANGELOG
                ? ChangelogTask.fromJson(file, scan.table)
                : DataFileTask.fromJson(file, scan.table));
      }
    } catch (IllegalArgumentException e) {
      throw Fault.permanent(ErrorCode.BAD_CONTENT, WHAT + " is incomplete. " + ADVICE, e);
    }
    return new Split(index, firstFragment, tasks, ranges);
  }
}
