package io.icefloe.nifi.processors;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.processors.scan.OutputProperties;
import io.icefloe.nifi.processors.scan.ScanAttributes;
import io.icefloe.nifi.processors.scan.ScanProperties;
import io.icefloe.nifi.processors.scan.ScanVerifier;
import io.icefloe.nifi.processors.scan.SplitEmitter;
import io.icefloe.nifi.processors.scan.SplitFlowFiles;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.output.SplitCopier;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.plan.Split;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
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
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/** Reads a table into record FlowFiles. */
@Tags({
  "iceberg",
  "lakehouse",
  "table",
  "record",
  "read",
  "scan",
  "query",
  "select",
  "get",
  "export",
  "snapshot",
  "incremental",
  "changelog",
  "cdc",
  "hive",
  "hdfs",
  "parquet",
  "orc",
  "avro"
})
@CapabilityDescription(
    "Reads an Apache Iceberg table into FlowFiles: all of it, some rows and columns, an earlier snapshot (version), or only what is new or changed. Runs for each incoming FlowFile or, with no input, on the primary node. Files are read in parallel, each FlowFile is sent as soon as it is ready, and an interrupted scan resumes where it stopped.")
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
  @WritesAttribute(
      attribute = Attributes.RECORD_COUNT,
      description = "The number of rows in this FlowFile."),
  @WritesAttribute(attribute = "mime.type", description = "The type of the content."),
  @WritesAttribute(
      attribute = "filename",
      description = "A name made of the table, the scan's ID and fragment.index."),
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
          "The ID of the snapshot (table version) that was read. In an Incremental or"
              + " Changelog scan, the last one."),
  @WritesAttribute(
      attribute = Attributes.CHANGELOG_ORDER,
      description = "A changelog scan's number, by which PutIceberg applies scans in order."),
  @WritesAttribute(
      attribute = ScanAttributes.LOWER,
      description =
          "With a Split Key, the inclusive lower bound of this FlowFile's range of keys,"
              + " if it has one."),
  @WritesAttribute(
      attribute = ScanAttributes.UPPER,
      description =
          "With a Split Key, the exclusive upper bound of this FlowFile's range of keys,"
              + " if it has one."),
  @WritesAttribute(
      attribute = ScanAttributes.NULL,
      description = "true on a FlowFile that holds the rows whose Split Key is null."),
  @WritesAttribute(attribute = Attributes.ERROR_CODE, description = Attributes.ERROR_CODE_HELP),
  @WritesAttribute(
      attribute = Attributes.ERROR,
      description = "On 'failure', the cause and what to change.")
})
@SeeAlso({ListIcebergSplits.class, FetchIcebergSplit.class})
public class ScanIceberg extends AbstractScanProcessor {
  private static final List<PropertyDescriptor> PROPERTIES =
      ImmutableList.<PropertyDescriptor>builder()
          .addAll(ScanProperties.TABLE)
          .addAll(OutputProperties.CONTENT)
          .addAll(ScanProperties.PLAN)
          .addAll(OutputProperties.SPEED)
          .build();

  @Override
  protected Collection<ValidationResult> customValidate(ValidationContext context) {
    return ImmutableList.copyOf(
        Iterables.concat(super.customValidate(context), OutputProperties.CSV.validate(context)));
  }

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return PROPERTIES;
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    return new ScanVerifier(context, attributes)
        .checkScan(state(context))
        .checkOutput(log)
        .results();
  }

  @Override
  RateLimiter newRateLimiter(ProcessContext context) {
    return OutputProperties.rateLimiter(context, this::isScheduled);
  }

  @Override
  SplitEmitter emitter(ProcessContext context, ScanPlan plan, String scanId) {
    BoundScan scan = plan.scan();
    int threads = OutputProperties.threads(context);
    SplitCopier copier = new SplitCopier(scan, OutputProperties.format(context, scan, getLogger()));
    return new SplitEmitter(scanId, plan, threads, 1) {
      @Override
      public void begin() {
        OutputProperties.warnOfLostDigits(copier, getLogger());
      }

      @Override
      public List<FlowFile> emit(ProcessSession session, Split split, ScanAttributes attributes) {
        Stopwatch watch = Stopwatch.createStarted();
        List<FlowFile> flowFiles =
            new SplitFlowFiles(session, copier, split, attributes, plan.fragmentCount())
                .write(session::create, rateLimiter());
        for (FlowFile flowFile : flowFiles) {
          attributes.reportOrigin(session, flowFile, watch.elapsed(TimeUnit.MILLISECONDS));
        }
        return flowFiles;
      }

      @Override
      public void close() {
        copier.close();
      }
    };
  }
}
