package io.icefloe.nifi.processors.scan;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.AbstractScanProcessor;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.ProcessorState;
import io.icefloe.nifi.processors.support.PropertyValues;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.scan.plan.BoundScan;
import io.icefloe.nifi.scan.plan.ScanMode;
import io.icefloe.nifi.scan.plan.ScanPlan;
import io.icefloe.nifi.scan.plan.ScanRequest;
import io.icefloe.nifi.scan.state.ScanCheckpoint;
import io.icefloe.nifi.scan.state.ScanState;
import java.util.BitSet;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;

/**
 * One trigger's work on one table: resumes the unfinished scan or begins a new one, and releases
 * its splits.
 *
 * <p>A scan is stored before its first split is released, and each split after it is. So a crash
 * can repeat a split, with the same identifier, index and rows, but never skips one.
 */
public final class ScanTrigger {
  /** How long a node must be silent before another takes over its scan of a table's commits. */
  private static final long LEASE_MILLIS = TimeUnit.MINUTES.toMillis(10);

  private static final String IN_STATE = "a number in the processor's state";

  private final AbstractScanProcessor processor;
  private final ProcessContext context;
  private final @Nullable FlowFile input;
  private final Map<String, String> attributes;
  private final boolean full;
  private final String settings;
  private final ScanStateStore stored;
  private final ScanState bookmark;
  private final ScanRequest request;
  private final Table table;
  private @Nullable String lastScanId;

  public ScanTrigger(
      AbstractScanProcessor processor, ProcessContext context, @Nullable FlowFile input) {
    this.processor = processor;
    this.context = context;
    this.input = input;
    this.attributes = input == null ? ImmutableMap.of() : input.getAttributes();
    this.full = ScanSettings.mode(context) == ScanMode.FULL;
    this.settings = ScanSettings.digest(context);
    ProcessorState state = processor.state(context);
    if (full) {
      stored =
          input == null
              ? ScanStateStore.ofSource(state)
              : ScanStateStore.ofTrigger(state, input.getAttribute("uuid"));
      ScanCheckpoint unfinished = stored.bookmark.scan;
      request =
          unfinished != null && unfinished.hasSettings(settings)
              ? unfinished.request(() -> ScanSettings.request(context, attributes))
              : ScanSettings.request(context, attributes);
      table = TableAddress.catalog(context).loadTable(request.identifier());
    } else {
      request = ScanSettings.request(context, attributes);
      Map<String, String> positions = ScanStateStore.positions(state);
      table = TableAddress.catalog(context).loadTable(request.identifier());
      stored = ScanStateStore.ofTable(state, positions, table, request);
    }
    this.bookmark = stored.bookmark;
  }

  /** Returns whether the scan is complete, and not cut short by a stop or by back pressure. */
  public boolean run(ProcessSessionFactory sessions, ProcessSession session) {
    claim();
    while (true) {
      ScanRun run = resume();
      BoundScan scan;
      if (run == null) {
        ScanPlan plan = plan();
        scan = plan.scan();
        run = plan.splits().isEmpty() ? null : begin(plan, session);
      } else {
        scan = run.plan.scan();
      }
      if (run != null && !release(run, sessions)) {
        return false;
      }
      if (!full) {
        advance(scan);
      }
      if (!scan.isPartial()) {
        return true;
      }
    }
  }

  /** The last scan that this trigger completed, or null if it found nothing new. */
  @Nullable
  public String scanId() {
    return lastScanId;
  }

  /** Whether a full scan has begun, and holds the processor to its snapshot until it ends. */
  public boolean isPinned() {
    return full && bookmark.scan != null;
  }

  /** Call once the incoming FlowFile has left, as it would start all over without its bookmark. */
  public void forgetScan() {
    if (full) {
      stored.delete();
    }
  }

  private void claim() {
    String node = null;
    if (!full && input != null && processor.isClustered()) {
      node = ScanStateStore.node(processor.state(context));
      if (bookmark.scan != null
          && bookmark.node != null
          && !bookmark.node.equals(node)
          && System.currentTimeMillis() - bookmark.updatedMillis < LEASE_MILLIS) {
        throw Fault.temporary("another node is reading its commits.");
      }
    }
    bookmark.node = node;
  }

  private @Nullable ScanRun resume() {
    ScanCheckpoint checkpoint = bookmark.scan;
    // A FlowFile that bears the scan's id has left through 'original' and come round again.
    if (checkpoint == null
        || (full && checkpoint.id().equals(attributes.get(Attributes.SCAN_ID)))) {
      return null;
    }
    ScanRun run = processor.idle.resume(checkpoint.id());
    if (run != null) {
      return run;
    }
    if (!checkpoint.hasSettings(settings)) {
      return abandon(checkpoint, "the processor's settings have changed");
    }
    ScanPlan plan =
        checkpoint.replan(
            table, request, PropertyValues.bindings(context, attributes), processor.pace());
    if (plan == null) {
      return abandon(checkpoint, "its snapshot is gone, or no longer gives the same splits");
    }
    return new ScanRun(checkpoint.id(), plan, processor.emitter(context, plan, checkpoint.id()));
  }

