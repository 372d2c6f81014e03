package io.icefloe.nifi.processors.support;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.commit.ScanOrder;
import io.icefloe.nifi.convert.UpdateColumns;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.processors.maintain.MaintenanceProperties;
import io.icefloe.nifi.processors.put.PutProperties;
import io.icefloe.nifi.processors.put.PutProperties.BatchBy;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.put.input.ContentProperties;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.put.route.RouteField;
import io.icefloe.nifi.processors.scan.OutputProperties;
import io.icefloe.nifi.processors.scan.ScanProperties;
import io.icefloe.nifi.verify.Checklist;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.AllowableValue;
import org.apache.nifi.components.PropertyDependency;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;

/**
 * Finds the settings that have no effect, although whoever set them expects other rows to be read,
 * written or removed because of them. Each is described in a sentence or two.
 *
 * <p>Saved flows may have such settings, so they do not make a processor invalid. Verify fails a
 * step for them, and a bulletin warns when the processor starts. A leftover that would only have
 * changed the speed, such as a batch limit, is not reported.
 */
public final class IgnoredSettings {
  private static final int LONGEST_VALUE = 80;

  private final ProcessContext context;
  private final List<String> found = new ArrayList<>();

  private IgnoredSettings(ProcessContext context) {
    this.context = context;
  }

  public static List<String> ofPut(ProcessContext context) {
    IgnoredSettings ignored = new IgnoredSettings(context);
    ignored.findHidden(
        PutProperties.OVERWRITE_SCOPE,
        PutProperties.OVERWRITE_FILTER,
        InputProperties.OPERATION_FIELD,
        InputProperties.CREATE_TABLE,
        InputProperties.PARTITION_BY,
        InputProperties.SORT_BY);
    ignored.findOverruledInPut();
    ignored.findOverruledFormat(ContentProperties.FORMAT, InputProperties.READER);
    ignored.findUnusedBindings(
        PutProperties.OVERWRITE_FILTER,
        InputProperties.TABLE_PROPERTY,
        PutProperties.SNAPSHOT_PROPERTY);
    return ignored.found;
  }

  public static List<String> ofScan(ProcessContext context) {
    IgnoredSettings ignored = new IgnoredSettings(context);
    ignored.findHidden(
        ScanProperties.START_FROM,
        ScanProperties.START_SNAPSHOT_ID,
        ScanProperties.MAX_RECORDS,
        ScanProperties.SNAPSHOT_ID,
        ScanProperties.AS_OF_TIME,
        ScanProperties.SPLIT_COUNT);
    ignored.findUnusedBindings(ScanProperties.FILTER);
    ignored.found.addAll(ofOutput(context));
    return ignored.found;
  }

  public static List<String> ofOutput(ProcessContext context) {
    IgnoredSettings ignored = new IgnoredSettings(context);
    ignored.findOverruledFormat(OutputProperties.FORMAT, OutputProperties.WRITER);
    return ignored.found;
  }

  public static List<String> ofMaintenance(ProcessContext context) {
    IgnoredSettings ignored = new IgnoredSettings(context);
    ignored.findHidden(
        MaintenanceProperties.BRANCH,
        MaintenanceProperties.COMPACT_FILES,
        MaintenanceProperties.FILTER,
        MaintenanceProperties.MAX_SNAPSHOT_AGE,
        MaintenanceProperties.MIN_SNAPSHOTS,
        MaintenanceProperties.ORPHAN_MIN_AGE,
        MaintenanceProperties.SNAPSHOT_ID,
        MaintenanceProperties.AS_OF_TIME);
    ignored.findUnusedBindings(MaintenanceProperties.FILTER);
    return ignored.found;
  }

  /** Posts one bulletin for all of them, since the canvas keeps only a processor's last five. */
  public static void warn(List<String> ignored, ComponentLog log) {
    if (!ignored.isEmpty()) {
      log.warn("{}", String.join(" ", ignored));
    }
  }

  public static void check(List<String> ignored, Checklist checklist) {
    ignored.forEach(setting -> checklist.fail("Ignored setting", setting));
  }

  /**
   * Reports properties that are set although their dependency is not met. NiFi's UI hides such a
   * property but keeps its value.
   */
  private void findHidden(PropertyDescriptor... properties) {
    for (PropertyDescriptor property : properties) {
      String needed = unmetDependency(property);
      if (needed != null && isChanged(property)) {
        found.add(
            String.format(
                "%s is set to \"%s\", but is ignored unless %s. Change that to use it. If it is a leftover, reset it. The canvas hides it now, so make that change, reset it, and change back.",
                property.getDisplayName(), displayName(property, value(property)), needed));
      }
    }
  }

  private void findOverruledFormat(PropertyDescriptor format, PropertyDescriptor service) {
    if (context.getProperties().get(service) != null && isChanged(format)) {
      found.add(
          String.format(
              "%s is %s, but is ignored because %s takes its place. Reset one of them.",
              format.getDisplayName(),
              displayName(format, value(format)),
              service.getDisplayName()));
    }
  }

