package io.icefloe.nifi.processors;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.commit.Ledger;
import io.icefloe.nifi.commit.LedgerEntry;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.commit.Start;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.write.Intent;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.staging.Arrival;
import io.icefloe.nifi.write.staging.Fragment;
import io.icefloe.nifi.write.staging.Group;
import io.icefloe.nifi.write.staging.Payload;
import io.icefloe.nifi.write.staging.PayloadWriter;
import io.icefloe.nifi.write.staging.Slot;
import io.icefloe.nifi.write.staging.StagingArea;
import io.icefloe.nifi.write.staging.Tally;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;

/** Stages one fragment of a group, and commits the group if that completes it. */
final class FragmentPut {

  private final PutSettings settings;
  private final Ledger ledger;
  private final OverwriteGuard guard;
  private final WaitingFlowFiles waiting;
  private final Table table;
  private final Parcel parcel;
  private final Slot slot;
  private final List<InputIdentity> identity;
  private final List<ScanNumber> scan;
  private final StagingArea area;

  FragmentPut(
      PutSettings settings,
      Ledger ledger,
      OverwriteGuard guard,
      WaitingFlowFiles waiting,
      Table table,
      Parcel parcel,
      Slot slot) {

    this.settings = settings;
    this.ledger = ledger;
    this.guard = guard;
    this.waiting = waiting;
    this.table = table;
    this.parcel = parcel;
    this.slot = slot;
    this.identity = ImmutableList.of(slot.groupIdentity());
    ScanNumber number = settings.scanNumber(parcel.flowFile());
    this.scan = number == null ? ImmutableList.of() : ImmutableList.of(number);
    this.area = new StagingArea(table, ledger.writer());
  }

  /** Settles the parcel, or throws a fault. */
  void put() {
    Long earlier = committedIn();
    if (earlier != null) {
      requireMember(earlier);
      parcel.committedEarlier(table, earlier);
      return;
    }
    Fault fault = null;
    try {
      if (stageAndCommit()) {
        return;
      }
    } catch (RuntimeException | Error e) {
      fault = Fault.of(e);
      if (fault.isTemporary()) {
        throw e;
      }
    }
    // Another task may have completed the group meanwhile, with this FlowFile or without it.
    table.refresh();
    Long meanwhile = committedIn();
    if (meanwhile != null) {
      requireMember(meanwhile);
    } else if (area.isFinished(slot)) {
      requireNoRows();
    } else if (fault != null) {
      throw fault;
    }
    parcel.staged();
  }

  /** Returns whether the parcel is settled. If not, it is staged and its group is incomplete. */
  private boolean stageAndCommit() {
    FlowFile flowFile = parcel.flowFile();
    Map<String, String> summary = settings.snapshotProperties(flowFile.getAttributes());
    guard.admit(table, flowFile, slot, waiting);
    parcel.evolve(table);
    Intent intent = settings.intent(table, flowFile.getAttributes());
    // The ordinals of two changelog scans cannot be compared, so a declared group holds only one.
    Group group = area.group(slot, intent.signature() + (slot.isDeclared() ? scan : ""));
    if (group.isFinished()) {
      requireNoRows();
      parcel.committedEarlier(table, null);
      return true;
    }
    scan.forEach(number -> ledger.scans().refuseIfOvertaken(table, number));
    Fragment staged = group.admit(parcel.content());
    Fragment own = staged == null ? stage(group, intent) : recognise(staged, intent);
    try {
      List<Fragment> fragments =
          group.allFragments(
              slot.isDeclared()
                  && waiting.anyMatches(settings.grouping().sameDeclaredGroup(flowFile)));
      if (fragments != null) {
        summary.putAll(
            guard.check(
                table,
                () -> ImmutableList.of(LoadPart.ofGroup(flowFile, fragments)),
                waiting,
                ImmutableList.of()));
        commit(group, intent, fragments, summary);
      }
      return fragments != null;
    } catch (RuntimeException | Error e) {
      if (!Fault.of(e).isTemporary()) {
        group.withdraw(own);
      }
      throw e;
    }
  }

  private void requireMember(long snapshotId) {
    area.clear(slot);
    new Replays(ledger, table, settings.warnings(table)).requireMember(parcel, slot, snapshotId);
  }

  /** A group that committed nothing had no rows, so a FlowFile with rows is no replay of it. */
  private void requireNoRows() {
    Intent intent = settings.intent(table, parcel.flowFile().getAttributes());
    if (parcel.read(table, intent, ChangeSink.NOWHERE).records() > 0) {
      throw Fault.permanent(
          slot
              + " has rows, but that group was already complete without any. "
              + slot.adviceForOtherContent());
    }
  }

  private Fragment stage(Group group, Intent intent) {
    PayloadWriter writer = intent.stage(table, settings.options(), group.newPayloadPath());
    Payload payload = null;
    try {
      Tally tally = parcel.read(table, intent, writer.sink());
      if (tally.invalid() > 0) {
        settings
            .input()
            .limit()
            .checkSoFar(tally.plus(new Tally(0, group.invalidInOthers(), null)));
      }
      payload = writer.finish();
    } catch (Fault fault) {
      if (fault.getCause() instanceof BadRecord) {
        group.reject();
      }
      throw fault;
    } finally {
      if (payload == null) {
        writer.abort();
      }
    }
    FlowFile flowFile = parcel.flowFile();
    Arrival arrival =
        new Arrival(
            parcel.content(),
            Extracts.page(flowFile),
            flowFile.getLastQueueDate(),
            flowFile.getQueueDateIndex());
    return group.add(arrival, payload, parcel.tally());
  }

  /**
   * Reads a fragment that came again, for its counts and its bad records. If it was staged without
   * a hash of its content, the count is all that can tell it from another with the same index.
   */
  private Fragment recognise(Fragment staged, Intent intent) {
    boolean replay =
        (staged.content() == null || parcel.content().equals(staged.content()))
            && parcel.read(table, intent, ChangeSink.NOWHERE).all() == staged.tally().all();
    if (!replay) {
      throw guard.refuseGroup(table, parcel.flowFile(), slot.otherContentIsStaged());
    }
    return staged;
  }

  private void commit(
      Group group, Intent intent, List<Fragment> fragments, Map<String, String> summary) {
    Tally total = fragments.stream().map(Fragment::tally).reduce(Tally::plus).get();
    settings.input().limit().check(total);
    Start start = fragments.stream().map(Fragment::start).min(Start.ORDER).get();
    List<Payload> payloads = fragments.stream().map(Fragment::payload).collect(toList());
    List<ScanNumber> noted =
        scan.stream()
            .filter(number -> ledger.scans().notes(table, number, total.records()))
            .collect(toList());
    List<HashCode> members = fragments.stream().map(Fragment::member).collect(toList());
    group.beginCommit(fragments);
    Long snapshotId;
    try (WriteBatch batch = intent.resume(table, settings.options(), payloads)) {
      snapshotId = batch.commit(ledger, new LedgerEntry(identity, members, start, noted, summary));
    }
    if (snapshotId == null) {
      group.finished();
    } else {
      area.clear(slot);
    }
    parcel.committed(snapshotId, total.records());
  }

  private @Nullable Long committedIn() {
    return Iterables.getFirst(ledger.find(table, identity).values(), null);
  }
}
