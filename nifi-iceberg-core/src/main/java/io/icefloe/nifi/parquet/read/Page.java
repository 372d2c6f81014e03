package io.icefloe.nifi.parquet.read;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import javax.annotation.Nullable;
import org.apache.parquet.bytes.BytesInput;
import org.apache.parquet.bytes.BytesUtils;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.Encoding;
import org.apache.parquet.column.page.DataPage;
import org.apache.parquet.column.page.DataPageV1;
import org.apache.parquet.column.page.DataPageV2;
import org.apache.parquet.io.ParquetDecodingException;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/** A data page of either version. */
final class Page {
  /** Set if the page refers to the dictionary; {@link #values} is set otherwise. */
  final @Nullable RleBitPackedDecoder ids;

  final @Nullable PageValues values;
  private final @Nullable RleBitPackedDecoder levels;
  private final @Nullable RleBitPackedDecoder repetitions;

  Page(ColumnDescriptor column, DataPage page) throws IOException {
    int definitionBits = BytesUtils.getWidthFromMaxInt(column.getMaxDefinitionLevel());
    int repetitionBits = BytesUtils.getWidthFromMaxInt(column.getMaxRepetitionLevel());
    Encoding encoding;
    ByteBuffer data;
    if (page instanceof DataPageV1) {
      DataPageV1 first = (DataPageV1) page;
      if ((definitionBits > 0 && first.getDlEncoding() != Encoding.RLE)
          || (repetitionBits > 0 && first.getRlEncoding() != Encoding.RLE)) {
        throw new ParquetDecodingException(column + " has levels that its footer does not declare");
      }
      encoding = first.getValueEncoding();
      data = buffer(first.getBytes());
      repetitions =
          repetitionBits > 0
              ? new RleBitPackedDecoder(take(data, data.getInt()), repetitionBits)
              : null;
      levels =
          definitionBits > 0
              ? new RleBitPackedDecoder(take(data, data.getInt()), definitionBits)
              : null;
    } else {
      DataPageV2 second = (DataPageV2) page;
      encoding = second.getDataEncoding();
      data = buffer(second.getData());
      repetitions =
          repetitionBits > 0
              ? new RleBitPackedDecoder(buffer(second.getRepetitionLevels()), repetitionBits)
              : null;
      levels =
          definitionBits > 0
              ? new RleBitPackedDecoder(buffer(second.getDefinitionLevels()), definitionBits)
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

  /**
   * Reads the levels of a nested column's next entries. An array is left as it is if the column has
   * no such levels.
   */
  void readLevels(int[] definitionsInto, int[] repetitionsInto, int count) {
    if (levels != null) {
      levels.read(definitionsInto, count);
    }
    if (repetitions != null) {
      repetitions.read(repetitionsInto, count);
    }
  }

  /** Reads which of a top-level column's next rows have a value, and returns how many do. */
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
