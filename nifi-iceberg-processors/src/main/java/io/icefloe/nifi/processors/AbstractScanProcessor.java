package io.icefloe.nifi.processors;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.scan.IdleScans;
import io.icefloe.nifi.processors.scan.ScanFaults;
import io.icefloe.nifi.processors.scan.ScanProperties;
import io.icefloe.nifi.processors.scan.ScanSettings;
import io.icefloe.nifi.processors.scan.ScanTrigger;
import io.icefloe.nifi.processors.scan.SplitEmitter;
import io.icefloe.nifi.processors.scan.SplitRelease;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Backoff;
import io.icefloe.nifi.processors.support.FaultRouter;
import io.icefloe.nifi.processors.support.IgnoredSettings;
import io.icefloe.nifi.processors.support.ProcessorState;
import io.icefloe.nifi.processors.support.RunInterval;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.processors.support.TableScheduler;
import io.icefloe.nifi.scan.output.RateLimiter;
import io.icefloe.nifi.scan.plan.ScanMode;
import io.icefloe.nifi.scan.plan.ScanPlan;
import java.util.Collection;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.annotation.Nullable;
import org.apache.nifi.annotation.lifecycle.OnScheduled;
import org.apache.nifi.annotation.lifecycle.OnStopped;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.AbstractSessionFactoryProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.ProcessSessionFactory;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.processor.VerifiableProcessor;

/**
 * What ScanIceberg and ListIcebergSplits share: when a scan runs, and what becomes of the FlowFile
 * that triggered it. That FlowFile is held in a session of its own while the splits are committed
 * in theirs, and goes back to its queue whenever the scan has to wait.
 */
public abstract class AbstractScanProcessor extends AbstractSessionFactoryProcessor
    implements VerifiableProcessor {
  public static final Relationship SUCCESS =
      new Relationship.Builder()
          .name("success")
          .description("The splits of a scan, each as soon as it is finished.")
          .build();
  static final Relationship ORIGINAL =
      new Relationship.Builder()
          .name("original")
          .description("The FlowFile that triggered a scan, once all of its splits are out.")
          .autoTerminateDefault(true)
          .build();
  static final Relationship FAILURE =
      new Relationship.Builder()
          .name("failure")
          .description(
              "The FlowFile that triggered a scan which cannot go on until something is changed;"
                  + " iceberg.error says what. Sent in again, it resumes that scan.")
          .build();

  static final String STATE =
      "Where each unfinished scan stands, and for Incremental and Changelog the last snapshot read"
          + " of each table and ref. Clearing it starts every table over from Start From.";

  private static final String PINNED =
      " The scan then goes on with the same snapshot; to begin a new one, clear the processor's state.";

  public final IdleScans idle = new IdleScans();
  private final Backoff backoff = new Backoff();
  private final RunInterval interval = new RunInterval();
  private final AtomicBoolean sourceBusy = new AtomicBoolean();
  private volatile TableScheduler turns = TableScheduler.shared(backoff);
  private volatile RateLimiter limiter = RateLimiter.FREE;

  AbstractScanProcessor() {}

  public abstract SplitEmitter emitter(ProcessContext context, ScanPlan plan, String scanId);

  abstract RateLimiter newPace(ProcessContext context);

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
    limiter = newPace(context);
    // Scans of a table's commits share one bookmark, so only one task may have it.
    turns =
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
    if (!SplitRelease.hasRoom(context)) {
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

  public RateLimiter pace() {
    return limiter;
  }

  public ComponentLog log() {
    return getLogger();
  }

  public boolean isClustered() {
    return getNodeTypeProvider().isConfiguredForClustering();
  }

  /**
   * NiFi switches its state provider together with the node's {@code isClustered}, but also sets
   * that on a node that has started without finding its cluster. Only the context tells of such a
   * node.
   */
  public boolean isDisconnected(ProcessContext context) {
    return isClustered()
        && !(getNodeTypeProvider().isClustered() && context.isConnectedToCluster());
  }

  public ProcessorState state(ProcessContext context) {
    return new ProcessorState(context.getStateManager(), () -> isDisconnected(context));
  }

  public boolean mayRun(@Nullable FlowFile input) {
    return isScheduled() && (input != null || RunInterval.isPrimary(getNodeTypeProvider()));
  }

  private void scanAsSource(ProcessContext context, ProcessSessionFactory sessions) {
    String label = TableAddress.label(context, ImmutableMap.of());
    boolean full = ScanSettings.mode(context) == ScanMode.FULL;
    if (backoff.isWaiting(label) || (full && !interval.isDue(context))) {
      context.yield();
      return;
    }
    ProcessSession session = sessions.createSession();
    ScanTrigger trigger = null;
    try {
      trigger = new ScanTrigger(this, context, null);
      if (trigger.run(sessions, session)) {
        trigger.forgetScan();
        interval.ran();
        if (trigger.scanId() == null) {
          context.yield();
        }
      }
      backoff.succeeded(label);
    } catch (RuntimeException | Error e) {
      if (isScheduled()) {
        Fault fault = ScanFaults.of(e);
        if (!fault.isTemporary() && trigger != null && trigger.isPinned()) {
          fault = Fault.permanent(fault.getMessage() + PINNED, fault);
        }
        // With no FlowFile to fail, a permanent fault would otherwise recur at once.
        backoff.failed(label);
        new FaultRouter(getLogger(), FAILURE).route(session, null, label, fault);
      }
    }
    session.commitAsync();
  }

  private void scanForInput(ProcessContext context, ProcessSessionFactory sessions) {
    ProcessSession session = sessions.createSession();
    try (TableScheduler.Turn turn =
        turns.next(
            context, session, flowFile -> TableAddress.label(context, flowFile.getAttributes()))) {
      if (turn.flowFile == null) {
        session.commitAsync();
      } else {
        scan(context, sessions, session, turn.flowFile);
      }
    } catch (Throwable thrown) {
      session.rollback();
      throw thrown;
    }
  }

  private void scan(
      ProcessContext context,
      ProcessSessionFactory sessions,
      ProcessSession session,
      FlowFile input) {
    String label = TableAddress.label(context, input.getAttributes());
    ScanTrigger trigger;
    try {
      trigger = new ScanTrigger(this, context, input);
      boolean complete = trigger.run(sessions, session);
      backoff.succeeded(label);
      if (!complete) {
        session.rollback();
        return;
      }
    } catch (RuntimeException | Error e) {
      fail(session, input, label, ScanFaults.of(e));
      return;
    }
    FlowFile original = session.removeAttribute(input, Attributes.ERROR);
    String scanId = trigger.scanId();
    session.transfer(
        scanId == null
            ? session.removeAttribute(original, Attributes.SCAN_ID)
            : session.putAttribute(original, Attributes.SCAN_ID, scanId),
        ORIGINAL);
    session.commitAsync(trigger::forgetScan);
  }

  private void fail(ProcessSession session, FlowFile input, String label, Fault fault) {
    if (!isScheduled()) {
      session.rollback();
      return;
    }
    if (fault.isTemporary()) {
      backoff.failed(label);
    }
    new FaultRouter(getLogger(), FAILURE).route(session, input, label, fault);
    session.commitAsync();
  }
}
