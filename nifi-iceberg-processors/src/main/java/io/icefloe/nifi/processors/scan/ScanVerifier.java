package io.icefloe.nifi.processors.scan;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.io.ByteStreams;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.OutputFormat;
import io.icefloe.nifi.convert.out.RowOutput;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.IgnoredSettings;
import io.icefloe.nifi.processors.support.ProcessorState;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.scan.keyrange.KeyRange;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanMode;
import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.scan.plan.Split;
import io.icefloe.nifi.scan.state.ScanState;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.verify.Checklist;
import io.icefloe.nifi.verify.Wording;
import java.io.IOException;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import javax.annotation.Nullable;
import org.apache.commons.io.FileUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;

/**
 * The steps behind NiFi's Verify button for the three reading processors. It plans a scan, but
 * reads no rows and stores no state.
 */
public final class ScanVerifier {
  private static final int RANGES_SHOWN = 8;

  private final ProcessContext context;
  private final Map<String, String> attributes;
  private final Checklist checklist = new Checklist();
  private @Nullable Table table;
  private @Nullable BoundScan scan;
  private @Nullable ScanPlan plan;

  public ScanVerifier(ProcessContext context, Map<String, String> attributes) {
    this.context = context;
    this.attributes = attributes;
  }

  public List<ConfigVerificationResult> results() {
    // This step comes last, because NiFi's dialog shows three steps at a time and the columns of a
    // wide table would push the others out of view.
    BoundScan bound = scan;
    if (bound != null) {
      checklist.step("Columns read", () -> Wording.columns(bound.columns.projection()));
    }
    return checklist.results();
  }

  public ScanVerifier checkScan(ProcessorState state) {
    IgnoredSettings.check(IgnoredSettings.ofScan(context), checklist);
    boolean planned =
        checklist.step("Table", () -> load(ScanSettings.request(context, attributes)))
            && checklist.step("Scan", () -> bind(state))
            && checklist.step("Splits", this::plan);
    if (planned && context.getProperty(ScanProperties.FILTER).isSet()) {
      checklist.step("Filter", this::describeFilter);
    }
    return this;
  }

