package io.icefloe.nifi.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.common.primitives.Ints;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.util.Arrays;
import javax.annotation.Nullable;

/**
 * Reads Avro's primitive encodings from one block in memory. Unlike Avro's decoder, it checks each
 * length against what is left before it allocates, and does not garble text that is not UTF-8.
 */
public final class AvroBlock {
  /** How many items that take no bytes, such as nulls, one array or map may have. */
  private static final int MAX_EMPTY_ITEMS = 1_000_000;

  private final byte[] bytes;
  private final int end;
  private int position;

  /** The nesting depth of the record being read. The caller keeps it, to limit recursion. */
  public int depth;

  AvroBlock(ByteBuffer block) {
    bytes = block.array();
    position = block.arrayOffset() + block.position();
    end = position + block.remaining();
  }

  public boolean isAtEnd() {
    return position == end;
  }

  public int remaining() {
    return end - position;
  }

  public byte[] bytes() {
    return bytes;
  }

  public int position() {
    return position;
  }

  public void rewind(int earlier) {
    position = earlier;
  }

  public boolean readBoolean() {
    return bytes[take(1)] != 0;
  }

  public int readInt() {
    return Math.toIntExact(readLong());
  }

  public long readLong() {
    long zigzag = 0;
    int at = position;
    for (int shift = 0; shift < Long.SIZE && at < end; shift += 7) {
      byte next = bytes[at++];
      zigzag |= (next & 0x7FL) << shift;
      if (next >= 0) {
        position = at;
        return (zigzag >>> 1) ^ -(zigzag & 1);
      }
    }
    throw damaged();
  }

  public float readFloat() {
    return Float.intBitsToFloat(intAt(take(Float.BYTES)));
  }

  public double readDouble() {
    int at = take(Double.BYTES);
    return Double.longBitsToDouble((intAt(at) & 0xFFFFFFFFL) | ((long) intAt(at + 4) << 32));
  }

  public byte[] readFixed(int length) {
    int at = take(length);
    return Arrays.copyOfRange(bytes, at, at + length);
  }

  /** Returns a string, or the bytes themselves if they are not UTF-8. */
  public Object readText() {
    int length = readInt();
    int at = take(length);
    String text = new String(bytes, at, length, UTF_8);
    return text.indexOf('\uFFFD') < 0 || Utf8.isWellFormed(bytes, at, length)
        ? text
        : Arrays.copyOfRange(bytes, at, at + length);
  }

  /**
   * Reads a decimal without a BigInteger. Returns null, and reads nothing, unless its unscaled
   * value takes one to eight bytes.
   */
  public @Nullable BigDecimal readSmallDecimal(int length, int scale) {
    if (length < 1 || length > Long.BYTES) {
      return null;
    }
    int at = take(length);
    long unscaled = bytes[at];
    for (int i = 1; i < length; i++) {
      unscaled = (unscaled << 8) | (bytes[at + i] & 0xFF);
    }
    return BigDecimal.valueOf(unscaled, scale);
  }

  /**
   * Reads the item count of the next block of an array or map; 0 ends the collection. {@code
   * before} is the number of items read so far.
   */
  public int readCount(int before) {
    long count = readLong();
    if (count < 0) {
      count = -count;
      readLong();
    }
    if (count < 0 || count > Math.max(end - position, MAX_EMPTY_ITEMS - before)) {
      throw damaged();
    }
    return (int) count;
  }

  /** Passes over that many of the {@link #bytes}, and returns where they start. */
  public int take(int length) {
    if (length < 0 || length > end - position) {
      throw damaged();
    }
    position += length;
    return position - length;
  }

  private int intAt(int at) {
    return Ints.fromBytes(bytes[at + 3], bytes[at + 2], bytes[at + 1], bytes[at]);
  }

  private static IllegalArgumentException damaged() {
    return new IllegalArgumentException("a value runs past the end of its block");
  }
}
