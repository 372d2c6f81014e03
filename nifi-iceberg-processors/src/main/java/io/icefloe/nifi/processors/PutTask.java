package io.icefloe.nifi.processors;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.commit.Ledger;
import io.icefloe.nifi.commit.ScanNumber;
import io.icefloe.nifi.commit.Start;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.write.staging.Slot;
import java.util.List;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.processor.ProcessSession;

/** Opens the table for one task's FlowFiles, and sends them the way that their batching asks. */
final class PutTask {
  private final ProcessSession session;
  private final PutSettings settings;
  private final Ledger ledger;
  private final OverwriteGuard guard;
  private final WaitingFlowFiles waiting;
  private final TableIdentifier name;
  private final Consumer<Table> onOpen;
  private @Nullable Table table;

  PutTask(
      ProcessSession session,
      PutSettings settings,
      Ledger ledger,
      OverwriteGuard guard,
      WaitingFlowFiles waiting,
      TableIdentifier name,
      Consumer<Table> onOpen) {
    this.session = session;
    this.settings = settings;
    this.ledger = ledger;
    this.guard = guard;
    this.waiting = waiting;
    this.name = name;
    this.onOpen = onOpen;
  }

  void putBatch(List<Parcel> parcels) {
    parcels.forEach(
        parcel -> parcel.survives(() -> guard.refuseIfSetAside(parcel.flowFile(), name)));
    put(Parcel.open(parcels), null, null);
  }

  void putFragment(Parcel parcel) {
    FlowFile flowFile = parcel.flowFile();
    guard.refuseIfSetAside(flowFile, name);
    Slot slot = settings.grouping().slot(parcel);
    ScanNumber scan = settings.scanNumber(flowFile);
    if (scan != null && Lineage.isFromScan(flowFile) && ledger.scans().waits()) {
      ledger.scans().requirePredecessor(require(flowFile), scan);
    }
    if (slot == null || slot.isWholeGroup()) {
      put(
          ImmutableList.of(parcel),
          slot,
          new Start(flowFile.getEntryDate(), System.currentTimeMillis()));
    } else {
      new FragmentPut(settings, ledger, guard, waiting, require(flowFile), parcel, slot).put();
    }
  }

  private void put(List<Parcel> parcels, @Nullable Slot slot, @Nullable Start start) {
    for (Parcel parcel : parcels) {
      if (!settings.tables().createsMissing()) {
        open(parcel.flowFile());
      } else if (table == null) {
        parcel.survives(() -> open(parcel.flowFile()));
      }
    }
    List<Parcel> open = Parcel.open(parcels);
    if (table != null) {
      new BatchPut(settings, ledger, guard, waiting, table, slot, start).put(open);
      return;
    }
    // No table, and only FlowFiles with neither rows nor a schema to create it from.
    if (settings.mode() == WriteMode.OVERWRITE && !open.isEmpty()) {
      settings.whenEmpty().requireAllowed();
    }
    open.forEach(parcel -> parcel.committed(null, 0));
  }

  private @Nullable Table open(FlowFile flowFile) {
    if (table == null) {
      table = settings.tables().open(session, flowFile, name);
      if (table != null) {
        onOpen.accept(table);
      }
    }
    return table;
  }

  /**
   * Even an empty fragment needs the table to be noted in, but may not overtake or be overtaken.
   */
  private Table require(FlowFile fragment) {
    Table opened = open(fragment);
    if (opened != null) {
      return opened;
    }
    for (FlowFile other : waiting.borrow()) {
      new Parcel(session, settings, other).survives(() -> open(other));
    }
    throw Fault.temporary(
        table == null
            ? "it does not exist, and an empty fragment has no columns to create it from. The"
                + " fragment waits for one with rows."
            : "it was created from a later FlowFile, as the first fragment was empty.");
  }
}
