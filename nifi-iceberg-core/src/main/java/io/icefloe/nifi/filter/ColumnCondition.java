package io.icefloe.nifi.filter;

import io.icefloe.nifi.filter.pruning.ProvenBounds;
import io.icefloe.nifi.filter.pruning.PruningPredicates;
import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.expressions.Expression;

/** A condition on one column. */
public abstract class ColumnCondition extends Condition {
  private final BoundColumn column;

  ColumnCondition(BoundColumn column) {
    this.column = column;
  }

  public final int fieldId() {
    return column.id();
  }

  /**
   * Tests a value in its stored form: days for a date, microseconds for a time or timestamp, a
   * buffer for fixed and binary, and otherwise the generic Java type.
   */
  public boolean test(@Nullable Object value) {
    return value != null && accepts(value);
  }

  abstract boolean accepts(Object value);

  /** Whether the check is sure to pass for every value that the extent allows. */
  public abstract boolean acceptsAll(ProvenBounds bounds);

  /** An expression that is true wherever this check is. */
  public abstract Expression pruning(PruningPredicates predicates);

  public final BoundColumn column() {
    return column;
  }

  @Override
  final <T> T translate(ConditionVisitor<T> visitor) {
    return visitor.check(this);
  }

  @Override
  final void forEachCheck(Consumer<ColumnCondition> action) {
    action.accept(this);
  }
}
