package io.icefloe.nifi.convert.out;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.apache.avro.io.BinaryData;

/**
 * A growing array of values in Avro's binary encoding. Unlike Avro's {@code BinaryEncoder} it
 * exposes its array, so that the vectorized Parquet reader can copy encoded values straight in.
 * {@link AvroEncoders} names the measurement.
 */
public final class AvroBuffer {
  private static final int MAX_NUMBER_SIZE = 10;

  private byte[] bytes = new byte[1024];
  private ByteBuffer view = littleEndian(bytes);
  private int size;

  /** The content is the first {@link #size()} bytes; a write may replace the array. */
  public byte[] array() {
    return bytes;
  }

  public int size() {
    return size;
  }

  public byte[] toByteArray() {
    return Arrays.copyOf(bytes, size);
  }

  public void clear() {
    size = 0;
  }

  /** Makes the first {@code length} bytes of the array the content. */
  public void endAt(int length) {
    size = length;
  }

  /** Writes which branch of {@code ["null", T]} follows. */
  public void writePresence(boolean present) {
    reserve(1);
    bytes[size++] = (byte) (present ? 2 : 0);
  }

  public void writeBoolean(boolean value) {
    reserve(1);
    bytes[size++] = (byte) (value ? 1 : 0);
  }

  /** Writes an int or a long, which Avro encodes alike. */
  public void writeLong(long value) {
    reserve(MAX_NUMBER_SIZE);
    size += BinaryData.encodeLong(value, bytes, size);
  }

  public void writeFloat(float value) {
    reserve(Float.BYTES);
    size += BinaryData.encodeFloat(value, bytes, size);
  }

  public void writeDouble(double value) {
    reserve(Double.BYTES);
    size += BinaryData.encodeDouble(value, bytes, size);
  }

  public void writeString(String value) {
    writeBytes(value.getBytes(UTF_8));
  }

  public void writeBytes(byte[] value) {
    writeBytes(value, 0, value.length);
  }

  public void writeBytes(byte[] source, int offset, int length) {
    writeLong(length);
    append(source, offset, length);
  }

  public void writeBytes(ByteBuffer value) {
    int length = value.remaining();
    writeLong(length);
    reserve(length);
    value.duplicate().get(bytes, size, length);
    size += length;
  }

  /** Adds bytes that are encoded already. */
  public void append(byte[] source, int offset, int length) {
    reserve(length);
    System.arraycopy(source, offset, bytes, size, length);
    size += length;
  }

  /** Adds the {@code length} lowest bytes of a word, lowest first, with a single store. */
  public void appendWord(long word, int length) {
    reserve(Long.BYTES);
    view.putLong(size, word);
    size += length;
  }

  /**
   * The array, little-endian, with room for {@code more} bytes after the content. It is valid until
   * the next write, and what is put there counts after {@link #endAt}.
   */
  public ByteBuffer withRoom(int more) {
    reserve(more);
    return view;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      grow(more);
    }
  }

  private void grow(int more) {
    bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), bytes.length * 2));
    view = littleEndian(bytes);
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
