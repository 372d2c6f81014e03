package io.icefloe.nifi.processors.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.ProcessorState;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanMode;
import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.scan.plan.ScanSnapshot;
import io.icefloe.nifi.scan.state.ScanCheckpoint;
import io.icefloe.nifi.scan.state.ScanState;
import java.util.BitSet;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;

/**
 * The table and the stored state that one call of onTrigger works on. Its methods are the stages
 * that change that state, in the order in which the processor calls them.
 *
 * <p>A split is released when its FlowFiles are committed to the outgoing queue. A scan is stored
 * before its first split is released, and each split is recorded after it is released. A crash can
 * therefore repeat a split, with the same identifier, index and rows, but never skips one.
 */
public final class ScanRun {
  /** How long a node must have stored nothing before another node takes over its scan. */
  private static final long LEASE_MILLIS = TimeUnit.MINUTES.toMillis(10);

  private static final String IN_STATE = "a number in the processor's state";

  private final ProcessContext context;
  private final Map<String, String> attributes;
  private final ProcessorState processorState;
  private final IdleScans idle;
  private final ComponentLog log;
  private final boolean full;
  private final String settingsDigest;
  private final ScanStateStore store;
  private final ScanState state;
  private final ScanRequest request;
  private final Table table;
  private @Nullable String lastScanId;

  /** Evaluates the properties for {@code input}, reads the stored state, and loads the table. */
  public ScanRun(
      ProcessContext context,
      @Nullable FlowFile input,
      ProcessorState processorState,
      IdleScans idle,
      ComponentLog log) {
    this.context = context;
    this.attributes = input == null ? ImmutableMap.of() : input.getAttributes();
    this.processorState = processorState;
    this.idle = idle;
    this.log = log;
    this.full = ScanSettings.mode(context) == ScanMode.FULL;
    this.settingsDigest = ScanSettings.digest(context);
    if (full) {
      store =
          input == null
              ? ScanStateStore.ofSource(processorState)
              : ScanStateStore.ofFlowFile(processorState, input.getAttribute("uuid"));
      ScanCheckpoint unfinished = store.value.scan;
      ScanRequest stored =
          unfinished != null && unfinished.hasSettings(settingsDigest)
              ? unfinished.request()
              : null;
      request = stored != null ? stored : ScanSettings.request(context, attributes);
      table = TableAddress.catalog(context).loadTable(request.identifier());
    } else {
      request = ScanSettings.request(context, attributes);
      Map<String, String> positions = ScanStateStore.positions(processorState);
      table = TableAddress.catalog(context).loadTable(request.identifier());
      store = ScanStateStore.ofTable(processorState, positions, table, request);
    }
    this.state = store.value;
  }

  /**
   * Marks an incremental or changelog scan as this node's, or throws if another node is running it.
   * All nodes share the table's position, so two of them would read the same commits.
   *
   * @param onAnyNode whether other nodes can be triggered too, and not just the primary node
   */
  public void claim(boolean onAnyNode) {
    String node = !full && onAnyNode ? ScanStateStore.node(processorState) : null;
    if (node != null
        && state.scan != null
        && state.node != null
        && !state.node.equals(node)
        && System.currentTimeMillis() - state.updatedMillis < LEASE_MILLIS) {
      throw Fault.temporary("another node is reading the table's changes.");
    }
    state.node = node;
  }

  /** The id of the stored scan that this trigger should finish, or null if there is none. */
  public @Nullable String unfinishedScanId() {
    String id = state.scan == null ? null : state.scan.id();
    // A FlowFile that bears the scan's id has left through 'original', so that scan is complete.
    return full && Objects.equals(id, attributes.get(Attributes.SCAN_ID)) ? null : id;
  }

  /** Plans the unfinished scan again. Returns null if it cannot be finished and is abandoned. */
  public @Nullable ScanPlan replan(RateLimiter limiter) {
    ScanCheckpoint checkpoint = requireNonNull(state.scan);
    if (!checkpoint.hasSettings(settingsDigest)) {
      abandon(checkpoint, "the processor's settings have changed");
      return null;
    }
    ScanPlan plan =
        checkpoint.replan(table, request, PropertyValues.bindings(context, attributes), limiter);
    if (plan == null) {
      abandon(checkpoint, "its snapshot is gone, or no longer gives the same splits");
    }
    return plan;
  }

