package io.icefloe.nifi.processors;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.scan.IdleScans;
import io.icefloe.nifi.processors.scan.ScanAttributes;
import io.icefloe.nifi.processors.scan.ScanFaults;
import io.icefloe.nifi.processors.scan.ScanProperties;
import io.icefloe.nifi.processors.scan.ScanRun;
import io.icefloe.nifi.processors.scan.ScanSettings;
import io.icefloe.nifi.processors.scan.SplitEmitter;
import io.icefloe.nifi.processors.scan.SplitRelease;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Backoff;
import io.icefloe.nifi.processors.support.Counters;
import io.icefloe.nifi.processors.support.FaultRouter;
import io.icefloe.nifi.processors.support.IgnoredSettings;
import io.icefloe.nifi.processors.support.ProcessorState;
import io.icefloe.nifi.processors.support.RunInterval;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.processors.support.TableScheduler;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.plan.ScanMode;
import io.icefloe.nifi.scan.plan.ScanPlan;
import java.util.BitSet;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import javax.annotation.Nullable;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.AbstractSessionFactoryProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;

/**
 * The scan that ScanIceberg and ListIcebergSplits share. They differ only in the {@link
 * SplitEmitter} that turns a split into FlowFiles.
 *
 * <p>The FlowFile that triggers a scan is held in a session of its own, while each split is
 * committed in another. Splits therefore leave as they finish, and the trigger goes back to its
 * queue whenever the scan has to wait.
 */
