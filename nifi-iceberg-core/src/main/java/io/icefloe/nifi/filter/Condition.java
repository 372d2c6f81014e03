package io.icefloe.nifi.filter;

import java.util.function.Consumer;

/**
 * A bound filter. NOT has been pushed into the checks, so nothing above them can turn SQL's UNKNOWN
 * into TRUE, and UNKNOWN can be treated as FALSE.
 */
public abstract class Condition {
  abstract <T> T translate(ConditionVisitor<T> visitor);

  abstract void forEachCheck(Consumer<ColumnCondition> action);
}
