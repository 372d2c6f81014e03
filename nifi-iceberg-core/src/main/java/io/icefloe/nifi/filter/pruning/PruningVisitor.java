package io.icefloe.nifi.filter.pruning;

import io.icefloe.nifi.filter.BoundColumn;
import io.icefloe.nifi.filter.ColumnCondition;
import io.icefloe.nifi.filter.ConditionVisitor;
import java.util.List;
import java.util.function.BinaryOperator;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/** Weakens a filter to what Iceberg can evaluate against statistics without losing a row. */
public final class PruningVisitor implements ConditionVisitor<Expression> {
  @Override
  public Expression check(ColumnCondition condition) {
    BoundColumn column = condition.column();
    return TrustedStats.skipsBy(column.type())
        ? condition.pruning(new PruningPredicates(column))
        : Expressions.alwaysTrue();
  }

  @Override
  public Expression all(List<Expression> parts) {
    return parts.isEmpty() ? Expressions.alwaysTrue() : balanced(parts, Expressions::and);
  }

  @Override
  public Expression any(List<Expression> parts) {
    return parts.isEmpty() ? Expressions.alwaysFalse() : balanced(parts, Expressions::or);
  }

  /**
   * Joins the parts as a balanced tree. Iceberg's visitors are recursive, so a long chain would
   * overflow the stack.
   */
  private static Expression balanced(List<Expression> parts, BinaryOperator<Expression> join) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    int half = parts.size() / 2;
    return join.apply(
        balanced(parts.subList(0, half), join), balanced(parts.subList(half, parts.size()), join));
  }
}
