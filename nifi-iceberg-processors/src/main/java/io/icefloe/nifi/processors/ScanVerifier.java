package io.icefloe.nifi.processors;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.io.ByteStreams;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.RowOutput;
import io.icefloe.nifi.scan.split.Bookmark;
import io.icefloe.nifi.scan.split.BoundScan;
import io.icefloe.nifi.scan.split.Pace;
import io.icefloe.nifi.scan.split.ScanMode;
import io.icefloe.nifi.scan.split.ScanPlan;
import io.icefloe.nifi.scan.split.ScanRequest;
import io.icefloe.nifi.scan.split.Split;
import io.icefloe.nifi.scan.split.SplitRange;
import io.icefloe.nifi.verify.Checklist;
import io.icefloe.nifi.verify.Wording;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.state.StateManager;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;

/** NiFi's Verify button for the reading processors: plans a scan, and reads and stores nothing. */
final class ScanVerifier {
  private static final int RANGES_SHOWN = 8;

  private final ProcessContext context;
  private final Map<String, String> attributes;
  private final Checklist checklist = new Checklist();
  private @Nullable Table table;
  private @Nullable BoundScan scan;
  private @Nullable ScanPlan plan;

  ScanVerifier(ProcessContext context, Map<String, String> attributes) {
    this.context = context;
    this.attributes = attributes;
  }

  List<ConfigVerificationResult> results() {
    // Last, as the canvas shows three steps at a time and a wide table would hide a failure.
    BoundScan bound = scan;
    if (bound != null) {
      checklist.step("Columns read", () -> Wording.columns(bound.columns().projection()));
    }
    return checklist.results();
  }

  ScanVerifier checkScan() {
    boolean planned =
        checklist.step("Table", () -> load(ScanSettings.request(context, attributes)))
            && checklist.step("Scan", this::bind)
            && checklist.step("Splits", this::plan);
    if (planned && context.getProperty(ScanProperties.FILTER).isSet()) {
      checklist.step("Filter", this::describeFilter);
    }
    return this;
  }

  /** A descriptor names its table, so a table is checked only if the attributes name one. */
  ScanVerifier checkFetch() {
    boolean answers =
        checklist.step(
            "Catalog",
            () ->
                "The catalog answers, and has "
                    + count(
                        ((SupportsNamespaces) TableAddress.catalog(context))
                            .listNamespaces()
                            .size(),
                        "namespace")
                    + ".");
    String namespace = attributes.get(Attributes.NAMESPACE);
    String name = attributes.get(Attributes.TABLE);
    if (!answers || namespace == null || name == null) {
      checklist.skip(
          "Table",
          "Each descriptor names its table. To check one here, give the attributes"
              + " iceberg.namespace and iceberg.table.");
      return this;
    }
    ScanRequest request = new ScanRequest();
    request.namespace = namespace.trim();
    request.table = name.trim();
    checklist.step(
        "Table",
        () -> {
          String found = load(request);
          scan = BoundScan.begin(requireNonNull(table), request, attributes::get, null);
          return found;
        });
    return this;
  }

  ScanVerifier checkOutput(ComponentLog log) {
    BoundScan bound = scan;
    if (bound != null) {
      checklist.step("Output", () -> describeOutput(OutputProperties.format(context, bound, log)));
    }
    return this;
  }

  private String load(ScanRequest request) {
    table = TableAddress.catalog(context).loadTable(request.identifier());
    return Wording.table(request.identifier(), table);
  }

  private String bind() {
    ScanRequest request = ScanSettings.request(context, attributes);
    Table loaded = requireNonNull(table);
    StateManager state = context.getStateManager();
    Bookmark stored =
        request.mode == ScanMode.FULL
            ? new Bookmark()
            : StoredBookmark.ofTable(state, StoredBookmark.positions(state), loaded, request)
                .bookmark;
    scan =
        BoundScan.begin(loaded, request, Settings.bindings(context, attributes), stored.position);
    return "A scan now would read " + scan.describe() + ".";
  }

  private String plan() {
    plan = ScanPlan.of(requireNonNull(scan), Pace.FREE);
    if (plan.scan().request().isUndivided()) {
      return "One record FlowFile, whatever the split settings.";
    }
    String splits =
        String.format(
            "%s (%s) in %s, giving %s.",
            count(plan.fileCount(), "data file"),
            FileUtils.byteCountToDisplaySize(plan.splits().stream().mapToLong(Split::length).sum()),
            count(plan.splits().size(), "split"),
            count(plan.fragmentCount(), "record FlowFile"));
    return plan.scan().isKeyed() && plan.fileCount() > 0
        ? splits + " " + describeRanges(plan)
        : splits;
  }

  private static String describeRanges(ScanPlan plan) {
    List<SplitRange> ranges =
        plan.splits().stream()
            .flatMap(split -> split.ranges().stream())
            .distinct()
            .collect(toList());
    String shown =
        count(ranges.size(), "key range")
            + ": "
            + ranges.stream().limit(RANGES_SHOWN).map(SplitRange::toString).collect(joining(", "))
            + (ranges.size() > RANGES_SHOWN ? " and more." : ".");
    Integer asked = plan.scan().request().splitCount;
    if (asked == null && ranges.size() == 1) {
      return "All keys are in one range. Set Split Count for more.";
    }
    return asked != null && ranges.stream().filter(range -> !range.isNull()).count() < asked
        ? shown
            + " That is fewer than Split Count: the key has few values, or the table keeps no"
            + " bounds for it (see write.metadata.metrics.column.*; Avro files have none)."
        : shown;
  }

  private String describeFilter() {
    ScanPlan planned = requireNonNull(plan);
    String bound = "Reads rows where " + planned.scan().filter().describe() + ".";
    if (planned.scan().request().isUndivided()) {
      return bound;
    }
    int all = planned.unfilteredFileCount(Pace.FREE);
    return String.format(
        "%s It prunes %d of %s.", bound, all - planned.fileCount(), count(all, "data file"));
  }

  private String describeOutput(OutputFormat format) throws IOException {
    try (RowOutput output = format.open(ByteStreams.nullOutputStream(), attributes)) {
      output.finish();
      return "Writes "
          + output.mimeType()
          + (format.cutsMicroseconds() ? ". " + OutputProperties.LOST_DIGITS : ".");
    }
  }

  private static String count(int number, String thing) {
    return number + " " + thing + (number == 1 ? "" : "s");
  }
}
