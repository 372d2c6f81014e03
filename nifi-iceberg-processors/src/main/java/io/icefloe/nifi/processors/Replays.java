package io.icefloe.nifi.processors;

import com.google.common.collect.ImmutableSet;
import com.google.common.hash.HashCode;
import io.icefloe.nifi.commit.Ledger;
import io.icefloe.nifi.fault.Fault;
import io.icefloe.nifi.write.staging.Slot;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;

/**
 * Tells whether a FlowFile whose group is already committed is one of that group's, coming again.
 * Familiar attributes do not prove it, since a FlowFile that is made from another inherits them.
 */
final class Replays {
  private final Ledger ledger;
  private final Table table;
  private final Consumer<String> warnings;

  Replays(Ledger ledger, Table table, Consumer<String> warnings) {
    this.ledger = ledger;
    this.table = table;
    this.warnings = warnings;
  }

  /**
   * Throws unless the snapshot, which holds the slot's group, holds this FlowFile's content too.
   */
  void requireMember(Parcel parcel, Slot slot, long snapshotId) {
    Snapshot snapshot = table.snapshot(snapshotId);
    if (Ledger.listsMembers(snapshot)) {
      Set<HashCode> names = ImmutableSet.of(slot.member(parcel.content()), slot.member(null));
      if (ledger.hasMember(table, snapshot, names)) {
        return;
      }
    } else if (!slot.isBeyondCount()) {
      warnings.accept(
          String.format(
              "%s is taken for a replay by its attributes alone, because the release that committed"
                  + " its group in snapshot %d kept no record of the content.",
              slot, snapshotId));
      return;
    }
    throw Fault.permanent(
        String.format(
            "%s was not written. Snapshot %d has committed that group without this content, so the"
                + " table lacks this FlowFile's rows unless only their form has changed. %s",
            slot, snapshotId, slot.adviceForOtherContent()));
  }
}
