package io.icefloe.nifi.scan.deletes;

import io.icefloe.nifi.filter.pruning.TrustedStats;
import java.util.Comparator;
import javax.annotation.Nullable;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type;

/** What a file's statistics say about one key column. */
final class KeyStats {
  private final int fieldId;
  private final Type.PrimitiveType type;
  private final Comparator<Object> order;
  private final boolean mayHoldNull;
  private final @Nullable Object lower;
  private final @Nullable Object upper;

  KeyStats(ContentFile<?> file, int fieldId, Type.PrimitiveType type) {
    this.fieldId = fieldId;
    this.type = type;
    this.order = Comparators.forType(type);
    TrustedStats stats = TrustedStats.of(file, fieldId, type);
    this.mayHoldNull = !Long.valueOf(0).equals(stats.nulls());
    this.lower = stats.lower();
    this.upper = stats.upper();
  }

  int fieldId() {
    return fieldId;
  }

  /** The statistics of the same column in another file. */
  KeyStats in(ContentFile<?> file) {
    return new KeyStats(file, fieldId, type);
  }

  boolean mayOverlap(KeyStats other) {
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

  private boolean isBelow(KeyStats other) {
    return upper != null && other.lower != null && order.compare(upper, other.lower) < 0;
  }
}
