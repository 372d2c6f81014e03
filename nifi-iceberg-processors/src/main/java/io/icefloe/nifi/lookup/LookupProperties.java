package io.icefloe.nifi.lookup;

import static io.icefloe.nifi.processors.support.Descriptors.choice;
import static io.icefloe.nifi.processors.support.Descriptors.property;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.index.IndexRequest;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.scan.plan.ScanRequest;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.Validator;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.util.StandardValidators;

/**
 * The properties of {@link IcebergLookupService}. There is no FlowFile, so none takes an
 * expression.
 */
final class LookupProperties {
  static final PropertyDescriptor NAMESPACE = withoutExpressions(TableAddress.NAMESPACE).build();

  static final PropertyDescriptor TABLE =
      withoutExpressions(TableAddress.TABLE, PropertyValues.validator(LookupProperties::checkTable))
          .build();

  static final PropertyDescriptor KEY_COLUMNS =
      property("key-columns", "Key Columns", PropertyValues.validator(LookupProperties::keyNames))
          .description(
              "The columns that identify a row, separated by commas. LookupRecord needs a"
                  + " property of each name, with the RecordPath of the value to look up. If not"
                  + " set, the key that the table declares (its identifier fields) is used.")
          .build();

  static final PropertyDescriptor COLUMNS =
      property("columns", "Columns", PropertyValues.validator(OutputColumns::checkSyntax))
          .description(
              "The columns that a look-up returns, separated by commas. 'a AS b' renames a"
                  + " column. The key need not be among them. If not set, all columns are included.")
          .build();

  static final PropertyDescriptor FILTER =
      property("filter", "Filter", PropertyValues.validator(LookupProperties::checkFilter))
          .description(
              "The rows to keep in memory, as a SQL condition without WHERE, such as:"
                  + " valid_to IS NULL. If not set, all rows are kept.")
          .build();

  static final PropertyDescriptor REF =
      property("snapshot-ref", "Branch or Tag", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "The branch or tag to read. A branch is a separate line of changes to the"
                  + " table, and a tag is a name for one version of it. If not set, the branch main"
                  + " is read.")
          .build();

  static final PropertyDescriptor TYPE_MAPPING =
      choice("type-mapping", "Type Mapping", TypeMapping.NATIVE)
          .description(
              "How the table's types appear in the returned record. If LookupRecord writes"
                  + " JSON or CSV, choose Text times: a writer with no date format writes dates as"
                  + " numbers, and every writer cuts other times to milliseconds.")
          .build();

  static final PropertyDescriptor TIME_ZONE =
      property("time-zone", "Time Zone", PropertyValues.TIME_ZONE)
          .description(
              "The time zone, such as Asia/Shanghai or +08:00, of times without an offset in"
                  + " Filter and in keys, and of returned timestamps that have no zone. If not set,"
                  + " NiFi's own time zone is used.")
          .build();

  static final PropertyDescriptor REFRESH_INTERVAL =
      property(
              "refresh-interval",
              "Refresh Interval",
              StandardValidators.createTimePeriodValidator(
                  1, TimeUnit.SECONDS, 3650, TimeUnit.DAYS))
          .description(
              "How often to check whether the table has changed. The rows are read again only"
                  + " if it has, and look-ups go on meanwhile.")
          .defaultValue("1 min")
          .required(true)
          .build();

  static final PropertyDescriptor MAX_MEMORY =
      property(
              "max-memory",
              "Max Memory",
              StandardValidators.createDataSizeBoundsValidator(1024, Long.MAX_VALUE))
          .description(
              "The most heap that the rows may take on each node. A larger table is refused,"
                  + " and so is one that takes over a third of NiFi's heap. While the table is"
                  + " reloaded, the old rows are held too, so allow for twice the table's size.")
          .defaultValue("256 MB")
          .required(true)
          .build();

  static final List<PropertyDescriptor> ALL =
      ImmutableList.of(
          TableAddress.CATALOG,
          NAMESPACE,
          TABLE,
          KEY_COLUMNS,
          COLUMNS,
          FILTER,
          REF,
          TYPE_MAPPING,
          TIME_ZONE,
          REFRESH_INTERVAL,
          MAX_MEMORY);

  private LookupProperties() {}

  static IndexRequest request(PropertyContext context) {
    ScanRequest scan = new ScanRequest();
    scan.namespace = PropertyValues.required(context, NAMESPACE, ImmutableMap.of());
    scan.table = PropertyValues.required(context, TABLE, ImmutableMap.of());
    scan.columns = optional(context, COLUMNS);
    scan.filter = optional(context, FILTER);
    scan.ref = optional(context, REF);
    scan.zone = PropertyValues.zone(context, TIME_ZONE).getId();
    return new IndexRequest(
        scan,
        optional(context, KEY_COLUMNS),
        PropertyValues.choice(context, TYPE_MAPPING, TypeMapping.class),
        context.getProperty(MAX_MEMORY).asDataSize(DataUnit.B).longValue());
  }

  static @Nullable String optional(PropertyContext context, PropertyDescriptor property) {
    return PropertyValues.optional(context, property, ImmutableMap.of());
  }

  /** The names in Key Columns, as they were typed. */
  static Set<String> keyNames(String text) {
    List<String> names = Splitter.on(',').trimResults().omitEmptyStrings().splitToList(text);
    if (names.isEmpty()) {
      throw Fault.permanent(ErrorCode.BAD_SETTING, "it names no column.");
    }
    if (names.stream().map(name -> name.toLowerCase(Locale.ROOT)).distinct().count()
        < names.size()) {
      throw Fault.permanent(ErrorCode.BAD_SETTING, "it names a column twice.");
    }
    return ImmutableSet.copyOf(names);
  }

  private static void checkTable(String name) {
    if (name.contains("$")) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "a look-up takes neither an expression nor a metadata table, such as"
              + " orders$snapshots. Write the plain name of one table.");
    }
  }

  private static void checkFilter(String text) {
    RowFilter.checkSyntax(text);
    if (!RowFilter.bindingNames(text).isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the rows are read before any FlowFile comes, so a :name cannot be given a"
              + " value. Write the value itself.");
    }
  }

  private static PropertyDescriptor.Builder withoutExpressions(
      PropertyDescriptor property, Validator... more) {
    return property(
            property.getName(),
            property.getDisplayName(),
            ArrayUtils.addFirst(more, StandardValidators.NON_BLANK_VALIDATOR))
        .description(property.getDescription())
        .required(true);
  }
}
