package io.icefloe.nifi.filter;

import io.icefloe.nifi.filter.pruning.ProvenBounds;
import io.icefloe.nifi.filter.pruning.PruningPredicates;
import org.apache.iceberg.expressions.Expression;

/** A column that is below or above a value. */
final class RangeCondition extends ColumnCondition {
  private final Operator operator;
  private final Object limit;

  RangeCondition(BoundColumn column, Operator operator, Object limit) {
    super(column);
    this.operator = operator;
    this.limit = limit;
  }

  @Override
  boolean accepts(Object value) {
    return operator.holds(column().compare(value, limit));
  }

  @Override
  public boolean acceptsAll(ProvenBounds bounds) {
    return bounds.noNulls() && test(operator.holds(-1) ? bounds.upper() : bounds.lower());
  }

  @Override
  public Expression pruning(PruningPredicates predicates) {
    return predicates.range(operator, limit);
  }

  @Override
  public String toString() {
    return column() + " " + operator + " " + column().show(limit);
  }
}
