package io.icefloe.nifi.processors;

import com.google.common.base.Preconditions;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.processors.Parcel.Fate;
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

/** Routes settled parcels, with their attributes, provenance, counters and bulletins. */
final class PutRouter {
  static final String RECORD_COUNT = "iceberg.record.count";
  static final String INVALID_COUNT = "iceberg.invalid.count";
  static final String BATCH_RECORD_COUNT = "iceberg.batch.record.count";

  /** What a scan or an earlier try may have left, and what would mislead here. */
  private static final Set<String> STALE =
      ImmutableSet.of(
          Attributes.ERROR,
          Attributes.SNAPSHOT_ID,
          Attributes.SET_ASIDE,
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
  private String location;

  PutRouter(ProcessContext context, ProcessSession session, ComponentLog log, String table) {
    this.context = context;
    this.session = session;
    this.log = log;
    this.table = table;
    this.location = table;
  }

  void opened(Table opened) {
    location = opened.location();
  }

  void route(Parcel parcel) {
    Fault fault = parcel.fault();
    if (fault == null) {
      deliver(parcel);
    } else {
      fail(parcel, fault);
    }
  }

  private void fail(Parcel parcel, Fault fault) {
    if (reported.add(fault)) {
      String uuid = parcel.flowFile().getAttribute(CoreAttributes.UUID.key());
      Bulletins.error(log, fault.about(table) + " FlowFile " + uuid + " goes to failure.", fault);
    }
    FlowFile failed = session.putAttribute(parcel.flowFile(), Attributes.ERROR, fault.about(table));
    session.transfer(session.penalize(failed), PutIceberg.FAILURE);
  }

  private void deliver(Parcel parcel) {
    Preconditions.checkState(parcel.fate() != Fate.OPEN, "%s is not settled", parcel.flowFile());
    TableIdentifier name = TableAddress.identifier(context, parcel.flowFile().getAttributes());
    Map<String, String> attributes = new HashMap<>();
    attributes.put(Attributes.NAMESPACE, name.namespace().toString());
    attributes.put(Attributes.TABLE, name.name());
    attributes.put(INVALID_COUNT, Long.toString(parcel.tally().invalid()));
    FlowFile invalid = parcel.invalidRecords();
    if (invalid != null) {
      session.transfer(
          session.putAttribute(withAttributes(invalid, attributes), Attributes.SET_ASIDE, "true"),
          PutIceberg.INVALID);
      session.adjustCounter("Invalid records", parcel.tally().invalid(), false);
    }
    attributes.put(RECORD_COUNT, Long.toString(parcel.tally().records()));
    if (parcel.snapshotId() != null) {
      attributes.put(Attributes.SNAPSHOT_ID, parcel.snapshotId().toString());
    }
    if (parcel.batchRecords() != null) {
      attributes.put(BATCH_RECORD_COUNT, parcel.batchRecords().toString());
    }
    FlowFile flowFile = withAttributes(parcel.flowFile(), attributes);
    report(parcel, flowFile);
    session.transfer(
        flowFile, parcel.fate() == Fate.STAGED ? PutIceberg.STAGED : PutIceberg.SUCCESS);
  }

  private void report(Parcel parcel, FlowFile flowFile) {
    Long snapshot = parcel.snapshotId();
    String details;
    if (parcel.fate() == Fate.COMMITTED_EARLIER) {
      details = "Not written again: already committed" + in(snapshot);
      log.info("{}: {}: {}", table, flowFile, details);
      session.adjustCounter("Replays skipped", 1, false);
    } else {
      long records = parcel.tally().records();
      details =
          records + (parcel.fate() == Fate.STAGED ? " records staged" : " records" + in(snapshot));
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
