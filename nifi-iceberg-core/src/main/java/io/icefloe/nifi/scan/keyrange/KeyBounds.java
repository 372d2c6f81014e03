package io.icefloe.nifi.scan.keyrange;

import io.icefloe.nifi.filter.pruning.TrustedStats;
import java.util.List;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;

/** The keys that some rows can have: an inclusive interval, the null key, both or neither. */
public final class KeyBounds {
  public static final KeyBounds ANY = new KeyBounds(true, null, null, true);
  static final KeyBounds NULLS = new KeyBounds(false, null, null, true);
  static final KeyBounds NONE = new KeyBounds(false, null, null, false);

  public final boolean hasValues;
  public final @Nullable Object lower;
  public final @Nullable Object upper;
  public final boolean hasNulls;

  private KeyBounds(
      boolean hasValues, @Nullable Object lower, @Nullable Object upper, boolean hasNulls) {
    this.hasValues = hasValues;
    this.lower = lower;
    this.upper = upper;
    this.hasNulls = hasNulls;
  }

  /** The keys in an interval, where null means no bound. */
  public static KeyBounds between(@Nullable Object lower, @Nullable Object upper) {
    return new KeyBounds(true, lower, upper, false);
  }

  /** What a manifest says about one file; whatever it leaves out is taken to be possible. */
  public static KeyBounds of(SplitKey key, DataFile file, PartitionSpec spec) {
    return of(key, file, spec, TrustedStats.of(file, key.column().fieldId(), key.type()));
  }

  /** Where a file's keys probably are, which is good enough for choosing even ranges. */
  public static KeyBounds likely(SplitKey key, DataFile file, PartitionSpec spec) {
    return of(key, file, spec, TrustedStats.likely(file, key.column().fieldId(), key.type()));
  }

  private static KeyBounds of(SplitKey key, DataFile file, PartitionSpec spec, TrustedStats stats) {

    int id = key.column().fieldId();
    List<PartitionField> fields = spec.fields();
    for (int i = 0; i < fields.size(); i++) {
      if (fields.get(i).sourceId() == id && fields.get(i).transform().isIdentity()) {
        Object value = file.partition().get(i, Object.class);
        return value == null ? NULLS : between(key.key(value), key.key(value));
      }
    }

    Long nulls = stats.nulls();
    if (nulls != null && nulls == file.recordCount()) {
      return NULLS;
    }
    Object lower = stats.lower();
    Object upper = stats.upper();
    return new KeyBounds(
        true,
        lower == null ? null : key.key(lower),
        upper == null ? null : key.key(upper),
        key.column().isOptional() && (nulls == null || nulls != 0));
  }

  /** The intersection of these bounds and {@code other}. */
  public KeyBounds and(KeyBounds other, SplitKey key) {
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

  /** The smallest bounds that contain both these and {@code other}. */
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
}
