package io.icefloe.nifi.processors.scan;

import static io.icefloe.nifi.processors.support.Descriptors.choice;
import static io.icefloe.nifi.processors.support.Descriptors.expression;
import static io.icefloe.nifi.processors.support.Descriptors.invalid;
import static io.icefloe.nifi.processors.support.Descriptors.property;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.filter.syntax.TimeText;
import io.icefloe.nifi.processors.support.Numerals;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.RunInterval;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.scan.plan.OnRowChanges;
import io.icefloe.nifi.scan.plan.ScanMode;
import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.plan.StartFrom;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.util.StandardValidators;

/** The properties that decide which rows a scan reads, and how they are divided. */
public final class ScanProperties {
  static final PropertyDescriptor COLUMNS =
      expression("columns", "Columns", PropertyValues.validator(OutputColumns::checkSyntax))
          .description(
              "The columns to read, separated by commas, in the order of the output. 'a AS b'"
                  + " renames a column. If not set, all columns are included.")
          .build();

  public static final PropertyDescriptor FILTER =
      expression("filter", "Filter", PropertyValues.validator(RowFilter::checkSyntax))
          .description(
              "The rows to read, as a SQL condition without WHERE, such as: total > 500 AND"
                  + " day = :day. A JSON condition tree works too. :name stands for the value of"
                  + " the dynamic property of that name, or else of the attribute. Files that"
                  + " cannot match are not opened. If not set, all rows are read.")
          .build();

  static final PropertyDescriptor MODE =
      choice("scan-mode", "Scan Mode", ScanMode.FULL)
          .description(
              "Whether each scan (one read of the table) reads all of it, or only what has"
                  + " changed since the last scan.")
          .build();

  public static final PropertyDescriptor START_FROM =
      choice("start-from", "Start From", StartFrom.CURRENT_CONTENTS)
          .description(
              "Where the first scan of a table begins. Later scans continue where the last"
                  + " one ended. To start over, clear the processor's state.")
          .dependsOn(MODE, ScanMode.INCREMENTAL.name(), ScanMode.CHANGELOG.name())
          .build();

  public static final PropertyDescriptor START_SNAPSHOT_ID =
      expression(
              "start-snapshot-id",
              "Start Snapshot ID",
              PropertyValues.validator(Numerals::snapshotId))
          .description(
              "The snapshot (table version) after which the first scan begins. To see the"
                  + " snapshots of orders, scan the table orders$snapshots.")
          .dependsOn(MODE, ScanMode.INCREMENTAL.name(), ScanMode.CHANGELOG.name())
          .dependsOn(START_FROM, StartFrom.SNAPSHOT.name())
          .required(true)
          .build();

  static final PropertyDescriptor ON_ROW_CHANGES =
      choice("on-row-changes", "On Row Changes", OnRowChanges.FAIL)
          .description(
              "What an incremental scan does at a snapshot (one write to the table) that"
                  + " updated or deleted rows, since it can only pass on new rows. To receive those"
                  + " changes, set Scan Mode to Changelog. Compactions change no rows, and are"
                  + " always skipped.")
          .dependsOn(MODE, ScanMode.INCREMENTAL.name())
          .build();

  static final PropertyDescriptor RUN_INTERVAL =
      fullOnly(new PropertyDescriptor.Builder().fromPropertyDescriptor(RunInterval.PROPERTY))
          .build();

  public static final PropertyDescriptor MAX_RECORDS =
      fullOnly(
              expression(
                  "max-records", "Max Records", PropertyValues.validator(Numerals::maxRecords)))
          .description(
              "Stops after this many rows, and puts them all in one FlowFile whatever the"
                  + " split settings. If not set, there is no limit.")
          .build();

  static final PropertyDescriptor SPLIT_SIZE =
      property(
              "split-size",
              "Split Size",
              StandardValidators.createDataSizeBoundsValidator(1, Long.MAX_VALUE))
          .description(
              "How much of the table's data goes into one FlowFile. A scan divides the"
                  + " table's files into splits of about this size, and each split's rows become a"
                  + " FlowFile. The files are compressed, so the FlowFile is usually larger. If not"
                  + " set, it is the table property read.split.target-size, or else 128 MB.")
          .build();

