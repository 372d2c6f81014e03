package io.icefloe.nifi.write.upsert;

import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.spill.RowCodec;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;

/**
 * Collects the changes of an upsert batch, and reduces them to one winning change for each key.
 *
 * <p>An equality delete does not apply to rows of its own commit, so duplicates within the batch
 * must be resolved before any file is written. To do that in bounded memory, the changes are sorted
 * by key, on disk if need be.
 */
final class SortedChanges implements AutoCloseable {
  /**
   * The length of the suffix that orders the changes of one key. It holds the FlowFile's place in
   * the batch, the changelog ordinal, and a byte that puts a delete before an insert of the same
   * ordinal.
   */
  private static final int ORDER_BYTES = Integer.BYTES + Long.BYTES + 1;

  private final KeyLayout layout;
  private final RowCodec codec;
  private final ExternalSorter sorter;
  private final KeyPruning bounds;
  private long count;

  SortedChanges(Schema schema, KeyLayout layout, long memory) {
    this.layout = layout;
    this.codec = new RowCodec(schema);
    this.sorter = new ExternalSorter(memory);
    this.bounds = new KeyPruning(layout.keySchema());
  }

  ChangeSink sink(int place, int scanPlace) {
    return new ChangeSink() {
      @Override
      public void put(Record row, @Nullable Long ordinal) {
        add(row, false, ordinal == null ? place : scanPlace, ordinal);
      }

      @Override
      public void delete(Record key, @Nullable Long ordinal) {
        add(key, true, ordinal == null ? place : scanPlace, ordinal);
      }
    };
  }

  /** How many changes there are, before they are reduced. */
  long count() {
    return count;
  }

  Expression pruning() {
    return bounds.pruning();
  }

  Record row(KeyChange change) {
    return codec.decode(change.row);
  }

  /** Hands over each key's winning change, in key order. */
  void forEachWinner(Consumer<KeyChange> action) {
    try (SortedCursor entries = new SortedCursor(sorter)) {
      while (entries.hasNext()) {
        KeyChange winner = decode(entries.next());
        // A delete without a sequence value removes the stored row unconditionally. The change that
        // wins after it must then not be compared with that row's sequence value.
        boolean unconditional = false;
        while (entries.nextStartsWith(winner.key)) {
          unconditional |= winner.sequence.length == 0;
          KeyChange later = decode(entries.next());
          if (later.beats(winner.sequence)) {
            winner = later;
          }
        }
        action.accept(unconditional ? winner.withoutSequence() : winner);
      }
    }
  }

  @Override
  public void close() {
    sorter.close();
  }

  private void add(Record row, boolean delete, int place, @Nullable Long ordinal) {
    byte[] key = layout.key(row);
    byte[] sequence = layout.sequence(row);
    byte[] encoded = codec.encode(row);
    sorter.add(
        ByteBuffer.allocate(key.length + ORDER_BYTES)
            .put(key)
            .putInt(place)
            .putLong(ordinal == null ? 0 : ordinal ^ Long.MIN_VALUE)
            .put((byte) (ordinal != null && !delete ? 1 : 0))
            .array(),
        ByteBuffer.allocate(1 + Integer.BYTES + sequence.length + encoded.length)
            .put((byte) (delete ? 1 : 0))
            .putInt(sequence.length)
            .put(sequence)
            .put(encoded)
            .array());
    bounds.add(layout.keyRow(row));
    count++;
  }

  private static KeyChange decode(ExternalSorter.Entry entry) {
    ByteBuffer value = ByteBuffer.wrap(entry.value());
    boolean delete = value.get() == 1;
    byte[] sequence = new byte[value.getInt()];
    value.get(sequence);
    byte[] row = new byte[value.remaining()];
    value.get(row);
    return new KeyChange(
        Arrays.copyOf(entry.key(), entry.key().length - ORDER_BYTES), sequence, delete, row);
  }
}
