package io.icefloe.nifi.scan.direct;

import io.icefloe.nifi.convert.out.AvroBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import java.util.function.IntFunction;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;

/**
 * One column of a batch, already in Avro's encoding.
 *
 * <p>A cell is a long. Up to seven bytes are held in the cell itself, with their number in its top
 * byte, so that writing them is one store. A longer value lies on the heap, and its cell is
 * negative: the offset in the upper half, the length in the lower. The heap begins with the row
 * group's dictionary; what follows lasts for one batch.
 */
final class Cells {
  private static final int LENGTH_SHIFT = 56;
  private static final int MEMO_BITS = 12;

  /** The first branch of a union, which is one zero byte. */
  static final long NULL = 1L << LENGTH_SHIFT;

  final long[] rows = new long[Batch.MAX_ROWS];

  private final NestedField field;
  private final AvroBuffer heap = new AvroBuffer();
  private final AvroBuffer scratch = new AvroBuffer();
  private final List<long[]> memos = new ArrayList<>();
  private int kept;

  Cells(NestedField field) {
    this.field = field;
  }

  NestedField field() {
    return field;
  }

  /** Where values are encoded before they are {@linkplain #seal sealed}. */
  AvroBuffer heap() {
    return heap;
  }

  /** Makes a cell of what was written to the heap from {@code start} on. */
  long seal(int start) {
    int length = heap.size() - start;
    if (length >= Long.BYTES) {
      return Long.MIN_VALUE | ((long) start << Integer.SIZE) | length;
    }
    long bytes = heap.word(start) & ((1L << (length * Byte.SIZE)) - 1);
    heap.truncate(start);
    return ((long) length << LENGTH_SHIFT) | bytes;
  }

  void startRowGroup() {
    heap.clear();
    kept = 0;
    memos.forEach(keys -> Arrays.fill(keys, 0));
  }

  /** Keeps the cells that were sealed so far valid until the next row group. */
  void keepHeap() {
    kept = heap.size();
  }

  void startBatch() {
    heap.truncate(kept);
  }

  void writeTo(int row, AvroBuffer out) {
    long cell = rows[row];
    if (cell >= 0) {
      out.appendWord(cell, (int) (cell >>> LENGTH_SHIFT));
    } else {
      out.append(heap.array(), offset(cell), (int) cell);
    }
  }

  /** A row's value in the form that a filter's checks take. */
  @Nullable
  Object stored(int row) {
    long cell = rows[row];
    if (cell < 0) {
      return CellValues.stored(field, heap.array(), offset(cell));
    }
    scratch.clear();
    scratch.appendWord(cell, Long.BYTES);
    return CellValues.stored(field, scratch.array(), 0);
  }

  /** The generic value of each row. */
  IntFunction<Object> generic() {
    return row -> CellValues.generic(field.type(), stored(row));
  }

  /** A function of each row's stored value that seldom runs twice for the same value. */
  <T> IntFunction<T> memoize(Function<Object, T> function) {
    long[] keys = new long[1 << MEMO_BITS];
    List<T> results = new ArrayList<>(Collections.nCopies(keys.length, null));
    memos.add(keys);
    return row -> {
      long cell = rows[row];
      if (cell < 0 && offset(cell) >= kept) {
        return function.apply(stored(row));
      }
      int slot = (int) ((cell * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - MEMO_BITS));
      if (keys[slot] != cell) {
        results.set(slot, function.apply(stored(row)));
        keys[slot] = cell;
      }
      return results.get(slot);
    };
  }

  private static int offset(long cell) {
    return (int) (cell >>> Integer.SIZE) & Integer.MAX_VALUE;
  }
}
