package io.icefloe.nifi.filter;

import java.util.List;

/** Translates a bound filter, which consists only of column conditions, AND and OR. */
public interface ConditionVisitor<T> {
  T check(ColumnCondition condition);

  /** Combines the parts with AND. An empty list means TRUE. */
  T all(List<T> parts);

  /** Combines the parts with OR. An empty list means FALSE. */
  T any(List<T> parts);
}
