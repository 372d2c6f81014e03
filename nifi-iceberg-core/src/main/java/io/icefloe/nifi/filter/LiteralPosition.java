package io.icefloe.nifi.filter;

import java.util.Optional;
import javax.annotation.Nullable;

/**
 * Where a literal lies among the values that a column can hold. It may be none of them, as 1.5 is
 * no int, and rounding it would change the answer; so it is kept as its two neighbours.
 */
final class LiteralPosition {
  private final @Nullable Object floor;
  private final @Nullable Object ceiling;

  /** A neighbour is null where the literal is beyond that end of the column's range. */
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
