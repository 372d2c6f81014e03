package io.icefloe.nifi.filter;

import java.util.function.Consumer;
import javax.annotation.Nullable;
import org.apache.iceberg.expressions.Expression;

/** A condition on one column. */
public abstract class Check extends Condition {
  private final BoundColumn column;

  Check(BoundColumn column) {
    this.column = column;
  }

  public final int fieldId() {
    return column.id();
  }

  /**
   * Tests a value in its stored form: days for a date, microseconds for a time or timestamp, a
   * buffer for fixed and binary, and otherwise the generic Java type.
   */
  public boolean test(@Nullable Object value) {
    return value != null && accepts(value);
  }

  abstract boolean accepts(Object value);

  /** Whether the check is sure to pass for every value that the extent allows. */
  abstract boolean acceptsAll(Extent extent);

  /** An expression that is true wherever this check is. */
  abstract Expression pruning(Terms terms);

  final BoundColumn column() {
    return column;
  }

  @Override
  final <T> T translate(Translator<T> translator) {
    return translator.check(this);
  }

  @Override
  final void forEachCheck(Consumer<Check> action) {
    action.accept(this);
  }
}
