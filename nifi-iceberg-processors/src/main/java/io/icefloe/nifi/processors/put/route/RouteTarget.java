package io.icefloe.nifi.processors.put.route;

import io.icefloe.nifi.processors.put.PutProperties;
import io.icefloe.nifi.processors.put.WriteMode;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.ProcessContext;

/** Where the records with one value of the Route Field go, and with which settings. */
public final class RouteTarget {
  private final TableIdentifier name;
  private final @Nullable String branch;
  private final String label;

  /** What the other expressions give. Two values share a part only if all of them agree. */
  private final List<String> settings = new ArrayList<>();

  RouteTarget(ProcessContext context, Map<String, String> attributes) {
    this.name = TableAddress.identifier(context, attributes);
    this.branch = TableAddress.branch(context, attributes);
    this.label = TableAddress.labelWithBranch(context, attributes);
    if (WriteMode.of(context) == WriteMode.OVERWRITE) {
      // The Overwrite Filter can bind the value itself, or a dynamic property that is made from it.
      if (context.getProperties().entrySet().stream()
          .anyMatch(property -> mayBeBound(property.getKey()) && usesRoute(property.getValue()))) {
        settings.add(attributes.get(Attributes.ROUTE));
      }
    }
    settings.add(PropertyValues.evaluate(context, InputProperties.KEY_COLUMNS, attributes));
    settings.add(PropertyValues.evaluate(context, InputProperties.SEQUENCE_COLUMN, attributes));
  }

  /** Whether a property's text, as typed, refers to the value. */
  static boolean usesRoute(@Nullable String text) {
    return StringUtils.contains(text, Attributes.ROUTE);
  }

  private static boolean mayBeBound(PropertyDescriptor property) {
    return property.equals(PutProperties.OVERWRITE_FILTER)
        || (property.isDynamic()
            && !StringUtils.startsWithAny(
                property.getName(),
                PutProperties.SNAPSHOT_PROPERTY,
                InputProperties.TABLE_PROPERTY));
  }

  public TableIdentifier name() {
    return name;
  }

  public @Nullable String branch() {
    return branch;
  }

  /** The table and the branch, for messages and to tell which parts are committed together. */
  public String label() {
    return label;
  }

  /** The same for two spellings of one name, which Hive and Glue take for one table. */
  public String labelInAnyCase() {
    return label.toLowerCase(Locale.ROOT);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof RouteTarget
        && label.equals(((RouteTarget) other).label)
        && settings.equals(((RouteTarget) other).settings);
  }

  @Override
  public int hashCode() {
    return Objects.hash(label, settings);
  }
}
