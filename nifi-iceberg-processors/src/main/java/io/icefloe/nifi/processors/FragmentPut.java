package io.icefloe.nifi.processors;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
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

/** Stages one fragment of a group, and commits the group if that completes it. */
final class FragmentPut {

  private final PutSettings settings;
  private final Ledger ledger;
  private final Table table;
  private final Parcel parcel;
  private final Slot slot;
  private final List<InputIdentity> identity;
  private final List<ScanNumber> scan;
  private final StagingArea area;

  FragmentPut(PutSettings settings, Ledger ledger, Table table, Parcel parcel, Slot slot) {

    this.settings = settings;
    this.ledger = ledger;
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
      area.clear(slot);
      parcel.committedEarlier(table, earlier);
      return;
    }
    try {
      stageAndCommit();
    } catch (RuntimeException e) {
      // Another task may have committed the group, and cleared its folder, under this one.
      if (Fault.of(e).isTemporary()) {
        throw e;
      }
      if (isCommittedByNow()) {
        area.clear(slot);
      } else if (!area.isFinished(slot)) {
        throw e;
      }
      parcel.staged();
    }
  }

  private void stageAndCommit() {
    Map<String, String> attributes = parcel.flowFile().getAttributes();
    Map<String, String> summary = settings.snapshotProperties(attributes);
    parcel.evolve(table);
    Intent intent = settings.intent(table, attributes);
    Group group = area.group(slot, intent.signature());
    if (group.isFinished()) {
      parcel.committedEarlier(table, null);
      return;
    }
    scan.forEach(number -> ledger.scans().refuseIfOvertaken(table, number));
    Fragment staged = group.admit();
    Fragment own = staged == null ? stage(group, intent) : recognise(staged, intent);
    try {
      List<Fragment> fragments = group.allFragments();
      if (fragments == null) {
        parcel.staged();
      } else {
        commit(group, intent, fragments, summary);
      }
    } catch (RuntimeException e) {
      if (!Fault.of(e).isTemporary()) {
        group.withdraw(own);
      }
      throw e;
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
    return group.add(payload, parcel.tally());
  }

  /** Reads a fragment that came again, to be sure that it is not another with the same index. */
  private Fragment recognise(Fragment staged, Intent intent) {
    Tally now = parcel.read(table, intent, ChangeSink.NOWHERE);
    Tally then = staged.tally();
    if (now.records() + now.invalid() != then.records() + then.invalid()) {
      throw Fault.permanent(
          String.format(
              "%s is already staged with %d records, and this FlowFile has %d. Give each FlowFile"
                  + " of a group its own fragment.index.",
              slot, then.records() + then.invalid(), now.records() + now.invalid()));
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
    group.beginCommit(fragments);
    Long snapshotId;
    try (WriteBatch batch = intent.resume(table, settings.options(), payloads)) {
      snapshotId = batch.commit(ledger, new LedgerEntry(identity, start, noted, summary));
    }
    if (snapshotId == null) {
      group.finished();
    } else {
      area.clear(slot);
    }
    parcel.committed(snapshotId, total.records());
  }

  private boolean isCommittedByNow() {
    table.refresh();
    return committedIn() != null;
  }

  private @Nullable Long committedIn() {
    return Iterables.getFirst(ledger.find(table, identity).values(), null);
  }
}
