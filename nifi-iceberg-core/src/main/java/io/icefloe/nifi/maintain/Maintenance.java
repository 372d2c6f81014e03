package io.icefloe.nifi.maintain;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.io.Storage;
import io.icefloe.nifi.maintain.clean.Erasure;
import io.icefloe.nifi.maintain.clean.MetadataCleaner;
import io.icefloe.nifi.maintain.clean.OrphanCleaner;
import io.icefloe.nifi.maintain.clean.ReachableFiles;
import io.icefloe.nifi.maintain.clean.SnapshotExpiry;
import io.icefloe.nifi.maintain.compact.Compaction;
import io.icefloe.nifi.maintain.compact.CompactionOptions;
import io.icefloe.nifi.scan.plan.TableVersion;
import io.icefloe.nifi.table.BinaryPartitions;
import io.icefloe.nifi.table.Branch;
import io.icefloe.nifi.table.FrozenTable;
import java.time.Duration;
import java.util.concurrent.CancellationException;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/**
 * One run of maintenance on one table, and its report. A step can end at any point, by a fault or a
 * stop, and leave every retained snapshot readable; running it again is always safe.
 */
public final class Maintenance {
  private static final int REPORT_VERSION = 1;

  /** Routine maintenance commits no snapshot just to save fewer manifests than this. */
  private static final int ROUTINE_MANIFEST_SAVING = 10;

  /** What is compacted and counted, which may be a {@link Branch}. */
  private final Table table;

  /** Snapshots and files belong to the whole table, so they are never removed through a branch. */
  private final Table whole;

  private final boolean dryRun;
  private final BooleanSupplier stopped;
  private final ObjectNode steps = JsonNodeFactory.instance.objectNode();

  /** Why the current snapshot cannot be read, which only a rollback can get past. */
  private @Nullable RuntimeException damage;

  /** The erasure that the run had a part in, if any. */
  private @Nullable Erasure erasure;

  private boolean reportsErasure = true;

  /** Once {@code stopped} is true, the run soon ends with a {@link CancellationException}. */
  public Maintenance(Table table, boolean dryRun, BooleanSupplier stopped) {
    this.table = table;
    this.whole = Branch.wholeTable(table);
    this.dryRun = dryRun;
    this.stopped = stopped;
  }

  /**
   * Runs the steps that {@code job} calls. Returns a report of them, and of the table before and
   * after.
   */
  public ObjectNode run(Consumer<Maintenance> job) {
    Table start = FrozenTable.latest(table);
    try {
      TableStats stats = new TableStats();
      ObjectNode report =
          JsonNodeFactory.instance
              .objectNode()
              .put("version", REPORT_VERSION)
              .put("dryRun", dryRun);
      if (!Branch.isMain(table)) {
        report.put("branch", Branch.nameOf(table));
      }
      ObjectNode before = takeFirst(stats, start);
      report.set("before", before);
      job.accept(this);
      report.set("after", dryRun ? before : stats.take(FrozenTable.latest(table)));
      report.set("steps", steps);
      if (erasure != null) {
        // This comes last, since a metadata file that is written again is too young to be deleted.
        erasure.clearOldSummaries();
        if (reportsErasure) {
          report.set("erasure", erasure.report());
        }
      }
      return report;
    } catch (CommitStateUnknownException e) {
      throw Fault.temporary(
          "it is unknown whether a commit went through, so nothing was deleted. The next"
              + " attempt checks the table, and continues from there.",
          e);
    } catch (RuntimeException e) {
      if (Storage.isMissing(e) && hasLostSnapshots(start)) {
        throw Fault.temporary(
            "snapshots were expired while they were being read, so the run starts again.", e);
      }
      throw e;
    }
  }

