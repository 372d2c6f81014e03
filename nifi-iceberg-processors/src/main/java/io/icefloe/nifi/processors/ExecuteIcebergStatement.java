package io.icefloe.nifi.processors;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.statement.FlowFileTrigger;
import io.icefloe.nifi.processors.statement.StatementProperties;
import io.icefloe.nifi.processors.statement.StatementReport;
import io.icefloe.nifi.processors.statement.StatementVerifier;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Backoff;
import io.icefloe.nifi.processors.support.FaultRouter;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.sql.ScriptRun;
import io.icefloe.nifi.sql.run.RunMode;
import io.icefloe.nifi.sql.run.Step;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CancellationException;
import javax.annotation.Nullable;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.annotation.behavior.DynamicProperty;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.InputRequirement.Requirement;
import org.apache.nifi.annotation.behavior.Stateful;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.expression.ExpressionLanguageScope;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;

/** Runs a script of Spark SQL statements for each incoming FlowFile, one FlowFile at a time. */
@Tags({
  "iceberg",
  "lakehouse",
  "table",
  "sql",
  "spark",
  "ddl",
  "create",
  "alter",
  "drop",
  "delete",
  "update",
  "branch",
  "tag"
})
@CapabilityDescription(
    "Runs statements in Spark SQL's Iceberg dialect for each incoming FlowFile, without Spark. It creates, alters, describes and drops tables, deletes and updates rows, and makes and publishes branches and tags. It is no query engine: there is no SELECT, INSERT or MERGE.")
@InputRequirement(Requirement.INPUT_REQUIRED)
@TriggerSerially
@Stateful(
    scopes = Scope.LOCAL,
    description =
        "How far the statements got for the latest FlowFiles, so that a FlowFile that"
            + " comes again does not repeat them.")
@DynamicProperty(
    name = "A name in Statement",
    value = "Its value",
    description =
        "The value to use for :name in Statement. It is always taken as a value, and"
            + " never read as SQL.",
    expressionLanguageScope = ExpressionLanguageScope.FLOWFILE_ATTRIBUTES)
@WritesAttributes({
  @WritesAttribute(attribute = "mime.type", description = "application/json"),
  @WritesAttribute(
      attribute = Attributes.NAMESPACE,
      description = "The namespace of the last table in the script."),
  @WritesAttribute(attribute = Attributes.TABLE, description = "The name of that table."),
  @WritesAttribute(
      attribute = Attributes.SNAPSHOT_ID,
      description =
          "The ID of the snapshot (table version) that the last statement on a table"
              + " made, published or tagged, if any."),
  @WritesAttribute(
      attribute = Attributes.DELETED_COUNT,
      description =
          "The number of rows that DELETE and TRUNCATE removed, if the script has either."),
  @WritesAttribute(
      attribute = StatementReport.UPDATED_COUNT,
      description = "The number of rows that UPDATE matched, if the script has one."),
  @WritesAttribute(attribute = Attributes.ERROR_CODE, description = Attributes.ERROR_CODE_HELP),
  @WritesAttribute(
      attribute = Attributes.ERROR,
      description = "On failure: the table, the statement's line, the cause and what to change.")
})
public class ExecuteIcebergStatement extends AbstractProcessor implements VerifiableProcessor {
  static final Relationship SUCCESS =
      new Relationship.Builder()
          .name("success")
          .description("A JSON report of what each statement did.")
          .build();
  static final Relationship ORIGINAL =
      new Relationship.Builder()
          .name("original")
          .description("The incoming FlowFile, once all its statements have run.")
          .autoTerminateDefault(true)
          .build();
  static final Relationship FAILURE =
      new Relationship.Builder()
          .name("failure")
          .description("The incoming FlowFile, if a statement failed and a retry would not help.")
          .build();

  private final Backoff backoff = new Backoff();

  /**
   * What the last temporary fault was about. All FlowFiles wait for it, so that they keep their
   * order.
   */
  private volatile String failing = "";

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return StatementProperties.ALL;
  }

  @Override
  protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
    return StatementProperties.binding(name);
  }

  @Override
  public Set<Relationship> getRelationships() {
    return ImmutableSet.of(SUCCESS, ORIGINAL, FAILURE);
  }

  @OnScheduled
  public void start() {
    backoff.clear();
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    return StatementVerifier.run(getIdentifier(), context, attributes);
  }

  @Override
  public void onTrigger(ProcessContext context, ProcessSession session) {
    if (backoff.isWaiting(failing)) {
      context.yield();
      return;
    }
    FlowFile flowFile = session.get();
    if (flowFile == null) {
      return;
    }
    ScriptRun run = null;
    ObjectNode report;
    try {
      run = prepare(context, flowFile);
      report = run.run();
    } catch (RuntimeException | Error e) {
      if (e instanceof CancellationException && !isScheduled()) {
        session.rollback();
      } else {
        fail(session, flowFile, subject(run), Fault.of(e));
      }
      return;
    }
    backoff.clear();
    session.transfer(StatementReport.write(session, flowFile, run, report), SUCCESS);
    session.transfer(session.removeAllAttributes(flowFile, Attributes.OF_FAILURE), ORIGINAL);
  }

  private ScriptRun prepare(ProcessContext context, FlowFile flowFile) {
    Map<String, String> attributes = flowFile.getAttributes();
    return new ScriptRun(
        StatementProperties.script(context, attributes),
        TableAddress.catalog(context),
        context.getProperty(StatementProperties.DRY_RUN).asBoolean()
            ? RunMode.DRY_RUN
            : RunMode.APPLY,
        new FlowFileTrigger(
            getIdentifier(), context, attributes, flowFile.getEntryDate(), () -> !isScheduled()));
  }

  private void fail(ProcessSession session, FlowFile flowFile, String subject, Fault fault) {
    if (fault.isTemporary()) {
      failing = subject;
      backoff.failed(subject);
    } else {
      backoff.clear();
    }
    new FaultRouter(getLogger(), FAILURE, backoff).route(session, flowFile, subject, fault);
  }

  /** The table of the statement that failed, or else the property, to put before a message. */
  private static String subject(@Nullable ScriptRun run) {
    Step last = run == null ? null : Iterables.getLast(run.steps(), null);
    TableIdentifier table = last == null ? null : last.table();
    return table == null ? StatementProperties.STATEMENT.getDisplayName() : table.toString();
  }
}