  private @Nullable ScanRun abandon(ScanCheckpoint checkpoint, String reason) {
    processor.idle.saved(checkpoint.id());
    if (!checkpoint.released().isEmpty()) {
      processor
          .log()
          .warn(
              "{}: scan {} cannot be finished, because {}. A new scan takes its place under another"
                  + " fragment.identifier, and repeats the rows of its {} released splits.",
              request.label(),
              checkpoint.id(),
              reason,
              checkpoint.released().cardinality());
    }
    return null;
  }

  private ScanPlan plan() {
    // The request of an abandoned scan has stale values, and may even name another table.
    ScanRequest fresh = bookmark.scan == null ? request : ScanSettings.request(context, attributes);
    Table current =
        fresh.tableKey().equals(request.tableKey())
            ? table
            : TableAddress.catalog(context).loadTable(fresh.identifier());
    BoundScan scan =
        BoundScan.begin(
            current, fresh, PropertyValues.bindings(context, attributes), bookmark.position);
    ScanPlan plan = ScanPlan.of(scan, processor.pace());
    if (!plan.skipped().isEmpty()) {
      processor
          .log()
          .warn(
              "{}: skipped {} snapshots that updated or deleted rows, with the rows that they added:"
                  + " {}. To receive them, set Scan Mode to Changelog.",
              fresh.label(),
              plan.skipped().size(),
              StringUtils.abbreviate(StringUtils.join(plan.skipped(), ", "), 500));
    }
    return plan;
  }

  private ScanRun begin(ScanPlan plan, ProcessSession session) {
    if (request.mode == ScanMode.CHANGELOG) {
      number(plan.scan());
    }
    ScanCheckpoint checkpoint = ScanCheckpoint.begin(plan, settings);
    bookmark.scan = checkpoint;
    bookmark.table = plan.scan().request().tableKey();
    ScanRun run =
        new ScanRun(checkpoint.id(), plan, processor.emitter(context, plan, checkpoint.id()));
    run.emitter.begin();
    session.adjustCounter("Splits Planned", plan.splits().size(), true);
    return run;
  }

  /** Until this scan is complete, the next one can only be one that takes its place. */
  private void number(BoundScan scan) {
    ScanNumber number =
        bookmark.nextNumber == null
            ? ScanNumber.first(processor.getIdentifier(), request.tableKey(), request.ref)
            : ScanNumber.parse(bookmark.nextNumber, IN_STATE);
    scan.setNumber(number.toString());
    bookmark.nextNumber = number.replacement().toString();
  }

  private boolean release(ScanRun run, ProcessSessionFactory sessions) {
    boolean paused = false;
    try {
      record(run, new BitSet());
      paused =
          !new SplitRelease(context, sessions, this::mayGoOn)
              .run(
                  run,
                  new ScanAttributes(input, run.plan.scan(), run.id),
                  requireNonNull(bookmark.scan).released(),
                  released -> record(run, released));
    } finally {
      if (paused && mayGoOn()) {
        processor.idle.pause(run);
      } else {
        run.close();
      }
    }
    lastScanId = run.id;
    return !paused;
  }

  /** A split must not be released while it cannot be recorded, or it would be released again. */
  private boolean mayGoOn() {
    return processor.mayRun(input) && !(stored.isInCluster() && processor.isDisconnected(context));
  }

  private void record(ScanRun run, BitSet released) {
    BitSet unsaved = processor.idle.unsaved(run.id);
    unsaved.or(released);
    requireNonNull(bookmark.scan).addReleased(unsaved);
    try {
      stored.save();
      unsaved.clear();
    } finally {
      if (unsaved.isEmpty()) {
        processor.idle.saved(run.id);
      }
    }
  }

  /** Writes nothing when nothing has changed, since a quiet table is polled all day. */
  private void advance(BoundScan scan) {
    String number = scan.number();
    if (number != null) {
      bookmark.nextNumber = ScanNumber.parse(number, IN_STATE).successor().toString();
    }
    if (bookmark.scan != null
        || !scan.end().equals(bookmark.position)
        || !bookmark.table.equals(request.tableKey())) {
      bookmark.scan = null;
      bookmark.position = scan.end();
      bookmark.table = request.tableKey();
      stored.save();
    }
  }
}
