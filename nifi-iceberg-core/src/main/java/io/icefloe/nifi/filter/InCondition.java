package io.icefloe.nifi.filter;

import static java.util.stream.Collectors.joining;

import io.icefloe.nifi.filter.pruning.ProvenBounds;
import io.icefloe.nifi.filter.pruning.PruningPredicates;
import java.util.Collection;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.iceberg.expressions.Expression;

/** IN or NOT IN; with one value, equal or not equal. */
final class InCondition extends ColumnCondition {
  private static final int MAX_SHOWN = 20;

  private final NavigableSet<Object> values;
  private final boolean negated;

  InCondition(BoundColumn column, Collection<Object> values, boolean negated) {
    super(column);
    this.values = new TreeSet<>(column::compare);
    this.values.addAll(values);
    this.negated = negated;
  }

  @Override
  boolean accepts(Object value) {
    return values.contains(value) != negated;
  }

  @Override
  public boolean acceptsAll(ProvenBounds bounds) {
    Object lower = bounds.lower();
    Object upper = bounds.upper();
    if (!bounds.noNulls() || lower == null || upper == null) {
      return false;
    }
    int order = column().compare(lower, upper);
    return negated
        ? order <= 0 && values.subSet(lower, true, upper, true).isEmpty()
        : order == 0 && accepts(lower);
  }

  @Override
  public Expression pruning(PruningPredicates predicates) {
    return negated ? predicates.notIn(values) : predicates.in(values);
  }

  @Override
  public String toString() {
    String shown = values.stream().limit(MAX_SHOWN).map(column()::show).collect(joining(", "));
    if (values.size() == 1) {
      return column() + (negated ? " <> " : " = ") + shown;
    }
    String more = values.size() > MAX_SHOWN ? ", ... " + values.size() + " in all" : "";
    return column() + (negated ? " NOT IN (" : " IN (") + shown + more + ")";
  }
}
