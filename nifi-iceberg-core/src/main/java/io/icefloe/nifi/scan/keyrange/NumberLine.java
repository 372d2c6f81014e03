package io.icefloe.nifi.scan.keyrange;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.List;
import java.util.function.Function;
import org.apache.iceberg.types.Types.DecimalType;

/** Maps keys to integers in the same order, and back, so that a key between two can be computed. */
final class NumberLine {
  final Function<Object, BigInteger> position;
  final Function<BigInteger, Object> key;

  private NumberLine(Function<Object, BigInteger> position, Function<BigInteger, Object> key) {
    this.position = position;
    this.key = key;
  }

  /** A line that has a place for each of the {@code known} keys. */
  static NumberLine of(SplitKey splitKey, List<Object> known) {
    switch (splitKey.type().typeId()) {
      case STRING:
        TextLine text = new TextLine(known);
        return new NumberLine(key -> text.position((String) key), text::text);
      case DECIMAL:
        int scale = ((DecimalType) splitKey.type()).scale();
        return new NumberLine(
            key -> ((BigDecimal) key).setScale(scale, RoundingMode.FLOOR).unscaledValue(),
            position -> new BigDecimal(position, scale));
      default:
        return new NumberLine(key -> BigInteger.valueOf((Long) key), BigInteger::longValueExact);
    }
  }
}
