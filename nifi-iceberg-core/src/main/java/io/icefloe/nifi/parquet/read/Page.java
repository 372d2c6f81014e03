package io.icefloe.nifi.parquet.read;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import javax.annotation.Nullable;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** A data page of either version, of a column that is neither nested nor repeated. */
final class Page {
  /** Set if the page refers to the dictionary; {@link #values} is set otherwise. */
  final @Nullable RleBitPackedDecoder ids;

  final @Nullable PageValues values;
  private final @Nullable RleBitPackedDecoder levels;

  Page(ColumnDescriptor column, DataPage page) throws IOException {
    boolean nullable = column.getMaxDefinitionLevel() > 0;
    Encoding encoding;
    ByteBuffer data;
    if (page instanceof DataPageV1) {
      if (nullable && ((DataPageV1) page).getDlEncoding() != Encoding.RLE) {
        throw new ParquetDecodingException(column + " has levels that its footer does not declare");
      }
      encoding = ((DataPageV1) page).getValueEncoding();
      data = buffer(((DataPageV1) page).getBytes());
      levels = nullable ? new RleBitPackedDecoder(take(data, data.getInt()), 1) : null;
    } else {
      encoding = ((DataPageV2) page).getDataEncoding();
      data = buffer(((DataPageV2) page).getData());
      levels =
          nullable
              ? new RleBitPackedDecoder(buffer(((DataPageV2) page).getDefinitionLevels()), 1)
              : null;
    }
    if (encoding.usesDictionary()) {
      // A page of nulls may leave out even the bit width.
      ids = new RleBitPackedDecoder(data, data.hasRemaining() ? data.get() : 0);
      values = null;
    } else {
      boolean plain =
          encoding == Encoding.PLAIN
              && column.getPrimitiveType().getPrimitiveTypeName() != PrimitiveTypeName.BOOLEAN;
      ids = null;
      values =
          plain
              ? new PlainValues(column, data)
              : new PackedValues(column, encoding, page.getValueCount(), data);
    }
  }

  /** Reads which of the next rows have a value, and returns how many do. */
  int readLevels(int[] into, int count) {
    if (levels == null || levels.skipIfAll(1, count)) {
      return count;
    }
    levels.read(into, count);
    int present = 0;
    for (int i = 0; i < count; i++) {
      present += into[i];
    }
    return present;
  }

  /**
   * A page's bytes as a buffer. They are read at once, because decompressed bytes may be a stream
   * that is valid only until the next page is read.
   */
  static ByteBuffer buffer(BytesInput bytes) throws IOException {
    return bytes
        .toInputStream()
        .slice(Math.toIntExact(bytes.size()))
        .order(ByteOrder.LITTLE_ENDIAN);
  }

  private static ByteBuffer take(ByteBuffer data, int length) {
    ByteBuffer slice = data.slice();
    slice.limit(length);
    data.position(data.position() + length);
    return slice.order(ByteOrder.LITTLE_ENDIAN);
  }
}
