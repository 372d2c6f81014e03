package io.icefloe.nifi.scan.direct;

import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroEncoders;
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
  private static final int PRESENT = 2;

  /** The first branch of a union, which is one zero byte. */
  static final long NULL = 1L << LENGTH_SHIFT;

  final long[] rows = new long[Batch.MAX_ROWS];

  private final NestedField field;
  private final boolean optional;
  private final AvroBuffer heap = new AvroBuffer();
  private final AvroBuffer scratch = new AvroBuffer();
  private final List<long[]> memos = new ArrayList<>();
  private int kept;

  Cells(NestedField field) {
    this.field = field;
    this.optional = field.isOptional();
  }

  NestedField field() {
    return field;
  }

  /** Makes a cell of an int or a long. */
  long number(long value) {
    long zigzag = (value << 1) ^ (value >> 63);
    if (zigzag >>> LENGTH_SHIFT != 0) {
      int start = begin();
      heap.writeLong(value);
      return onHeap(start);
    }
    // Seven bits to each byte, and the top bit set in all but the last.
    long word = (zigzag & 0x0FFFFFFFL) | (zigzag & 0x00FFFFFFF0000000L) << 4;
    word = (word & 0x00003FFF00003FFFL) | (word & 0x0FFFC0000FFFC000L) << 2;
    word = (word & 0x007F007F007F007FL) | (word & 0x3F803F803F803F80L) << 1;
    int last = (Long.SIZE - 1 - Long.numberOfLeadingZeros(word | 1)) / Byte.SIZE;
    return word(word | (0x8080808080808080L & ((1L << (last * Byte.SIZE)) - 1)), last + 1);
  }

  /** Makes a cell of a word's lowest bytes, lowest first. Its other bytes must be zero. */
  long word(long word, int length) {
    if (optional && length + 1 < Long.BYTES) {
      return (length + 1L) << LENGTH_SHIFT | word << Byte.SIZE | PRESENT;
    }
    if (!optional && length < Long.BYTES) {
      return (long) length << LENGTH_SHIFT | word;
    }
    int start = begin();
    heap.appendWord(word, length);
    return onHeap(start);
  }

  /** Makes a cell of text or bytes. */
  long bytes(byte[] source, int offset, int length) {
    if (length < Long.BYTES - 1) {
      long word = 0;
      for (int i = length - 1; i >= 0; i--) {
        word = word << Byte.SIZE | (source[offset + i] & 0xFF);
      }
      return word(word << Byte.SIZE | 2L * length, length + 1);
    }
    int start = begin();
    heap.writeBytes(source, offset, length);
    return onHeap(start);
  }

  /** Makes a cell of a generic value. */
  long constant(@Nullable Object value) {
    int start = heap.size();
    AvroEncoders.of(field).encode(value, heap);
    return value == null ? NULL : onHeap(start);
  }

  private int begin() {
    int start = heap.size();
    if (optional) {
      heap.writePresence(true);
    }
    return start;
  }

  private long onHeap(int start) {
    return Long.MIN_VALUE | (long) start << Integer.SIZE | (heap.size() - start);
  }

  void startRowGroup() {
    heap.clear();
    kept = 0;
    memos.forEach(keys -> Arrays.fill(keys, 0));
  }

  /** Keeps the cells that were made so far valid until the next row group. */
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
      out.append(heap, offset(cell), (int) cell);
    }
  }

  /** A row's value in the form that a filter's checks take. */
  @Nullable
  Object stored(int row) {
    long cell = rows[row];
    if (cell < 0) {
      return stored(heap.array(), offset(cell));
    }
    scratch.clear();
    scratch.appendWord(cell, Long.BYTES);
    return stored(scratch.array(), 0);
  }

  private @Nullable Object stored(byte[] avro, int offset) {
    if (optional && avro[offset] == 0) {
      return null;
    }
    return CellValues.stored(field.type(), avro, optional ? offset + 1 : offset);
  }

  @Nullable
  Object generic(int row) {
    return CellValues.generic(field.type(), stored(row));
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
