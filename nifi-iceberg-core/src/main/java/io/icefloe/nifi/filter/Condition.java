package io.icefloe.nifi.filter;

import java.util.function.Consumer;

/**
 * A filter that is bound to a schema: a tree of AND and OR, with {@link ColumnCondition}s as its
 * leaves. NOT has been pushed down into the leaves, so nothing above them can turn SQL's UNKNOWN
 * into TRUE, and UNKNOWN can be treated as FALSE.
 */
public abstract class Condition {
  abstract <T> T translate(ConditionVisitor<T> visitor);

  abstract void forEachLeaf(Consumer<ColumnCondition> action);
}
