package io.icefloe.nifi.convert;

import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.util.List;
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

  private final Measure[] columns;

  public RowSizes(StructType row) {
    this.columns = new Measure(row).children;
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
  long ofCell(Record row, int column) {
    if (!(row instanceof PackedRow)) {
      return columns[column].of(row.get(column));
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

  /**
   * Goes by the column's type, because asking each value for its class took a fifth of a nested
   * put.
   */
  private static final class Measure {
    private final TypeKind kind;
    private final Measure[] children;

    Measure(Type type) {
      this.kind = TypeKind.of(type);
      this.children =
          type.isNestedType()
              ? type.asNestedType().fields().stream()
                  .map(field -> new Measure(field.type()))
                  .toArray(Measure[]::new)
              : new Measure[0];
    }

    long of(@Nullable Object value) {
      if (value == null) {
        return 0;
      }
      long size = 0;
      switch (kind) {
        case STRING:
          return value.toString().length();
        case BINARY:
        case GEOSPATIAL:
          return ((ByteBuffer) value).remaining();
        case VARIANT:
          return (long) ((EncodedVariant) value).metadata().length
              + ((EncodedVariant) value).value().length;
        case STRUCT:
          for (int i = 0; i < children.length; i++) {
            size += PER_ITEM + children[i].of(((Record) value).get(i));
          }
          return size;
        case LIST:
          for (Object element : (List<?>) value) {
            size += PER_ITEM + children[0].of(element);
          }
          return size;
        case MAP:
          for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
            size +=
                2 * PER_ITEM + children[0].of(entry.getKey()) + children[1].of(entry.getValue());
          }
          return size;
        default:
          return 0;
      }
    }
  }
}
