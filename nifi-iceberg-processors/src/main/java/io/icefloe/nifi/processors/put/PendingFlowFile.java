package io.icefloe.nifi.processors.put;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.input.PutInput.Reading;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.nifi.flowfile.FlowFile;

/**
 * A FlowFile that a task has taken from the queue, and what has become of it so far. Nothing is
 * routed until all of the task's FlowFiles have an outcome, so that a temporary fault can still put
 * all of them back.
 */
public final class PendingFlowFile {
  enum Outcome {
    UNDECIDED,
    COMMITTED,
    COMMITTED_EARLIER,
    STAGED,
    FAILED
  }

  private final FlowFile flowFile;
  private Outcome outcome = Outcome.UNDECIDED;
  private RecordCounts counts = Reading.NONE.counts;
  private List<FlowFile> invalidRecords = ImmutableList.of();
  private @Nullable Destination destination;
  private boolean judgedWithOtherParts;
  private boolean evolves;
  private @Nullable Long snapshotId;
  private @Nullable Long batchRecords;
  private @Nullable Long deletedRows;
  private @Nullable Fault fault;

  PendingFlowFile(FlowFile flowFile) {
    this.flowFile = flowFile;
  }

  static List<PendingFlowFile> undecided(List<PendingFlowFile> flowFiles) {
    return flowFiles.stream().filter(p -> p.outcome == Outcome.UNDECIDED).collect(toList());
  }

  /** Runs a step whose failure concerns only this FlowFile, and returns whether it succeeded. */
  boolean tryStep(Runnable step) {
    try {
      step.run();
      return true;
    } catch (RuntimeException | Error e) {
      fail(Fault.of(e));
      return false;
    }
  }

  /** Fails the FlowFile. A temporary fault is thrown instead, so that the whole task is retried. */
  void fail(Fault cause) {
    if (cause.isTemporary()) {
      throw cause;
    }
    fault = cause;
    outcome = Outcome.FAILED;
  }

  public void committed(@Nullable Long snapshot, long recordsInBatch) {
    outcome = Outcome.COMMITTED;
    snapshotId = snapshot;
    batchRecords = recordsInBatch;
  }

  /** Notes how many rows the FlowFile's batch or group deleted, or null if that is unknown. */
  public void deleted(@Nullable Long rows) {
    deletedRows = rows;
  }

  void committedEarlier(@Nullable Long snapshot) {
    outcome = Outcome.COMMITTED_EARLIER;
    snapshotId = snapshot;
    fault = null;
  }

  /** Each table has its own snapshot and batch, so the FlowFile gets neither. */
  void committedToSeveralTables() {
    outcome = Outcome.COMMITTED;
  }

  /** For a routed FlowFile that has only this part. */
  void takeOutcomeOf(PendingFlowFile part) {
    outcome = part.outcome;
    destination = part.destination;
    snapshotId = part.snapshotId;
    batchRecords = part.batchRecords;
    deletedRows = part.deletedRows;
  }

  public void staged() {
    outcome = Outcome.STAGED;
  }

  void setReading(Reading latest) {
    setReading(
        latest.counts,
        latest.invalidRecords == null
            ? ImmutableList.of()
            : ImmutableList.of(latest.invalidRecords));
  }

  /** A routed FlowFile can have a FlowFile of bad records for each of its tables. */
  void setReading(RecordCounts read, List<FlowFile> invalid) {
    counts = read;
    invalidRecords = invalid;
  }

  /**
   * Notes that this is one of several parts of a FlowFile, whose share of bad records counts as a
   * whole.
   */
  void judgeWithOtherParts() {
    judgedWithOtherParts = true;
  }

  boolean isJudgedWithOtherParts() {
    return judgedWithOtherParts;
  }

  /** Notes that its check changed the columns against which later FlowFiles were checked. */
  void noteEvolution() {
    evolves = true;
  }

  boolean evolves() {
    return evolves;
  }

  /** Takes a failure back, so that the FlowFile can be checked again. */
  void reopen() {
    if (outcome == Outcome.FAILED) {
      outcome = Outcome.UNDECIDED;
      fault = null;
    }
  }

  void setDestination(Destination where) {
    destination = where;
  }

  @Nullable
  Destination destination() {
    return destination;
  }

  public FlowFile flowFile() {
    return flowFile;
  }

  Outcome outcome() {
    return outcome;
  }

  public RecordCounts counts() {
    return counts;
  }

  List<FlowFile> invalidRecords() {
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
  Long deletedRows() {
    return deletedRows;
  }

  @Nullable
  Fault fault() {
    return fault;
  }
}