public abstract class AbstractScanProcessor extends AbstractSessionFactoryProcessor
    implements VerifiableProcessor {
  public static final Relationship SUCCESS =
      new Relationship.Builder()
          .name("success")
          .description(
              "The FlowFiles that a scan (one read of the table) produces. Each is sent as"
                  + " soon as it is ready.")
          .build();
  static final Relationship ORIGINAL =
      new Relationship.Builder()
          .name("original")
          .description(
              "The FlowFile that triggered a scan, once the scan has sent all of its"
                  + " FlowFiles.")
          .autoTerminateDefault(true)
          .build();
  static final Relationship FAILURE =
      new Relationship.Builder()
          .name("failure")
          .description(
              "The FlowFile that triggered a scan which cannot go on until something is"
                  + " changed; iceberg.error says what. Send it in again to resume that scan.")
          .build();

  static final String STATE =
      "How far each unfinished scan has got and, when Scan Mode is Incremental or"
          + " Changelog, the last snapshot (table version) read from each table and branch."
          + " Clearing the state starts every table over from Start From.";

  private static final String PINNED =
      " The scan then goes on with the same snapshot; to begin a new one, clear the processor's state.";

  private final IdleScans idle = new IdleScans();
  private final Backoff backoff = new Backoff();
  private final RunInterval interval = new RunInterval();
  private final AtomicBoolean sourceBusy = new AtomicBoolean();
  private volatile TableScheduler scheduler = TableScheduler.shared(backoff);
  private volatile RateLimiter limiter = RateLimiter.UNLIMITED;

  AbstractScanProcessor() {}

  abstract SplitEmitter emitter(ProcessContext context, ScanPlan plan, String scanId);

  abstract RateLimiter newRateLimiter(ProcessContext context);

  @Override
  public Set<Relationship> getRelationships() {
    return ImmutableSet.of(SUCCESS, ORIGINAL, FAILURE);
  }

  @Override
  protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
    return ScanProperties.binding(name);
  }

  @Override
  protected Collection<ValidationResult> customValidate(ValidationContext context) {
    return ScanProperties.validate(context);
  }

  @OnScheduled
  public void start(ProcessContext context) {
    limiter = newRateLimiter(context);
    // Incremental and changelog scans of a table share one stored position, so only one task at a
    // time may scan that table.
    scheduler =
        ScanSettings.mode(context) == ScanMode.FULL
            ? TableScheduler.shared(backoff)
            : TableScheduler.exclusive(backoff);
    backoff.clear();
    interval.reset();
    IgnoredSettings.warn(IgnoredSettings.ofScan(context), getLogger());
  }

  @OnStopped
  public void stop() {
    idle.closeAll();
  }

  @Override
  public void onTrigger(ProcessContext context, ProcessSessionFactory sessions) {
    if (!context.getAvailableRelationships().contains(SUCCESS)) {
      return;
    }
    if (context.hasIncomingConnection() && context.hasNonLoopConnection()) {
      scanForInput(context, sessions);
    } else if (mayRun(null) && sourceBusy.compareAndSet(false, true)) {
      try {
        scanAsSource(context, sessions);
      } finally {
        sourceBusy.set(false);
      }
    } else {
      context.yield();
    }
  }

  /** Scans on the processor's own schedule, as it does when it has no incoming connection. */
  private void scanAsSource(ProcessContext context, ProcessSessionFactory sessions) {
    String label = TableAddress.label(context, ImmutableMap.of());
    boolean full = ScanSettings.mode(context) == ScanMode.FULL;
    if (backoff.isWaiting(label) || (full && !interval.isDue(context))) {
      context.yield();
      return;
    }
    ProcessSession session = sessions.createSession();
    ScanRun run = null;
    try {
      run = new ScanRun(context, null, state(context), idle, getLogger());
      if (scan(context, sessions, null, run)) {
        run.forgetScan();
        interval.ran();
        if (run.scanId() == null) {
          context.yield();
        }
      }
      backoff.succeeded(label);
    } catch (RuntimeException | Error e) {
      if (isScheduled()) {
        Fault fault = ScanFaults.of(e);
        if (!fault.isTemporary() && run != null && run.hasUnfinishedFullScan()) {
          fault = Fault.permanent(fault.code(), fault.getMessage() + PINNED, fault);
        }
        // There is no FlowFile to route to failure, so even a permanent fault needs a back-off, or
        // it would recur at once.
        backoff.failed(label);
        new FaultRouter(getLogger(), FAILURE, backoff).route(session, null, label, fault);
      }
    }
    session.commitAsync();
  }

  /** Scans for the next incoming FlowFile whose table is neither busy nor backing off. */
  private void scanForInput(ProcessContext context, ProcessSessionFactory sessions) {
    ProcessSession session = sessions.createSession();
    try (TableScheduler.Turn turn =
        scheduler.next(
            context, session, flowFile -> TableAddress.label(context, flowFile.getAttributes()))) {
      if (turn.flowFile == null) {
        session.commitAsync();
      } else {
        scanAndRoute(context, sessions, session, turn.flowFile);
      }
    } catch (Throwable thrown) {
      session.rollback();
      throw thrown;
    }
  }

  private void scanAndRoute(
      ProcessContext context,
      ProcessSessionFactory sessions,
      ProcessSession session,
      FlowFile input) {
    String label = TableAddress.label(context, input.getAttributes());
    ScanRun run;
    try {
      run = new ScanRun(context, input, state(context), idle, getLogger());
      boolean complete = scan(context, sessions, input, run);
      backoff.succeeded(label);
      if (!complete) {
        session.rollback();
        return;
      }
    } catch (RuntimeException | Error e) {
      fail(session, input, label, ScanFaults.of(e));
      return;
    }
    FlowFile original = session.removeAllAttributes(input, Attributes.OF_FAILURE);
    String scanId = run.scanId();
    session.transfer(
        scanId == null
            ? session.removeAttribute(original, Attributes.SCAN_ID)
            : session.putAttribute(original, Attributes.SCAN_ID, scanId),
        ORIGINAL);
    session.commitAsync(run::forgetScan);
  }

  /**
   * Finishes the stored scan or plans a new one, and releases its splits. If that scan leaves
   * commits unread, further scans follow. Returns false if a stop or back pressure interrupted the
   * work.
   */
  private boolean scan(
      ProcessContext context,
      ProcessSessionFactory sessions,
      @Nullable FlowFile input,
      ScanRun run) {
    run.claim(input != null && getNodeTypeProvider().isConfiguredForClustering());
    ScanPlan plan;
    do {
      SplitEmitter emitter = resume(context, run);
      plan = emitter == null ? run.plan(limiter) : emitter.plan;
      if (emitter == null && !plan.splits().isEmpty()) {
        emitter = emitter(context, plan, run.begin(plan, getIdentifier()));
        emitter.begin();
        countPlanned(sessions.createSession(), plan);
      }
      if (emitter != null && !release(context, sessions, input, run, emitter)) {
        return false;
      }
      run.advancePast(plan.scan().snapshot);
    } while (plan.scan().snapshot.partial);
    return true;
  }

  /** The trigger's session would show the count only at the end, and lose it at a pause. */
  private static void countPlanned(ProcessSession own, ScanPlan plan) {
    Counters.add(own, "Splits Planned", plan.scan().request.label(), plan.splits().size());
    own.commitAsync();
  }

  /** The emitter of the stored scan, or null if there is no such scan or it cannot be finished. */
  private @Nullable SplitEmitter resume(ProcessContext context, ScanRun run) {
    String scanId = run.unfinishedScanId();
    if (scanId == null) {
      return null;
    }
    SplitEmitter paused = idle.resume(scanId);
    if (paused != null) {
      return paused;
    }
    ScanPlan plan = run.replan(limiter);
    return plan == null ? null : emitter(context, plan, scanId);
  }

  /** Releases the scan's remaining splits, and returns whether it got through all of them. */
  private boolean release(
      ProcessContext context,
      ProcessSessionFactory sessions,
      @Nullable FlowFile input,
      ScanRun run,
      SplitEmitter emitter) {
    // A disconnected node cannot record a split in cluster state, so the split would be repeated.
    BooleanSupplier running =
        () -> mayRun(input) && !(run.usesClusterState() && isDisconnected(context));
    boolean paused = false;
    try {
      BitSet released = run.startReleasing();
      ScanAttributes attributes = new ScanAttributes(input, emitter.plan.scan(), emitter.scanId);
      paused =
          !new SplitRelease(context, sessions, SUCCESS, running)
              .run(emitter, attributes, released, run::recordReleased);
      return !paused;
    } finally {
      if (paused && running.getAsBoolean()) {
        idle.pause(emitter);
      } else {
        emitter.close();
      }
    }
  }

  private void fail(ProcessSession session, FlowFile input, String label, Fault fault) {
    if (!isScheduled()) {
      session.rollback();
      return;
    }
    if (fault.isTemporary()) {
      backoff.failed(label);
    }
    new FaultRouter(getLogger(), FAILURE, backoff).route(session, input, label, fault);
    session.commitAsync();
  }

  RateLimiter rateLimiter() {
    return limiter;
  }

  ProcessorState state(ProcessContext context) {
    return new ProcessorState(context.getStateManager(), () -> isDisconnected(context));
  }

  /** Without input only the primary node scans, or every node would emit the same rows. */
  private boolean mayRun(@Nullable FlowFile input) {
    return isScheduled() && (input != null || RunInterval.isPrimary(getNodeTypeProvider()));
  }

  /**
   * Whether this node belongs to a cluster and cannot reach the cluster's state. NiFi switches its
   * state provider when {@code isClustered} changes, but that flag is also true on a node that
   * started without finding its cluster. Only {@code isConnectedToCluster} reveals that case.
   */
  private boolean isDisconnected(ProcessContext context) {
    return getNodeTypeProvider().isConfiguredForClustering()
        && !(getNodeTypeProvider().isClustered() && context.isConnectedToCluster());
  }
}
