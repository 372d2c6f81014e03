package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.COMPACT;
import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.EXPIRE_SNAPSHOTS;
import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.REMOVE_ORPHANS;
import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.ROLLBACK;
import static io.icefloe.nifi.processors.maintain.MaintenanceOperation.ROUTINE;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.AS_OF_TIME;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.DRY_RUN;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.FILTER;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.MAX_SNAPSHOT_AGE;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.MIN_INPUT_FILES;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.MIN_SNAPSHOTS;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.OPERATION;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.ORPHAN_MIN_AGE;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.REWRITE_THREADS;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.SNAPSHOT_ID;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.TARGET_FILE_SIZE;
import static io.icefloe.nifi.processors.maintain.MaintenanceProperties.TIME_ZONE;
import static io.icefloe.nifi.processors.support.Descriptors.invalid;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.filter.syntax.TimeText;
import io.icefloe.nifi.maintain.Maintenance;
import io.icefloe.nifi.maintain.clean.OrphanCleaner;
import io.icefloe.nifi.maintain.compact.CompactFiles;
import io.icefloe.nifi.maintain.compact.CompactionOptions;
import io.icefloe.nifi.processors.support.Numerals;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.scan.plan.TableVersion;
import io.icefloe.nifi.table.Branch;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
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

/** Works out from {@link MaintenanceProperties} what a run is to do. */
public final class MaintenanceSettings {
  private final PropertyContext context;

  public MaintenanceSettings(PropertyContext context) {
    this.context = context;
  }

  public MaintenanceOperation operation() {
    return PropertyValues.choice(context, OPERATION, MaintenanceOperation.class);
  }

  public boolean isDryRun() {
    return context.getProperty(DRY_RUN).asBoolean();
  }

  /** What is wrong with the properties taken together. */
  public List<ValidationResult> problems() {
    if (operation() == ROLLBACK
        && context.getProperty(SNAPSHOT_ID).isSet() == context.getProperty(AS_OF_TIME).isSet()) {
      return ImmutableList.of(
          invalid(
              OPERATION.getDisplayName(),
              "a rollback needs either Snapshot ID or As of Time, and not both."));
    }
    if (operation() == REMOVE_ORPHANS && !isDryRun()) {
      try {
        OrphanCleaner.checkAge(orphanAge());
      } catch (Fault fault) {
        return ImmutableList.of(
            invalid(ORPHAN_MIN_AGE.getDisplayName(), String.valueOf(fault.getMessage())));
      }
    }
    return ImmutableList.of();
  }

  /** Throws if the operation cannot run, on any table. */
  public void requireRunnable(boolean triggered) {
    if (operation() == ROLLBACK && !triggered) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "a rollback needs an incoming FlowFile, or it would keep undoing every new"
              + " commit. Connect a processor such as GenerateFlowFile to this one, and run"
              + " that once.");
    }
  }

  /** The table as the operation is to see it, which is the Target Branch where that applies. */
  public Table target(Table table, Map<String, String> attributes) {
    switch (operation()) {
      case ROUTINE:
      case COMPACT:
      case REWRITE_MANIFESTS:
        return Branch.view(table, TableAddress.branch(context, attributes));
      default:
        return table;
    }
  }

  /** The steps to run. Only the properties of the chosen operation are read. */
  public Consumer<Maintenance> job(
      Map<String, String> attributes, Function<String, String> bindings) {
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
    String filter = PropertyValues.optional(context, FILTER, attributes);
    String size = PropertyValues.optional(context, TARGET_FILE_SIZE, attributes);
    ZoneId zone = PropertyValues.zone(context, TIME_ZONE);
    return new CompactionOptions(
        PropertyValues.choice(context, MaintenanceProperties.COMPACT_FILES, CompactFiles.class),
        schema -> filter == null ? RowFilter.ALL : RowFilter.parse(filter, schema, bindings, zone),
        size == null ? null : Numerals.bytes(size),
        context.getProperty(MIN_INPUT_FILES).asInteger(),
        context.getProperty(REWRITE_THREADS).asInteger());
  }

  private Function<Table, TableVersion> rollbackTarget(Map<String, String> attributes) {
    String id = PropertyValues.optional(context, SNAPSHOT_ID, attributes);
    if (id != null) {
      return table -> TableVersion.ofId(table, Numerals.snapshotId(id));
    }
    String time = PropertyValues.required(context, AS_OF_TIME, attributes);
    long millis = TimeText.epochMillis(time, PropertyValues.zone(context, TIME_ZONE));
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
}
