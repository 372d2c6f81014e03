package io.icefloe.nifi.scan.keyrange;

import javax.annotation.Nullable;

/**
 * The split keys that one FlowFile holds, with the bounds as text. Descriptors contain it, so the
 * names of the fields are a stored format.
 */
public final class KeyRange {
  /** Every row of a split that is not divided, or every key if there is just one range. */
  public static final KeyRange ALL = new KeyRange(null, null, false);

  public static final KeyRange NULL = new KeyRange(null, null, true);

  private final @Nullable String lower;
  private final @Nullable String upper;
  private final boolean isNull;

  /** For Jackson, which then sets the fields. */
  KeyRange() {
    this(null, null, false);
  }

  public KeyRange(@Nullable String lower, @Nullable String upper, boolean isNull) {
    this.lower = lower;
    this.upper = upper;
    this.isNull = isNull;
  }

  /** The inclusive lower bound, or null if there is none. */
  public @Nullable String lower() {
    return lower;
  }

  /** The exclusive upper bound, or null if there is none. */
  public @Nullable String upper() {
    return upper;
  }

  /** Whether this is the range of the rows that have no key. */
  public boolean isNull() {
    return isNull;
  }

  @Override
  public String toString() {
    return isNull
        ? "null"
        : "[" + (lower == null ? "..." : lower) + ", " + (upper == null ? "..." : upper) + ")";
  }
}
