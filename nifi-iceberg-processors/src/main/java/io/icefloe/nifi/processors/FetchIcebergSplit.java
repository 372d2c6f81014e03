package io.icefloe.nifi.processors;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.scan.FetchedScans;
import io.icefloe.nifi.processors.scan.OutputProperties;
import io.icefloe.nifi.processors.scan.ScanAttributes;
import io.icefloe.nifi.processors.scan.ScanFaults;
import io.icefloe.nifi.processors.scan.ScanVerifier;
import io.icefloe.nifi.processors.scan.SplitFlowFiles;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Backoff;
import io.icefloe.nifi.processors.support.Counters;
import io.icefloe.nifi.processors.support.FaultRouter;
import io.icefloe.nifi.processors.support.IgnoredSettings;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.processors.support.TableScheduler;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.output.SplitCopier;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.scan.plan.Split;
import io.icefloe.nifi.scan.state.SplitDescriptor;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.annotation.lifecycle.OnUnscheduled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;

/** Reads the split that a descriptor names. */
@Tags({"iceberg", "lakehouse", "table", "record", "fetch", "split", "read", "scan", "cluster"})
@CapabilityDescription(
    "Reads one split (a share of the files) of an Apache Iceberg table, as"
        + " described by a FlowFile from ListIcebergSplits, and emits the record"
        + " FlowFiles that ScanIceberg would have emitted for it. Raise Concurrent Tasks"
        + " to read several splits at once on each node.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@WritesAttributes({
  @WritesAttribute(
      attribute = Attributes.RECORD_COUNT,
      description = "The number of rows in this FlowFile."),
  @WritesAttribute(attribute = "mime.type", description = "The type of the content."),
  @WritesAttribute(
      attribute = "filename",
      description = "A name made of the table, the scan's ID and fragment.index."),
  @WritesAttribute(
      attribute = "fragment.*",
      description =
          "fragment.identifier, fragment.index and fragment.count, as ScanIceberg sets" + " them."),
  @WritesAttribute(
      attribute = "iceberg.*",
      description = "The scan, table, snapshot and key range, as from ScanIceberg."),
  @WritesAttribute(attribute = Attributes.ERROR_CODE, description = Attributes.ERROR_CODE_HELP),
  @WritesAttribute(
      attribute = Attributes.ERROR,
      description = "On 'failure', the cause and what to change.")
})
@SeeAlso({ListIcebergSplits.class, ScanIceberg.class})
public class FetchIcebergSplit extends AbstractProcessor implements VerifiableProcessor {
  static final Relationship SUCCESS =
      new Relationship.Builder()
          .name("success")
          .description(
              "The split's rows: one FlowFile or, with a Split Key, one for each key range in"
                  + " the split.")
          .build();
  static final Relationship FAILURE =
      new Relationship.Builder()
          .name("failure")
          .description(
              "An incoming FlowFile whose split cannot be read until something is changed;"
                  + " iceberg.error says what. None of its rows has been emitted.")
          .build();

  private static final int MAX_DESCRIPTOR_MB = 32;
  private static final List<PropertyDescriptor> PROPERTIES =
      ImmutableList.<PropertyDescriptor>builder()
          .add(TableAddress.CATALOG)
          .addAll(OutputProperties.CONTENT)
          .add(OutputProperties.DATA_RATE, OutputProperties.RECORD_RATE)
          .build();

