package io.icefloe.nifi.processors.put.route;

import static io.icefloe.nifi.processors.support.Descriptors.property;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.commit.ScanOrder;
import io.icefloe.nifi.convert.in.change.ChangeFormat;
import io.icefloe.nifi.processors.put.PutProperties;
import io.icefloe.nifi.processors.put.PutProperties.BatchBy;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.support.Descriptors;
import java.util.List;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.util.StandardValidators;

/** PutIceberg's Route Field, and the settings that cannot go with it. */
public final class RouteField {
  public static final PropertyDescriptor PROPERTY =
      property("route-field", "Route Field", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "Sends one stream to many tables, by the value of this field in each record."
                  + " Name a field, or a dotted path such as source.table, and use ${iceberg.route}"
                  + " for its value in Table Name or other properties. The field is stored only in"
                  + " a table that has such a column.")
          .build();

  private static final Pattern IN_EVENTS_ROW =
      Pattern.compile("(?i)\\s*(payload\\.)?(after|before)\\.");

  private RouteField() {}

  public static boolean isSet(PropertyContext context) {
    return context.getProperty(PROPERTY).isSet();
  }

  public static List<ValidationResult> validate(ValidationContext context) {
    String problem = isSet(context) ? problem(context) : null;
    return problem == null
        ? ImmutableList.of()
        : ImmutableList.of(Descriptors.invalid(PROPERTY.getDisplayName(), problem));
  }

  private static @Nullable String problem(PropertyContext context) {
    if (has(context, WriteMode.PROPERTY, WriteMode.UPSERT)
        && !has(context, InputProperties.CHANGE_FORMAT, ChangeFormat.NONE)
        && IN_EVENTS_ROW.matcher(context.getProperty(PROPERTY).getValue()).lookingAt()) {
      return "an update can change a column of the row, and would then leave the row in two tables. Route by the event's source, such as source.table.";
    }
    if (context.getProperty(PutProperties.GROUP_ID).isSet()) {
      return "a group is committed to one table. Clear Group ID and Group Size, or merge each group into one FlowFile first.";
    }
    if (has(context, WriteMode.PROPERTY, WriteMode.OVERWRITE)
        && has(context, PutProperties.BATCH_BY, BatchBy.QUEUE)) {
      return "an overwrite of several tables takes one whole load at a time. Set Batch By to Auto.";
    }
    if (has(context, WriteMode.PROPERTY, WriteMode.UPSERT)
        && has(context, PutProperties.CHANGELOG_ORDER, ScanOrder.WAIT)) {
      return "a table would wait for ever for a scan that has no rows for it. Set Changelog Order to Fail.";
    }
    return null;
  }

  private static boolean has(PropertyContext context, PropertyDescriptor property, Enum<?> value) {
    return value.name().equals(context.getProperty(property).getValue());
  }
}
