package io.icefloe.nifi.scan.deletes;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import com.google.common.collect.Sets;
import io.icefloe.nifi.scan.read.RowPosition;
import io.icefloe.nifi.spill.KeyEncoder;
import java.util.BitSet;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;

/** Tells which rows of one data file are deleted, by position or by key. */
public final class RowDeletes {
  private final BitSet positions;
  private final Map<List<Integer>, Predicate<byte[]>> keys;
  private final NumberSieve sieve;

  RowDeletes(BitSet positions, Map<List<Integer>, Predicate<byte[]>> keys, NumberSieve sieve) {
    this.positions = positions;
    this.keys = keys;
    this.sieve = sieve;
  }

  public boolean hasPositions() {
    return !positions.isEmpty();
  }

  /** Positions count from the start of the file, even if a task reads only a range of it. */
  public boolean deletesPosition(long position) {
    return position <= Integer.MAX_VALUE && positions.get((int) position);
  }

  public void forEachPosition(LongConsumer action) {
    positions.stream().forEach(action::accept);
  }

  /** The fields that equality deletes compare; empty if there are no such deletes. */
  public Set<Integer> equalityFieldIds() {
    return ImmutableSet.copyOf(Iterables.concat(keys.keySet()));
  }

  /**
   * A test for equality deletes alone, on rows that hold {@link #equalityFieldIds}. For one thread.
   */
  public Predicate<Record> deletesKey(Schema rowSchema) {
    Predicate<Record> deleted = row -> false;
    for (Map.Entry<List<Integer>, Predicate<byte[]>> key : keys.entrySet()) {
      KeyEncoder encoder = KeyEncoder.of(rowSchema, key.getKey());
      Predicate<byte[]> lookUp = key.getValue();
      deleted = deleted.or(row -> lookUp.test(encoder.encode(row)));
    }
    return deleted;
  }

  /**
   * False if no equality delete can match this key. Only for when {@link #equalityFieldIds} is one
   * top-level int or long column.
   */
  public boolean mayDeleteKey(long key) {
    return sieve.mayHold(key);
  }

  /** The fields that {@link #deletesRow} needs: the keys, and the row position if it matters. */
  public Set<Integer> fieldIds() {
    return hasPositions()
        ? Sets.union(equalityFieldIds(), Collections.singleton(RowPosition.ID))
        : equalityFieldIds();
  }

  /** A test for both kinds of deletes, on rows that hold {@link #fieldIds}. For one thread. */
  public Predicate<Record> deletesRow(Schema rowSchema) {
    Predicate<Record> byKey = deletesKey(rowSchema);
    if (!hasPositions()) {
      return byKey;
    }
    int index = RowPosition.indexIn(rowSchema);
    return row -> deletesPosition((Long) row.get(index)) || byKey.test(row);
  }

  /** Whether these deletes may remove a row that {@code other} does not. Reads no data file. */
  public boolean mayExceed(RowDeletes other) {
    return !keys.isEmpty() || positions.stream().anyMatch(bit -> !other.positions.get(bit));
  }
}