  private final Backoff backoff = new Backoff();
  private final TableScheduler scheduler = TableScheduler.shared(backoff);
  private final FetchedScans scans = new FetchedScans();
  private volatile RateLimiter limiter = RateLimiter.UNLIMITED;

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return PROPERTIES;
  }

  @Override
  public Set<Relationship> getRelationships() {
    return ImmutableSet.of(SUCCESS, FAILURE);
  }

  @Override
  protected Collection<ValidationResult> customValidate(ValidationContext context) {
    return OutputProperties.CSV.validate(context);
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    return new ScanVerifier(context, attributes).checkFetch().checkOutput(log).results();
  }

  @OnScheduled
  public void start(ProcessContext context) {
    limiter = OutputProperties.rateLimiter(context, this::isScheduled);
    backoff.clear();
    scans.clear();
    IgnoredSettings.warn(IgnoredSettings.ofOutput(context), getLogger());
  }

  /** Ends the reads that are running, so that stopping does not wait for a whole split. */
  @OnUnscheduled
  public void interrupt() {
    updateScheduledFalse();
    scans.abort();
  }

  @OnStopped
  public void stop() {
    scans.clear();
  }

  @Override
  public void onTrigger(ProcessContext context, ProcessSession session) {
    FlowFile input = scheduler.next(context, session, FetchIcebergSplit::table).flowFile;
    if (input == null) {
      return;
    }
    String table = table(input);
    String label = table;
    try {
      SplitDescriptor descriptor = read(session, input);
      label = descriptor.request().label();
      session.transfer(fetch(context, session, input, descriptor), SUCCESS);
      session.remove(input);
      Counters.add(session, "Splits Fetched", label, 1);
      backoff.succeeded(table);
    } catch (RuntimeException | Error e) {
      if (!isScheduled()) {
        session.rollback();
        return;
      }
      Fault fault = ScanFaults.of(e);
      FaultRouter router = new FaultRouter(getLogger(), FAILURE, backoff);
      if (fault.isTemporary()) {
        // The router times the outage, so it needs the back-off's key. That is not the label if
        // the flow has changed the descriptor's attributes.
        backoff.failed(table);
        router.route(session, input, table, fault);
      } else {
        backoff.succeeded(table);
        router.route(session, input, label, fault);
      }
    }
  }

  private List<FlowFile> fetch(
      ProcessContext context, ProcessSession session, FlowFile input, SplitDescriptor descriptor) {
    Stopwatch watch = Stopwatch.createStarted();
    FetchedScans.Entry cached =
        scans.acquire(descriptor.scanKey(), () -> open(context, descriptor));
    try {
      if (cached.fresh.getAndSet(false)) {
        OutputProperties.warnOfLostDigits(cached.copier, getLogger());
      }
      BoundScan scan = cached.copier.scan();
      Split split = descriptor.split(scan, limiter);
      ScanAttributes attributes = new ScanAttributes(input, scan, descriptor.scanId());
      List<FlowFile> flowFiles =
          new SplitFlowFiles(session, cached.copier, split, attributes, descriptor.fragmentCount())
              .write(
                  () ->
                      session.removeAllAttributes(
                          session.create(input), ScanAttributes.NOT_INHERITED),
                  limiter);
      for (FlowFile flowFile : flowFiles) {
        session
            .getProvenanceReporter()
            .fetch(flowFile, scan.table.location(), watch.elapsed(TimeUnit.MILLISECONDS));
      }
      return flowFiles;
    } catch (RuntimeException | Error e) {
      scans.forget(descriptor.scanKey());
      throw e;
    } finally {
      scans.release(cached);
    }
  }

  private SplitCopier open(ProcessContext context, SplitDescriptor descriptor) {
    BoundScan scan =
        descriptor.bind(TableAddress.catalog(context).loadTable(descriptor.request().identifier()));
    return new SplitCopier(scan, OutputProperties.format(context, scan, getLogger()));
  }

  private static SplitDescriptor read(ProcessSession session, FlowFile input) {
    if (input.getSize() > MAX_DESCRIPTOR_MB << 20) {
      throw Fault.permanent(
          ErrorCode.TOO_LARGE,
          "the FlowFile is larger than the "
              + MAX_DESCRIPTOR_MB
              + " MB that a split descriptor may have. Send only the output of"
              + " ListIcebergSplits. If this FlowFile came from there, lower its Split Size, or"
              + " compact the table with MaintainIceberg.");
    }
    try (InputStream in = session.read(input)) {
      return SplitDescriptor.read(in);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The key under which a descriptor's table backs off, taken from attributes to avoid a read. */
  private static String table(FlowFile flowFile) {
    String table = flowFile.getAttribute(Attributes.TABLE);
    return table == null
        ? "Unknown table"
        : ScanRequest.label(String.valueOf(flowFile.getAttribute(Attributes.NAMESPACE)), table);
  }
}
