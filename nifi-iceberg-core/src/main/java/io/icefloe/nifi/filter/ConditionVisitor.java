package io.icefloe.nifi.filter;

import java.util.List;

/** Translates a filter into something else. A bound filter is only checks, AND and OR. */
public interface ConditionVisitor<T> {
  T check(ColumnCondition condition);

  /** AND, which is true of no parts. */
  T all(List<T> parts);

  /** OR, which is false of no parts. */
  T any(List<T> parts);
}
