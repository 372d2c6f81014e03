package io.icefloe.nifi.convert;

import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.Map;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.StructType;

/**
 * Measures the text, bytes and nested values of rows. A character counts as one byte. Thread-safe.
 */
public final class RowSizes {
  /**
   * The bytes counted for each element, entry or field of a nested value, on top of its content.
   */
  private static final int PER_ITEM = 8;

  /** The positions of the columns whose values can be of any size. */
  private final int[] unbounded;

  public RowSizes(StructType row) {
    this.unbounded =
        IntStream.range(0, row.fields().size())
            .filter(i -> isUnbounded(row.fields().get(i).type()))
            .toArray();
  }

  /**
   * Returns the row's size if it exceeds {@code threshold}. For a smaller row it may skip the
   * measuring and return 0.
   */
  public long ofRowAbove(long threshold, Record row) {
    if (row instanceof PackedRow && ((PackedRow) row).bytes().length <= threshold) {
      return 0;
    }
    long size = 0;
    for (int column : unbounded) {
      size += ofCell(row, column);
    }
    return size;
  }

  /** The size of one column's value. It is 0 for a number, time or any other type of fixed size. */
  static long ofCell(Record row, int column) {
    if (!(row instanceof PackedRow)) {
      return of(row.get(column));
    }
    long slot = ((PackedRow) row).slot(column);
    return slot != PackedRow.NULL && isUnbounded(row.struct().fields().get(column).type())
        ? PackedRow.length(slot)
        : 0;
  }

  private static boolean isUnbounded(Type type) {
    return !TypeKind.isComparable(type)
        || TypeKind.of(type) == TypeKind.STRING
        || TypeKind.of(type) == TypeKind.BINARY;
  }

  private static long of(@Nullable Object value) {
    long size = 0;
    if (value instanceof String) {
      size = ((String) value).length();
    } else if (value instanceof ByteBuffer) {
      size = ((ByteBuffer) value).remaining();
    } else if (value instanceof EncodedVariant) {
      size =
          (long) ((EncodedVariant) value).metadata().length
              + ((EncodedVariant) value).value().length;
    } else if (value instanceof Collection) {
      for (Object element : (Collection<?>) value) {
        size += PER_ITEM + of(element);
      }
    } else if (value instanceof Map) {
      size = of(((Map<?, ?>) value).keySet()) + of(((Map<?, ?>) value).values());
    } else if (value instanceof Record) {
      for (int i = 0; i < ((Record) value).size(); i++) {
        size += PER_ITEM + of(((Record) value).get(i));
      }
    }
    return size;
  }
}
