package io.icefloe.nifi.processors.put;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.PendingFlowFile.Outcome;
import io.icefloe.nifi.processors.put.input.PutInput;
import io.icefloe.nifi.processors.put.route.RecordSplitter;
import io.icefloe.nifi.processors.put.route.RoutePart;
import io.icefloe.nifi.write.staging.RecordCounts;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.lang3.StringUtils;
import org.apache.nifi.flowfile.FlowFile;

/**
 * A FlowFile that the Route Field has parted, and whose outcome follows from those of its parts.
 */
final class RoutedFlowFile {
  private static final int LONGEST_LIST = 20_000;

  final PendingFlowFile whole;
  final List<PendingFlowFile> parts;

  /** How many records the FlowFile has, good and bad. */
  final long records;

  /** How many field names the parts hold in memory. */
  final int names;

  RoutedFlowFile(PendingFlowFile whole, RecordSplitter.Parts split) {
    this.whole = whole;
    this.parts = split.parts.stream().map(PendingFlowFile::new).collect(toList());
    this.records = split.records;
    this.names = split.names;
    whole.setReading(
        split.unrouted,
        split.invalidRecords == null ? ImmutableList.of() : ImmutableList.of(split.invalidRecords));
    if (isDivided()) {
      parts.forEach(PendingFlowFile::judgeWithOtherParts);
    }
  }

  static RoutePart part(PendingFlowFile part) {
    return (RoutePart) part.flowFile();
  }

  /** Whether one part is not all of it, so that it must be checked before anything is written. */
  boolean isDivided() {
    return parts.size() != 1 || whole.counts().invalid() > 0;
  }

  boolean hasFailed() {
    return whole.fault() != null || parts.stream().anyMatch(part -> part.fault() != null);
  }

  /** Whether later FlowFiles were checked against columns that it will now not add. */
  boolean hasMisledTheCheck() {
    return hasFailed() && parts.stream().anyMatch(PendingFlowFile::evolves);
  }

  void reopen() {
    whole.reopen();
    parts.forEach(PendingFlowFile::reopen);
  }

  RecordCounts counts() {
    return parts.stream().map(PendingFlowFile::counts).reduce(whole.counts(), RecordCounts::plus);
  }

  /** Gives the whole its outcome, and hands it the parts' FlowFiles of bad records. */
  void settle() {
    List<FlowFile> invalid = new ArrayList<>(whole.invalidRecords());
    parts.forEach(part -> invalid.addAll(part.invalidRecords()));
    whole.setReading(counts(), invalid);
    parts.forEach(part -> part.setReading(PutInput.Reading.NONE));
    if (hasFailed()) {
      fail();
    } else if (parts.size() == 1) {
      whole.takeOutcomeOf(parts.get(0));
    } else if (!parts.isEmpty()) {
      String[] locations =
          parts.stream()
              .map(part -> requireNonNull(part.destination()).location)
              .toArray(String[]::new);
      String shared = StringUtils.substringBeforeLast(StringUtils.getCommonPrefix(locations), "/");
      whole.setDestination(
          new Destination(
              parts.size() + " tables", null, shared.isEmpty() ? locations[0] : shared));
      if (parts.stream().allMatch(part -> part.outcome() == Outcome.COMMITTED_EARLIER)) {
        whole.committedEarlier(null);
      } else {
        whole.committedToSeveralTables();
      }
    }
  }

  private void fail() {
    PendingFlowFile failed = Iterables.find(parts, part -> part.fault() != null, whole);
    Fault fault = requireNonNull(failed.fault());
    String written =
        parts.stream()
            .filter(part -> part.snapshotId() != null)
            .map(part -> part(part).target().label())
            .distinct()
            .collect(joining(", "));
    if (failed.destination() != null) {
      whole.setDestination(failed.destination());
    }
    whole.fail(
        written.isEmpty()
            ? fault
            : Fault.permanent(
                fault.code(),
                fault.getMessage()
                    + " If the FlowFile is sent again with the same content, only the rest is written. These tables have its rows: "
                    + StringUtils.abbreviate(written, LONGEST_LIST)
                    + ".",
                fault));
  }
}
