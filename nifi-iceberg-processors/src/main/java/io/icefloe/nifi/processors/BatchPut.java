package io.icefloe.nifi.processors;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.commit.Ledger;
import io.icefloe.nifi.commit.LedgerEntry;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.commit.Start;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.write.Intent;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.staging.Slot;
import io.icefloe.nifi.write.staging.Tally;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.nifi.flowfile.FlowFile;

/** Commits FlowFiles that are all at hand: a batch from the queue, or a group of one. */
final class BatchPut {

  /** Enough to halve the largest batch down to one FlowFile, with some to spare. */
  private static final int MOST_FAILURES_IN_A_ROW = 32;

  private final PutSettings settings;
  private final Ledger ledger;
  private final OverwriteGuard guard;
  private final WaitingFlowFiles waiting;
  private final Table table;
  private final @Nullable Slot slot;
  private final @Nullable Start start;
  private int failuresInARow;

  /**
   * Prepares a commit.
   *
   * @param slot the place of a FlowFile that is its whole group, or else null
   * @param start when the group began, or null for a batch from the queue
   */
  BatchPut(
      PutSettings settings,
      Ledger ledger,
      OverwriteGuard guard,
      WaitingFlowFiles waiting,
      Table table,
      @Nullable Slot slot,
      @Nullable Start start) {
    this.settings = settings;
    this.ledger = ledger;
    this.guard = guard;
    this.waiting = waiting;
    this.table = table;
    this.slot = slot;
    this.start = start;
  }

  /** Settles every parcel, or throws a fault. */
  void put(List<Parcel> parcels) {
    Map<HashCode, Parcel> originals = new LinkedHashMap<>();
    List<Parcel> twins = new ArrayList<>();
    for (Parcel parcel : parcels) {
      if (parcel.survives(() -> identity(parcel))
          && originals.putIfAbsent(identity(parcel).id(), parcel) != null) {
        twins.add(parcel);
      }
    }
    List<Parcel> fresh = withoutReplays(new ArrayList<>(originals.values()));
    fresh.removeIf(parcel -> !parcel.survives(() -> parcel.evolve(table)));
    bySignature(fresh).forEach(batch -> putTogether(batch, parcels));
    if (!twins.isEmpty()) {
      put(twins);
    }
  }

  private List<Parcel> withoutReplays(List<Parcel> parcels) {
    Map<HashCode, Long> committed = ledger.find(table, identities(parcels));
    for (Parcel parcel : parcels) {
      Long snapshotId = committed.get(identity(parcel).id());
      if (snapshotId != null && parcel.survives(() -> requireMember(parcel, snapshotId))) {
        parcel.committedEarlier(table, snapshotId);
      }
    }
    return Parcel.open(parcels);
  }

  private void requireMember(Parcel parcel, long snapshotId) {
    if (slot != null) {
      new Replays(ledger, table, settings.warnings(table)).requireMember(parcel, slot, snapshotId);
    }
  }

  /** FlowFiles whose attributes give different keys or filters cannot share a commit. */
  private Iterable<List<Parcel>> bySignature(List<Parcel> parcels) {
    Map<String, List<Parcel>> batches = new LinkedHashMap<>();
    for (Parcel parcel : parcels) {
      Map<String, String> attributes = parcel.flowFile().getAttributes();
      parcel.survives(
          () -> {
            // A value that is missing is to fail this FlowFile alone.
            settings.snapshotProperties(attributes);
            String signature = settings.intent(table, attributes).signature();
            batches.computeIfAbsent(signature, unused -> new ArrayList<>()).add(parcel);
          });
    }
    return batches.values();
  }

