package io.icefloe.nifi.filter;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Sets;
import java.time.LocalDate;
import java.util.List;
import java.util.function.BiPredicate;
import java.util.function.BinaryOperator;
import java.util.function.Predicate;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Type.TypeID;

/** Weakens a filter to what Iceberg can evaluate against statistics without losing a row. */
final class Pruning implements Translator<Expression> {
  /**
   * UUID bounds are compared in the wrong order, and a rewritten manifest may hold wrong bounds for
   * binary partitions (until Iceberg 1.11.0).
   */
  private static final ImmutableSet<TypeID> NEVER =
      Sets.immutableEnumSet(TypeID.UUID, TypeID.BINARY, TypeID.FIXED);

  private static final long GREGORIAN_DAY = LocalDate.of(1583, 1, 1).toEpochDay();

  private final Predicate<BoundColumn> columns;
  private final BiPredicate<BoundColumn, Object> values;

  private Pruning(Predicate<BoundColumn> columns, BiPredicate<BoundColumn, Object> values) {
    this.columns = columns;
    this.values = values;
  }

  static Pruning ofFiles() {
    return new Pruning(column -> true, (column, value) -> true);
  }

  /**
   * Row groups with NaN are skipped wrongly, and INT96 timestamps make the filter throw (until
   * Iceberg 1.5.0).
   */
  static Pruning ofRowGroups(Predicate<TypeID> types) {
    return new Pruning(
        column -> !column.isNested() && !column.isFloating() && types.test(column.type().typeId()),
        Pruning::orcOrdersRightly);
  }

  /** ORC orders strings by UTF-16 unit, and takes dates through the Julian calendar. */
  private static boolean orcOrdersRightly(BoundColumn column, Object value) {
    if (column.type().typeId() == TypeID.DATE) {
      return (Integer) value >= GREGORIAN_DAY;
    }
    return !(value instanceof String)
        || ((String) value).chars().allMatch(unit -> unit < Character.MIN_SURROGATE);
  }

  @Override
  public Expression check(Check check) {
    BoundColumn column = check.column();
    if (!column.type().isPrimitiveType()
        || NEVER.contains(column.type().typeId())
        || !columns.test(column)) {
      return Expressions.alwaysTrue();
    }
    return check.pruning(new Terms(column, value -> values.test(column, value)));
  }

  @Override
  public Expression all(List<Expression> parts) {
    return parts.isEmpty() ? Expressions.alwaysTrue() : balanced(parts, Expressions::and);
  }

  @Override
  public Expression any(List<Expression> parts) {
    return parts.isEmpty() ? Expressions.alwaysFalse() : balanced(parts, Expressions::or);
  }

  /** Iceberg's visitors recurse, so a long chain would overflow the stack. */
  private static Expression balanced(List<Expression> parts, BinaryOperator<Expression> join) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    int half = parts.size() / 2;
    return join.apply(
        balanced(parts.subList(0, half), join), balanced(parts.subList(half, parts.size()), join));
  }
}
