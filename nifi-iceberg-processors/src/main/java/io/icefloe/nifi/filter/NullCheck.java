package io.icefloe.nifi.filter;

import javax.annotation.Nullable;
import org.apache.iceberg.expressions.Expression;

/** IS NULL or IS NOT NULL. A field of a null struct is null. */
final class NullCheck extends Check {
  private final boolean wantsNull;

  private NullCheck(BoundColumn column, boolean wantsNull) {
    super(column);
    this.wantsNull = wantsNull;
  }

  static Check isNull(BoundColumn column) {
    return new NullCheck(column, true);
  }

  static Check notNull(BoundColumn column) {
    return new NullCheck(column, false);
  }

  @Override
  public boolean test(@Nullable Object value) {
    return (value == null) == wantsNull;
  }

  @Override
  boolean accepts(Object value) {
    return !wantsNull;
  }

  @Override
  boolean acceptsAll(Extent extent) {
    return wantsNull ? extent.onlyNulls() : extent.noNulls();
  }

  @Override
  Expression pruning(Terms terms) {
    return wantsNull ? terms.isNull() : terms.notNull();
  }

  @Override
  public String toString() {
    return column() + (wantsNull ? " IS NULL" : " IS NOT NULL");
  }
}