  static final PropertyDescriptor SPLIT_KEY =
      expression("split-key", "Split Key", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "A column by which to divide the rows, so that each FlowFile holds one range of"
                  + " its values. Rows where it is null get FlowFiles of their own. Its type must"
                  + " be string, int, long, decimal, date or timestamp. It is not needed for"
                  + " reading in parallel.")
          .build();

  public static final PropertyDescriptor SPLIT_COUNT =
      property(
              "split-count",
              "Split Count",
              StandardValidators.createLongValidator(1, ScanPlan.MAX_RANGES, true))
          .description(
              "How many ranges of Split Key to aim for. A range with more data than Split"
                  + " Size comes in several FlowFiles. If not set, there is about one range for"
                  + " each Split Size of data.")
          .dependsOn(SPLIT_KEY)
          .build();

  static final PropertyDescriptor REF =
      expression("snapshot-ref", "Branch or Tag", StandardValidators.NON_BLANK_VALIDATOR)
          .description(
              "The branch or tag to read. A branch is a separate line of changes to the"
                  + " table, and a tag is a name for one version of it. If not set, the branch main"
                  + " is read.")
          .build();

  public static final PropertyDescriptor SNAPSHOT_ID =
      fullOnly(
              expression(
                  "snapshot-id", "Snapshot ID", PropertyValues.validator(Numerals::snapshotId)))
          .description(
              "Reads the table as it was in this snapshot (version), with the columns that it"
                  + " had then. To see the snapshots of orders, scan the table orders$snapshots.")
          .build();

  public static final PropertyDescriptor AS_OF_TIME =
      fullOnly(
              expression(
                  "as-of-time",
                  "As of Time",
                  PropertyValues.validator(text -> TimeText.epochMillis(text, ZoneOffset.UTC))))
          .description(
              "Reads the table as it was at this time: ISO-8601, such as 2024-03-01T10:00:00+08:00,"
                  + " or milliseconds since the epoch. Without an offset it is in Time Zone.")
          .build();

  static final PropertyDescriptor TIME_ZONE =
      property("time-zone", "Time Zone", PropertyValues.TIME_ZONE)
          .description(
              "The time zone, such as Asia/Shanghai or +08:00, of times without an offset in"
                  + " Filter and As of Time. With a Record Writer, it is also the zone of timestamp columns that have none. If not set, NiFi's own time"
                  + " zone is used.")
          .build();

  public static final List<PropertyDescriptor> TABLE =
      ImmutableList.of(TableAddress.CATALOG, TableAddress.NAMESPACE, TableAddress.TABLE);
  public static final List<PropertyDescriptor> PLAN =
      ImmutableList.of(
          COLUMNS,
          FILTER,
          MODE,
          START_FROM,
          START_SNAPSHOT_ID,
          ON_ROW_CHANGES,
          RUN_INTERVAL,
          MAX_RECORDS,
          REF,
          SNAPSHOT_ID,
          AS_OF_TIME,
          TIME_ZONE,
          SPLIT_SIZE,
          SPLIT_KEY,
          SPLIT_COUNT);

  private ScanProperties() {}

  public static PropertyDescriptor binding(String name) {
    return expression(name, name)
        .description("The value of :" + name + " in Filter.")
        .dynamic(true)
        .build();
  }

  public static Collection<ValidationResult> validate(PropertyContext context) {
    if (ScanSettings.mode(context) == ScanMode.FULL) {
      List<String> set =
          Stream.of(REF, SNAPSHOT_ID, AS_OF_TIME)
              .filter(property -> context.getProperty(property).isSet())
              .map(PropertyDescriptor::getDisplayName)
              .collect(toList());
      if (set.size() > 1) {
        return ImmutableList.of(
            invalid(String.join(" and ", set), "a scan reads one snapshot. Set just one of them."));
      }
    }
    return ImmutableList.of();
  }

  private static PropertyDescriptor.Builder fullOnly(PropertyDescriptor.Builder property) {
    return property.dependsOn(MODE, ScanMode.FULL.name());
  }
}
