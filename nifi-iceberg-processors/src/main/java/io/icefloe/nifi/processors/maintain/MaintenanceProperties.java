package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.COMPACT;
import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.EXPIRE_SNAPSHOTS;
import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.REMOVE_ORPHANS;
import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.REWRITE_MANIFESTS;
import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.ROLLBACK;
import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.ROUTINE;
import static io.icefloe.nifi.processors.support.Descriptors.choice;
import static io.icefloe.nifi.processors.support.Descriptors.expression;
import static io.icefloe.nifi.processors.support.Descriptors.flag;
import static io.icefloe.nifi.processors.support.Descriptors.property;
import static org.apache.nifi.expression.ExpressionLanguageScope.FLOWFILE_ATTRIBUTES;
import static org.apache.nifi.processor.util.StandardValidators.POSITIVE_INTEGER_VALIDATOR;
import static org.apache.nifi.processor.util.StandardValidators.TIME_PERIOD_VALIDATOR;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.filter.syntax.TimeText;
import io.icefloe.nifi.maintain.compact.CompactFiles;
import io.icefloe.nifi.processors.support.Numerals;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.RunInterval;
import io.icefloe.nifi.processors.support.TableAddress;
import java.time.ZoneOffset;
import java.util.List;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.processor.util.StandardValidators;

/** MaintainIceberg's properties. */
public final class MaintenanceProperties {
  private static final int MOST_THREADS = 64;

  static final PropertyDescriptor OPERATION =
      choice("operation", "Operation", ROUTINE).description("What to do to the table.").build();

  static final PropertyDescriptor DRY_RUN =
      flag("dry-run", "Dry Run")
          .description("Only reports what the operation would do, and changes nothing.")
          .build();

  static final PropertyDescriptor RUN_INTERVAL =
      new PropertyDescriptor.Builder()
          .fromPropertyDescriptor(RunInterval.PROPERTY)
          .dependsOn(
              OPERATION,
              ROUTINE.name(),
              COMPACT.name(),
              REWRITE_MANIFESTS.name(),
              EXPIRE_SNAPSHOTS.name(),
              REMOVE_ORPHANS.name())
          .build();

  public static final PropertyDescriptor BRANCH =
      new PropertyDescriptor.Builder()
          .fromPropertyDescriptor(TableAddress.BRANCH)
          .description(
              "The branch whose files are compacted and whose manifests are merged. One that does"
                  + " not exist is made from main. Expiry always covers the whole table. Unset: main.")
          .dependsOn(OPERATION, ROUTINE.name(), COMPACT.name(), REWRITE_MANIFESTS.name())
          .build();

  public static final PropertyDescriptor COMPACT_FILES =
      choice("compact-files", "Compact Files", CompactFiles.WORTHWHILE)
          .description(
              "Which data files are rewritten. To erase deleted rows from storage, choose With"
                  + " deletes, and then expire the older snapshots.")
          .dependsOn(OPERATION, ROUTINE.name(), COMPACT.name())
          .build();

