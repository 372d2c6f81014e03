package io.icefloe.nifi.filter.pruning;

import java.util.HashSet;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionVisitors;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.UnboundPredicate;
import org.apache.iceberg.types.Types.NestedField;

/** Weakens a pruning expression for an evaluator that can be trusted with only some columns. */
public final class Pushdown {
  private Pushdown() {}

  /** Replaces with TRUE each predicate on a column of {@code schema} that is not {@code usable}. */
  public static Expression keep(Expression pruning, Schema schema, Predicate<NestedField> usable) {
    return keep(
        pruning,
        predicate -> {
          NestedField field = schema.findField(predicate.ref().name());
          return field != null && usable.test(field);
        });
  }

  /** The fields of {@code schema} that the expression names. */
  public static Set<Integer> fieldIds(Expression pruning, Schema schema) {
    Set<Integer> ids = new HashSet<>();
    keep(pruning, schema, field -> ids.add(field.fieldId()));
    return ids;
  }

  /** Replaces with TRUE each predicate that is not {@code usable}. */
  public static Expression keep(Expression pruning, Predicate<UnboundPredicate<?>> usable) {
    return ExpressionVisitors.visit(
        Expressions.rewriteNot(pruning),
        new ExpressionVisitors.ExpressionVisitor<Expression>() {
          @Override
          public Expression alwaysTrue() {
            return Expressions.alwaysTrue();
          }

          @Override
          public Expression alwaysFalse() {
            return Expressions.alwaysFalse();
          }

          @Override
          public Expression and(Expression left, Expression right) {
            return Expressions.and(left, right);
          }

          @Override
          public Expression or(Expression left, Expression right) {
            return Expressions.or(left, right);
          }

          @Override
          public <T> Expression predicate(BoundPredicate<T> predicate) {
            throw new IllegalArgumentException("Expected an unbound predicate: " + predicate);
          }

          @Override
          public <T> Expression predicate(UnboundPredicate<T> predicate) {
            return usable.test(predicate) ? predicate : Expressions.alwaysTrue();
          }
        });
  }
}
