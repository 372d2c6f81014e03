package io.icefloe.nifi.processors.put;

import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.put.PendingFlowFile.Outcome;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Bulletins;
import io.icefloe.nifi.processors.support.TableAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;

/** Routes FlowFiles by their outcome, with attributes, provenance, counters and bulletins. */
public final class PutRouter {
  public static final String RECORD_COUNT = "iceberg.record.count";
  public static final String INVALID_COUNT = "iceberg.invalid.count";
  public static final String BATCH_RECORD_COUNT = "iceberg.batch.record.count";

  /**
   * Attributes that a scan or an earlier attempt may have set. They are removed, because they would
   * be read as results of this write.
   */
  private static final Set<String> STALE =
      ImmutableSet.of(
          Attributes.ERROR,
          Attributes.ERROR_CODE,
          Attributes.SNAPSHOT_ID,
          Attributes.SET_ASIDE,
          Attributes.DELETED_COUNT,
          RECORD_COUNT,
          INVALID_COUNT,
          BATCH_RECORD_COUNT);

  private final ProcessContext context;
  private final ProcessSession session;
  private final ComponentLog log;
  private final String table;
  private final long startNanos = System.nanoTime();
  private final Set<Fault> reported = Sets.newIdentityHashSet();
  private final Set<Long> snapshots = new HashSet<>();

  PutRouter(ProcessContext context, ProcessSession session, ComponentLog log, String table) {
    this.context = context;
    this.session = session;
    this.log = log;
    this.table = table;
  }

  /** Routes one FlowFile; {@code opened} is null if the table could not be opened. */
  void route(PendingFlowFile pending, @Nullable Table opened) {
    Fault fault = pending.fault();
    if (fault == null) {
      deliver(pending, opened == null ? table : opened.location());
    } else {
      fail(pending, fault);
    }
  }

  private void fail(PendingFlowFile pending, Fault fault) {
    if (reported.add(fault)) {
      String uuid = pending.flowFile().getAttribute(CoreAttributes.UUID.key());
      Bulletins.error(log, fault.about(table) + " FlowFile " + uuid + " goes to failure.", fault);
    }
    FlowFile failed =
        session.putAllAttributes(pending.flowFile(), Attributes.ofFailure(table, fault));
    session.transfer(session.penalize(failed), PutIceberg.FAILURE);
  }

  private void deliver(PendingFlowFile pending, String location) {
    Preconditions.checkState(
        pending.outcome() != Outcome.UNDECIDED, "%s has no outcome", pending.flowFile());
    TableIdentifier name = TableAddress.identifier(context, pending.flowFile().getAttributes());
    Map<String, String> attributes = new HashMap<>();
    attributes.put(Attributes.NAMESPACE, name.namespace().toString());
    attributes.put(Attributes.TABLE, name.name());
    attributes.put(INVALID_COUNT, Long.toString(pending.counts().invalid()));
    FlowFile invalid = pending.invalidRecords();
    if (invalid != null) {
      session.transfer(
          session.putAttribute(withAttributes(invalid, attributes), Attributes.SET_ASIDE, "true"),
          PutIceberg.INVALID);
      session.adjustCounter("Invalid records", pending.counts().invalid(), false);
    }
    attributes.put(RECORD_COUNT, Long.toString(pending.counts().records()));
    if (pending.snapshotId() != null) {
      attributes.put(Attributes.SNAPSHOT_ID, pending.snapshotId().toString());
    }
    if (pending.batchRecords() != null) {
      attributes.put(BATCH_RECORD_COUNT, pending.batchRecords().toString());
    }
    if (pending.deletedRows() != null) {
      attributes.put(Attributes.DELETED_COUNT, pending.deletedRows().toString());
    }
    FlowFile flowFile = withAttributes(pending.flowFile(), attributes);
    report(pending, flowFile, location);
    session.transfer(
        flowFile, pending.outcome() == Outcome.STAGED ? PutIceberg.STAGED : PutIceberg.SUCCESS);
  }

  private void report(PendingFlowFile pending, FlowFile flowFile, String location) {
    Long snapshot = pending.snapshotId();
    String details;
    if (pending.outcome() == Outcome.COMMITTED_EARLIER) {
      details = "Not written again: already committed" + in(snapshot);
      log.info("{}: {}: {}", table, flowFile, details);
      session.adjustCounter("Replays skipped", 1, false);
    } else {
      long records = pending.counts().records();
      details =
          records
              + (pending.outcome() == Outcome.STAGED
                  ? " records staged"
                  : " records" + in(snapshot));
      session.adjustCounter("Records written", records, false);
      if (snapshot != null && snapshots.add(snapshot)) {
        session.adjustCounter("Commits", 1, false);
      }
    }
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    session.getProvenanceReporter().send(flowFile, location, details, millis);
  }

  private FlowFile withAttributes(FlowFile flowFile, Map<String, String> attributes) {
    Set<String> stale = Sets.intersection(STALE, flowFile.getAttributes().keySet());
    return session.putAllAttributes(
        stale.isEmpty() ? flowFile : session.removeAllAttributes(flowFile, stale), attributes);
  }

  private static String in(@Nullable Long snapshot) {
    return snapshot == null ? ", with no change to the table" : " in snapshot " + snapshot;
  }
}
