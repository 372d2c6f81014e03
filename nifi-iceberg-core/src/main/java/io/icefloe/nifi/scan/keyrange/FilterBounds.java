package io.icefloe.nifi.scan.keyrange;

import org.apache.iceberg.Schema;
import org.apache.iceberg.expressions.Binder;
import org.apache.iceberg.expressions.BoundPredicate;
import org.apache.iceberg.expressions.BoundReference;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.ExpressionVisitors;

/**
 * Finds the bounds that a filter puts on the split key, so that the key ranges divide the matching
 * rows and not the whole table.
 */
public final class FilterBounds extends ExpressionVisitors.ExpressionVisitor<KeyBounds> {
  private final SplitKey key;

  private FilterBounds(SplitKey key) {
    this.key = key;
  }

  public static KeyBounds of(SplitKey key, Schema schema, Expression pruning) {
    Expression bound = Binder.bind(schema.asStruct(), pruning, true);
    return ExpressionVisitors.visit(bound, new FilterBounds(key));
  }

  @Override
  public KeyBounds alwaysTrue() {
    return KeyBounds.ANY;
  }

  @Override
  public KeyBounds alwaysFalse() {
    return KeyBounds.NONE;
  }

  @Override
  public KeyBounds not(KeyBounds operand) {
    return KeyBounds.ANY;
  }

  @Override
  public KeyBounds and(KeyBounds left, KeyBounds right) {
    return left.and(right, key);
  }

  @Override
  public KeyBounds or(KeyBounds left, KeyBounds right) {
    return left.or(right, key);
  }

  @Override
  public <T> KeyBounds predicate(BoundPredicate<T> predicate) {
    if (!(predicate.term() instanceof BoundReference)
        || predicate.ref().fieldId() != key.column().fieldId()) {
      return KeyBounds.ANY;
    }
    switch (predicate.op()) {
      case IS_NULL:
        return KeyBounds.NULLS;
      case NOT_NULL:
        return KeyBounds.between(null, null);
      case LT:
      case LT_EQ:
        return KeyBounds.between(null, literal(predicate));
      case GT:
      case GT_EQ:
      case STARTS_WITH:
        return KeyBounds.between(literal(predicate), null);
      case EQ:
        return KeyBounds.between(literal(predicate), literal(predicate));
      case IN:
        return predicate.asSetPredicate().literalSet().stream()
            .map(key::key)
            .map(value -> KeyBounds.between(value, value))
            .reduce(KeyBounds.NONE, this::or);
      default:
        return KeyBounds.ANY;
    }
  }

  private Object literal(BoundPredicate<?> predicate) {
    return key.key(predicate.asLiteralPredicate().literal().value());
  }
}
