package io.icefloe.nifi.processors;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.processors.put.PutProperties;
import io.icefloe.nifi.processors.put.PutRouter;
import io.icefloe.nifi.processors.put.PutRun;
import io.icefloe.nifi.processors.put.PutVerifier;
import io.icefloe.nifi.processors.put.WriteMemory;
import io.icefloe.nifi.processors.put.group.Grouping;
import io.icefloe.nifi.processors.put.input.ContentProperties;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.put.queue.OrderedQueue;
import io.icefloe.nifi.processors.put.route.RouteField;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.IgnoredSettings;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.annotation.Nullable;
import org.apache.nifi.annotation.behavior.DynamicProperties;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.ReadsAttribute;
import org.apache.nifi.annotation.behavior.ReadsAttributes;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnRemoved;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractSessionFactoryProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;

/**
 * Writes records to an Iceberg table. This class declares the processor to NiFi and owns the
 * session; {@link PutRun} lists and runs the stages of a put.
 */
@Tags({
  "iceberg",
  "lakehouse",
  "table",
  "record",
  "put",
  "write",
  "load",
  "ingest",
  "insert",
  "append",
  "overwrite",
  "upsert",
  "merge",
  "update",
  "delete",
  "cdc",
  "route",
  "branch",
  "debezium",
  "hive",
  "hdfs",
  "parquet",
  "orc",
  "avro",
  "csv",
  "json"
})
@CapabilityDescription(
    "Appends, overwrites, upserts or deletes records in an Apache Iceberg table, or"
        + " routes them to many tables. FlowFiles are written in batches, and readers see"
        + " all of a batch or none of it. A FlowFile that NiFi processes again after a"
        + " crash is not written twice.")
@InputRequirement(InputRequirement.Requirement.INPUT_REQUIRED)
@DynamicProperties({
  @DynamicProperty(
      name = "snapshot-property.NAME",
      value = "Any text",
      expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES,
      description =
          "Stores NAME and this value with each snapshot (table version) that is written,"
              + " in its summary. An expression is evaluated for one FlowFile of the batch."),
  @DynamicProperty(
      name = "table-property.NAME",
      value = "The property's value",
      expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES,
      description = "Sets the Iceberg table property NAME on a table that this processor creates."),
  @DynamicProperty(
      name = "A name that Overwrite Filter uses as :name",
      value = "Its value",
      expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES,
      description =
          "The value to use for :name in Overwrite Filter, in preference to an attribute"
              + " of that name. It is never read as SQL.")
})
@ReadsAttributes({
  @ReadsAttribute(
      attribute = Attributes.FRAGMENT_ID,
      description =
          "Marks the FlowFile as a fragment: one piece of a larger load. Fragments with"
              + " the same identifier form a group, which can be committed as a whole."),
  @ReadsAttribute(
      attribute = Attributes.FRAGMENT_INDEX,
      description = "The fragment's place in its group."),
  @ReadsAttribute(
      attribute = Attributes.FRAGMENT_COUNT,
      description = "How many fragments the group has."),
  @ReadsAttribute(
      attribute = Attributes.MERGE_COUNT,
      description = "Shows whether a merged FlowFile holds all fragments of its group."),
  @ReadsAttribute(
      attribute = Attributes.SCAN_ID,
      description = "Marks a FlowFile that comes from ScanIceberg or FetchIcebergSplit."),
  @ReadsAttribute(
      attribute = Attributes.CHANGELOG_ORDER,
      description = "The number of a changelog scan, by which an upsert applies scans in order."),
  @ReadsAttribute(attribute = "cdc.sequence.id", description = "Orders the FlowFiles of a batch.")
})
@WritesAttributes({
  @WritesAttribute(
      attribute = PutRouter.RECORD_COUNT,
      description = "The number of this FlowFile's records that were written."),
  @WritesAttribute(
      attribute = PutRouter.INVALID_COUNT,
      description = "The number of this FlowFile's records that were bad, and went to 'invalid'."),
  @WritesAttribute(
      attribute = Attributes.SET_ASIDE,
      description =
          "Set to true on 'invalid', so that an overwrite does not replace a table with"
              + " just the corrected records."),
  @WritesAttribute(
      attribute = PutRouter.BATCH_RECORD_COUNT,
      description =
          "The number of records in the whole batch or group. Absent if the FlowFile had"
              + " already been written."),
  @WritesAttribute(
      attribute = Attributes.DELETED_COUNT,
      description =
          "In an upsert or delete, the number of stored rows that the whole batch or"
              + " group deleted and did not replace. Absent if the FlowFile had already been"
              + " written, or if equality deletes were written without reading the table."),
  @WritesAttribute(
      attribute = Attributes.SNAPSHOT_ID,
      description =
          "The ID of the snapshot (table version) that holds the rows. Absent if the"
              + " table did not change."),
  @WritesAttribute(
      attribute = Attributes.NAMESPACE,
      description = "The table's namespace. Absent if the FlowFile was routed to several tables."),
  @WritesAttribute(
      attribute = Attributes.ROUTE,
      description = "On 'invalid', the value of the Route Field in its records."),
  @WritesAttribute(
      attribute = Attributes.TABLE,
      description = "The table's name. Absent if the FlowFile was routed to several tables."),
  @WritesAttribute(attribute = Attributes.ERROR_CODE, description = Attributes.ERROR_CODE_HELP),
  @WritesAttribute(
      attribute = Attributes.ERROR,
      description = "On failure, the cause and what to change.")
})
@SeeAlso({ScanIceberg.class, MaintainIceberg.class})
public class PutIceberg extends AbstractSessionFactoryProcessor implements VerifiableProcessor {
  public static final Relationship SUCCESS =
      new Relationship.Builder()
          .name("success")
          .description(
              "FlowFiles whose rows are now in the table. When a group of FlowFiles is"
                  + " committed together, only the one that completed the group comes here, and the"
                  + " others go to staged.")
          .build();

