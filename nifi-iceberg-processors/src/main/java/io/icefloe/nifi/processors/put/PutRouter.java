package io.icefloe.nifi.processors.put;

import static java.util.stream.Collectors.toList;

import com.google.common.base.MoreObjects;
import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.put.PendingFlowFile.Outcome;
import io.icefloe.nifi.processors.put.route.RoutePart;
import io.icefloe.nifi.processors.support.Attributes;
import io.icefloe.nifi.processors.support.Bulletins;
import io.icefloe.nifi.processors.support.Counters;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.flowfile.attributes.CoreAttributes;
import org.apache.nifi.logging.ComponentLog;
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
          Attributes.NAMESPACE,
          Attributes.TABLE,
          Attributes.ROUTE,
          RECORD_COUNT,
          INVALID_COUNT,
          BATCH_RECORD_COUNT);

  private final ProcessSession session;
  private final ComponentLog log;

  /** Stands for the destination of a FlowFile that has found none. */
  private final Destination nowhere;

  private final long startNanos = System.nanoTime();
  private final Set<Fault> reported = Sets.newIdentityHashSet();
  private final Set<Long> snapshots = new HashSet<>();
  private final Map<String, RecordCounts> setAside = new LinkedHashMap<>();

  PutRouter(ProcessSession session, ComponentLog log, String table) {
    this.session = session;
    this.log = log;
    this.nowhere = new Destination(table, null, table);
  }

  /**
   * Counts what became of a FlowFile or a routed part. Its commit stands even if the session is
   * rolled back, so it counts at once.
   */
  void count(PendingFlowFile pending) {
    Destination destination = destination(pending);
    String table = destination.label;
    if (pending.outcome() == Outcome.COMMITTED_EARLIER) {
      log.info("{}: {}: {}", table, pending.flowFile(), details(pending));
      Counters.addAtOnce(session, "Replays skipped", table, 1);
    } else if (pending.outcome() == Outcome.COMMITTED || pending.outcome() == Outcome.STAGED) {
      Counters.addAtOnce(session, "Records written", table, pending.counts().records());
      if (pending.snapshotId() != null && snapshots.add(pending.snapshotId())) {
        Counters.addAtOnce(session, "Commits", table, 1);
      }
    }
  }

  /** Counts and labels the bad records that a FlowFile or a part has of its own. */
  void reportInvalid(PendingFlowFile pending) {
    RecordCounts counts = pending.counts();
    if (counts.invalid() == 0) {
      return;
    }
    Destination destination = destination(pending);
    Map<String, String> attributes = new HashMap<>(destination.attributes());
    attributes.put(INVALID_COUNT, Long.toString(counts.invalid()));
    attributes.put(Attributes.SET_ASIDE, "true");
    if (pending.flowFile() instanceof RoutePart) {
      attributes.put(Attributes.ROUTE, pending.flowFile().getAttribute(Attributes.ROUTE));
    }
    pending.setReading(
        counts,
        pending.invalidRecords().stream()
            .map(invalid -> withAttributes(invalid, attributes))
            .collect(toList()));
    Counters.add(session, "Invalid records", destination.label, counts.invalid());
    setAside.merge(destination.label, counts, RecordCounts::plus);
  }

  /** Routes FlowFiles that have been counted and reported. */
  void route(List<PendingFlowFile> flowFiles) {
    for (PendingFlowFile pending : flowFiles) {
      Fault fault = pending.fault();
      if (fault == null) {
        deliver(pending);
      } else {
        fail(pending, fault);
      }
    }
    setAside.forEach(
        (table, counts) ->
            log.warn(
                "{}: {} set aside, and sent to 'invalid'. The first is {}.",
                table,
                counts.invalid() == 1 ? "1 record was" : counts.invalid() + " records were",
                counts.firstReason()));
  }

  private void fail(PendingFlowFile pending, Fault fault) {
    String table = destination(pending).label;
    if (reported.add(fault)) {
      String uuid = pending.flowFile().getAttribute(CoreAttributes.UUID.key());
      Bulletins.error(log, fault.about(table) + " FlowFile " + uuid + " goes to failure.", fault);
    }
    FlowFile failed =
        session.putAllAttributes(pending.flowFile(), Attributes.ofFailure(table, fault));
    session.transfer(session.penalize(failed), PutIceberg.FAILURE);
  }

  private void deliver(PendingFlowFile pending) {
    Preconditions.checkState(
        pending.outcome() != Outcome.UNDECIDED, "%s has no outcome", pending.flowFile());
    // NiFi refuses even an empty list for a relationship that is hidden.
    pending.invalidRecords().forEach(invalid -> session.transfer(invalid, PutIceberg.INVALID));
    Map<String, String> attributes = new HashMap<>(destination(pending).attributes());
    attributes.put(INVALID_COUNT, Long.toString(pending.counts().invalid()));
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
    long millis = TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNanos);
    session
        .getProvenanceReporter()
        .send(flowFile, destination(pending).location, details(pending), millis);
    session.transfer(
        flowFile, pending.outcome() == Outcome.STAGED ? PutIceberg.STAGED : PutIceberg.SUCCESS);
  }

  private String details(PendingFlowFile pending) {
    Destination destination = destination(pending);
    Long snapshot = pending.snapshotId();
    String where = ", with no change to the table";
    if (snapshot != null) {
      where = " in snapshot " + snapshot;
    } else if (destination.name == null && pending.counts().records() > 0) {
      where = " in " + destination.label;
    }
    if (pending.outcome() == Outcome.COMMITTED_EARLIER) {
      return "Not written again: already committed" + where;
    }
    return pending.counts().records()
        + " records"
        + (pending.outcome() == Outcome.STAGED ? " staged" : where);
  }

  private Destination destination(PendingFlowFile pending) {
    return MoreObjects.firstNonNull(pending.destination(), nowhere);
  }

  private FlowFile withAttributes(FlowFile flowFile, Map<String, String> attributes) {
    Set<String> stale = Sets.intersection(STALE, flowFile.getAttributes().keySet());
    return session.putAllAttributes(
        stale.isEmpty() ? flowFile : session.removeAllAttributes(flowFile, stale), attributes);
  }
}
