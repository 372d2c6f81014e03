package io.icefloe.nifi.scan.split;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type.TypeID;

/** The keys that some rows can have: an inclusive interval, the null key, both or neither. */
final class KeyBounds {
  static final KeyBounds ANY = new KeyBounds(true, null, null, true);
  static final KeyBounds NULLS = new KeyBounds(false, null, null, true);
  static final KeyBounds NONE = new KeyBounds(false, null, null, false);

  /** Older ORC writers cut the bounds of a timestamp to milliseconds. */
  private static final long ORC_SLACK_MICROS = 999;

  final boolean hasValues;
  final @Nullable Object lower;
  final @Nullable Object upper;
  final boolean hasNulls;

  private KeyBounds(
      boolean hasValues, @Nullable Object lower, @Nullable Object upper, boolean hasNulls) {
    this.hasValues = hasValues;
    this.lower = lower;
    this.upper = upper;
    this.hasNulls = hasNulls;
  }

  /** The keys in an interval, where null means no bound. */
  static KeyBounds between(@Nullable Object lower, @Nullable Object upper) {
    return new KeyBounds(true, lower, upper, false);
  }

  /** What a manifest says about one file; whatever it leaves out is taken to be possible. */
  static KeyBounds of(SplitKey key, DataFile file, PartitionSpec spec) {
    int id = key.column().fieldId();
    List<PartitionField> fields = spec.fields();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).sourceId() == id && fields.get(i).transform().isIdentity()) {
        Object value = file.partition().get(i, Object.class);
        return value == null ? NULLS : between(key.key(value), key.key(value));
      }
    }
    Long nulls = file.nullValueCounts() == null ? null : file.nullValueCounts().get(id);
    if (nulls != null && nulls == file.recordCount()) {
      return NULLS;
    }
    Object lower = bound(key, file.lowerBounds());
    Object upper = bound(key, file.upperBounds());
    if (upper != null
        && file.format() == FileFormat.ORC
        && key.type().typeId() == TypeID.TIMESTAMP) {
      upper = (Long) upper + ORC_SLACK_MICROS;
    }
    boolean hasNulls = key.column().isOptional() && (nulls == null || nulls != 0);
    return lower != null && upper != null && key.compare(lower, upper) > 0
        ? new KeyBounds(true, null, null, hasNulls)
        : new KeyBounds(true, lower, upper, hasNulls);
  }

  /** The keys that are in both. */
  KeyBounds and(KeyBounds other, SplitKey key) {
    Object from =
        lower == null ? other.lower : other.lower == null ? lower : key.max(lower, other.lower);
    Object to =
        upper == null ? other.upper : other.upper == null ? upper : key.min(upper, other.upper);
    boolean nulls = hasNulls && other.hasNulls;
    if (!hasValues
        || !other.hasValues
        || (from != null && to != null && key.compare(from, to) > 0)) {
      return nulls ? NULLS : NONE;
    }
    return new KeyBounds(true, from, to, nulls);
  }

  /** The least bounds that hold both. */
  KeyBounds or(KeyBounds other, SplitKey key) {
    boolean nulls = hasNulls || other.hasNulls;
    if (!hasValues || !other.hasValues) {
      KeyBounds valued = hasValues ? this : other;
      return new KeyBounds(valued.hasValues, valued.lower, valued.upper, nulls);
    }
    return new KeyBounds(
        true,
        lower == null || other.lower == null ? null : key.min(lower, other.lower),
        upper == null || other.upper == null ? null : key.max(upper, other.upper),
        nulls);
  }

  private static @Nullable Object bound(SplitKey key, @Nullable Map<Integer, ByteBuffer> bounds) {
    ByteBuffer bytes = bounds == null ? null : bounds.get(key.column().fieldId());
    return bytes == null ? null : key.key(Conversions.fromByteBuffer(key.type(), bytes));
  }
}