  /**
   * FlowFiles share data files, so one that fails halfway spoils them. The others are then checked
   * without being written, so that many bad FlowFiles cost one more start and not one each.
   */
  private void putTogether(List<Parcel> parcels, List<Parcel> all) {
    boolean checked = false;
    for (List<Parcel> left = parcels; !left.isEmpty(); left = Parcel.open(left)) {
      try {
        Intent intent = settings.intent(table, left.get(0).flowFile().getAttributes());
        int failed = write(intent, left, all);
        if (failed >= 0 && !checked) {
          left.subList(failed + 1, left.size()).forEach(p -> read(p, intent, ChangeSink.NOWHERE));
          checked = true;
        }
      } catch (Ledger.AlreadyCommitted e) {
        withoutReplays(left);
      } catch (RuntimeException | Error e) {
        failOrHalve(Parcel.open(left), all, Fault.of(e));
      }
    }
  }

  /**
   * Rows are buffered, so one FlowFile can cause a fault that shows only when the batch is
   * finished. Halving the batch finds it and lets the others through. An overwrite cannot be
   * halved.
   */
  private void failOrHalve(List<Parcel> parcels, List<Parcel> all, Fault fault) {
    if (fault.isUnexpected()
        && ++failuresInARow < MOST_FAILURES_IN_A_ROW
        && parcels.size() > 1
        && settings.mode() != WriteMode.OVERWRITE) {
      Lists.partition(parcels, (parcels.size() + 1) / 2).forEach(half -> putTogether(half, all));
    } else {
      parcels.forEach(parcel -> parcel.fail(fault));
    }
  }

  /**
   * Commits all of the parcels and returns -1, or none and returns the place of one that failed.
   */
  private int write(Intent intent, List<Parcel> parcels, List<Parcel> all) {
    try (WriteBatch batch = intent.begin(table, settings.options())) {
      Map<String, Integer> scanPlaces = new HashMap<>();
      for (int place = 0; place < parcels.size(); place++) {
        Parcel parcel = parcels.get(place);
        String scan = parcel.flowFile().getAttribute(Attributes.SCAN_ID);
        Integer scanPlace = scan == null ? null : scanPlaces.putIfAbsent(scan, place);
        if (!read(parcel, intent, batch.sink(place, scanPlace == null ? place : scanPlace))) {
          return place;
        }
      }
      Map<String, String> summary =
          settings.snapshotProperties(parcels.get(0).flowFile().getAttributes());
      List<FlowFile> failed =
          all.stream().filter(p -> p.fault() != null).map(Parcel::flowFile).collect(toList());
      summary.putAll(guard.check(table, () -> LoadPart.ofBatch(parcels), waiting, failed));
      List<HashCode> members =
          slot == null
              ? ImmutableList.of()
              : ImmutableList.of(slot.member(parcels.get(0).content()));
      Long snapshotId =
          batch.commit(
              ledger,
              new LedgerEntry(identities(parcels), members, start, scans(parcels), summary));
      failuresInARow = 0;
      long records = parcels.stream().mapToLong(parcel -> parcel.tally().records()).sum();
      parcels.forEach(parcel -> parcel.committed(snapshotId, records));
      return -1;
    }
  }

  private boolean read(Parcel parcel, Intent intent, ChangeSink sink) {
    return parcel.survives(
        () -> {
          Tally tally = parcel.read(table, intent, sink);
          settings.input().limit().check(tally);
          ScanNumber scan = settings.scanNumber(parcel.flowFile());
          if (scan != null && tally.records() > 0) {
            ledger.scans().refuseIfOvertaken(table, scan);
          }
        });
  }

  private List<ScanNumber> scans(List<Parcel> parcels) {
    List<ScanNumber> scans = new ArrayList<>();
    for (Parcel parcel : parcels) {
      ScanNumber scan = settings.scanNumber(parcel.flowFile());
      if (scan != null && ledger.scans().notes(table, scan, parcel.tally().records())) {
        scans.add(scan);
      }
    }
    return scans;
  }

  private InputIdentity identity(Parcel parcel) {
    return slot == null ? parcel.identity() : slot.groupIdentity();
  }

  private List<InputIdentity> identities(List<Parcel> parcels) {
    return parcels.stream().map(this::identity).collect(toList());
  }
}
