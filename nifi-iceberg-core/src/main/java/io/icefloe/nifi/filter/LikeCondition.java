package io.icefloe.nifi.filter;

import io.icefloe.nifi.filter.pruning.ProvenBounds;
import io.icefloe.nifi.filter.pruning.PruningPredicates;
import org.apache.iceberg.expressions.Expression;

/** LIKE or NOT LIKE. */
final class LikeCondition extends ColumnCondition {
  private final LikePattern pattern;
  private final boolean negated;

  LikeCondition(BoundColumn column, LikePattern pattern, boolean negated) {
    super(column);
    this.pattern = pattern;
    this.negated = negated;
  }

  @Override
  boolean accepts(Object value) {
    return pattern.matches(value.toString()) != negated;
  }

  @Override
  public boolean acceptsAll(ProvenBounds bounds) {
    Object lower = bounds.lower();
    Object upper = bounds.upper();
    if (!bounds.noNulls() || lower == null || upper == null) {
      return false;
    }
    // If both bounds start with a prefix, so does every string between them.
    boolean decidedByBounds = lower.equals(upper) || (!negated && pattern.isPrefixOnly());
    return decidedByBounds && accepts(lower) && accepts(upper);
  }

  @Override
  public Expression pruning(PruningPredicates predicates) {
    return negated || pattern.prefix().isEmpty()
        ? predicates.notNull()
        : predicates.startsWith(pattern.prefix());
  }

  @Override
  public String toString() {
    return column() + (negated ? " NOT " : " ") + pattern;
  }
}
