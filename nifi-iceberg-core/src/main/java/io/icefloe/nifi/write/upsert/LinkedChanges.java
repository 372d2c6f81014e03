package io.icefloe.nifi.write.upsert;

import static com.google.common.base.MoreObjects.firstNonNull;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterators;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import com.google.common.primitives.Bytes;
import io.icefloe.nifi.convert.PartialChange;
import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.spill.SpillMap;
import io.icefloe.nifi.write.StoredFiles.Stored;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import javax.annotation.Nullable;

/**
 * Works out the keys that take part in updates of two halves, a delete and then a row. The row may
 * have another key than the one whose values it keeps, so these changes cannot be applied key by
 * key. They are applied in the order of the batch instead, to states that are kept in a {@link
 * SpillMap}. Chains and swaps of keys then need no rule of their own.
 */
final class LinkedChanges implements AutoCloseable {
  // The first byte of a key in the map says what its value is.
  private static final byte[] CURRENT = {0};
  private static final byte[] DELETED_BY_KEY = {1};
  private static final byte[] DELETED_BY_LINK = {2};

  private static final String NO_FIRST_HALF =
      "is the second half of an update, and lacks values of the row that the first half deleted. That row cannot be found. Send the whole row. To prevent this, keep both halves in one FlowFile and in order, with Debezium's lsn.";

  private final SortedChanges changes;
  private final RowMerger merger;
  private final OpenUpdates earlier;
  private final long memory;
  private final SpillMap states;

  /** The latest delete that is linked to whatever comes next. */
  private @Nullable KeyChange adjacent;

  /** Whether that delete directly follows another such, so that its second half is in doubt. */
  private boolean inRun;

  /** How many rows the first halves of this batch have deleted that no second half has taken. */
  private long waitingRows;

  /** Whether the delete that ended the last batch has met its second half. */
  private boolean lastIsPaired;

  private KeyState storedForOpenUpdate = KeyState.NO_ROW;
  private @Nullable byte[] addressForOpenUpdate;
  private @Nullable String openUpdate;

  LinkedChanges(SortedChanges changes, RowMerger merger, OpenUpdates earlier, long memory) {
    this.changes = changes;
    this.merger = merger;
    this.earlier = earlier;
    this.memory = memory;
    this.states = new SpillMap(memory / 2, 2 * changes.count());
  }

  /** Applies all changes of each key that has a linked one. {@code files} were looked up. */
  void apply(StoredKeys stored, List<Stored> files) {
    if (!changes.needsLinks()) {
      return;
    }

    try (ExternalSorter inOrder = new ExternalSorter(memory)) {
      collect(stored, inOrder);
      try (SortedCursor entries = new SortedCursor(inOrder)) {
        while (entries.hasNext()) {
          ExternalSorter.Entry entry = entries.next();
          ByteBuffer sortKey = ByteBuffer.wrap(entry.key());
          byte[] order = KeyChange.take(sortKey, KeyChange.ORDER_BYTES);
          apply(
              new KeyChange(KeyChange.take(sortKey, sortKey.remaining()), order, entry.value()),
              files);
        }
      }
    }
  }

  /** The state in which the batch leaves a key, or null if the key was not worked out here. */
  @Nullable
  KeyState stateOf(byte[] key) {
    return get(CURRENT, key);
  }

  /** What the snapshot's summary is to have under {@link OpenUpdates#PROPERTY}, if anything. */
  @Nullable
  String openUpdate() {
    return openUpdate == null && (changes.hasUnpaired() || waitingRows > 0)
        ? OpenUpdates.UNPAIRED
        : openUpdate;
  }

  @Override
  public void close() {
    states.close();
  }

  private void collect(StoredKeys stored, ExternalSorter inOrder) {
    // A false positive only sends a key the slower way.
    BloomFilter<byte[]> linked =
        BloomFilter.create(Funnels.byteArrayFunnel(), Math.min(changes.count(), memory / 3));
    changes.forEachKey(
        (key, own) -> {
          if (Iterators.any(own, change -> change.link != null)) {
            linked.put(key);
          }
        });
    KeyChange open = changes.openUpdate();
    try (StoredKeys.Cursor rows = stored.open()) {
      changes.forEachKey(
          (key, own) -> {
            if (linked.mightContain(key)) {
              KeyState state = rows.moveTo(key);
              put(CURRENT, key, state);
              own.forEachRemaining(
                  change -> inOrder.add(Bytes.concat(change.order, key), change.encoded));
              if (open != null && Arrays.equals(key, open.key)) {
                storedForOpenUpdate = state;
                addressForOpenUpdate = Iterators.getNext(rows.addresses(), null);
              }
            }
          });
    }
  }

  private void apply(KeyChange change, List<Stored> files) {
    KeyState state = requireNonNull(get(CURRENT, change.key));
    KeyState source = state;
    if (change.link != null && change.delete) {
      keepDeleted(
          change, change.link, change.beats(state.sequence) ? state : KeyState.NO_ROW, files);
    } else if (PartialChange.ADJACENT.equals(change.link)) {
      source = sourceByOrder(change, state);

    } else if (change.link != null) {
      source = sourceByLink(change, change.link, state);
    } else if (change.delete || !state.hasRow) {
      setDeleted(change.key, KeyState.NO_ROW);
    }
    if (source != null) {
      put(CURRENT, change.key, merger.apply(state, change, source));
    } else if (change.beats(state.sequence)) {
      merger.refuse(change, NO_FIRST_HALF);
    }
  }

