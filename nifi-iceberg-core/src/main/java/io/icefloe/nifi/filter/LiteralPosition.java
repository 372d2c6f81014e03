package io.icefloe.nifi.filter;

import java.util.Optional;
import javax.annotation.Nullable;

/**
 * Where a literal lies among the values that a column can hold. The column may be unable to hold
 * the literal itself, as an int cannot hold 1.5, and rounding would change which rows match. So the
 * nearest values below and above it are kept, which are equal if the literal is exact.
 */
final class LiteralPosition {
  private final @Nullable Object floor;
  private final @Nullable Object ceiling;

  /**
   * {@code floor} or {@code ceiling} is null if the literal is beyond that end of the type's range.
   */
  LiteralPosition(@Nullable Object floor, @Nullable Object ceiling) {
    this.floor = floor;
    this.ceiling = ceiling;
  }

  static LiteralPosition at(Object value) {
    return new LiteralPosition(value, value);
  }

  Optional<Object> exact() {
    return Optional.ofNullable(floor).filter(value -> value.equals(ceiling));
  }

  /** Whether the literal is within the type's range, and yet is none of its values. */
  boolean isBetweenValues() {
    return floor != null && ceiling != null && !floor.equals(ceiling);
  }

  /** The condition that the column is below or above the literal. */
  Condition range(BoundColumn column, Operator operator) {
    boolean below = operator.holds(-1);
    Object limit = below ? floor : ceiling;
    if (limit == null) {
      return Junction.FALSE;
    }
    if (floor == null || ceiling == null) {
      return NullCondition.notNull(column);
    }
    Operator inclusive = below ? Operator.LE : Operator.GE;
    return new RangeCondition(column, exact().isPresent() ? operator : inclusive, limit);
  }
}
