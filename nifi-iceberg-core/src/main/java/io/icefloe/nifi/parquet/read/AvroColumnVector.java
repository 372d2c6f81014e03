package io.icefloe.nifi.parquet.read;

import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroEncoders;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.function.IntFunction;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.NestedField;

/**
 * One column of a batch, already in Avro's encoding.
 *
 * <p>A cell is a long. Up to seven bytes are held in the cell itself, with their number in its top
 * byte, so that writing them is one store. A longer value lies on the heap, and its cell is
 * negative: the offset in the upper half, the length in the lower. The heap begins with the row
 * group's dictionary; what follows lasts for one batch. Each column has its own: one array for all
 * dictionaries would need three times their size while it grows.
 */
final class AvroColumnVector {
  private static final int LENGTH_SHIFT = 56;
  private static final int MEMO_BITS = 12;
  private static final int PRESENT = 2;
  private static final int TWO_WORDS = 2 * Long.BYTES;

  /** The first branch of a union, which is one zero byte. */
  static final long NULL = 1L << LENGTH_SHIFT;

  final long[] rows = new long[ColumnBatch.MAX_ROWS];

  private final NestedField field;
  private final VectorValues values;

  /** The bytes before a value that say that it is there: one in an optional column, else none. */
  private final int marker;

  private final AvroBuffer heap = new AvroBuffer();
  private final List<long[]> memos = new ArrayList<>();
  private int kept;

  /** The heap as of the last {@link #finish}, in which two words can be read at any value. */
  private ByteBuffer words = heap.withRoom(TWO_WORDS);

  AvroColumnVector(NestedField field) {
    this.field = field;
    this.values = new VectorValues(field.type());
    this.marker = field.isOptional() ? 1 : 0;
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
    if (marker + length < Long.BYTES) {
      long marked = marker > 0 ? (word << Byte.SIZE) | PRESENT : word;
      return ((long) (marker + length) << LENGTH_SHIFT) | marked;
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
    if (marker > 0) {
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
    heap.endAt(kept);
  }

  /** Makes the cells ready to be written. */
  void finish() {
    words = heap.withRoom(TWO_WORDS);
  }

  /** Writes a row of some columns. Making room once a row saves a tenth of a scan's time. */
  static void write(AvroColumnVector[] columns, int row, AvroBuffer out) {
    int room = columns.length * TWO_WORDS;
    ByteBuffer to = out.withRoom(room);
    int end = out.size();
    for (AvroColumnVector column : columns) {
      long cell = column.rows[row];
      if (cell >= 0) {
        to.putLong(end, cell);
        end += (int) (cell >>> LENGTH_SHIFT);
      } else if (length(cell) <= TWO_WORDS) {
        to.putLong(end, column.words.getLong(offset(cell)));
        to.putLong(end + Long.BYTES, column.words.getLong(offset(cell) + Long.BYTES));
        end += length(cell);
      } else {
        out.endAt(end);
        out.append(column.heap.array(), offset(cell), length(cell));
        to = out.withRoom(room);
        end = out.size();
      }
    }
    out.endAt(end);
  }

  boolean isNull(int row) {
    return marker > 0 && rows[row] == NULL;
  }

  /** The int or long in a row that is not null. */
  long numberIn(int row) {
    long cell = rows[row];
    return cell < 0
        ? VectorValues.number(heap.array(), offset(cell) + marker)
        : VectorValues.number(inline(cell));
  }

  /** A row's value in the form that a filter's checks take. */
  @Nullable
  Object stored(int row) {
    long cell = rows[row];
    if (cell < 0) {
      return values.stored(heap.array(), offset(cell) + marker);
    }
    return isNull(row) ? null : values.stored(inline(cell));
  }

  @Nullable
  Object generic(int row) {
    return values.generic(stored(row));
  }

  /** Makes a function of a row, which looks only at this column, seldom run twice for a value. */
  <T> IntFunction<T> memoize(IntFunction<T> function) {
    long[] keys = new long[1 << MEMO_BITS];
    List<T> results = new ArrayList<>(Collections.nCopies(keys.length, null));
    memos.add(keys);
    return row -> {
      long cell = rows[row];
      if (cell < 0 && offset(cell) >= kept) {
        return function.apply(row);
      }
      int slot = (int) ((cell * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - MEMO_BITS));
      if (keys[slot] != cell) {
        results.set(slot, function.apply(row));
        keys[slot] = cell;
      }
      return results.get(slot);
    };
  }

  private long inline(long cell) {
    return (cell & ~(-1L << LENGTH_SHIFT)) >>> (marker * Byte.SIZE);
  }

  private static int length(long cell) {
    return (int) cell;
  }

  private static int offset(long cell) {
    return (int) (cell >>> Integer.SIZE) & Integer.MAX_VALUE;
  }
}
