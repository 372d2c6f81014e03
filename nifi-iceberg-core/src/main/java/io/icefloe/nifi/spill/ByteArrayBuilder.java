package io.icefloe.nifi.spill;

import java.nio.ByteBuffer;
import java.util.Arrays;

/** A growing byte array, without the locking of {@code ByteArrayOutputStream}. */
final class ByteArrayBuilder {
  private byte[] bytes;
  private int size;

  ByteArrayBuilder(int capacity) {
    this.bytes = new byte[capacity];
  }

  int size() {
    return size;
  }

  void put(int value) {
    reserve(1);
    bytes[size++] = (byte) value;
  }

  void put(ByteBuffer value) {
    int length = value.remaining();
    reserve(length);
    value.duplicate().get(bytes, size, length);
    size += length;
  }

  void put(byte[] value) {
    reserve(value.length);
    System.arraycopy(value, 0, bytes, size, value.length);
    size += value.length;
  }

  /** Appends the lowest {@code width} bytes of the value, the most significant first. */
  void putFixed(long value, int width) {
    reserve(width);
    for (int shift = 8 * (width - 1); shift >= 0; shift -= 8) {
      bytes[size++] = (byte) (value >>> shift);
    }
  }

  /** Appends a zig-zag variable-length number, for {@link #readVarLong} to read. */
  void putVarLong(long value) {
    reserve(10);
    long rest = (value << 1) ^ (value >> 63);
    for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
      bytes[size++] = (byte) (rest | 0x80);
    }
    bytes[size++] = (byte) rest;
  }

  static long readVarLong(ByteBuffer in) {
    long value = 0;
    for (int shift = 0; ; shift += 7) {
      byte next = in.get();
      value |= (next & 0x7FL) << shift;
      if (next >= 0) {
        return (value >>> 1) ^ -(value & 1);
      }
    }
  }

  void invertFrom(int start) {
    for (int i = start; i < size; i++) {
      bytes[i] = (byte) ~bytes[i];
    }
  }

  byte[] toArray() {
    return Arrays.copyOf(bytes, size);
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), 2 * bytes.length));
    }
  }
}
