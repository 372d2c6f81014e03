package io.icefloe.nifi.filter.pruning;

import io.icefloe.nifi.filter.BoundColumn;
import io.icefloe.nifi.filter.Operator;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.NavigableSet;
import java.util.concurrent.TimeUnit;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;

/**
 * Builds Iceberg predicates on one column, for pruning. Each is true for every row that satisfies
 * the SQL predicate of the same name, and may be true for more.
 */
public final class PruningPredicates {
  /** Iceberg does not compare an IN list with statistics if it has more values than this. */
  private static final int MAX_LIST = 200;

  private final BoundColumn column;
  private final String name;

  public PruningPredicates(BoundColumn column) {
    this.column = column;
    this.name = column.name();
  }

  /**
   * A nested field is not pruned by IS NULL. Before 1.11.0, Iceberg assumes that a required field
   * is never null, although it is null whenever its enclosing struct is.
   */
  public Expression isNull() {
    return column.isNested() ? Expressions.alwaysTrue() : Expressions.isNull(name);
  }

  public Expression notNull() {
    return column.isNested() ? Expressions.alwaysTrue() : Expressions.notNull(name);
  }

  public Expression range(Operator operator, Object limit) {
    if (column.isFloating()) {
      return floatingRange(operator, (Number) limit);
    }
    if (!usable(limit) || limit instanceof Boolean) {
      return notNull();
    }
    // For some timestamps before 1970, Iceberg's time transforms give the previous partition: those
    // at the last microsecond of a period's first second. Lowering the limit by a second keeps that
    // partition.
    if (TypeKind.of(column.type()) == TypeKind.TIMESTAMP && operator.holds(1) && (Long) limit < 0) {
      return predicate(
          operator,
          (Long) limit - TimestampCodec.of(column.type()).unit().convert(1, TimeUnit.SECONDS));
    }
    // Iceberg sorts null lowest, so without notNull() a "less than" would keep a partition that
    // holds only nulls.
    return Expressions.and(
        operator.holds(-1) ? notNull() : Expressions.alwaysTrue(), predicate(operator, limit));
  }

  /**
   * A range on a float or double needs two allowances. Statistics omit NaN, which SQL orders above
   * every number. They also order -0.0 below 0.0, which SQL treats as equal.
   */
  private Expression floatingRange(Operator operator, Number limit) {
    double value = limit.doubleValue();
    if (operator.holds(-1)) {
      return Double.isFinite(value)
          ? predicate(operator, value == 0 ? Float.MIN_NORMAL : limit)
          : notNull();
    }
    return Double.isFinite(value)
        ? Expressions.or(
            predicate(operator, value == 0 ? -Float.MIN_NORMAL : limit), Expressions.isNaN(name))
        : notNull();
  }

  public Expression between(Object least, Object most) {
    return Expressions.and(range(Operator.GE, least), range(Operator.LE, most));
  }

  public Expression in(NavigableSet<Object> values) {
    Expression span = between(values.first(), values.last());
    if (column.isFloating() || !values.stream().allMatch(this::usable)) {
      return span;
    }
    if (TimestampCodec.countsNanos(column.type())) {
      // Iceberg takes the values of a list for microseconds when it projects them onto a partition.
      return values.size() > MAX_LIST
          ? span
          : values.stream()
              .<Expression>map(value -> Expressions.equal(name, literal(value)))
              .reduce(Expressions.alwaysFalse(), Expressions::or);
    }
    Expression list = Expressions.in(name, values);
    return values.size() > MAX_LIST ? Expressions.and(span, list) : list;
  }

  public Expression notIn(NavigableSet<Object> values) {
    if (column.isFloating()
        || TimestampCodec.countsNanos(column.type())
        || !values.stream().allMatch(this::usable)) {
      return notNull();
    }
    return Expressions.and(notNull(), Expressions.notIn(name, values));
  }

  public Expression startsWith(String prefix) {
    if (!usable(prefix)) {
      return notNull();
    }
    // ORC cannot push down a prefix match, but it can use this lower bound.
    Expression range = predicate(Operator.GE, prefix);
    // Iceberg's truncate transform cuts values by code point, but measures a prefix in UTF-16
    // units. So startsWith is safe only for a prefix without surrogate pairs.
    return prefix.codePointCount(0, prefix.length()) == prefix.length()
        ? Expressions.and(Expressions.startsWith(name, prefix), range)
        : range;
  }

  private Object literal(Object value) {
    return TimestampCodec.countsNanos(column.type())
        ? IcebergLibrary.INSTANCE.format3().nanosLiteral((Long) value)
        : value;
  }

  private Expression predicate(Operator operator, Object limit) {
    Object value = literal(limit);
    switch (operator) {
      case LT:
        return Expressions.lessThan(name, value);
      case LE:
        return Expressions.lessThanOrEqual(name, value);
      case GT:
        return Expressions.greaterThan(name, value);
      default:
        return Expressions.greaterThanOrEqual(name, value);
    }
  }

  private boolean usable(Object value) {
    return TrustedStats.skipsAt(column.type(), value);
  }
}
