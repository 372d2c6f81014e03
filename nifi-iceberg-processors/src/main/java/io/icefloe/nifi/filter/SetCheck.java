package io.icefloe.nifi.filter;

import static java.util.stream.Collectors.joining;

import java.util.Collection;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.iceberg.expressions.Expression;

/** IN or NOT IN; with one value, equal or not equal. */
final class SetCheck extends Check {
  private static final int MAX_SHOWN = 20;

  private final NavigableSet<Object> values;
  private final boolean negated;

  SetCheck(BoundColumn column, Collection<Object> values, boolean negated) {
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
  boolean acceptsAll(Extent extent) {
    Object lower = extent.lower();
    Object upper = extent.upper();
    if (!extent.noNulls() || lower == null || upper == null) {
      return false;
    }
    int order = column().compare(lower, upper);
    return negated
        ? order <= 0 && values.subSet(lower, true, upper, true).isEmpty()
        : order == 0 && accepts(lower);
  }

  @Override
  Expression pruning(Terms terms) {
    return negated ? terms.notIn(values) : terms.in(values);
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
