package io.icefloe.nifi.processors;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toList;
import static org.apache.nifi.expression.ExpressionLanguageScope.FLOWFILE_ATTRIBUTES;

import com.google.common.collect.ImmutableList;
import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.history.TableVersion;
import io.icefloe.nifi.scan.split.OnRowChanges;
import io.icefloe.nifi.scan.split.ScanMode;
import io.icefloe.nifi.scan.split.ScanPlan;
import io.icefloe.nifi.scan.split.ScanRequest;
import io.icefloe.nifi.scan.split.StartFrom;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.components.Validator;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.util.StandardValidators;

/** The properties that decide which rows a scan reads, and how they are divided. */
final class ScanProperties {
  static final PropertyDescriptor COLUMNS =
      property("columns", "Columns")
          .description(
              "The columns to read, separated by commas, in the order of the output. 'a AS b'"
                  + " renames a column. Unset: all columns.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(Settings.validator(OutputColumns::checkSyntax))
          .build();

  static final PropertyDescriptor FILTER =
      property("filter", "Filter")
          .description(
              "The rows to read, as a SQL condition without WHERE, such as: total > 500 AND day ="
                  + " :day. A JSON condition tree works too. :name stands for the value of the"
                  + " dynamic property of that name, or else of the attribute. Files that cannot"
                  + " match are not opened. Unset: all rows.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(Settings.validator(RowFilter::checkSyntax))
          .build();

  static final PropertyDescriptor MODE =
      property("scan-mode", "Scan Mode")
          .description(
              "Whether each scan reads the whole table, or only what was committed since the last"
                  + " scan.")
          .allowableValues(ScanMode.class)
          .defaultValue(ScanMode.FULL.name())
          .required(true)
          .build();

  static final PropertyDescriptor START_FROM =
      property("start-from", "Start From")
          .description(
              "Where the first scan of a table begins. Later scans go on from the stored position;"
                  + " clear the processor's state to use this again.")
          .allowableValues(StartFrom.class)
          .defaultValue(StartFrom.CURRENT_CONTENTS.name())
          .dependsOn(MODE, ScanMode.INCREMENTAL.name(), ScanMode.CHANGELOG.name())
          .required(true)
          .build();

  static final PropertyDescriptor START_SNAPSHOT_ID =
      property("start-snapshot-id", "Start Snapshot ID")
          .description("The first scan reads what was committed after this snapshot.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(Settings.validator(ScanProperties::parseSnapshotId))
          .dependsOn(MODE, ScanMode.INCREMENTAL.name(), ScanMode.CHANGELOG.name())
          .dependsOn(START_FROM, StartFrom.SNAPSHOT.name())
          .build();

  static final PropertyDescriptor ON_ROW_CHANGES =
      property("on-row-changes", "On Row Changes")
          .description(
              "What to do at a snapshot that updated or deleted rows. To receive those changes, set"
                  + " Scan Mode to Changelog. Compactions are always passed over.")
          .allowableValues(OnRowChanges.class)
          .defaultValue(OnRowChanges.FAIL.name())
          .dependsOn(MODE, ScanMode.INCREMENTAL.name())
          .required(true)
          .build();

  static final PropertyDescriptor RUN_INTERVAL =
      fullOnly(new PropertyDescriptor.Builder().fromPropertyDescriptor(RunInterval.PROPERTY))
          .build();

  static final PropertyDescriptor MAX_RECORDS =
      fullOnly(property("max-records", "Max Records"))
          .description(
              "Stops after this many rows, and puts them all in one FlowFile whatever the split"
                  + " settings. Unset: no limit.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(Settings.validator(ScanProperties::parseLimit))
          .build();

  static final PropertyDescriptor SPLIT_SIZE =
      property("split-size", "Split Size")
          .description(
              "How much of the data files goes into one split. The files are compressed, so a"
                  + " FlowFile is usually larger. Unset: the table's read.split.target-size, which"
                  + " is 128 MB unless changed.")
          .addValidator(StandardValidators.createDataSizeBoundsValidator(1, Long.MAX_VALUE))
          .build();

  static final PropertyDescriptor SPLIT_KEY =
      property("split-key", "Split Key")
          .description(
              "Divides the rows among FlowFiles by ranges of this column, with its nulls apart. Its"
                  + " type must be string, int, long, decimal, date or timestamp. It is not needed"
                  + " for reading in parallel.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
          .build();

  static final PropertyDescriptor SPLIT_COUNT =
      property("split-count", "Split Count")
          .description(
              "How many key ranges to aim for. A range with more data than Split Size comes in"
                  + " several FlowFiles. Unset: about one range for each Split Size of data.")
          .addValidator(StandardValidators.createLongValidator(1, ScanPlan.MAX_RANGES, true))
          .dependsOn(SPLIT_KEY)
          .build();

  static final PropertyDescriptor REF =
      property("snapshot-ref", "Branch or Tag")
          .description("Reads this branch or tag. Unset: the main branch.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(StandardValidators.NON_BLANK_VALIDATOR)
          .build();

  static final PropertyDescriptor SNAPSHOT_ID =
      fullOnly(property("snapshot-id", "Snapshot ID"))
          .description(
              "Reads the table as it was in this snapshot, with the columns that it had then. To"
                  + " see the snapshots of orders, scan the table orders$snapshots.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(Settings.validator(ScanProperties::parseSnapshotId))
          .build();

  static final PropertyDescriptor AS_OF_TIME =
      fullOnly(property("as-of-time", "As of Time"))
          .description(
              "Reads the table as it was at this time: ISO-8601, such as 2024-03-01T10:00:00+08:00,"
                  + " or milliseconds since the epoch. Without an offset it is in Time Zone.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(Settings.validator(text -> TableVersion.parseTime(text, ZoneOffset.UTC)))
          .build();

  static final PropertyDescriptor TIME_ZONE =
      property("time-zone", "Time Zone")
          .description(
              "The zone of times without an offset in Filter and As of Time, and of timestamps"
                  + " without a zone when a Record Writer needs an instant. Unset: the JVM's.")
          .addValidator(Settings.TIME_ZONE)
          .build();

  static final List<PropertyDescriptor> TABLE =
      ImmutableList.of(TableAddress.CATALOG, TableAddress.NAMESPACE, TableAddress.TABLE);
  static final List<PropertyDescriptor> ROWS =
      ImmutableList.of(
          COLUMNS,
          FILTER,
          MODE,
          START_FROM,
          START_SNAPSHOT_ID,
          ON_ROW_CHANGES,
          RUN_INTERVAL,
          MAX_RECORDS);
  static final List<PropertyDescriptor> SPLITS =
      ImmutableList.of(SPLIT_SIZE, SPLIT_KEY, SPLIT_COUNT);
  static final List<PropertyDescriptor> TIME =
      ImmutableList.of(REF, SNAPSHOT_ID, AS_OF_TIME, TIME_ZONE);

  private ScanProperties() {}

  static PropertyDescriptor binding(String name) {
    return property(name, name)
        .description("The value of :" + name + " in Filter.")
        .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
        .addValidator(Validator.VALID)
        .dynamic(true)
        .build();
  }

  static ScanMode mode(PropertyContext context) {
    return Settings.choice(context, MODE, ScanMode.class);
  }

  static Collection<ValidationResult> validate(PropertyContext context) {
    if (mode(context) == ScanMode.FULL) {
      List<String> set =
          Stream.of(REF, SNAPSHOT_ID, AS_OF_TIME)
              .filter(property -> context.getProperty(property).isSet())
              .map(PropertyDescriptor::getDisplayName)
              .collect(toList());
      if (set.size() > 1) {
        return invalid(
            String.join(" and ", set), "a scan reads one snapshot. Set just one of them.");
      }
    } else if (Settings.choice(context, START_FROM, StartFrom.class) == StartFrom.SNAPSHOT
        && !context.getProperty(START_SNAPSHOT_ID).isSet()) {
      return invalid(
          START_SNAPSHOT_ID.getDisplayName(), "Start From is Snapshot, so it is required.");
    }
    return ImmutableList.of();
  }

  /** Evaluates the properties that apply; the hidden ones keep their values, which are ignored. */
  static ScanRequest request(PropertyContext context, Map<String, String> attributes) {
    ScanRequest request = new ScanRequest();
    request.namespace = Settings.required(context, TableAddress.NAMESPACE, attributes);
    request.table = Settings.required(context, TableAddress.TABLE, attributes);
    request.mode = mode(context);
    request.columns = Settings.optional(context, COLUMNS, attributes);
    request.filter = Settings.optional(context, FILTER, attributes);
    request.zone = Settings.zone(context, TIME_ZONE).getId();
    request.ref = Settings.optional(context, REF, attributes);
    request.splitKey = Settings.optional(context, SPLIT_KEY, attributes);
    if (request.splitKey != null) {
      request.splitCount = context.getProperty(SPLIT_COUNT).asInteger();
    }
    if (context.getProperty(SPLIT_SIZE).isSet()) {
      request.splitSize = context.getProperty(SPLIT_SIZE).asDataSize(DataUnit.B).longValue();
    }
    if (request.mode == ScanMode.FULL) {
      String limit = Settings.optional(context, MAX_RECORDS, attributes);
      String id = Settings.optional(context, SNAPSHOT_ID, attributes);
      String time = Settings.optional(context, AS_OF_TIME, attributes);
      request.maxRecords = limit == null ? null : parseLimit(limit);
      request.snapshotId = id == null ? null : parseSnapshotId(id);
      request.asOfMillis = time == null ? null : TableVersion.parseTime(time, request.zone());
      return request;
    }
    request.startFrom = Settings.choice(context, START_FROM, StartFrom.class);
    if (request.startFrom == StartFrom.SNAPSHOT) {
      request.startSnapshotId =
          parseSnapshotId(Settings.required(context, START_SNAPSHOT_ID, attributes));
    }
    if (request.mode == ScanMode.INCREMENTAL) {
      request.onRowChanges = Settings.choice(context, ON_ROW_CHANGES, OnRowChanges.class);
    }
    return request;
  }

  /** Changes with any property that has a say in the content of the FlowFiles. */
  static String digest(ProcessContext context) {
    Map<String, String> values = new TreeMap<>();
    for (Map.Entry<PropertyDescriptor, String> entry : context.getProperties().entrySet()) {
      PropertyDescriptor property = entry.getKey();
      String value = entry.getValue();
      if (value != null
          && !value.equals(property.getDefaultValue())
          && !property.equals(RUN_INTERVAL)
          && !OutputProperties.SPEED.contains(property)) {
        values.put(property.getName(), value);
      }
    }
    Hasher hasher = Hashing.sha256().newHasher();
    values.forEach((name, value) -> hasher.putString(name + '\0' + value + '\0', UTF_8));
    return hasher.hash().toString().substring(0, 32);
  }

  private static long parseSnapshotId(String text) {
    Long id = Longs.tryParse(text.trim());
    if (id == null) {
      throw Fault.permanent(
          "\""
              + StringUtils.abbreviate(text, 60)
              + "\" is not a snapshot ID. Give the whole number that the $snapshots table shows.");
    }
    return id;
  }

  private static long parseLimit(String text) {
    Long limit = Longs.tryParse(text.trim());
    if (limit == null || limit < 1) {
      throw Fault.permanent(
          "\""
              + StringUtils.abbreviate(text, 60)
              + "\" is not a count above zero. Change Max Records, or unset it for no limit.");
    }
    return limit;
  }

  private static Collection<ValidationResult> invalid(String subject, String explanation) {
    return ImmutableList.of(
        new ValidationResult.Builder()
            .subject(subject)
            .explanation(explanation)
            .valid(false)
            .build());
  }

  private static PropertyDescriptor.Builder property(String name, String displayName) {
    return new PropertyDescriptor.Builder().name(name).displayName(displayName);
  }

  private static PropertyDescriptor.Builder fullOnly(PropertyDescriptor.Builder property) {
    return property.dependsOn(MODE, ScanMode.FULL.name());
  }
}
