package io.icefloe.nifi.processors;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.scan.TableListing;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Backoff;
import io.icefloe.nifi.processors.support.Descriptors;
import io.icefloe.nifi.processors.support.FaultRouter;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.RunInterval;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.verify.Checklist;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.annotation.behavior.InputRequirement;
import org.apache.nifi.annotation.behavior.InputRequirement.Requirement;
import org.apache.nifi.annotation.behavior.TriggerSerially;
import org.apache.nifi.annotation.behavior.WritesAttribute;
import org.apache.nifi.annotation.behavior.WritesAttributes;
import org.apache.nifi.annotation.documentation.CapabilityDescription;
import org.apache.nifi.annotation.documentation.SeeAlso;
import org.apache.nifi.annotation.documentation.Tags;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;
import org.apache.nifi.processor.util.StandardValidators;

/** Lists a catalog's tables for each incoming FlowFile, or at intervals when it has no input. */
@Tags({"iceberg", "lakehouse", "list", "tables", "catalog", "namespace", "database", "maintenance"})
@CapabilityDescription(
    "Emits an empty FlowFile for each Iceberg table of a catalog, so that one MaintainIceberg or"
        + " ScanIceberg serves them all. Lists every table each time: for each incoming FlowFile"
        + " or, with no input, at intervals on the primary node.")
@SeeAlso({MaintainIceberg.class, ScanIceberg.class})
@InputRequirement(Requirement.INPUT_ALLOWED)
@TriggerSerially
@WritesAttributes({
  @WritesAttribute(attribute = Attributes.NAMESPACE, description = "The table's namespace."),
  @WritesAttribute(attribute = Attributes.TABLE, description = "The table's name."),
  @WritesAttribute(attribute = Attributes.ERROR_CODE, description = Attributes.ERROR_CODE_HELP),
  @WritesAttribute(
      attribute = Attributes.ERROR,
      description = "On failure: the cause and what to change.")
})
public class ListIcebergTables extends AbstractProcessor implements VerifiableProcessor {
  static final PropertyDescriptor CATALOG =
      new PropertyDescriptor.Builder()
          .fromPropertyDescriptor(TableAddress.CATALOG)
          .description("The catalog whose tables are listed.")
          .build();

  static final PropertyDescriptor NAMESPACE =
      new PropertyDescriptor.Builder()
          .fromPropertyDescriptor(TableAddress.NAMESPACE)
          .description(
              "The namespace whose tables are listed, with those nested in it. Hive and Glue"
                  + " call a namespace a database. Dots separate its levels. If not set, the whole"
                  + " catalog is listed.")
          .required(false)
          .build();

  static final PropertyDescriptor PATTERN =
      Descriptors.property(
              "table-pattern",
              "Table Pattern",
              StandardValidators.NON_BLANK_VALIDATOR,
              StandardValidators.REGULAR_EXPRESSION_VALIDATOR)
          .description(
              "A regular expression that a table's whole name must match, without its"
                  + " namespace and in any case: orders_.* picks some tables, and (?!tmp_).* leaves"
                  + " some out. If not set, all tables are listed.")
          .build();

  static final Relationship SUCCESS =
      new Relationship.Builder()
          .name("success")
          .description("An empty FlowFile for each table, with the incoming one's attributes.")
          .build();

  static final Relationship ORIGINAL =
      new Relationship.Builder()
          .name("original")
          .description("The incoming FlowFile, once its tables are listed.")
          .autoTerminateDefault(true)
          .build();

  static final Relationship FAILURE =
      new Relationship.Builder()
          .name("failure")
          .description("The incoming FlowFile, if its listing failed and a retry would not help.")
          .build();

  /** The subject of messages. An outage concerns the whole catalog, so it is the back-off's too. */
  private static final String LISTING = "Listing tables";

  private static final int NAMES_SHOWN = 10;

  private final RunInterval interval = new RunInterval();
  private final Backoff backoff = new Backoff();