  public static final PropertyDescriptor FILTER =
      forCompaction("filter", "Filter")
          .description(
              "A SQL condition, such as day >= '2024-03-01'. Only files that may hold a matching row"
                  + " are compacted, and all their rows are kept. :name stands for the value of that"
                  + " dynamic property, or else attribute. Unset: the whole table.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(PropertyValues.validator(RowFilter::checkSyntax))
          .build();

  static final PropertyDescriptor TARGET_FILE_SIZE =
      forCompaction("target-file-size", "Target File Size")
          .description(
              "The size to pack files to, such as 256 MB. Unset: the table's"
                  + " write.target-file-size-bytes, or 512 MB.")
          .addValidator(PropertyValues.validator(Numerals::bytes))
          .build();

  static final PropertyDescriptor MIN_INPUT_FILES =
      forCompaction("min-input-files", "Min Input Files")
          .description(
              "How many small files a partition needs before they are packed, and how many delete"
                  + " files make a large file worth rewriting.")
          .addValidator(POSITIVE_INTEGER_VALIDATOR)
          .defaultValue("5")
          .required(true)
          .build();

  static final PropertyDescriptor REWRITE_THREADS =
      forCompaction("rewrite-threads", "Rewrite Threads")
          .description(
              "How many groups of files are rewritten at once. Each may use 128 MB of heap.")
          .addValidator(StandardValidators.createLongValidator(1, MOST_THREADS, true))
          .defaultValue("1")
          .required(true)
          .build();

  public static final PropertyDescriptor MAX_SNAPSHOT_AGE =
      forExpiry("max-snapshot-age", "Max Snapshot Age")
          .description(
              "Older snapshots expire, and time travel to them ends. Give a period such as 7 days,"
                  + " above the longest scan and the longest time for which"
                  + " an incremental scan or PutIceberg may be down. Unset: the table's"
                  + " history.expire.max-snapshot-age-ms, or 5 days.")
          .addValidator(TIME_PERIOD_VALIDATOR)
          .build();

  public static final PropertyDescriptor MIN_SNAPSHOTS =
      forExpiry("min-snapshots", "Min Snapshots")
          .description(
              "How many of the latest snapshots stay, however old. Unset: the table's"
                  + " history.expire.min-snapshots-to-keep, or 1.")
          .addValidator(POSITIVE_INTEGER_VALIDATOR)
          .build();

  public static final PropertyDescriptor ORPHAN_MIN_AGE =
      property("orphan-min-age", "Orphan Min Age")
          .description(
              "Younger files stay, as a write in progress may yet commit them. At least 1 day,"
                  + " except in a dry run.")
          .addValidator(TIME_PERIOD_VALIDATOR)
          .defaultValue("3 days")
          .required(true)
          .dependsOn(OPERATION, REMOVE_ORPHANS.name())
          .build();

  public static final PropertyDescriptor SNAPSHOT_ID =
      forRollback("snapshot-id", "Snapshot ID")
          .description("The snapshot to return to. Set this or As of Time.")
          .addValidator(PropertyValues.validator(Numerals::snapshotId))
          .build();

  public static final PropertyDescriptor AS_OF_TIME =
      forRollback("as-of-time", "As of Time")
          .description(
              "Returns to the snapshot that was current at this time: ISO-8601, or milliseconds since"
                  + " the epoch. Set this or Snapshot ID.")
          .addValidator(
              PropertyValues.validator(text -> TimeText.epochMillis(text, ZoneOffset.UTC)))
          .build();

  static final PropertyDescriptor TIME_ZONE =
      property("time-zone", "Time Zone")
          .description(
              "Such as Asia/Shanghai or +08:00. The zone of times without an offset in Filter and As"
                  + " of Time. Unset: the JVM's.")
          .addValidator(PropertyValues.TIME_ZONE)
          .dependsOn(OPERATION, ROUTINE.name(), COMPACT.name(), ROLLBACK.name())
          .build();

  public static final List<PropertyDescriptor> ALL =
      ImmutableList.of(
          TableAddress.CATALOG,
          TableAddress.NAMESPACE,
          TableAddress.TABLE,
          OPERATION,
          DRY_RUN,
          RUN_INTERVAL,
          BRANCH,
          COMPACT_FILES,
          FILTER,
          TARGET_FILE_SIZE,
          MIN_INPUT_FILES,
          REWRITE_THREADS,
          MAX_SNAPSHOT_AGE,
          MIN_SNAPSHOTS,
          ORPHAN_MIN_AGE,
          SNAPSHOT_ID,
          AS_OF_TIME,
          TIME_ZONE);

  private MaintenanceProperties() {}

  private static PropertyDescriptor.Builder forCompaction(String name, String displayName) {
    return property(name, displayName).dependsOn(OPERATION, ROUTINE.name(), COMPACT.name());
  }

  private static PropertyDescriptor.Builder forExpiry(String name, String displayName) {
    return property(name, displayName)
        .dependsOn(OPERATION, ROUTINE.name(), EXPIRE_SNAPSHOTS.name());
  }

  private static PropertyDescriptor.Builder forRollback(String name, String displayName) {
    return expression(name, displayName).dependsOn(OPERATION, ROLLBACK.name());
  }
}
