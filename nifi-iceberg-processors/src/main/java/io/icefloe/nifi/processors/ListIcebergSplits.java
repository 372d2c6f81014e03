package io.icefloe.nifi.processors;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.processors.scan.ScanAttributes;
import io.icefloe.nifi.processors.scan.ScanProperties;
import io.icefloe.nifi.processors.scan.ScanVerifier;
import io.icefloe.nifi.processors.scan.SplitEmitter;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.scan.keyrange.KeyRange;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.plan.Split;
import io.icefloe.nifi.scan.state.SplitDescriptor;
import java.util.List;
import java.util.Map;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/** Plans a scan and emits a descriptor for each split. */
@Tags({
  "iceberg",
  "lakehouse",
  "table",
  "list",
  "split",
  "read",
  "scan",
  "cluster",
  "incremental",
  "changelog"
})
@CapabilityDescription(
    "Divides an Apache Iceberg table into splits (shares of its files) as"
        + " ScanIceberg does, but emits a small JSON description of each split instead of"
        + " its rows. Connect it to FetchIcebergSplit through a load-balanced connection"
        + " to read one table with all nodes of a cluster.")
@InputRequirement(InputRequirement.Requirement.INPUT_ALLOWED)
@Stateful(
    scopes = {Scope.CLUSTER, Scope.LOCAL},
    description = AbstractScanProcessor.STATE)
@DynamicProperty(
    name = "A name in Filter",
    value = "Its value",
    description =
        "The value to use for :name in Filter. It is always taken as a value, and never"
            + " read as SQL.",
    expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@WritesAttributes({
  @WritesAttribute(attribute = "mime.type", description = "application/json"),
  @WritesAttribute(
      attribute = "filename",
      description = "A name made of the table, the scan's ID and the split's number."),
  @WritesAttribute(
      attribute = Attributes.FRAGMENT_ID,
      description = "An ID that all FlowFiles of one scan share."),
  @WritesAttribute(
      attribute = Attributes.FRAGMENT_INDEX,
      description = "This FlowFile's place in the scan, from 0."),
  @WritesAttribute(
      attribute = Attributes.FRAGMENT_COUNT,
      description = "How many FlowFiles the scan produces."),
  @WritesAttribute(
      attribute = Attributes.SCAN_ID,
      description =
          "The scan's ID, which is also its fragment.identifier. It is set on 'original'"
              + " too."),
  @WritesAttribute(attribute = Attributes.NAMESPACE, description = "The table's namespace."),
  @WritesAttribute(attribute = Attributes.TABLE, description = "The table's name."),
  @WritesAttribute(
      attribute = ScanAttributes.PARTITION_BY,
      description = ScanAttributes.PARTITION_BY_HELP),
  @WritesAttribute(attribute = ScanAttributes.SORT_BY, description = ScanAttributes.SORT_BY_HELP),
  @WritesAttribute(
      attribute = Attributes.SNAPSHOT_ID,
      description =
          "The ID of the snapshot (table version) to read. In an Incremental or Changelog"
              + " scan, the last one."),
  @WritesAttribute(
      attribute = Attributes.CHANGELOG_ORDER,
      description = "A changelog scan's number, by which PutIceberg applies scans in order."),
  @WritesAttribute(
      attribute = "iceberg.split.*",
      description = "With a Split Key, the split's range of keys, if it has just one."),
  @WritesAttribute(attribute = Attributes.ERROR_CODE, description = Attributes.ERROR_CODE_HELP),
  @WritesAttribute(
      attribute = Attributes.ERROR,
      description = "On 'failure', the cause and what to change.")
})
@SeeAlso({FetchIcebergSplit.class, ScanIceberg.class})
public class ListIcebergSplits extends AbstractScanProcessor {
  private static final int DESCRIPTORS_PER_COMMIT = 100;
  private static final List<PropertyDescriptor> PROPERTIES =
      ImmutableList.<PropertyDescriptor>builder()
          .addAll(ScanProperties.TABLE)
          .addAll(ScanProperties.PLAN)
          .build();

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return PROPERTIES;
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    return new ScanVerifier(context, attributes).checkScan(state(context)).results();
  }

  @Override
  RateLimiter newRateLimiter(ProcessContext context) {
    return new RateLimiter(this::isScheduled, null, null);
  }

  @Override
  SplitEmitter emitter(ProcessContext context, ScanPlan plan, String scanId) {
    return new SplitEmitter(scanId, plan, 1, DESCRIPTORS_PER_COMMIT) {
      @Override
      public List<FlowFile> emit(ProcessSession session, Split split, ScanAttributes scan) {
        byte[] json = SplitDescriptor.write(scanId, plan, split).getBytes(UTF_8);
        KeyRange range = split.ranges().size() == 1 ? split.ranges().get(0) : null;
        Map<String, String> attributes =
            scan.fragment(split.index(), plan.splits().size(), range, ".json");
        attributes.put("mime.type", "application/json");
        FlowFile flowFile = session.putAllAttributes(session.create(), attributes);
        flowFile = session.write(flowFile, out -> out.write(json));
        scan.reportOrigin(session, flowFile, 0);
        return ImmutableList.of(flowFile);
      }
    };
  }
}