  /** A descriptor names its table, so a table is checked only if the attributes name one. */
  public ScanVerifier checkFetch() {
    IgnoredSettings.check(IgnoredSettings.ofOutput(context), checklist);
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
    if (!answers) {
      return this;
    }
    if (namespace == null || name == null) {
      // NiFi draws a skipped step as a warning, and nothing is wrong here.
      checklist.step(
          "Table",
          () ->
              "Each FlowFile from ListIcebergSplits names its table. To check one here, add"
                  + " the attributes iceberg.namespace and iceberg.table, and verify again.");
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

  public ScanVerifier checkOutput(ComponentLog log) {
    BoundScan bound = scan;
    if (bound != null) {
      checklist.step("Output", () -> describeOutput(bound, log));
    } else if (context.getProperty(OutputProperties.WRITER).isSet()) {
      checklist.step("Output", () -> describeWriter(log));
    }
    return this;
  }

  private String load(ScanRequest request) {
    table = TableAddress.catalog(context).loadTable(request.identifier());
    return Wording.table(request.identifier(), table);
  }

  private String bind(ProcessorState state) {
    ScanRequest request = ScanSettings.request(context, attributes);
    Table loaded = requireNonNull(table);
    ScanState stored =
        request.mode == ScanMode.FULL
            ? new ScanState()
            : ScanStateStore.ofTable(state, ScanStateStore.positions(state), loaded, request).value;
    scan =
        BoundScan.begin(
            loaded, request, PropertyValues.bindings(context, attributes), stored.position);
    return "A scan now would read " + scan.describe() + ".";
  }

  private String plan() {
    plan = ScanPlan.of(requireNonNull(scan), RateLimiter.UNLIMITED);
    if (plan.scan().request.isUndivided()) {
      return "One FlowFile of rows, whatever the split settings.";
    }
    String splits =
        String.format(
            "%s (%s) in %s, whose rows would fill %s.",
            count(plan.fileCount(), "data file"),
            FileUtils.byteCountToDisplaySize(plan.splits().stream().mapToLong(Split::length).sum()),
            count(plan.splits().size(), "split"),
            count(plan.fragmentCount(), "FlowFile"));
    return plan.scan().key != null && plan.fileCount() > 0
        ? splits + " " + describeRanges(plan)
        : splits;
  }

  private static String describeRanges(ScanPlan plan) {
    List<KeyRange> ranges =
        plan.splits().stream()
            .flatMap(split -> split.ranges().stream())
            .distinct()
            .collect(toList());
    String shown =
        count(ranges.size(), "key range")
            + ": "
            + ranges.stream().limit(RANGES_SHOWN).map(KeyRange::toString).collect(joining(", "))
            + (ranges.size() > RANGES_SHOWN ? " and more." : ".");
    Integer asked = plan.scan().request.splitCount;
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
    String bound = "Reads rows where " + planned.scan().filter.describe() + ".";
    if (planned.scan().request.isUndivided()) {
      return bound;
    }
    int all = planned.unfilteredFileCount(RateLimiter.UNLIMITED);
    return String.format(
        "%s It skips %d of %s.", bound, all - planned.fileCount(), count(all, "data file"));
  }

  private String describeOutput(BoundScan bound, ComponentLog log) throws IOException {
    OutputFormat format = OutputProperties.format(context, bound, log);
    String mimeType =
        tryOutput(format, new ScanAttributes(null, bound, "verify").fragment(0, 1, null, ""));
    StringJoiner text = new StringJoiner(" ").add("Writes " + mimeType + ".");
    if (format.cutsMicroseconds()) {
      text.add(OutputProperties.LOST_DIGITS);
    }
    List<String> misread = mimeType.contains("avro") ? misreadInAvro(bound) : ImmutableList.of();
    if (!misread.isEmpty()) {
      text.add("PutIceberg reads it exactly, but NiFi's AvroReader would change the values of")
          .add(String.join(", ", misread) + ".")
          .add(OutputProperties.FOR_DATABASES);
    }
    return text.toString();
  }

  /** Checks the Record Writer on a made-up schema, for when there is no table to take one from. */
  private String describeWriter(ComponentLog log) throws IOException {
    Schema any = new Schema(Types.NestedField.optional(1, "id", Types.LongType.get()));
    OutputFormat format =
        OutputProperties.format(context, OutputColumns.parse(null, any), ZoneOffset.UTC, log);
    return "Writes " + tryOutput(format, ImmutableMap.of()) + ".";
  }

  /** Writes no rows, and returns the MIME type. A writer may look for its schema by attribute. */
  private String tryOutput(OutputFormat format, Map<String, String> fromScan) throws IOException {
    Map<String, String> all = new HashMap<>(attributes);
    all.putAll(fromScan);
    try (RowOutput output = format.open(ByteStreams.nullOutputStream(), all)) {
      output.finish();
      return output.mimeType();
    }
  }

  /**
   * The columns whose values NiFi's AvroReader would change. It takes any time of day as UTC. It
   * also takes the built-in output's zoneless and nanosecond timestamps as plain numbers, which
   * later processors count as milliseconds.
   */
  private List<String> misreadInAvro(BoundScan bound) {
    boolean builtIn = !context.getProperty(OutputProperties.WRITER).isSet();
    Schema output = bound.columns.schema(OutputProperties.mapping(context));
    return TypeUtil.indexById(output.asStruct()).values().stream()
        .filter(
            field ->
                field.type().equals(Types.TimeType.get())
                    || (builtIn
                        && (field.type().equals(Types.TimestampType.withoutZone())
                            || TimestampCodec.countsNanos(field.type()))))
        .map(field -> output.findColumnName(field.fieldId()))
        .sorted()
        .collect(toList());
  }

  private static String count(int number, String thing) {
    return number + " " + thing + (number == 1 ? "" : "s");
  }
}
