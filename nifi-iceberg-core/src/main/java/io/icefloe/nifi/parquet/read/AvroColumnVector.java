package io.icefloe.nifi.parquet.read;

import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroEncoders;
import io.icefloe.nifi.convert.out.EncodedRow;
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
 * <p>Each row's value is packed into a long. A value of up to seven bytes is held in the long
 * itself, with its length in the top byte, so that writing it takes one store. A longer value lies
 * in this column's byte buffer, called its heap. Its long is then negative, with the offset in the
 * upper half and the length in the lower.
 *
 * <p>The heap begins with the row group's dictionary, and what follows lasts for one batch. Each
 * column has its own heap, because one array for all dictionaries would need three times their size
 * while it grows.
 */
final class AvroColumnVector {
  private static final int LENGTH_SHIFT = 56;
  private static final int MEMO_BITS = 12;
  private static final int PRESENT = 2;
  private static final int TWO_WORDS = 2 * Long.BYTES;

  /**
   * The packed null. Avro writes it as the index of a union's first branch, which is a zero byte.
   */
  static final long NULL = 1L << LENGTH_SHIFT;

  final long[] rows = new long[ColumnBatch.MAX_ROWS];

  private final NestedField field;
  private final VectorValues values;

  /** The length of the union index before each value: one byte in an optional column, else none. */
  private final int marker;

  private final AvroBuffer heap = new AvroBuffer();
  private final List<long[]> memos = new ArrayList<>();

  /** How many bytes at the start of the heap last for the whole row group. */
  private int kept;

  /**
   * A view of the heap as of the last {@link #finish}. It has spare room at the end, so that two
   * longs can be read at any value's offset.
   */
  private ByteBuffer words = heap.withRoom(TWO_WORDS);

  AvroColumnVector(NestedField field) {
    this.field = field;
    this.values = new VectorValues(field.type());
    this.marker = field.isOptional() ? 1 : 0;
  }

  NestedField field() {
    return field;
  }

  /** Packs an int or a long, as Avro's zigzag varint. */
  long number(long value) {
    long zigzag = (value << 1) ^ (value >> 63);
    if (zigzag >>> LENGTH_SHIFT != 0) {
      int start = begin();
      heap.writeLong(value);
      return onHeap(start);
    }
    // Spreads the number over bytes of seven bits each, and sets the top bit in all but the last.
    long word = (zigzag & 0x0FFFFFFFL) | (zigzag & 0x00FFFFFFF0000000L) << 4;
    word = (word & 0x00003FFF00003FFFL) | (word & 0x0FFFC0000FFFC000L) << 2;
    word = (word & 0x007F007F007F007FL) | (word & 0x3F803F803F803F80L) << 1;
    int last = (Long.SIZE - 1 - Long.numberOfLeadingZeros(word | 1)) / Byte.SIZE;
    return word(word | (0x8080808080808080L & ((1L << (last * Byte.SIZE)) - 1)), last + 1);
  }

  /**
   * Packs the lowest {@code length} bytes of a long, lowest first. Its other bytes must be zero.
   */
  long word(long word, int length) {
    if (marker + length < Long.BYTES) {
      long marked = marker > 0 ? (word << Byte.SIZE) | PRESENT : word;
      return ((long) (marker + length) << LENGTH_SHIFT) | marked;
    }
    int start = begin();
    heap.appendWord(word, length);
    return onHeap(start);
  }

  /** Packs text or bytes, preceded by their length. */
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

  /** Packs a generic value. */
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

  /** Keeps the values that were packed so far valid until the next row group. */
  void keepHeap() {
    kept = heap.size();
  }

  void startBatch() {
    heap.endAt(kept);
  }

  /** Makes the packed values ready to be written. Call this after filling a batch. */
  void finish() {
    words = heap.withRoom(TWO_WORDS);
  }