  private void abandon(ScanCheckpoint checkpoint, String reason) {
    idle.forgetUnsaved(checkpoint.id());
    if (!checkpoint.released().isEmpty()) {
      log.warn(
          "{}: scan {} cannot be finished, because {}. A new scan takes its place under"
              + " another fragment.identifier, and repeats the rows of the {} splits that were already sent on.",
          request.label(),
          checkpoint.id(),
          reason,
          checkpoint.released().cardinality());
    }
  }

  /** Plans a new scan of the table as it was loaded, from the stored position if there is one. */
  public ScanPlan plan(RateLimiter limiter) {
    // The request of an abandoned scan has stale values, and may even name another table.
    ScanRequest fresh = state.scan == null ? request : ScanSettings.request(context, attributes);
    Table current =
        fresh.tableKey().equals(request.tableKey())
            ? table
            : TableAddress.catalog(context).loadTable(fresh.identifier());
    BoundScan scan =
        BoundScan.begin(
            current, fresh, PropertyValues.bindings(context, attributes), state.position);
    ScanPlan plan = ScanPlan.of(scan, limiter);
    if (!plan.skipped().isEmpty()) {
      log.warn(
          "{}: skipped {} snapshots that updated or deleted rows, with the rows that they added:"
              + " {}. To receive them, set Scan Mode to Changelog.",
          fresh.label(),
          plan.skipped().size(),
          StringUtils.abbreviate(StringUtils.join(plan.skipped(), ", "), 500));
    }
    return plan;
  }

  /** Makes a new plan the unfinished scan, and returns the id that it is given. */
  public String begin(ScanPlan plan, String processorId) {
    if (request.mode == ScanMode.CHANGELOG) {
      ScanNumber number =
          state.nextNumber == null
              ? ScanNumber.first(processorId, request.tableKey(), request.ref)
              : ScanNumber.parse(state.nextNumber, IN_STATE);
      plan.scan().snapshot.number = number.toString();
      // If this scan is abandoned, the next takes a new number but starts from the same point.
      state.nextNumber = number.replacement().toString();
    }
    ScanCheckpoint checkpoint = ScanCheckpoint.begin(plan, settingsDigest);
    state.scan = checkpoint;
    state.table = plan.scan().request.tableKey();
    return checkpoint.id();
  }

  /** Stores the unfinished scan, and returns the indexes of the splits already released. */
  public BitSet startReleasing() {
    ScanCheckpoint checkpoint = requireNonNull(state.scan);
    lastScanId = checkpoint.id();
    recordReleased(new BitSet());
    return checkpoint.released();
  }

  /** Stores that splits are released. If that fails, they are kept in memory for the next call. */
  public void recordReleased(BitSet splits) {
    ScanCheckpoint checkpoint = requireNonNull(state.scan);
    BitSet unsaved = idle.unsaved(checkpoint.id());
    unsaved.or(splits);
    checkpoint.addReleased(unsaved);
    try {
      store.save();
      unsaved.clear();
    } finally {
      if (unsaved.isEmpty()) {
        idle.forgetUnsaved(checkpoint.id());
      }
    }
  }

  /** Moves the table's position past a complete scan. A full scan has no position to move. */
  public void advancePast(ScanSnapshot read) {
    if (full) {
      return;
    }
    if (read.number != null) {
      state.nextNumber = ScanNumber.parse(read.number, IN_STATE).successor().toString();
    }
    // A quiet table is polled all day, so the state is written only if it has changed.
    if (state.advance(request.tableKey(), read.snapshotId)) {
      store.save();
    }
  }

  /**
   * Removes a complete full scan from the state. Call this only once the incoming FlowFile has left
   * its queue: after a crash in between, that FlowFile would start the whole scan again.
   */
  public void forgetScan() {
    if (full) {
      store.delete();
    }
  }

  /** The id of the last scan that this trigger ran, or null if it found nothing new. */
  public @Nullable String scanId() {
    return lastScanId;
  }

  /** Whether a full scan has begun, so that later triggers read the same snapshot until it ends. */
  public boolean hasUnfinishedFullScan() {
    return full && state.scan != null;
  }

  public boolean usesClusterState() {
    return store.isInCluster();
  }
}
