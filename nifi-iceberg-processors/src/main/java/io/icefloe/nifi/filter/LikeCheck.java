package io.icefloe.nifi.filter;

import org.apache.iceberg.expressions.Expression;

/** LIKE or NOT LIKE. */
final class LikeCheck extends Check {
  private final LikePattern pattern;
  private final boolean negated;

  LikeCheck(BoundColumn column, LikePattern pattern, boolean negated) {
    super(column);
    this.pattern = pattern;
    this.negated = negated;
  }

  @Override
  boolean accepts(Object value) {
    return pattern.matches(value.toString()) != negated;
  }

  @Override
  boolean acceptsAll(Extent extent) {
    Object lower = extent.lower();
    Object upper = extent.upper();
    if (!extent.noNulls() || lower == null || upper == null) {
      return false;
    }
    // Whatever lies between two strings with one prefix has that prefix too.
    boolean decidedByBounds = lower.equals(upper) || (!negated && pattern.isPrefixOnly());
    return decidedByBounds && accepts(lower) && accepts(upper);
  }

  @Override
  Expression pruning(Terms terms) {
    return negated || pattern.prefix().isEmpty()
        ? terms.notNull()
        : terms.startsWith(pattern.prefix());
  }

  @Override
  public String toString() {
    return column() + (negated ? " NOT " : " ") + pattern;
  }
}
