package io.icefloe.nifi.parquet.write;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.values.bitpacking.BytePacker;
import org.apache.parquet.column.values.bitpacking.Packer;

/** A growing array of bytes, with Parquet's little-endian encodings. */
final class PageBuffer {
  /** The longest bit-packed run that parquet-java writes, whose header is one byte. */
  private static final int MOST_GROUPS = 63;

  private static final int GROUP = 8;

  byte[] bytes = new byte[64];
  private ByteBuffer view = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  int size;

  /** Makes room for that many more bytes, and returns where they start. */
  int claim(int length) {
    int at = size;
    size = Math.addExact(at, length);
    if (size > bytes.length) {
      bytes = Arrays.copyOf(bytes, Math.max(size, at + at / 2));
      view = ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }
    return at;
  }

  void put(byte[] source, int offset, int length) {
    int at = claim(length);
    System.arraycopy(source, offset, bytes, at, length);
  }

  /** Appends bytes after their length, as the plain encoding has them. */
  void putSized(byte[] source, int offset, int length) {
    int at = claim(Integer.BYTES + length);
    view.putInt(at, length);
    System.arraycopy(source, offset, bytes, at + Integer.BYTES, length);
  }

  /** Appends the low {@code width} bytes of a number. */
  void put(long value, int width) {
    int at = claim(width);
    if (width == Long.BYTES) {
      view.putLong(at, value);
    } else {
      set(at, value, width);
    }
  }

  /** Appends numbers of four or eight bytes each. */
  void put(long[] values, int count, int width) {
    int at = claim(count * width);
    for (int i = 0; i < count; i++) {
      if (width == Long.BYTES) {
        view.putLong(at + i * Long.BYTES, values[i]);
      } else {
        view.putInt(at + i * Integer.BYTES, (int) values[i]);
      }
    }
  }

  void set(int at, long value, int width) {
    for (int i = 0; i < width; i++) {
      bytes[at + i] = (byte) (value >>> (Byte.SIZE * i));
    }
  }

  int intAt(int at) {
    return view.getInt(at);
  }

  long longAt(int at) {
    return view.getLong(at);
  }

  void putRun(int value, int count, int bits) {
    int header = count << 1;
    for (; header >= 0x80; header >>>= 7) {
      put(header | 0x80, 1);
    }
    put(header, 1);
    put(value, (bits + 7) / Byte.SIZE);
  }

  /**
   * Appends values in Parquet's RLE/bit-packed hybrid encoding. The array must have eight spare
   * elements after {@code count}, which are overwritten to pad the last group.
   */
  void putRuns(int[] values, int count, int bits) {
    BytePacker packer = Packer.LITTLE_ENDIAN.newBytePacker(bits);
    Arrays.fill(values, count, count + GROUP, 0);
    int header = 0;
    int groups = 0;
    for (int i = 0; i < count; ) {
      int value = values[i];
      int end = i + 1;
      // Sample four of the next eight values in one test. That rules out most positions as the
      // start of a run, without an unpredictable branch for each value.
      if (((values[i + 1] ^ value)
              | (values[i + 3] ^ value)
              | (values[i + 5] ^ value)
              | (values[i + 7] ^ value))
          == 0) {
        while (end < count && values[end] == value) {
          end++;
        }
      }
      if (end - i >= 2 * GROUP) {
        putRun(value, end - i, bits);
        groups = 0;
        i = end;
      } else {
        if (groups == 0) {
          header = claim(1);
        }
        int at = claim(bits);
        packer.pack8Values(values, i, bytes, at);
        bytes[header] = (byte) ((++groups << 1) | 1);
        groups %= MOST_GROUPS;
        i += GROUP;
      }
    }
  }

  BytesInput view() {
    return BytesInput.from(bytes, 0, size);
  }
}
