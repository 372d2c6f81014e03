package io.icefloe.nifi.filter.syntax;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.Condition;
import io.icefloe.nifi.filter.ConditionBuilder;
import io.icefloe.nifi.filter.Junction;
import io.icefloe.nifi.filter.Operator;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;

/**
 * A filter that is parsed but not yet bound to a schema. The SQL and JSON parsers both produce it.
 */
@FunctionalInterface
public interface ParsedFilter {
  int MAX_DEPTH = 100;

  /**
   * Binds the filter, and returns the condition for the rows where it is TRUE or, if {@code
   * negated}, where it is FALSE. Rows where it is UNKNOWN satisfy neither.
   */
  Condition bind(ConditionBuilder builder, boolean negated);

  default Condition bind(ConditionBuilder builder) {
    return bind(builder, false);
  }

  default ParsedFilter negatedIf(boolean not) {
    return not ? (builder, negated) -> bind(builder, !negated) : this;
  }

  static ParsedFilter and(List<ParsedFilter> parts) {
    return parts.size() == 1 ? parts.get(0) : junction(true, parts);
  }

  static ParsedFilter or(List<ParsedFilter> parts) {
    return parts.size() == 1 ? parts.get(0) : junction(false, parts);
  }

  static ParsedFilter junction(boolean all, List<ParsedFilter> parts) {
    return (builder, negated) -> {
      List<Condition> bound = new ArrayList<>();
      for (ParsedFilter part : parts) {
        bound.add(part.bind(builder, negated));
      }
      return all != negated ? Junction.all(bound) : Junction.any(bound);
    };
  }

  static ParsedFilter compare(Operand left, Operator operator, Operand right) {
    return (builder, negated) ->
        builder.compare(left, negated ? operator.negated() : operator, right);
  }

  static ParsedFilter between(Operand subject, Operand low, Operand high) {
    return and(
        ImmutableList.of(compare(subject, Operator.GE, low), compare(subject, Operator.LE, high)));
  }

  static ParsedFilter in(Operand subject, List<Operand> values) {
    return (builder, negated) -> builder.in(subject, values, negated);
  }

  static ParsedFilter isNull(Operand subject) {
    return (builder, negated) -> builder.isNull(subject, negated);
  }

  /** IS NOT DISTINCT FROM: equality that is never UNKNOWN. */
  static ParsedFilter same(Operand left, Operand right) {
    ParsedFilter bothNull = and(ImmutableList.of(isNull(left), isNull(right)));
    ParsedFilter equal =
        and(
            ImmutableList.of(
                isNull(left).negatedIf(true),
                isNull(right).negatedIf(true),
                compare(left, Operator.EQ, right)));
    return or(ImmutableList.of(bothNull, equal));
  }

  static ParsedFilter like(
      Operand subject, Operand pattern, @Nullable Operand escape, boolean ignoreCase) {
    return (builder, negated) ->
        builder.like(subject, builder.pattern(pattern, escape, ignoreCase), negated);
  }

  static Fault tooDeep() {
    return Fault.permanent(
        ErrorCode.TOO_LARGE,
        "the filter is nested more than "
            + MAX_DEPTH
            + " levels deep. Write it with fewer brackets.");
  }
}