  private void keepDeleted(KeyChange delete, String link, KeyState row, List<Stored> files) {
    boolean byOrder = link.equals(PartialChange.ADJACENT);
    // A delete that is delivered again must not hide the row that it removed the first time.
    if (byOrder) {
      inRun = followsAdjacent(delete);
      adjacent = delete;

      if (row.hasRow) {
        setDeleted(delete.key, row);
      }
    } else {
      KeyState first = get(DELETED_BY_LINK, link.getBytes(UTF_8));
      if (first == null || !first.hasRow) {
        put(DELETED_BY_LINK, link.getBytes(UTF_8), row);
      }
    }
    KeyChange open = changes.openUpdate();
    if (open != null && open.serial() == delete.serial()) {
      openUpdate = earlier.describe(link, row, storedForOpenUpdate, addressForOpenUpdate, files);
    }
  }

  /**
   * For an UPDATE_AFTER, or an update that names its old key. Like the next method, it returns the
   * state whose row has the lacking values, or null if that row existed but cannot be found.
   */
  private @Nullable KeyState sourceByOrder(KeyChange change, KeyState state) {
    KeyState deleted = state.hasRow ? KeyState.NO_ROW : take(change.key, change);
    if (deleted == null || deleted.hasRow) {
      return deleted;
    }
    boolean lacks = change.present != null;
    if (followsAdjacent(change)) {
      KeyChange first = requireNonNull(adjacent);
      // FlowFiles of several sources interleave, so order shows a change of the key only within one
      // FlowFile or group.
      boolean inDoubt = inRun || first.place != change.place;
      if (lacks && inDoubt && !Arrays.equals(first.key, change.key)) {
        return null;
      }
      deleted = take(first.key, change);
    } else if (change.serial() == 0 && !change.hasOrdinal && earlier.has(PartialChange.ADJACENT)) {
      // The last batch ended with the first half of another key, which may or may not be this
      // row's.
      KeyState other = earlier.deletedRow(PartialChange.ADJACENT, change);
      if (other == null || other.hasRow) {
        return null;
      }
    }
    if (deleted == null || deleted.hasRow) {
      return deleted;
    }
    // No row was found. It is a new one only if no first half can have taken it out of reach.
    return lacks && !state.hasRow && mayBeOutOfReach(change, state) ? null : state;
  }

  /**
   * Changes with an ordinal are paired by their keys alone, so other keys' waiting rows are not
   * theirs.
   */
  private boolean mayBeOutOfReach(KeyChange change, KeyState state) {
    return change.hasOrdinal
        ? !state.changed && earlier.everUnpaired()
        : waitingRows > 0 || earlier.everUnpaired();
  }

  /**
   * For a create from Debezium. The source cannot have had a row with the new key, so if there is
   * one here, the events are being delivered again and the old key may belong to another row by
   * now.
   */
  private @Nullable KeyState sourceByLink(KeyChange change, String link, KeyState state) {
    if (state.hasRow) {
      return state;
    }
    KeyState deleted = get(DELETED_BY_LINK, link.getBytes(UTF_8));
    if (earlier.has(link)) {
      // If this batch has the delete too, it was delivered again and may have found less.
      KeyState first = earlier.deletedRow(link, change);
      if ((first != null && first.hasRow) || deleted == null || !deleted.hasRow) {
        return first;
      }
    }
    return deleted == null && !change.hadPlaceholder ? state : deleted;
  }

  /** Changes with an ordinal are not in their order of arrival, so only their keys pair them. */
  private boolean followsAdjacent(KeyChange change) {
    return adjacent != null && !change.hasOrdinal && adjacent.serial() + 1 == change.serial();
  }

  /**
   * Removes and returns the row that a first half deleted from this key, in this batch or at the
   * end of the last. It is null if the values that {@code second} lacks cannot be read.
   */
  private @Nullable KeyState take(byte[] key, KeyChange second) {
    KeyState deleted = get(DELETED_BY_KEY, key);
    if (deleted == null && !lastIsPaired && earlier.endedWith(key)) {
      lastIsPaired = true;
      return earlier.deletedRow(requireNonNull(earlier.lastUnpaired()), second);
    }
    if (deleted != null && deleted.hasRow) {
      setDeleted(key, KeyState.NO_ROW);
    }
    return firstNonNull(deleted, KeyState.NO_ROW);
  }

  private void setDeleted(byte[] key, KeyState row) {
    KeyState before = get(DELETED_BY_KEY, key);
    waitingRows += (row.hasRow ? 1 : 0) - (before != null && before.hasRow ? 1 : 0);
    put(DELETED_BY_KEY, key, row);
  }

  private @Nullable KeyState get(byte[] kind, byte[] name) {
    byte[] state = states.get(Bytes.concat(kind, name));
    return state == null ? null : KeyState.decode(state);
  }

  private void put(byte[] kind, byte[] name, KeyState state) {
    states.put(Bytes.concat(kind, name), state.encode());
  }
}
