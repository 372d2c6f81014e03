package io.icefloe.nifi.processors;

import static io.icefloe.nifi.processors.MaintenanceOperation.COMPACT;
import static io.icefloe.nifi.processors.MaintenanceOperation.EXPIRE_SNAPSHOTS;
import static io.icefloe.nifi.processors.MaintenanceOperation.REMOVE_ORPHANS;
import static io.icefloe.nifi.processors.MaintenanceOperation.ROLLBACK;
import static io.icefloe.nifi.processors.MaintenanceOperation.ROUTINE;
import static org.apache.nifi.expression.ExpressionLanguageScope.FLOWFILE_ATTRIBUTES;
import static org.apache.nifi.processor.util.StandardValidators.POSITIVE_INTEGER_VALIDATOR;
import static org.apache.nifi.processor.util.StandardValidators.TIME_PERIOD_VALIDATOR;

import com.google.common.collect.ImmutableList;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.maintain.Maintenance;
import io.icefloe.nifi.maintain.clean.Orphans;
import io.icefloe.nifi.maintain.compact.CompactionOptions;
import io.icefloe.nifi.scan.history.TableVersion;
import java.time.Duration;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.context.PropertyContext;
import org.apache.nifi.processor.DataUnit;
import org.apache.nifi.processor.util.StandardValidators;

/** MaintainIceberg's properties, and the job that they describe. */
final class MaintenanceSettings {
  private static final int MOST_THREADS = 64;

  static final PropertyDescriptor OPERATION =
      property("operation", "Operation")
          .description("What to do to the table.")
          .allowableValues(MaintenanceOperation.class)
          .defaultValue(ROUTINE.name())
          .required(true)
          .build();

  static final PropertyDescriptor DRY_RUN =
      property("dry-run", "Dry Run")
          .description("Only reports what the operation would do, and changes nothing.")
          .allowableValues("true", "false")
          .defaultValue("false")
          .required(true)
          .build();

  static final PropertyDescriptor FILTER =
      forCompaction("filter", "Filter")
          .description(
              "A SQL condition, such as day >= '2024-03-01'. Only files that may hold a matching row"
                  + " are compacted, and all their rows are kept. :name stands for the value of that"
                  + " dynamic property, or else attribute. Unset: the whole table.")
          .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
          .addValidator(Settings.validator(RowFilter::checkSyntax))
          .build();

  static final PropertyDescriptor TARGET_FILE_SIZE =
      forCompaction("target-file-size", "Target File Size")
          .description(
              "The size to pack files to, such as 256 MB. Unset: the table's"
                  + " write.target-file-size-bytes, or 512 MB.")
          .addValidator(Settings.validator(MaintenanceSettings::parseSize))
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

  static final PropertyDescriptor MAX_SNAPSHOT_AGE =
      forExpiry("max-snapshot-age", "Max Snapshot Age")
          .description(
              "Older snapshots expire. Keep it above the longest scan, and the longest time for which"
                  + " an incremental scan or PutIceberg may be down. Unset: the table's"
                  + " history.expire.max-snapshot-age-ms, or 5 days.")
          .addValidator(TIME_PERIOD_VALIDATOR)
          .build();

  static final PropertyDescriptor MIN_SNAPSHOTS =
      forExpiry("min-snapshots", "Min Snapshots")
          .description(
              "How many of the latest snapshots stay, however old. Unset: the table's"
                  + " history.expire.min-snapshots-to-keep, or 1.")
          .addValidator(POSITIVE_INTEGER_VALIDATOR)
          .build();

  static final PropertyDescriptor ORPHAN_MIN_AGE =
      property("orphan-min-age", "Orphan Min Age")
          .description(
              "Younger files stay, as a write in progress may yet commit them. At least 1 day,"
                  + " except in a dry run.")
          .addValidator(TIME_PERIOD_VALIDATOR)
          .defaultValue("3 days")
          .required(true)
          .dependsOn(OPERATION, REMOVE_ORPHANS.name())
          .build();

  static final PropertyDescriptor SNAPSHOT_ID =
      forRollback("snapshot-id", "Snapshot ID")
          .description("The snapshot to return to. Set this or As of Time.")
          .addValidator(Settings.validator(MaintenanceSettings::parseSnapshotId))
          .build();

  static final PropertyDescriptor AS_OF_TIME =
      forRollback("as-of-time", "As of Time")
          .description(
              "Returns to the snapshot that was current at this time: ISO-8601, or milliseconds since"
                  + " the epoch. Set this or Snapshot ID.")
          .addValidator(Settings.validator(text -> TableVersion.parseTime(text, ZoneOffset.UTC)))
          .build();

  static final PropertyDescriptor TIME_ZONE =
      property("time-zone", "Time Zone")
          .description(
              "The zone of times without an offset in Filter and As of Time. Unset: the JVM's.")
          .addValidator(Settings.TIME_ZONE)
          .dependsOn(OPERATION, ROUTINE.name(), COMPACT.name(), ROLLBACK.name())
          .build();