  /** Compacts, merges manifests and expires, each where the table allows it and it pays. */
  public void routine(
      CompactionOptions options, @Nullable Duration maxAge, @Nullable Integer minSnapshots) {
    String obstacle = obstacleToRewriting();
    if (obstacle == null) {
      compact(options);
      mergeManifests(ROUTINE_MANIFEST_SAVING);
    } else {
      steps.putObject("compact").put("skipped", obstacle);
      steps.putObject("rewriteManifests").put("skipped", obstacle);
    }
    if (ReachableFiles.mayDelete(table)) {
      expireSnapshots(maxAge, minSnapshots);
      removeOldMetadata();
      // The report on an erasure can take a listing of the table, too much for an idle routine run.
      reportsErasure =
          options.files.erases() || steps.at("/expireSnapshots/snapshotsExpired").asInt() > 0;
    } else {
      steps
          .putObject("expireSnapshots")
          .put(
              "skipped",
              "the table property gc.enabled is not true, which forbids deleting the table's"
                  + " files.");
    }
  }

  public void compact(CompactionOptions options) {
    Compaction compaction = new Compaction(table, options, this::checkCancelled);
    step("compact", dryRun ? compaction::preview : compaction::run);
    if (options.files.erases() && !dryRun) {
      erasure = Erasure.find(whole, this::checkCancelled);
    }
  }

  public void rewriteManifests() {
    mergeManifests(1);
  }

  public void expireSnapshots(@Nullable Duration maxAge, @Nullable Integer minSnapshots) {
    SnapshotExpiry expiry = new SnapshotExpiry(whole, maxAge, minSnapshots);
    step("expireSnapshots", dryRun ? expiry::preview : () -> expireAndErase(expiry));
  }

  public void removeOrphans(Duration minAge) {
    OrphanCleaner orphans = new OrphanCleaner(whole, minAge, this::checkCancelled);
    step("removeOrphans", dryRun ? orphans::preview : orphans::run);
  }

  public void rollBack(Function<Table, TableVersion> target) {
    Rollback rollback = new Rollback(whole, target);
    damage = null;
    step("rollback", dryRun ? rollback::preview : rollback::run);
  }

  private ObjectNode takeFirst(TableStats stats, Table start) {
    try {
      return stats.take(start);
    } catch (RuntimeException e) {
      Fault fault = Fault.of(e);
      if (fault.isTemporary()) {
        throw e;
      }
      damage = e;
      return TableStats.snapshots(start).put("unreadable", fault.getMessage());
    }
  }

  private ObjectNode expireAndErase(SnapshotExpiry expiry) {
    erasure = Erasure.find(whole, this::checkCancelled);
    if (erasure != null) {
      erasure.beforeExpiry();
    }
    return expiry.run();
  }

  private void removeOldMetadata() {
    if (MetadataCleaner.tableKeepsOldFiles(table)) {
      steps
          .putObject("removeOldMetadata")
          .put(
              "skipped",
              "the table property "
                  + TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED
                  + " is false.");
      return;
    }
    MetadataCleaner old = new MetadataCleaner(whole, this::checkCancelled);
    step("removeOldMetadata", dryRun ? old::preview : old::run);
  }

  private void mergeManifests(int leastSaving) {
    ManifestMerge merge = new ManifestMerge(table, leastSaving);
    step("rewriteManifests", dryRun ? merge::preview : merge::run);
  }

  private void step(String name, Supplier<ObjectNode> work) {
    checkCancelled();
    if (damage != null) {
      throw damage;
    }
    steps.set(name, work.get());
  }

  private void checkCancelled() {
    if (stopped.getAsBoolean()) {
      throw new CancellationException("The processor was stopped");
    }
  }

  private @Nullable String obstacleToRewriting() {
    try {
      BinaryPartitions.checkRewritable(table);
      return null;
    } catch (Fault refusal) {
      return refusal.getMessage();
    }
  }

  /** Whether a snapshot that this run may have read has been expired since it began. */
  private boolean hasLostSnapshots(Table start) {
    Table now = FrozenTable.latest(table);
    return Iterables.any(
        start.snapshots(), snapshot -> now.snapshot(snapshot.snapshotId()) == null);
  }
}
