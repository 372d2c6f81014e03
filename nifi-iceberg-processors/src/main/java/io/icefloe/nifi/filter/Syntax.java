package io.icefloe.nifi.filter;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.fault.Fault;
import java.util.ArrayList;
import java.util.List;
import javax.annotation.Nullable;

/** A parsed filter that has not met a schema yet. SQL and JSON both come to this. */
@FunctionalInterface
interface Syntax {
  int MAX_DEPTH = 100;

  /** The condition under which this is TRUE or, if {@code negated}, FALSE. */
  Condition bind(Binder binder, boolean negated);

  default Condition bind(Binder binder) {
    return bind(binder, false);
  }

  default Syntax negatedIf(boolean not) {
    return not ? (binder, negated) -> bind(binder, !negated) : this;
  }

  static Syntax and(List<Syntax> parts) {
    return parts.size() == 1 ? parts.get(0) : junction(true, parts);
  }

  static Syntax or(List<Syntax> parts) {
    return parts.size() == 1 ? parts.get(0) : junction(false, parts);
  }

  static Syntax junction(boolean all, List<Syntax> parts) {
    return (binder, negated) -> {
      List<Condition> bound = new ArrayList<>();
      for (Syntax part : parts) {
        bound.add(part.bind(binder, negated));
      }
      return all != negated ? Junction.all(bound) : Junction.any(bound);
    };
  }

  static Syntax compare(Operand left, Operator operator, Operand right) {
    return (binder, negated) ->
        binder.compare(left, negated ? operator.negated() : operator, right);
  }

  static Syntax between(Operand subject, Operand low, Operand high) {
    return and(
        ImmutableList.of(compare(subject, Operator.GE, low), compare(subject, Operator.LE, high)));
  }

  static Syntax in(Operand subject, List<Operand> values) {
    return (binder, negated) -> binder.in(subject, values, negated);
  }

  static Syntax isNull(Operand subject) {
    return (binder, negated) -> binder.isNull(subject, negated);
  }

  /** IS NOT DISTINCT FROM: equality that is never UNKNOWN. */
  static Syntax same(Operand left, Operand right) {
    Syntax bothNull = and(ImmutableList.of(isNull(left), isNull(right)));
    Syntax equal =
        and(
            ImmutableList.of(
                isNull(left).negatedIf(true),
                isNull(right).negatedIf(true),
                compare(left, Operator.EQ, right)));
    return or(ImmutableList.of(bothNull, equal));
  }

  static Syntax like(Operand subject, Operand pattern, @Nullable Operand escape) {
    return (binder, negated) ->
        binder.like(subject, binder.pattern(pattern, escape, /* ignoreCase= */ false), negated);
  }

  static Syntax ilike(Operand subject, Operand pattern, @Nullable Operand escape) {
    return (binder, negated) ->
        binder.like(subject, binder.pattern(pattern, escape, /* ignoreCase= */ true), negated);
  }

  static Fault tooDeep() {
    return Fault.permanent(
        "the filter is nested more than " + MAX_DEPTH + " levels deep. Flatten it.");
  }
}
