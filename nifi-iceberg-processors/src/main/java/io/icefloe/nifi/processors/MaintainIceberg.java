package io.icefloe.nifi.processors;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.maintain.Maintenance;
import io.icefloe.nifi.processors.maintain.MaintenanceFigures;
import io.icefloe.nifi.processors.maintain.MaintenanceProperties;
import io.icefloe.nifi.processors.maintain.MaintenanceSettings;
import io.icefloe.nifi.processors.maintain.MaintenanceVerifier;
import io.icefloe.nifi.processors.scan.ScanProperties;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Backoff;
import io.icefloe.nifi.processors.support.FaultRouter;
import io.icefloe.nifi.processors.support.IgnoredSettings;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.RunInterval;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.processors.support.TableScheduler;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.InputRequirement.Requirement;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;

/** Runs one maintenance operation per incoming FlowFile, or at intervals when it has no input. */
@Tags({
  "iceberg",
  "lakehouse",
  "table",
  "maintenance",
  "compaction",
  "optimize",
  "expire",
  "snapshot",
  "vacuum",
  "cleanup",
  "orphan",
  "rollback",
  "branch",
  "erasure"
})
@CapabilityDescription(
    "Keeps an Iceberg table fast to read and frees its storage, even while it is"
        + " being written. It merges small files into large ones (compaction), removes"
        + " old versions of the table (snapshots), deletes leftover files (orphans), or"
        + " rolls the table back to an earlier version. Runs for each incoming FlowFile"
        + " or, with no input, at intervals on the primary node.")
