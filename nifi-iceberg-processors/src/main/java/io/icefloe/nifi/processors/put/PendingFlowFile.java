package io.icefloe.nifi.processors.put;

import static java.util.stream.Collectors.toList;

import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.input.ContentHash;
import io.icefloe.nifi.processors.put.input.PutInput;
import io.icefloe.nifi.write.WriteOperation;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/**
 * A FlowFile in PutIceberg's hands, and what has become of it. Nothing is routed until all of a
 * task's parcels are settled, so a temporary fault can still put all of them back.
 */
public final class PendingFlowFile {
  /** How a parcel is settled. */
  enum Outcome {
    OPEN,
    COMMITTED,
    COMMITTED_EARLIER,
    STAGED,
    FAILED
  }

  private static final RecordCounts UNREAD = new RecordCounts(0, 0, null);

  private final ProcessSession session;
  private final PutSettings settings;
  private final FlowFile flowFile;
  private @Nullable InputIdentity identity;
  private @Nullable String content;
  private Outcome outcome = Outcome.OPEN;
  private RecordCounts counts = UNREAD;
  private @Nullable FlowFile invalidRecords;
  private @Nullable Long snapshotId;
  private @Nullable Long batchRecords;
  private @Nullable Fault fault;

  PendingFlowFile(ProcessSession session, PutSettings settings, FlowFile flowFile) {
    this.session = session;
    this.settings = settings;
    this.flowFile = flowFile;
  }

  static List<PendingFlowFile> open(List<PendingFlowFile> pendingFlowFiles) {
    return pendingFlowFiles.stream()
        .filter(pending -> pending.outcome == Outcome.OPEN)
        .collect(toList());
  }

  /** The FlowFile's own identity, for which its content is read once. */
  public InputIdentity identity() {
    if (identity == null) {
      identity = FlowFileOrigin.identity(session, flowFile);
    }
    return identity;
  }

  /** A hash that is the same for the FlowFile and its replay, even if the source wrote it anew. */
  public String content() {
    if (content == null) {
      HashCode[] hash = new HashCode[1];
      session.read(flowFile, in -> hash[0] = ContentHash.ofRows(in));
      content = hash[0].toString();
    }
    return content;
  }

  public void evolve(Table table) {
    settings.tables().evolve(session, flowFile, table);
  }

  /** Reads the FlowFile into the sink, in the place of any earlier reading. */
  public RecordCounts read(Table table, WriteOperation operation, ChangeSink sink) {
    forgetReading();
    ChangeSink guarded = operation.guard(sink, table, settings.options());
    PutInput.Reading reading = settings.input().read(session, flowFile, table, guarded);
    invalidRecords = reading.invalidRecords;
    counts = reading.counts;
    return counts;
  }

  /** Runs a step for this parcel alone; returns false if it failed the parcel. */
  boolean tryStep(Runnable step) {
    try {
      step.run();
      return true;
    } catch (RuntimeException | Error e) {
      fail(e);
      return false;
    }
  }

  /** Fails the parcel, unless a retry can cure the fault, which is then thrown. */
  void fail(Throwable cause) {
    Fault diagnosed = Fault.of(cause);
    if (diagnosed.isTemporary()) {
      throw diagnosed;
    }
    forgetReading();
    fault = diagnosed;
    outcome = Outcome.FAILED;
  }

  public void committed(@Nullable Long snapshot, long recordsInBatch) {
    outcome = Outcome.COMMITTED;
    snapshotId = snapshot;
    batchRecords = recordsInBatch;
  }

  /**
   * Settles a replay. It is read all the same, since the crash that made it one may have taken the
   * FlowFile of its bad records along.
   */
  public void committedEarlier(Table table, @Nullable Long snapshot) {
    // Its rows are in the table, even if it can no longer be read.
    tryStep(
        () -> read(table, settings.intent(table, flowFile.getAttributes()), ChangeSink.NOWHERE));
    outcome = Outcome.COMMITTED_EARLIER;
    snapshotId = snapshot;
    fault = null;
  }

  public void staged() {
    outcome = Outcome.STAGED;
  }

  public FlowFile flowFile() {
    return flowFile;
  }

  Outcome outcome() {
    return outcome;
  }

  public RecordCounts tally() {
    return counts;
  }

  @Nullable
  FlowFile invalidRecords() {
    return invalidRecords;
  }

  @Nullable
  Long snapshotId() {
    return snapshotId;
  }

  @Nullable
  Long batchRecords() {
    return batchRecords;
  }

  @Nullable
  Fault fault() {
    return fault;
  }

  /** Removes the FlowFile of bad records that reading has made, if any. */
  void forgetReading() {
    if (invalidRecords != null) {
      session.remove(invalidRecords);
      invalidRecords = null;
    }
    counts = UNREAD;
  }
}
