package io.icefloe.nifi.processors;

import static java.util.stream.Collectors.toList;

import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.InputIdentity;
import io.icefloe.nifi.commit.Ledger;
import io.icefloe.nifi.commit.LedgerEntry;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.commit.Start;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.write.Intent;
import io.icefloe.nifi.write.WriteBatch;
import io.icefloe.nifi.write.staging.Tally;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;

/** Commits FlowFiles that are all at hand: a batch from the queue, or a group of one. */
final class BatchPut {

  private final PutSettings settings;
  private final Ledger ledger;
  private final Table table;
  private final Function<Parcel, InputIdentity> identity;
  private final @Nullable Start start;

  /** {@code start} is when the group began, or null for a batch from the queue. */
  BatchPut(
      PutSettings settings,
      Ledger ledger,
      Table table,
      Function<Parcel, InputIdentity> identity,
      @Nullable Start start) {

    this.settings = settings;
    this.ledger = ledger;
    this.table = table;
    this.identity = identity;
    this.start = start;
  }

  /** Settles every parcel, or throws a fault. */
  void put(List<Parcel> parcels) {
    Map<HashCode, Parcel> originals = new LinkedHashMap<>();
    List<Parcel> twins = new ArrayList<>();
    for (Parcel parcel : parcels) {
      if (originals.putIfAbsent(identity.apply(parcel).id(), parcel) != null) {
        twins.add(parcel);
      }
    }
    List<Parcel> fresh = withoutReplays(new ArrayList<>(originals.values()));
    fresh.removeIf(parcel -> !parcel.survives(() -> parcel.evolve(table)));
    bySignature(fresh).forEach(this::putTogether);
    if (!twins.isEmpty()) {
      put(twins);
    }
  }

  private List<Parcel> withoutReplays(List<Parcel> parcels) {
    Map<HashCode, Long> committed = ledger.find(table, identities(parcels));
    for (Parcel parcel : parcels) {
      Long snapshotId = committed.get(identity.apply(parcel).id());
      if (snapshotId != null) {
        parcel.committedEarlier(table, snapshotId);
      }
    }
    return Parcel.open(parcels);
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
  private void putTogether(List<Parcel> parcels) {
    boolean checked = false;
    for (List<Parcel> left = parcels; !left.isEmpty(); left = Parcel.open(left)) {
      try {
        Intent intent = settings.intent(table, left.get(0).flowFile().getAttributes());
        int failed = write(intent, left);
        if (failed >= 0 && !checked) {
          left.subList(failed + 1, left.size()).forEach(p -> read(p, intent, ChangeSink.NOWHERE));
          checked = true;
        }
      } catch (Ledger.AlreadyCommitted e) {
        withoutReplays(left);
      } catch (RuntimeException e) {
        Parcel.open(left).forEach(parcel -> parcel.fail(e));
      }
    }
  }

  /**
   * Commits all of the parcels and returns -1, or none and returns the place of one that failed.
   */
  private int write(Intent intent, List<Parcel> parcels) {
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
      Long snapshotId =
          batch.commit(
              ledger, new LedgerEntry(identities(parcels), start, scans(parcels), summary));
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

  private List<InputIdentity> identities(List<Parcel> parcels) {
    return parcels.stream().map(identity).collect(toList());
  }
}