  private void findOverruledInPut() {
    if (context.getProperty(InputProperties.MAX_INVALID_PERCENT).isSet()
        && isChanged(InputProperties.MAX_INVALID_RECORDS)) {
      found.add(
          "Max Invalid Records is ignored, because Max Invalid Percent takes its place. Reset one"
              + " of them.");
    }
    if (UpdateColumns.PRESENT.name().equals(value(InputProperties.UPDATE_COLUMNS))
        && isChanged(InputProperties.UNMATCHED_COLUMN)) {
      found.add(
          "Unmatched Column Behavior is ignored, because Update Columns is Present, so a column that a record lacks keeps its stored value. Reset one of them.");
    }
    if (WriteMode.of(context) == WriteMode.UPSERT
        && ScanOrder.WAIT.name().equals(value(PutProperties.CHANGELOG_ORDER))
        && BatchBy.QUEUE.name().equals(value(PutProperties.BATCH_BY))) {
      found.add(
          "Changelog Order is Wait, but no scan waits while Batch By is Queue. Set Batch By to Auto,"
              + " or reset Changelog Order.");
    }
    if (RouteField.isSet(context)
        && context.getProperties().values().stream()
            .noneMatch(text -> StringUtils.contains(text, Attributes.ROUTE))) {
      found.add(
          "Route Field is set, but no property uses ${iceberg.route}, so all records go to one table. Use it in Table Name, or reset Route Field.");
    }
    for (String name : dynamicNames()) {
      if (name.startsWith(InputProperties.TABLE_PROPERTY)
          && !context.getProperty(InputProperties.CREATE_TABLE).asBoolean()) {
        found.add(
            name
                + " is ignored, because only a table that this processor creates gets it. Set Create"
                + " Table to true, or remove the property.");
      }
    }
  }

  /**
   * Reports dynamic properties that the filter does not use as parameters. Those that start with
   * one of {@code otherPrefixes} have another purpose, and are skipped.
   */
  private void findUnusedBindings(PropertyDescriptor filter, String... otherPrefixes) {
    String text = unmetDependency(filter) == null ? value(filter) : null;
    // An expression can give another filter for each FlowFile, so any name may come to be used.
    if (text != null && text.contains("${")) {
      return;
    }
    Set<String> used = text == null ? ImmutableSet.of() : RowFilter.bindingNames(evaluated(filter));
    for (String name : dynamicNames()) {
      if (!used.contains(name) && !StringUtils.startsWithAny(name, otherPrefixes)) {
        found.add(
            String.format(
                "The dynamic property \"%s\" is ignored, because no %s uses :%1$s. Use it there, or"
                    + " remove the property.",
                name, filter.getDisplayName()));
      }
    }
  }

  /** What must hold for the property to apply, or null if it does apply. */
  private @Nullable String unmetDependency(PropertyDescriptor property) {
    List<String> unmet = new ArrayList<>();
    for (PropertyDependency dependency : property.getDependencies()) {
      PropertyDescriptor other =
          Iterables.find(
              context.getProperties().keySet(),
              each -> each.getName().equals(dependency.getPropertyName()));
      String inherited = unmetDependency(other);
      if (inherited != null) {
        unmet.add(inherited);
      }
      Set<String> wanted = dependency.getDependentValues();
      String value = value(other);
      if (value == null || (wanted != null && !wanted.contains(value))) {
        unmet.add(other.getDisplayName() + " is " + anyOf(other, wanted));
      }
    }
    return unmet.isEmpty() ? null : unmet.stream().distinct().sorted().collect(joining(" and "));
  }

  private static String anyOf(PropertyDescriptor property, @Nullable Set<String> values) {
    return values == null
        ? "set"
        : values.stream().map(v -> displayName(property, v)).sorted().collect(joining(" or "));
  }

  private static @Nullable String displayName(PropertyDescriptor property, @Nullable String value) {
    List<AllowableValue> choices = property.getAllowableValues();
    if (choices != null) {
      for (AllowableValue choice : choices) {
        if (choice.getValue().equals(value)) {
          return choice.getDisplayName();
        }
      }
    }
    return StringUtils.abbreviate(value, LONGEST_VALUE);
  }

  private List<String> dynamicNames() {
    return context.getProperties().keySet().stream()
        .filter(property -> property.isDynamic() && value(property) != null)
        .map(PropertyDescriptor::getName)
        .sorted()
        .collect(ImmutableList.toImmutableList());
  }

  private boolean isChanged(PropertyDescriptor property) {
    return !Objects.equals(value(property), property.getDefaultValue());
  }

  /**
   * The property's evaluated value. Evaluation is needed even without expressions, because it
   * removes Expression Language's escapes.
   */
  private String evaluated(PropertyDescriptor property) {
    return PropertyValues.evaluate(context, property, ImmutableMap.of());
  }

  /** The value as typed, or else the default. */
  private @Nullable String value(PropertyDescriptor property) {
    String typed = context.getProperties().get(property);
    return typed == null ? property.getDefaultValue() : typed;
  }
}
