package io.icefloe.nifi.scan.deletes;

import java.nio.ByteBuffer;
import java.util.Comparator;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** What a file's statistics say about one key column. */
final class KeyRange {
  private final int fieldId;
  private final Type.PrimitiveType type;
  private final Comparator<Object> order;
  private final boolean mayHoldNull;
  private final @Nullable Object lower;
  private final @Nullable Object upper;

  KeyRange(ContentFile<?> file, int fieldId, Type.PrimitiveType type) {
    this.fieldId = fieldId;
    this.type = type;
    this.order = Comparators.forType(type);
    Map<Integer, Long> nulls = file.nullValueCounts();
    this.mayHoldNull = nulls == null || nulls.getOrDefault(fieldId, 1L) != 0;
    this.lower = bound(file.lowerBounds());
    this.upper = bound(file.upperBounds());
  }

  /** Writers disagree on the order of UUIDs, and bounds leave NaN out. */
  static boolean hasUsableBounds(@Nullable NestedField column) {
    if (column == null || !column.type().isPrimitiveType()) {
      return false;
    }
    Type.TypeID type = column.type().typeId();
    return type != Type.TypeID.UUID && type != Type.TypeID.FLOAT && type != Type.TypeID.DOUBLE;
  }

  int fieldId() {
    return fieldId;
  }

  /** The range of the same column in another file. */
  KeyRange in(ContentFile<?> file) {
    return new KeyRange(file, fieldId, type);
  }

  boolean mayOverlap(KeyRange other) {
    return (mayHoldNull && other.mayHoldNull) || !(isBelow(other) || other.isBelow(this));
  }

  boolean mayHold(Object value) {
    return (lower == null || order.compare(lower, value) <= 0)
        && (upper == null || order.compare(value, upper) <= 0);
  }

  /** The text of the one value in the range, or null if there may be more. */
  @Nullable
  String onlyValue() {
    return lower != null && upper != null && order.compare(lower, upper) == 0
        ? lower.toString()
        : null;
  }

  private boolean isBelow(KeyRange other) {
    return upper != null && other.lower != null && order.compare(upper, other.lower) < 0;
  }

  private @Nullable Object bound(@Nullable Map<Integer, ByteBuffer> bounds) {
    return bounds == null ? null : Conversions.fromByteBuffer(type, bounds.get(fieldId));
  }
}
