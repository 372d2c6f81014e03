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
import org.apache.nifi.components.Validator;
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
              "The branch (a separate line of changes to the table) whose files are compacted"
                  + " and whose manifests are merged. A branch that does not exist is created from"
                  + " main. Snapshots always expire across the whole table. If not set, main is"
                  + " used.")
          .dependsOn(OPERATION, ROUTINE.name(), COMPACT.name(), REWRITE_MANIFESTS.name())
          .build();

  public static final PropertyDescriptor COMPACT_FILES =
      choice("compact-files", "Compact Files", CompactFiles.WORTHWHILE)
          .description(
              "Which data files compaction rewrites. To erase deleted rows from storage,"
                  + " choose With deletes, and then expire the older snapshots.")
          .dependsOn(OPERATION, ROUTINE.name(), COMPACT.name())
          .build();

  public static final PropertyDescriptor FILTER =
      forCompaction("filter", "Filter", PropertyValues.validator(RowFilter::checkSyntax))
          .description(
              "Limits compaction to the files that may hold a row matching this SQL"
                  + " condition, such as day >= '2024-03-01'. All rows of those files are kept."
                  + " :name stands for the value of the dynamic property of that name, or else of"
                  + " the attribute. If not set, the whole table is considered.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .build();

  static final PropertyDescriptor TARGET_FILE_SIZE =
      forCompaction(
              "target-file-size", "Target File Size", PropertyValues.validator(Numerals::bytes))
          .description(
              "The size of the files that compaction writes, such as 256 MB. If not set, it"
                  + " is the table property write.target-file-size-bytes, or else 512 MB.")
          .build();

  static final PropertyDescriptor MIN_INPUT_FILES =
      forCompaction("min-input-files", "Min Input Files", POSITIVE_INTEGER_VALIDATOR)
          .description(
              "How many small files a partition (or a table without partitions) must have"
                  + " before they are merged. Also how many delete files (lists of deleted rows)"
                  + " make a large file worth rewriting.")
          .defaultValue("5")
          .required(true)
          .build();

  static final PropertyDescriptor REWRITE_THREADS =
      forCompaction(
              "rewrite-threads",
              "Rewrite Threads",
              StandardValidators.createLongValidator(1, MOST_THREADS, true))
          .description(
              "How many groups of files are rewritten at once. Each may use 128 MB of heap.")
          .defaultValue("1")
          .required(true)
          .build();

  public static final PropertyDescriptor MAX_SNAPSHOT_AGE =
      forExpiry("max-snapshot-age", "Max Snapshot Age", TIME_PERIOD_VALIDATOR)
          .description(
              "How long to keep snapshots (earlier versions of the table), such as 7 days."
                  + " Older ones expire, and can no longer be read or rolled back to. Choose a time longer than the longest scan, and longer than PutIceberg or an incremental scan may be stopped: otherwise rows can be written twice, or a scan cannot go on. If"
                  + " not set, it is the table property history.expire.max-snapshot-age-ms, or else"
                  + " 5 days.")
          .build();

  public static final PropertyDescriptor MIN_SNAPSHOTS =
      forExpiry("min-snapshots", "Min Snapshots", POSITIVE_INTEGER_VALIDATOR)
          .description(
              "How many of the latest snapshots are kept, however old they are. If not set,"
                  + " it is the table property history.expire.min-snapshots-to-keep, or else 1.")
          .build();

  public static final PropertyDescriptor ORPHAN_MIN_AGE =
      property("orphan-min-age", "Orphan Min Age", TIME_PERIOD_VALIDATOR)
          .description(
              "How old an orphan (a file in the table's folder that is not part of the table)"
                  + " must be before it is deleted. A younger file may belong to a write in"
                  + " progress. It must be at least 1 day, except in a dry run.")
          .defaultValue("3 days")
          .required(true)
          .dependsOn(OPERATION, REMOVE_ORPHANS.name())
          .build();

  public static final PropertyDescriptor SNAPSHOT_ID =
      forRollback("snapshot-id", "Snapshot ID", PropertyValues.validator(Numerals::snapshotId))
          .description(
              "The snapshot (table version) to roll back to. To see the snapshots of orders,"
                  + " read the table orders$history with ScanIceberg. Set this or As of Time.")
          .build();

  public static final PropertyDescriptor AS_OF_TIME =
      forRollback(
              "as-of-time",
              "As of Time",
              PropertyValues.validator(text -> TimeText.epochMillis(text, ZoneOffset.UTC)))
          .description(
              "Rolls the table back to how it was at this time: ISO-8601, such as"
                  + " 2024-03-01T10:00:00+08:00, or milliseconds since the epoch. Set this or"
                  + " Snapshot ID.")
          .build();

  static final PropertyDescriptor TIME_ZONE =
      property("time-zone", "Time Zone", PropertyValues.TIME_ZONE)
          .description(
              "The time zone, such as Asia/Shanghai or +08:00, of times without an offset in"
                  + " Filter and As of Time. If not set, NiFi's own time zone is used.")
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
          MAX_SNAPSHOT_AGE,
          MIN_SNAPSHOTS,
          BRANCH,
          COMPACT_FILES,
          FILTER,
          TARGET_FILE_SIZE,
          MIN_INPUT_FILES,
          REWRITE_THREADS,
          ORPHAN_MIN_AGE,
          SNAPSHOT_ID,
          AS_OF_TIME,
          TIME_ZONE);

  private MaintenanceProperties() {}

  private static PropertyDescriptor.Builder forCompaction(
      String name, String displayName, Validator validator) {
    return property(name, displayName, validator)
        .dependsOn(OPERATION, ROUTINE.name(), COMPACT.name());
  }

  private static PropertyDescriptor.Builder forExpiry(
      String name, String displayName, Validator validator) {
    return property(name, displayName, validator)
        .dependsOn(OPERATION, ROUTINE.name(), EXPIRE_SNAPSHOTS.name());
  }

  private static PropertyDescriptor.Builder forRollback(
      String name, String displayName, Validator validator) {
    return expression(name, displayName, validator).dependsOn(OPERATION, ROLLBACK.name());
  }
}