  /**
   * Writes one row of some columns. Room in the output is reserved once for the row and not for
   * each value, which saves a tenth of a scan's time.
   */
  static void write(AvroColumnVector[] columns, int row, AvroBuffer out) {
    int room = columns.length * TWO_WORDS;
    ByteBuffer to = out.withRoom(room);
    int end = out.size();
    for (AvroColumnVector column : columns) {
      long packed = column.rows[row];
      if (packed >= 0) {
        to.putLong(end, packed);
        end += (int) (packed >>> LENGTH_SHIFT);
      } else if (length(packed) <= TWO_WORDS) {
        to.putLong(end, column.words.getLong(offset(packed)));
        to.putLong(end + Long.BYTES, column.words.getLong(offset(packed) + Long.BYTES));
        end += length(packed);
      } else {
        out.endAt(end);
        out.append(column.heap.array(), offset(packed), length(packed));
        to = out.withRoom(room);
        end = out.size();
      }
    }
    out.endAt(end);
  }

  /** Writes the value in one place of the vector. */
  void write(int row, AvroBuffer out) {
    long packed = rows[row];
    if (packed >= 0) {
      out.appendWord(packed, (int) (packed >>> LENGTH_SHIFT));
    } else {
      out.append(heap.array(), offset(packed), length(packed));
    }
  }

  /** Packs a whole nested value, which writes itself with its union index. Returns its length. */
  int assemble(int row, EncodedRow value) {
    int start = heap.size();
    value.writeTo(heap);
    rows[row] = onHeap(start);
    return heap.size() - start;
  }

  boolean isNull(int row) {
    return marker > 0 && rows[row] == NULL;
  }

  /** The int or long in a row that is not null. */
  long numberIn(int row) {
    long packed = rows[row];
    return packed < 0
        ? VectorValues.number(heap.array(), offset(packed) + marker)
        : VectorValues.number(inline(packed));
  }

  /**
   * The first eight bytes of a value that is not null, lowest first. Those past its end may be any.
   */
  long wordIn(int row) {
    long packed = rows[row];
    return packed < 0 ? words.getLong(offset(packed) + marker) : inline(packed);
  }

  /**
   * Appends the text or bytes in a row that is not null, without their length, and returns that.
   */
  int copyBytes(int row, AvroBuffer to) {
    long packed = rows[row];
    if (packed >= 0) {
      long word = inline(packed);
      int length = (int) (word & 0xFF) / 2;
      to.appendWord(word >>> Byte.SIZE, length);
      return length;
    }
    int start = offset(packed) + marker;
    do {
      start++;
    } while (heap.array()[start - 1] < 0);
    int length = offset(packed) + length(packed) - start;
    to.append(heap.array(), start, length);
    return length;
  }

  /** A row's value in Iceberg's internal representation, which a filter's conditions take. */
  @Nullable
  Object stored(int row) {
    long packed = rows[row];
    if (packed < 0) {
      return values.stored(heap.array(), offset(packed) + marker);
    }
    return isNull(row) ? null : values.stored(inline(packed));
  }

  @Nullable
  Object generic(int row) {
    return values.generic(stored(row));
  }

  /**
   * Caches a function of a row by the row's packed value, so that it seldom runs twice for one
   * value. The function must depend on this column alone. Values in the heap are cached only if
   * they belong to the dictionary, because other offsets are reused by the next batch.
   */
  <T> IntFunction<T> memoize(IntFunction<T> function) {
    long[] keys = new long[1 << MEMO_BITS];
    List<T> results = new ArrayList<>(Collections.nCopies(keys.length, null));
    memos.add(keys);
    return row -> {
      long packed = rows[row];
      if (packed < 0 && offset(packed) >= kept) {
        return function.apply(row);
      }
      int slot = (int) ((packed * 0x9E3779B97F4A7C15L) >>> (Long.SIZE - MEMO_BITS));
      if (keys[slot] != packed) {
        results.set(slot, function.apply(row));
        keys[slot] = packed;
      }
      return results.get(slot);
    };
  }

  private long inline(long packed) {
    return (packed & ~(-1L << LENGTH_SHIFT)) >>> (marker * Byte.SIZE);
  }

  private static int length(long packed) {
    return (int) packed;
  }

  private static int offset(long packed) {
    return (int) (packed >>> Integer.SIZE) & Integer.MAX_VALUE;
  }
}