  public static final Relationship FAILURE =
      new Relationship.Builder()
          .name("failure")
          .description(
              "FlowFiles that left no row in the table, with the reason in iceberg.error. During an"
                  + " outage FlowFiles stay in their queue instead.")
          .build();

  public static final Relationship STAGED =
      new Relationship.Builder()
          .name("staged")
          .description(
              "FlowFiles of a group that is not complete yet. Their rows are stored, but"
                  + " readers see them only once the group's last FlowFile has come, so do not"
                  + " treat these as delivered.")
          .autoTerminateDefault(true)
          .build();

  public static final Relationship INVALID =
      new Relationship.Builder()
          .name("invalid")
          .description(
              "The records that could not become rows, each with its number, column and"
                  + " reason.")
          .build();

  private final Map<PropertyDescriptor, String> invalidLimits = new ConcurrentHashMap<>();
  private final OrderedQueue incoming = new OrderedQueue();
  private volatile @Nullable PutRun run;

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return PutProperties.ALL;
  }

  @Override
  protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
    return PutProperties.dynamic(name);
  }

  @Override
  public Set<Relationship> getRelationships() {
    return InputProperties.allowsInvalid(invalidLimits)
        ? ImmutableSet.of(SUCCESS, FAILURE, STAGED, INVALID)
        : ImmutableSet.of(SUCCESS, FAILURE, STAGED);
  }

  @Override
  public void onPropertyModified(
      PropertyDescriptor property, @Nullable String oldValue, @Nullable String newValue) {
    if (InputProperties.changesInvalidLimit(property)) {
      invalidLimits.compute(property, (unused, old) -> newValue);
    }
  }

  @Override
  protected Collection<ValidationResult> customValidate(ValidationContext context) {
    List<ValidationResult> problems = new ArrayList<>(InputProperties.validate(context));
    problems.addAll(Grouping.validate(context));
    problems.addAll(RouteField.validate(context));
    problems.addAll(ContentProperties.CSV.validate(context));
    return problems;
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    return PutVerifier.run(context, log, attributes);
  }

  @OnScheduled
  public void start(ProcessContext context) {
    stop();
    IgnoredSettings.warn(IgnoredSettings.ofPut(context), getLogger());
    new WriteMemory(context).problem().ifPresent(problem -> getLogger().warn("{}", problem));
    run = new PutRun(context, getIdentifier(), getLogger(), incoming);
  }

  @Override
  public void onTrigger(ProcessContext context, ProcessSessionFactory sessions) {
    ProcessSession session = sessions.createSession();
    try {
      requireNonNull(run).trigger(sessions, session);
      session.commitAsync();
    } catch (RuntimeException | Error e) {
      session.rollback();
      throw e;
    }
  }

  @OnRemoved
  public void releaseHeldFlowFiles() {
    incoming.release();
  }

  @OnStopped
  public void stop() {
    PutRun last = run;
    if (last != null) {
      last.close();
    }
  }
}
