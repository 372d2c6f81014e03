package io.icefloe.nifi.write.upsert;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import com.google.common.hash.BloomFilter;
import com.google.common.hash.Funnels;
import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.parquet.read.VectorizedReader;
import io.icefloe.nifi.scan.read.DataFileTask;
import io.icefloe.nifi.scan.read.RowLineage;
import io.icefloe.nifi.scan.read.RowPosition;
import io.icefloe.nifi.scan.read.RowReader;
import io.icefloe.nifi.spill.ExternalSorter;
import io.icefloe.nifi.spill.RowCodec;
import io.icefloe.nifi.write.StoredFiles.Stored;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Finds the stored rows that have a batch's keys. It sorts them as the changes are sorted, so that
 * the two can be merged and neither has to fit in memory.
 */
final class StoredKeys implements AutoCloseable {
  /** A stored row's address: the index of its file, then its position in that file. */
  static final int ADDRESS_BYTES = Integer.BYTES + Long.BYTES;

  private static final long NO_ROW_ID = -1;
  private static final byte[] NOTHING = {};

  private final Table table;
  private final RowKey key;
  private final long memory;
  private final ExternalSorter found;

  StoredKeys(Table table, RowKey key, long memory) {
    this.table = table;
    this.key = key;
    this.memory = memory;
    this.found = new ExternalSorter(memory / 2);
  }

  /** Reads the files. A Bloom filter of the batch's keys keeps most other rows out of the sort. */
  void lookUp(SortedChanges changes, List<Stored> files) {
    if (files.isEmpty()) {
      return;
    }
    boolean withValues = changes.needsStoredValues();
    // The filter takes about ten bits a key, or thirty where a false positive costs a whole file to
    // be read. It is capped to fit the memory, and with more keys gives more false positives, which
    // the merge discards.
    BloomFilter<byte[]> wanted =
        BloomFilter.create(
            Funnels.byteArrayFunnel(),
            Math.min(changes.count(), memory / (withValues ? 9 : 3)),
            withValues ? 1e-6 : 0.01);
    changes.forEachKey((each, unused) -> wanted.put(each));
    List<NestedField> columns = new ArrayList<>(table.schema().columns());
    columns.removeIf(column -> !key.columns().contains(column) && !column.equals(key.sequence()));
    try (Pass keys = new Pass(new Schema(columns), wanted);
        Pass values = new Pass(table.schema(), wanted)) {
      RowCodec codec = new RowCodec(table.schema());
      for (int i = 0; i < files.size(); i++) {
        DataFileTask file = files.get(i).part();
        if (!withValues) {
          keys.collect(i, file, row -> NOTHING);
        } else if (keys.findsAny(file)) {
          values.collect(i, file, codec::encode);
        }
      }
    }
  }

  Cursor open() {
    return new Cursor();
  }

  @Override
  public void close() {
    found.close();
  }

  /** Reads some columns of the files. */
  private final class Pass implements AutoCloseable {
    private final BloomFilter<byte[]> wanted;
    private final KeyLayout layout;
    private final RowReader reader;
    private final int positionAt;
    private final int rowIdAt;

    Pass(Schema columns, BloomFilter<byte[]> wanted) {
      Schema projection = RowPosition.after(RowLineage.after(columns, table).columns());
      this.wanted = wanted;
      this.layout = new KeyLayout(projection, key);
      this.reader = RowReader.forRewrite(table, projection, RowFilter.ALL);
      this.positionAt = projection.columns().size() - 1;
      this.rowIdAt =
          Iterables.indexOf(projection.columns(), column -> column.fieldId() == RowLineage.ROW_ID);
    }

    boolean findsAny(DataFileTask file) {
      boolean[] any = {false};
      VectorizedReader.forEach(
          reader, file, row -> any[0] = any[0] || wanted.mightContain(layout.key(row)));
      return any[0];
    }

    void collect(int index, DataFileTask file, Function<Record, byte[]> values) {
      VectorizedReader.forEach(
          reader,
          file,
          row -> {
            byte[] rowKey = layout.key(row);
            if (wanted.mightContain(rowKey)) {
              long position = row.get(positionAt, Long.class);
              Long id = rowIdAt < 0 ? null : row.get(rowIdAt, Long.class);
              byte[] sequence = layout.sequence(row);
              found.add(
                  Bytes.concat(rowKey, latestFirst(sequence, file.sequenceNumber(), position)),
                  Bytes.concat(
                      Ints.toByteArray(index),
                      Longs.toByteArray(position),
                      Longs.toByteArray(id == null ? NO_ROW_ID : id),
                      new KeyState(false, true, sequence, values.apply(row)).encode()));
            }
          });
    }

    @Override
    public void close() {
      reader.close();
    }
  }

  /** Appends may have left several rows with one key. The latest of them stands for all. */
  private static byte[] latestFirst(byte[] sequence, long commit, long position) {
    // An encoded sequence value never begins with zero, so a row without one counts as the oldest.
    byte[] order =
        Bytes.concat(
            sequence.length == 0 ? new byte[1] : sequence,
            Longs.toByteArray(commit),
            Longs.toByteArray(position));
    for (int i = 0; i < order.length; i++) {
      order[i] = (byte) ~order[i];
    }
    return order;
  }

  /** One pass over the rows that were found, for keys in ascending order. */
  final class Cursor implements AutoCloseable {
    private final SortedCursor rows = new SortedCursor(found);
    private byte[] current = NOTHING;
    private @Nullable byte[] latest;

    /** Moves on to a key, and returns what the table has for it. */
    KeyState moveTo(byte[] next) {
      rows.skipTo(next);
      current = next;
      latest = rows.nextStartsWith(next) ? rows.peek().value() : null;
      return latest == null
          ? KeyState.NO_ROW
          : KeyState.decode(Arrays.copyOfRange(latest, ADDRESS_BYTES + Long.BYTES, latest.length));
    }

    /** The id of the key's row, if there is a row and it has one. */
    @Nullable
    Long rowId() {
      long id = latest == null ? NO_ROW_ID : ByteBuffer.wrap(latest).getLong(ADDRESS_BYTES);
      return id == NO_ROW_ID ? null : id;
    }

    /** The addresses of all the key's rows, the latest first. They can be read once. */
    Iterator<byte[]> addresses() {
      return Iterators.transform(
          rows.whileStartsWith(current), row -> Arrays.copyOf(row.value(), ADDRESS_BYTES));
    }

    @Override
    public void close() {
      rows.close();
    }
  }
}