@InputRequirement(Requirement.INPUT_ALLOWED)
@DynamicProperty(
    name = "A name in Filter",
    value = "Its value",
    description =
        "The value to use for :name in Filter. It is always taken as a value, and never"
            + " read as SQL.",
    expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@WritesAttributes({
  @WritesAttribute(attribute = "mime.type", description = "application/json"),
  @WritesAttribute(attribute = Attributes.NAMESPACE, description = "The table's namespace."),
  @WritesAttribute(attribute = Attributes.TABLE, description = "The table's name."),
  @WritesAttribute(
      attribute = Attributes.SNAPSHOT_ID,
      description =
          "The ID of the table's current snapshot (version) after the run, if it has one."),
  @WritesAttribute(
      attribute = MaintenanceFigures.DATA_FILES,
      description = "How many data files the table, or the Target Branch, has afterwards."),
  @WritesAttribute(
      attribute = MaintenanceFigures.DATA_BYTES,
      description = "The size of those data files."),
  @WritesAttribute(
      attribute = MaintenanceFigures.DELETE_FILES,
      description = "How many delete files (lists of deleted rows) it has afterwards."),
  @WritesAttribute(
      attribute = MaintenanceFigures.SNAPSHOTS,
      description = "How many snapshots the table has afterwards."),
  @WritesAttribute(
      attribute = MaintenanceFigures.FILES_REWRITTEN,
      description = "How many data files were compacted."),
  @WritesAttribute(
      attribute = MaintenanceFigures.SNAPSHOTS_EXPIRED,
      description = "How many snapshots were expired."),
  @WritesAttribute(
      attribute = MaintenanceFigures.FILES_DELETED,
      description = "How many data, delete, old metadata and orphan files were deleted."),
  @WritesAttribute(
      attribute = MaintenanceFigures.BYTES_DELETED,
      description = "The size of the deleted files."),
  @WritesAttribute(
      attribute = MaintenanceFigures.ERASURE_COMPLETE,
      description =
          "Whether deleted rows are gone from storage. It is set after a run with Compact"
              + " Files set to With deletes, and after a later run that expires snapshots. If"
              + " it is false, the report says what is left to do."),
  @WritesAttribute(attribute = Attributes.ERROR_CODE, description = Attributes.ERROR_CODE_HELP),
  @WritesAttribute(
      attribute = Attributes.ERROR,
      description = "On failure: the table, the cause and what to change.")
})
public class MaintainIceberg extends AbstractProcessor implements VerifiableProcessor {
  static final Relationship SUCCESS =
      new Relationship.Builder()
          .name("success")
          .description(
              "A JSON report of each run, with files, bytes and snapshots before and after.")
          .build();

  static final Relationship ORIGINAL =
      new Relationship.Builder()
          .name("original")
          .description("The incoming FlowFile, once its run has finished.")
          .autoTerminateDefault(true)
          .build();

  static final Relationship FAILURE =
      new Relationship.Builder()
          .name("failure")
          .description("The incoming FlowFile, if its run failed and a retry would not help.")
          .build();

  private final RunInterval interval = new RunInterval();
  private final Backoff backoff = new Backoff();
  private final TableScheduler scheduler = TableScheduler.shared(backoff);
  private final AtomicBoolean runningWithoutInput = new AtomicBoolean();

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return MaintenanceProperties.ALL;
  }

  @Override
  protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
    return ScanProperties.binding(name);
  }

  @Override
  public Set<Relationship> getRelationships() {
    return ImmutableSet.of(SUCCESS, ORIGINAL, FAILURE);
  }

  @Override
  protected Collection<ValidationResult> customValidate(ValidationContext context) {
    return new MaintenanceSettings(context).problems();
  }

  @OnScheduled
  public void start(ProcessContext context) {
    interval.reset();
    backoff.clear();
    IgnoredSettings.warn(IgnoredSettings.ofMaintenance(context), getLogger());
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    return MaintenanceVerifier.run(context, attributes);
  }

  @Override
  public void onTrigger(ProcessContext context, ProcessSession session) {
    FlowFile trigger =
        context.hasIncomingConnection()
            ? scheduler.next(
                    context, session, queued -> TableAddress.label(context, queued.getAttributes()))
                .flowFile
            : null;
    if (trigger != null) {
      maintain(context, session, trigger);
    } else if (context.hasIncomingConnection() && context.hasNonLoopConnection()) {
      context.yield();
    } else if (runningWithoutInput.compareAndSet(false, true)) {
      try {
        runIfDue(context, session);
      } finally {
        runningWithoutInput.set(false);
      }
    }
  }

  private void runIfDue(ProcessContext context, ProcessSession session) {
    if (!RunInterval.isPrimary(getNodeTypeProvider())
        || !interval.isDue(context)
        || backoff.isWaiting(TableAddress.label(context, ImmutableMap.of()))) {
      context.yield();
    } else if (maintain(context, session, null)) {
      interval.ran();
    }
  }

  /** Returns false if the run is to be tried again. */
  private boolean maintain(
      ProcessContext context, ProcessSession session, @Nullable FlowFile trigger) {
    Map<String, String> attributes = trigger == null ? ImmutableMap.of() : trigger.getAttributes();
    String label = TableAddress.label(context, attributes);
    MaintenanceSettings settings = new MaintenanceSettings(context);
    TableIdentifier id;
    Table table;
    ObjectNode report = JsonNodeFactory.instance.objectNode();
    byte[] json;
    try {
      settings.requireRunnable(trigger != null);
      id = TableAddress.identifier(context, attributes);
      table = TableAddress.catalog(context).loadTable(id);
      report.put("table", id.toString()).put("operation", settings.operation().name());
      report.setAll(
          new Maintenance(
                  settings.target(table, attributes), settings.isDryRun(), () -> !isScheduled())
              .run(settings.job(attributes, PropertyValues.bindings(context, attributes))));
      json = report.toPrettyString().getBytes(UTF_8);
    } catch (RuntimeException | Error e) {
      if (e instanceof CancellationException && !isScheduled()) {
        session.rollback();
        return false;
      }
      Fault fault = Fault.of(e);
      if (fault.isTemporary()) {
        backoff.failed(label);
      }
      new FaultRouter(getLogger(), FAILURE, backoff).route(session, trigger, label, fault);
      return !fault.isTemporary();
    }
    backoff.succeeded(label);
    emit(session, trigger, id, table, report, json);
    MaintenanceFigures.count(session, label, report);
    return true;
  }

  private void emit(
      ProcessSession session,
      @Nullable FlowFile trigger,
      TableIdentifier id,
      Table table,
      ObjectNode report,
      byte[] json) {
    FlowFile output = trigger == null ? session.create() : session.create(trigger);
    output = session.write(output, out -> out.write(json));
    output =
        session.putAllAttributes(
            output,
            ImmutableMap.of(
                CoreAttributes.MIME_TYPE.key(),
                "application/json",
                Attributes.NAMESPACE,
                id.namespace().toString(),
                Attributes.TABLE,
                id.name()));
    output = MaintenanceFigures.putOn(session, output, report);
    output = session.removeAllAttributes(output, Attributes.OF_FAILURE);
    if (trigger == null) {
      session.getProvenanceReporter().create(output);
    } else {
      session.transfer(trigger, ORIGINAL);
    }
    session
        .getProvenanceReporter()
        .invokeRemoteProcess(output, table.location(), report.get("operation").asText());
    session.transfer(output, SUCCESS);
  }
}
