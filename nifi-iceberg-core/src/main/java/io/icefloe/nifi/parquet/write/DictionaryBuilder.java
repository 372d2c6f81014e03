package io.icefloe.nifi.parquet.write;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** The distinct values of a column chunk, in plain encoding, and a hash table of their ids. */
final class DictionaryBuilder {
  /** Returned instead of an id when the column must fall back to plain encoding. */
  static final int FULL = -1;

  /**
   * After this many hash collisions the dictionary is given up, so that values chosen to collide
   * cannot slow the write.
   */
  private static final int MOST_PROBES = 200;

  private static final int FIRST_BITS = 6;
  private static final long SPREAD = 0x9E3779B97F4A7C15L;

  final PageBuffer plain = new PageBuffer();
  int size;

  private final int limit;
  private int bits = FIRST_BITS;

  /** An open-addressing hash table, at most half full. A slot holds an id plus one, or 0. */
  private int[] table = new int[1 << FIRST_BITS];

  /** The key of each id: the value itself for a number, or its hash for a byte string. */
  private long[] keys = new long[1 << (FIRST_BITS - 1)];

  private int[] offsets = new int[keys.length];

  DictionaryBuilder(int limit) {
    this.limit = limit;
  }

  int id(long number, int width) {
    int slot = slot(number);
    for (int probes = 0; probes < MOST_PROBES; probes++) {
      int id = table[slot] - 1;
      if (id < 0) {
        plain.put(number, width);
        return add(slot, number, plain.size - width);
      } else if (keys[id] == number) {
        return id;
      }
      slot = (slot + 1) & (table.length - 1);
    }
    return FULL;
  }

  /**
   * Returns the id of the plain-encoded value at {@code at}, adding it if it is new. The value
   * includes its four-byte length prefix. {@code values} is a view of {@code bytes}.
   */
  int id(byte[] bytes, ByteBuffer values, int at, int length) {
    long key = length;
    int i = at + Integer.BYTES;
    int end = at + length;
    for (; i + Long.BYTES <= end; i += Long.BYTES) {
      key = Long.rotateLeft((key ^ values.getLong(i)) * SPREAD, 29);
    }
    for (; i < end; i++) {
      key = Long.rotateLeft(key, Byte.SIZE) ^ (values.get(i) & 0xFF);
    }
    int slot = slot(key);
    for (int probes = 0; probes < MOST_PROBES; probes++) {
      int id = table[slot] - 1;
      if (id < 0) {
        if (length > limit - plain.size) {
          return FULL;
        }
        plain.put(bytes, at, length);
        return add(slot, key, plain.size - length);
      } else if (keys[id] == key && holds(offsets[id], bytes, at, length)) {
        return id;
      }
      slot = (slot + 1) & (table.length - 1);
    }
    return FULL;
  }

  int offset(int id) {
    return offsets[id];
  }

  void clear() {
    Arrays.fill(table, 0);
    plain.size = 0;
    size = 0;
  }

  private boolean holds(int offset, byte[] bytes, int at, int length) {
    if (plain.intAt(offset) != length - Integer.BYTES) {
      return false;
    }
    byte[] own = plain.bytes;
    int difference = 0;
    for (int i = Integer.BYTES; i < length; i++) {
      difference |= own[offset + i] ^ bytes[at + i];
    }
    return difference == 0;
  }

  private int slot(long key) {
    return (int) (((key ^ (key >>> Integer.SIZE)) * SPREAD) >>> (Long.SIZE - bits));
  }

  private int add(int slot, long key, int offset) {
    keys[size] = key;
    offsets[size] = offset;
    table[slot] = ++size;
    if (size == keys.length) {
      grow();
    }
    return plain.size > limit ? FULL : size - 1;
  }

  private void grow() {
    table = new int[1 << ++bits];
    keys = Arrays.copyOf(keys, table.length / 2);
    offsets = Arrays.copyOf(offsets, keys.length);
    for (int id = 0; id < size; id++) {
      int slot = slot(keys[id]);
      while (table[slot] != 0) {
        slot = (slot + 1) & (table.length - 1);
      }
      table[slot] = id + 1;
    }
  }
}
