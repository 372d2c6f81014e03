package io.icefloe.nifi.write.upsert;

import com.google.common.collect.Iterators;
import com.google.common.primitives.Bytes;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.convert.PartialChange;
import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.spill.RowCodec;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.BiConsumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types.StructType;

/**
 * Collects the changes of an upsert batch, and hands them over key by key.
 *
 * <p>An equality delete does not apply to rows of its own commit, so duplicates within the batch
 * must be resolved before any file is written. To do that in bounded memory, the changes are sorted
 * by key, on disk if need be.
 */
final class SortedChanges implements AutoCloseable {
  private static final int[] UNLISTED = {};

  private final StructType struct;
  private final KeyLayout layout;
  private final RowCodec codec;
  private final ExternalSorter sorter;
  private final KeyPruning bounds;
  private long count;
  private long unpaired;
  private boolean hasDeletes;
  private boolean hasLinks;
  private boolean lacksValues;
  private @Nullable KeyChange openUpdate;

  SortedChanges(Schema schema, KeyLayout layout, long memory) {
    this.struct = schema.asStruct();
    this.layout = layout;
    this.codec = new RowCodec(schema);
    this.sorter = new ExternalSorter(memory);
    this.bounds = new KeyPruning(layout.keySchema());
  }

  ChangeSink sink(int place, int scanPlace) {
    return new ChangeSink() {
      @Override
      public void put(Record row, @Nullable Long ordinal) {
        add(new PartialChange(row, UNLISTED, ordinal, null, false), false, place, scanPlace);
      }

      @Override
      public void delete(Record key, @Nullable Long ordinal) {
        add(PartialChange.delete(key, ordinal, null), false, place, scanPlace);
      }

      @Override
      public void merge(List<PartialChange> changes) {
        for (PartialChange change : changes) {
          int[] present = change.present();
          add(
              change,
              present != null && RowMerger.lacksAny(struct, change.row(), present),
              place,
              scanPlace);
        }
      }
    };
  }

  /** How many changes there are, before they are reduced. */
  long count() {
    return count;
  }

  boolean hasDeletes() {
    return hasDeletes;
  }

  /** Whether an UPDATE_BEFORE is left over when each UPDATE_AFTER is counted against one. */
  boolean hasUnpaired() {
    return unpaired > 0;
  }

  /** Whether the outcome depends on more of the stored rows than their keys and sequence values. */
  boolean needsStoredValues() {
    return lacksValues || openUpdate != null;
  }

  /** Whether a change may need values of another key's row. */
  boolean needsLinks() {
    return hasLinks && needsStoredValues();
  }

  /** The last change, if it is a delete whose second half may begin the next batch. */
  @Nullable
  KeyChange openUpdate() {
    return openUpdate;
  }

  Expression pruning() {
    return bounds.pruning();
  }

  Record row(byte[] encoded) {
    return codec.decode(encoded);
  }

  /** Hands over each key with its changes in their order. They need not all be consumed. */
  void forEachKey(BiConsumer<byte[], Iterator<KeyChange>> action) {
    try (SortedCursor entries = new SortedCursor(sorter)) {
      while (entries.hasNext()) {
        byte[] first = entries.peek().key();
        byte[] key = Arrays.copyOf(first, first.length - KeyChange.ORDER_BYTES);
        Iterator<ExternalSorter.Entry> own = entries.whileStartsWith(key);
        action.accept(
            key,
            Iterators.transform(
                own,
                entry ->
                    new KeyChange(
                        key,
                        Arrays.copyOfRange(entry.key(), key.length, entry.key().length),
                        entry.value())));
        own.forEachRemaining(skipped -> {});
      }
    }
  }

  @Override
  public void close() {
    sorter.close();
  }

  private void add(PartialChange change, boolean lacks, int place, int scanPlace) {
    Record row = change.row();
    Long ordinal = change.ordinal();
    byte[] key = layout.key(row);
    byte[] order =
        KeyChange.order(ordinal == null ? place : scanPlace, ordinal, change.isDelete(), count++);
    byte[] encoded =
        KeyChange.encode(change, lacks, place, layout.sequence(row), codec.encode(row));
    sorter.add(Bytes.concat(key, order), encoded);
    bounds.add(layout.keyRow(row));
    hasDeletes |= change.isDelete();
    hasLinks |= change.link() != null;
    lacksValues |= lacks;
    if (PartialChange.ADJACENT.equals(change.link())) {
      unpaired = Math.max(0, unpaired + (change.isDelete() ? 1 : -1));
    }
    boolean isOpen = change.isDelete() && change.link() != null && ordinal == null;
    openUpdate = isOpen ? new KeyChange(key, order, encoded) : null;
  }
}
