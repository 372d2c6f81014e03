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

  /** Whether the bounds prove that every value of the column satisfies this condition. */
  public abstract boolean acceptsAll(ProvenBounds bounds);

  /**
   * An Iceberg expression that is true for every row that satisfies this condition, and maybe more.
   */
  public abstract Expression pruning(PruningPredicates predicates);

  public final BoundColumn column() {
    return column;
  }

  @Override
  final <T> T translate(ConditionVisitor<T> visitor) {
    return visitor.check(this);
  }

  @Override
  final void forEachLeaf(Consumer<ColumnCondition> action) {
    action.accept(this);
  }
}
