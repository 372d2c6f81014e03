package io.icefloe.nifi.write.upsert;

import com.google.common.collect.Iterables;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import com.google.common.primitives.Bytes;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.parquet.read.VectorizedReader;
import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.scan.read.RowPosition;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.write.StoredFiles.Stored;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Finds the stored rows that have a batch's keys, and decides by their sequence values whether each
 * change replaces them. It sorts the stored keys and merges them with the sorted changes, so
 * neither side has to fit in memory.
 */
final class StoredKeys {
  /** A stored row's address: the index of its file, then its position in that file. */
  static final int ADDRESS_BYTES = Integer.BYTES + Long.BYTES;

  private static final long NO_ROW_ID = -1;
  private static final double FALSE_POSITIVE_RATE = 0.01;

  /** Receives the results of a look-up. */
  interface Outcome {
    /**
     * A change that takes effect. {@code stored} tells whether its key has a row now, and {@code
     * rowId} is that row's id if it has one.
     */
    void wins(KeyChange change, boolean stored, @Nullable Long rowId);

    /** The address of a row that a change replaces or deletes. */
    void displaces(byte[] address);
  }

  private final Table table;
  private final Schema projection;
  private final KeyLayout layout;
  private final long memory;

  StoredKeys(Table table, RowKey key, long memory) {
    List<NestedField> columns = new ArrayList<>(table.schema().columns());
    columns.removeIf(column -> !key.columns().contains(column) && !column.equals(key.sequence()));

    this.table = table;
    this.projection = RowPosition.after(RowLineage.after(new Schema(columns), table).columns());
    this.layout = new KeyLayout(projection, key);
    this.memory = memory;
  }

  void lookUp(SortedChanges changes, List<Stored> files, Outcome outcome) {
    try (ExternalSorter found = new ExternalSorter(memory / 2)) {
      if (!files.isEmpty()) {
        collect(changes, files, found);
      }
      try (SortedCursor stored = new SortedCursor(found)) {
        changes.forEachWinner(change -> merge(change, stored, outcome));
      }
    }
  }

  /**
   * Reads the stored keys into the sorter. A Bloom filter of the batch's keys keeps most of the
   * irrelevant rows out of the sort.
   */
  private void collect(SortedChanges changes, List<Stored> files, ExternalSorter found) {
    // The Bloom filter takes about ten bits a key, and is capped to fit the memory. With more keys
    // than that it gives more false positives, which the merge discards.
    BloomFilter<byte[]> wanted =
        BloomFilter.create(
            Funnels.byteArrayFunnel(), Math.min(changes.count(), memory / 3), FALSE_POSITIVE_RATE);
    changes.forEachWinner(change -> wanted.put(change.key));
    int position = projection.columns().size() - 1;
    int rowId =
        Iterables.indexOf(projection.columns(), column -> column.fieldId() == RowLineage.ROW_ID);
    try (RowReader reader = RowReader.forRewrite(table, projection, RowFilter.ALL)) {
      for (int i = 0; i < files.size(); i++) {
        int file = i;
        VectorizedReader.forEach(
            reader,
            files.get(file).part(),
            row -> {
              byte[] key = layout.key(row);
              if (wanted.mightContain(key)) {
                Long id = rowId < 0 ? null : row.get(rowId, Long.class);
                ByteBuffer known = ByteBuffer.allocate(ADDRESS_BYTES + Long.BYTES);
                known
                    .putInt(file)
                    .putLong(row.get(position, Long.class))
                    .putLong(id == null ? NO_ROW_ID : id);
                found.add(key, Bytes.concat(known.array(), layout.sequence(row)));
              }
            });
      }
    }
  }

  /** Appends may have left several rows with one key; a change replaces all of them or none. */
  private static void merge(KeyChange change, SortedCursor stored, Outcome outcome) {
    List<byte[]> addresses = new ArrayList<>();
    boolean wins = true;
    long rowId = NO_ROW_ID;
    stored.skipTo(change.key);
    while (stored.nextStartsWith(change.key)) {
      byte[] value = stored.next().value();
      addresses.add(Arrays.copyOf(value, ADDRESS_BYTES));
      rowId = ByteBuffer.wrap(value).getLong(ADDRESS_BYTES);
      wins &= change.beats(Arrays.copyOfRange(value, ADDRESS_BYTES + Long.BYTES, value.length));
    }
    if (wins) {
      outcome.wins(change, !addresses.isEmpty(), rowId == NO_ROW_ID ? null : rowId);
      addresses.forEach(outcome::displaces);
    }
  }
}
