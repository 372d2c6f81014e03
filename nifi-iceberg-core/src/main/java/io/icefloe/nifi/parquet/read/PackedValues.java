package io.icefloe.nifi.parquet.read;

import java.io.IOException;
import java.nio.ByteBuffer;
import org.apache.parquet.bytes.ByteBufferInputStream;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.ValuesType;
import org.apache.parquet.column.values.ValuesReader;

/** Booleans, and the delta and split encodings, through Parquet's own readers. */
final class PackedValues extends PageValues {
  private final ValuesReader reader;

  PackedValues(ColumnDescriptor column, Encoding encoding, int count, ByteBuffer data)
      throws IOException {
    this.reader = encoding.getValuesReader(column, ValuesType.VALUES);
    reader.initFromPage(count, ByteBufferInputStream.wrap(data));
  }

  @Override
  boolean nextBoolean() {
    return reader.readBoolean();
  }

  @Override
  int nextInt() {
    return reader.readInteger();
  }

  @Override
  long nextLong() {
    return reader.readLong();
  }

  @Override
  float nextFloat() {
    return reader.readFloat();
  }

  @Override
  double nextDouble() {
    return reader.readDouble();
  }

  @Override
  int nextBytes() {
    array = reader.readBytes().getBytesUnsafe();
    return array.length;
  }
}
