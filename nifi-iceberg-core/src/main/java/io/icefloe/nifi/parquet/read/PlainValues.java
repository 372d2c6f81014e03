package io.icefloe.nifi.parquet.read;

import java.nio.ByteBuffer;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** The plain encoding, read in place. */
final class PlainValues extends PageValues {
  static final int INT96_LENGTH = 12;

  private final ByteBuffer data;

  /** Negative if each value is preceded by its length. */
  private final int fixedLength;

  /** The buffer must be little-endian and on the heap. */
  @SuppressWarnings("ByteBufferBackingArray") // nextBytes adds the array's offset.
  PlainValues(ColumnDescriptor column, ByteBuffer data) {
    PrimitiveType type = column.getPrimitiveType();
    PrimitiveTypeName name = type.getPrimitiveTypeName();
    this.data = data;
    this.array = data.array();
    this.fixedLength =
        name == PrimitiveTypeName.BINARY
            ? -1
            : name == PrimitiveTypeName.INT96 ? INT96_LENGTH : type.getTypeLength();
  }

  @Override
  boolean nextBoolean() {
    throw new IllegalStateException("Booleans are packed, and have no dictionary");
  }

  @Override
  int nextInt() {
    return data.getInt();
  }

  @Override
  long nextLong() {
    return data.getLong();
  }

  @Override
  float nextFloat() {
    return data.getFloat();
  }

  @Override
  double nextDouble() {
    return data.getDouble();
  }

  @Override
  int nextBytes() {
    int length = fixedLength < 0 ? data.getInt() : fixedLength;
    offset = data.arrayOffset() + data.position();
    data.position(data.position() + length);
    return length;
  }
}
