package io.icefloe.nifi.parquet.read;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.parquet.io.ParquetDecodingException;

/**
 * Decodes Parquet's hybrid of run-length and bit-packed numbers, many at a time. The library's
 * decoder gives one number per call and allocates for each run. This is the inner loop of the
 * benchmark's {@code scan} case, which measures {@link VectorizedReader} as a whole.
 */
final class RleBitPackedDecoder {
  private final ByteBuffer data;
  private final int width;

  /**
   * How many numbers one eight-byte read is sure to hold, at whichever bit the first one starts.
   */
  private final int perWord;

  private int left;
  private boolean packed;
  private int repeated;

  /** Where the next packed number starts, in bits. */
  private long bit;

  /** The buffer must be little-endian. */
  RleBitPackedDecoder(ByteBuffer data, int width) {
    if (width < 0 || width > Integer.SIZE) {
      throw new ParquetDecodingException("Numbers cannot be " + width + " bits wide");
    }
    this.data = data;
    this.width = width;
    this.perWord = (Long.SIZE - 7) / Math.max(1, width);
  }

  /** Passes over the next numbers if a single run shows that they all equal {@code value}. */
  boolean skipIfAll(int value, int count) {
    startRun();
    boolean all = !packed && repeated == value && left >= count;
    left -= all ? count : 0;
    return all;
  }

  void read(int[] into, int count) {
    for (int done = 0; done < count; ) {
      startRun();
      int end = done + Math.min(left, count - done);
      if (packed) {
        unpack(into, done, end);
      } else {
        Arrays.fill(into, done, end, repeated);
      }
      left -= end - done;
      done = end;
    }
  }

  private void unpack(int[] into, int from, int to) {
    long mask = (1L << width) - 1;
    int lastWord = data.limit() - Long.BYTES;
    long at = bit;
    for (int i = from; i < to; ) {
      int index = (int) (at >>> 3);
      long word = (index <= lastWord ? data.getLong(index) : tail(index)) >>> (at & 7);
      int count = Math.min(to - i, perWord);
      at += (long) count * width;
      for (int end = i + count; i < end; i++, word >>>= width) {
        into[i] = (int) (word & mask);
      }
    }
    bit = at;
    if (at > (long) data.limit() * Byte.SIZE) {
      throw new ParquetDecodingException("A page ends in the middle of its numbers");
    }
  }

  private long tail(int index) {
    long word = 0;
    for (int i = data.limit() - 1; i >= index; i--) {
      word = (word << Byte.SIZE) | (data.get(i) & 0xFF);
    }
    return word;
  }

  private void startRun() {
    while (left == 0) {
      int header = header();
      packed = (header & 1) == 1;
      if (packed) {
        int groups = header >>> 1;
        left = Math.multiplyExact(groups, Byte.SIZE);
        bit = (long) data.position() * Byte.SIZE;
        // Some writers do not pad the last group.
        data.position((int) Math.min(data.limit(), data.position() + (long) groups * width));
      } else {
        left = header >>> 1;
        repeated = 0;
        for (int shift = 0; shift < width; shift += Byte.SIZE) {
          repeated |= (data.get() & 0xFF) << shift;
        }
      }
    }
  }

  private int header() {
    int header = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = data.get();
      header |= (next & 0x7F) << shift;
      if (next >= 0) {
        return header;
      }
    }
  }
}
