package io.icefloe.nifi.filter;

import org.apache.iceberg.expressions.Expression;

/** A column that is below or above a value. */
final class RangeCheck extends Check {
  private final Operator operator;
  private final Object limit;

  RangeCheck(BoundColumn column, Operator operator, Object limit) {
    super(column);
    this.operator = operator;
    this.limit = limit;
  }

  @Override
  boolean accepts(Object value) {
    return operator.holds(column().compare(value, limit));
  }

  @Override
  boolean acceptsAll(Extent extent) {
    return extent.noNulls() && test(operator.holds(-1) ? extent.upper() : extent.lower());
  }

  @Override
  Expression pruning(Terms terms) {
    return terms.range(operator, limit);
  }

  @Override
  public String toString() {
    return column() + " " + operator + " " + column().show(limit);
  }
}
