package io.icefloe.nifi.parquet.read;

import com.google.common.math.LongMath;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import org.apache.iceberg.types.Type;

/**
 * How the values of a decoded column become the slots of a {@link PackedRow}, and which of them
 * may.
 */
public final class SlotRule {
  /** What a rule gives for a value that needs the general path. */
  public static final long UNFIT = PackedRow.NULL;

  enum Form {
    NUMBER,
    BOOLEAN,
    FLOAT,
    DOUBLE,
    /** A decimal's unscaled value, in big-endian bytes. */
    UNSCALED,
    TEXT,
    BYTES,
    /** A UUID that was decoded to its text. */
    UUID_TEXT,
    /** Any other value, for which an object is made. */
    OBJECT
  }

  final Form form;
  long factor = 1;
  long divisor = 1;
  long least = Long.MIN_VALUE;
  long most = Long.MAX_VALUE;
  ToLongFunction<Object> conversion = value -> UNFIT;

  private SlotRule(Form form) {
    this.form = form;
  }

  /** The rule for values that were decoded as this type, and go into a column of the same. */
  public static SlotRule of(Type type) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
        return new SlotRule(Form.BOOLEAN);
      case FLOAT:
        return new SlotRule(Form.FLOAT);
      case DOUBLE:
        return new SlotRule(Form.DOUBLE);
      case DECIMAL:
        return new SlotRule(Form.UNSCALED).within(type);
      case STRING:
        return new SlotRule(Form.TEXT);
      case UUID:
        return new SlotRule(Form.UUID_TEXT);
      case FIXED:
      case BINARY:
        return new SlotRule(Form.BYTES);
      case UNKNOWN:
        return new SlotRule(Form.OBJECT);
      default:
        return number(type);
    }
  }

  /**
   * The rule for ints or longs that go into a column of whole numbers, decimals, dates or times.
   */
  public static SlotRule number(Type column) {
    return new SlotRule(Form.NUMBER).within(column);
  }

  /**
   * The rule for values that a function turns into numbers for such a column, or into {@link
   * #UNFIT}.
   */
  public static SlotRule converting(ToLongFunction<Object> conversion, Type column) {
    SlotRule rule = new SlotRule(Form.OBJECT).within(column);
    rule.conversion = conversion;
    return rule;
  }

  /** Has counts change their unit. One that would lose a digit is unfit. */
  public SlotRule rescaled(TimeUnit from, TimeUnit to) {
    factor = Math.max(1, to.convert(1, from));
    divisor = Math.max(1, from.convert(1, to));
    return this;
  }

  long fit(long number) {
    long slot = number;
    if (factor != divisor) {
      slot = number % divisor == 0 ? LongMath.saturatedMultiply(number / divisor, factor) : UNFIT;
      slot = slot == Long.MAX_VALUE ? UNFIT : slot;
    }
    return slot >= least && slot <= most ? slot : UNFIT;
  }

  private SlotRule within(Type column) {
    least = PackedRow.least(column);
    most = PackedRow.most(column);
    return this;
  }
}