  @Override
  protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
    return ImmutableList.of(CATALOG, NAMESPACE, PATTERN, RunInterval.PROPERTY);
  }

  @Override
  public Set<Relationship> getRelationships() {
    return ImmutableSet.of(SUCCESS, ORIGINAL, FAILURE);
  }

  @OnScheduled
  public void start() {
    interval.reset();
    backoff.clear();
  }

  @Override
  public List<ConfigVerificationResult> verify(
      ProcessContext context, ComponentLog log, Map<String, String> attributes) {
    Checklist checklist = new Checklist();
    checklist.step(
        "Tables",
        () -> {
          TableListing listing = list(context, attributes);
          if (!listing.skipped().isEmpty()) {
            checklist.fail("Left out", someOf(listing.skipped(), " "));
          }
          return listing.tables().isEmpty()
              ? "The catalog answers, but no table would be listed."
              : "Lists " + someOf(listing.tables(), ", ") + ".";
        });
    return checklist.results();
  }

  @Override
  public void onTrigger(ProcessContext context, ProcessSession session) {
    if (backoff.isWaiting(LISTING)) {
      context.yield();
      return;
    }
    FlowFile trigger = session.get();
    if (trigger == null && !isDueWithoutInput(context)) {
      context.yield();
      return;
    }
    TableListing listing;
    try {
      listing = list(context, trigger == null ? ImmutableMap.of() : trigger.getAttributes());
    } catch (RuntimeException | Error e) {
      Fault fault = Fault.of(e);
      if (fault.isTemporary()) {
        backoff.failed(LISTING);
      } else {
        interval.ran();
      }
      new FaultRouter(getLogger(), FAILURE, backoff).route(session, trigger, LISTING, fault);
      return;
    }
    backoff.succeeded(LISTING);
    interval.ran();
    if (!listing.skipped().isEmpty()) {
      getLogger().warn("{}", "Left out of the listing: " + someOf(listing.skipped(), " "));
    }
    emit(session, trigger, listing.tables());
  }

  private boolean isDueWithoutInput(ProcessContext context) {
    return !(context.hasIncomingConnection() && context.hasNonLoopConnection())
        && RunInterval.isPrimary(getNodeTypeProvider())
        && interval.isDue(context);
  }

  private static TableListing list(ProcessContext context, Map<String, String> attributes) {
    String namespace = PropertyValues.optional(context, NAMESPACE, attributes);
    String typed = PropertyValues.optional(context, PATTERN, attributes);
    // Hive and Glue store every name in lower case, whatever was typed when the table was made.
    Pattern pattern =
        typed == null
            ? null
            : Pattern.compile(typed, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CASE);
    return new TableListing(
        TableAddress.catalog(context),
        namespace == null ? Namespace.empty() : namespace(namespace),
        name -> pattern == null || pattern.matcher(name).matches());
  }

  /** The name may come from an attribute, and must not lead out of a warehouse's folder. */
  private static Namespace namespace(String name) {
    String[] levels = name.split("\\.", -1);
    if (StringUtils.isAnyEmpty(levels) || StringUtils.containsAny(name, "/\\")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "\"" + name + "\" cannot be a namespace. Use one without slashes or empty parts.");
    }
    return Namespace.of(levels);
  }

  private static void emit(
      ProcessSession session, @Nullable FlowFile trigger, Collection<TableIdentifier> tables) {
    FlowFile original =
        trigger == null ? null : session.removeAllAttributes(trigger, Attributes.OF_FAILURE);
    for (TableIdentifier table : tables) {
      FlowFile output =
          session.putAllAttributes(
              original == null ? session.create() : session.create(original),
              ImmutableMap.of(
                  Attributes.NAMESPACE,
                  table.namespace().toString(),
                  Attributes.TABLE,
                  table.name()));
      if (original == null) {
        session.getProvenanceReporter().create(output);
      }
      session.transfer(output, SUCCESS);
    }
    session.adjustCounter("Tables Listed", tables.size(), false);
    if (original != null) {
      session.transfer(original, ORIGINAL);
    }
  }

  private static String someOf(Collection<?> items, String separator) {
    return String.join(
            separator, Iterables.transform(Iterables.limit(items, NAMES_SHOWN), String::valueOf))
        + (items.size() > NAMES_SHOWN ? " (and " + (items.size() - NAMES_SHOWN) + " more)" : "");
  }
}
