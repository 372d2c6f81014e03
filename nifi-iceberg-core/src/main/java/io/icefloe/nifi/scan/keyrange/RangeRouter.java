package io.icefloe.nifi.scan.keyrange;

import com.google.common.collect.Iterables;
import java.util.Arrays;
import java.util.List;
import javax.annotation.Nullable;

/** Finds which of a split's ranges a key is in. */
public final class RangeRouter {
  public static final int NONE = -1;

  private final SplitKey key;
  private final int nullRange;
  private final int valuedRanges;
  private final @Nullable Object lower;
  private final Object[] uppers;

  public RangeRouter(SplitKey key, List<KeyRange> ranges) {
    this.key = key;
    this.nullRange = Iterables.getLast(ranges).isNull() ? ranges.size() - 1 : NONE;
    this.valuedRanges = nullRange == NONE ? ranges.size() : nullRange;
    String least = ranges.get(0).lower();
    this.lower = least == null ? null : key.parse(least);
    this.uppers =
        ranges.stream().map(KeyRange::upper).filter(text -> text != null).map(key::parse).toArray();
  }

  /** The index in the split of the range that holds a key, or {@link #NONE}. */
  public int route(@Nullable Object value) {
    if (value == null) {
      return nullRange;
    }
    Object wanted = key.key(value);
    int found = Arrays.binarySearch(uppers, wanted, key);
    int range = found >= 0 ? found + 1 : -found - 1;
    boolean below = range == 0 && lower != null && key.compare(wanted, lower) < 0;
    return below || range >= valuedRanges ? NONE : range;
  }
}
