package io.icefloe.nifi.filter;

import io.icefloe.nifi.filter.pruning.ProvenBounds;
import io.icefloe.nifi.filter.pruning.PruningPredicates;
import javax.annotation.Nullable;
import org.apache.iceberg.expressions.Expression;

/** IS NULL or IS NOT NULL. A field of a null struct is null. */
final class NullCondition extends ColumnCondition {
  private final boolean wantsNull;

  private NullCondition(BoundColumn column, boolean wantsNull) {
    super(column);
    this.wantsNull = wantsNull;
  }

  static ColumnCondition isNull(BoundColumn column) {
    return new NullCondition(column, true);
  }

  static ColumnCondition notNull(BoundColumn column) {
    return new NullCondition(column, false);
  }

  @Override
  public boolean test(@Nullable Object value) {
    return (value == null) == wantsNull;
  }

  @Override
  boolean accepts(Object value) {
    return !wantsNull;
  }

  @Override
  public boolean acceptsAll(ProvenBounds bounds) {
    return wantsNull ? bounds.onlyNulls() : bounds.noNulls();
  }

  @Override
  public Expression pruning(PruningPredicates predicates) {
    return wantsNull ? predicates.isNull() : predicates.notNull();
  }

  @Override
  public String toString() {
    return column() + (wantsNull ? " IS NULL" : " IS NOT NULL");
  }
}