  static final ImmutableList<PropertyDescriptor> PROPERTIES =
      ImmutableList.of(
          TableAddress.CATALOG,
          TableAddress.NAMESPACE,
          TableAddress.TABLE,
          OPERATION,
          DRY_RUN,
          RunInterval.PROPERTY,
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

  private final PropertyContext context;

  MaintenanceSettings(PropertyContext context) {
    this.context = context;
  }

  MaintenanceOperation operation() {
    return Settings.choice(context, OPERATION, MaintenanceOperation.class);
  }

  boolean isDryRun() {
    return context.getProperty(DRY_RUN).asBoolean();
  }

  /** What is wrong with the properties taken together. */
  List<ValidationResult> problems() {
    if (operation() == ROLLBACK
        && context.getProperty(SNAPSHOT_ID).isSet() == context.getProperty(AS_OF_TIME).isSet()) {
      return invalid(OPERATION, "a rollback needs either Snapshot ID or As of Time, and not both.");
    }
    if (operation() == REMOVE_ORPHANS && !isDryRun()) {
      try {
        Orphans.checkAge(orphanAge());
      } catch (Fault fault) {
        return invalid(ORPHAN_MIN_AGE, String.valueOf(fault.getMessage()));
      }
    }
    return ImmutableList.of();
  }

  /** The steps to run. Only the properties of the chosen operation are read. */
  Consumer<Maintenance> job(Map<String, String> attributes, Function<String, String> bindings) {
    switch (operation()) {
      case ROUTINE:
        return run ->
            run.routine(compaction(attributes, bindings), period(MAX_SNAPSHOT_AGE), minSnapshots());
      case COMPACT:
        return run -> run.compact(compaction(attributes, bindings));
      case REWRITE_MANIFESTS:
        return Maintenance::rewriteManifests;
      case EXPIRE_SNAPSHOTS:
        return run -> run.expireSnapshots(period(MAX_SNAPSHOT_AGE), minSnapshots());
      case REMOVE_ORPHANS:
        return run -> run.removeOrphans(orphanAge());
      case ROLLBACK:
        return run -> run.rollBack(rollbackTarget(attributes));
      default:
        throw new AssertionError(operation());
    }
  }

  private CompactionOptions compaction(
      Map<String, String> attributes, Function<String, String> bindings) {
    String filter = Settings.optional(context, FILTER, attributes);
    String size = Settings.optional(context, TARGET_FILE_SIZE, attributes);
    ZoneId zone = Settings.zone(context, TIME_ZONE);
    return new CompactionOptions(
        schema -> filter == null ? RowFilter.ALL : RowFilter.parse(filter, schema, bindings, zone),
        size == null ? null : parseSize(size),
        context.getProperty(MIN_INPUT_FILES).asInteger(),
        context.getProperty(REWRITE_THREADS).asInteger());
  }

  private Function<Table, TableVersion> rollbackTarget(Map<String, String> attributes) {
    String id = Settings.optional(context, SNAPSHOT_ID, attributes);
    if (id != null) {
      return table -> TableVersion.ofId(table, parseSnapshotId(id));
    }
    String time = Settings.required(context, AS_OF_TIME, attributes);
    long millis = TableVersion.parseTime(time, Settings.zone(context, TIME_ZONE));
    return table -> TableVersion.asOf(table, millis);
  }

  private @Nullable Integer minSnapshots() {
    return context.getProperty(MIN_SNAPSHOTS).asInteger();
  }

  private Duration orphanAge() {
    return Objects.requireNonNull(period(ORPHAN_MIN_AGE));
  }

  private @Nullable Duration period(PropertyDescriptor property) {
    Long millis = context.getProperty(property).asTimePeriod(TimeUnit.MILLISECONDS);
    return millis == null ? null : Duration.ofMillis(millis);
  }

  private static long parseSize(String text) {
    String size = text.trim().toUpperCase(Locale.ROOT);
    Long bytes = Longs.tryParse(size);
    if (bytes == null && DataUnit.DATA_SIZE_PATTERN.matcher(size).matches()) {
      bytes = DataUnit.parseDataSize(size, DataUnit.B).longValue();
    }
    if (bytes == null || bytes <= 0) {
      throw Fault.permanent("\"" + text + "\" is not a size. Write it like 256 MB, or in bytes.");
    }
    return bytes;
  }

  private static long parseSnapshotId(String text) {
    Long id = Longs.tryParse(text.trim());
    if (id == null) {
      throw Fault.permanent(
          "\"" + text + "\" is not a snapshot id. Take one from the table's $history.");
    }
    return id;
  }

  private static List<ValidationResult> invalid(PropertyDescriptor property, String why) {
    return ImmutableList.of(
        new ValidationResult.Builder()
            .subject(property.getDisplayName())
            .valid(false)
            .explanation(why)
            .build());
  }

  private static PropertyDescriptor.Builder property(String name, String displayName) {
    return new PropertyDescriptor.Builder().name(name).displayName(displayName);
  }

  private static PropertyDescriptor.Builder forCompaction(String name, String displayName) {
    return property(name, displayName).dependsOn(OPERATION, ROUTINE.name(), COMPACT.name());
  }

  private static PropertyDescriptor.Builder forExpiry(String name, String displayName) {
    return property(name, displayName)
        .dependsOn(OPERATION, ROUTINE.name(), EXPIRE_SNAPSHOTS.name());
  }

  private static PropertyDescriptor.Builder forRollback(String name, String displayName) {
    return property(name, displayName)
        .expressionLanguageSupported(FLOWFILE_ATTRIBUTES)
        .dependsOn(OPERATION, ROLLBACK.name());
  }
}
