package io.icefloe.nifi.convert.in.value;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import com.google.common.base.CharMatcher;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.in.JsonNumber;
import io.icefloe.nifi.convert.in.RawValues;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.Locale;
import java.util.stream.DoubleStream;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Types.DecimalType;

/** Converts to the numeric types. Only a double on its way into a float is rounded. */
public final class NumberConverters {
  /** How many characters a number may have, and how far its exponent may move the point. */
  static final int MAX_DIGITS = 1000;

  /** Any decimal number with this many digits survives a round trip through a double. */
  public static final int SURE_DOUBLE_DIGITS = 15;

  private static final int SURE_FLOAT_DIGITS = 6;
  private static final int LONGEST_DOUBLE = "-1.2345678901234567E-308".length();
  private static final double[] POWERS_OF_TEN =
      DoubleStream.iterate(1, power -> power * 10).limit(SURE_DOUBLE_DIGITS + 1).toArray();

  private NumberConverters() {}

  static @Nullable Object toInt(Object value) {
    if (value instanceof Integer) {
      return value;
    }
    Long whole = whole(value, "an int");
    if (whole != null && whole.longValue() != whole.intValue()) {
      throw RawValues.reject(value, "does not fit an int");
    }
    return whole == null ? null : Integer.valueOf(whole.intValue());
  }

  public static @Nullable Long toLong(Object value) {
    return value instanceof Long ? (Long) value : whole(value, "a long");
  }

  static @Nullable Object toDecimal(Object value, DecimalType type) {
    if (RawValues.isBlank(value)) {
      return null;
    }
    BigDecimal number = value instanceof Double ? fewDigits((Double) value, type.scale()) : null;
    number = number == null ? exact(value) : number;
    if (number == null) {
      throw RawValues.reject(value, "is not a " + type);
    }
    requireSureDigits(value, number, type.scale());
    if (number.scale() > type.scale() && number.stripTrailingZeros().scale() > type.scale()) {
      throw RawValues.reject(value, "has more decimal places than a " + type);
    }
    BigDecimal scaled = number.setScale(type.scale(), RoundingMode.UNNECESSARY);
    if (scaled.precision() > type.precision()) {
      throw RawValues.reject(value, "does not fit a " + type);
    }
    return scaled;
  }

  static @Nullable Object toDouble(Object value) {
    if (value instanceof Double) {
      return value;
    }
    if (value instanceof Float) {
      return ((Float) value).doubleValue();
    }
    if (value instanceof JsonNumber && ((JsonNumber) value).isPlainWithin(SURE_DOUBLE_DIGITS)) {
      return ((JsonNumber) value).doubleValue();
    }
    return RawValues.isBlank(value) ? null : floating(value, false);
  }

  static @Nullable Object toFloat(Object value) {
    if (value instanceof Float) {
      return value;
    }
    return RawValues.isBlank(value) ? null : (float) floating(value, true);
  }

  /** As {@link #toFloat}, but rejects a number for which Evolve would widen the column. */
  static @Nullable Object toUnroundedFloat(Object value) {
    BigDecimal number = exact(value);
    if (number != null && !floatHolds(number.stripTrailingZeros())) {
      throw RawValues.reject(value, "has more digits than a float holds");
    }
    return toFloat(value);
  }

  public static boolean floatHolds(BigDecimal number) {
    return holds(number.floatValue(), number);
  }

  /**
   * Returns a value as an exact decimal; for a float or double, its shortest decimal form. Returns
   * null if it is not a finite number, or exceeds {@link #MAX_DIGITS}.
   */
  public static @Nullable BigDecimal exact(Object value) {
    BigDecimal number;
    if (value instanceof BigDecimal) {
      number = (BigDecimal) value;
    } else if (value instanceof BigInteger) {
      number = new BigDecimal((BigInteger) value);
    } else if (value instanceof Double) {
      number = parse(NumberOutput.toString((Double) value, true));
    } else if (value instanceof Float) {
      number = parse(NumberOutput.toString((Float) value, true));
    } else if (value instanceof JsonNumber) {
      number = parse(value.toString());
    } else if (value instanceof Number) {
      number = BigDecimal.valueOf(((Number) value).longValue());
    } else {
      number = value instanceof String ? parse(StringUtils.strip((String) value)) : null;
    }
    return number == null || number.scale() > MAX_DIGITS || number.scale() < -MAX_DIGITS
        ? null
        : number;
  }

  /**
   * A shortcut for {@link #exact} that avoids printing the double. It applies if the value has at
   * most fifteen digits at this scale, because no two such decimals round to the same double.
   * Otherwise it returns null.
   */
  private static @Nullable BigDecimal fewDigits(double value, int scale) {
    if (scale < 0 || scale >= POWERS_OF_TEN.length) {
      return null;
    }
    double unscaled = Math.rint(value * POWERS_OF_TEN[scale]);
    return Math.abs(unscaled) < POWERS_OF_TEN[SURE_DOUBLE_DIGITS]
            && unscaled / POWERS_OF_TEN[scale] == value
        ? BigDecimal.valueOf((long) unscaled, scale)
        : null;
  }

  private static @Nullable BigDecimal parse(String text) {
    if (text.isEmpty() || text.length() > MAX_DIGITS || text.charAt(0) > '9') {
      return null;
    }
    try {
      return new BigDecimal(text);
    } catch (NumberFormatException e) {
      return null;
    }
  }

  private static @Nullable Long whole(Object value, String type) {
    if (value instanceof Integer || value instanceof Long) {
      return ((Number) value).longValue();
    }
    if (value instanceof String && ((String) value).length() <= PackedRow.LONG_DIGITS) {
      Long plain = Longs.tryParse((String) value);
      if (plain != null) {
        return plain;
      }
    }
    if (RawValues.isBlank(value)) {
      return null;
    }
    BigDecimal number = exact(value);
    if (number == null || number.stripTrailingZeros().scale() > 0) {
      throw RawValues.reject(value, "is not " + type);
    }
    requireSureDigits(value, number, 0);
    if (number.toBigInteger().bitLength() >= Long.SIZE) {
      throw RawValues.reject(value, "does not fit " + type);
    }
    return number.longValue();
  }

  /** Refuses a float or double that a reader may have rounded from a longer number. */
  private static void requireSureDigits(Object value, BigDecimal number, int scale) {
    boolean single = value instanceof Float;
    if (!single && !(value instanceof Double)) {
      return;
    }
    double step = single ? Math.ulp((Float) value) : Math.ulp((Double) value);
    int sure = single ? SURE_FLOAT_DIGITS : SURE_DOUBLE_DIGITS;
    if (number.precision() > sure
        && number.stripTrailingZeros().precision() > sure
        && step > Math.pow(10, -scale)) {
      throw RawValues.reject(
          value, "came as a floating-point number, which may have lost digits; send it as text");
    }
  }

  private static double floating(Object value, boolean single) {
    String type = single ? "a float" : "a double";
    boolean isText = value instanceof String || value instanceof JsonNumber;
    Double printed = isText ? printedAs(value.toString(), single) : null;
    if (printed != null) {
      return printed;
    }
    BigDecimal number = exact(value);
    if (number == null) {
      return special(value, type);
    }
    boolean spelled = isText || value instanceof Double;
    // Parse the original text if there is one, because a BigDecimal would lose the sign of -0.0.
    String text = spelled ? StringUtils.strip(value.toString()) : number.toString();
    if (!CharMatcher.ascii().matchesAllOf(text)) {
      throw RawValues.reject(value, "is not " + type);
    }
    double result = single ? Float.parseFloat(text) : Double.parseDouble(text);
    if (Double.isInfinite(result) || (result == 0 && number.signum() != 0)) {
      throw RawValues.reject(value, "does not fit " + type);
    }
    boolean rounds =
        value instanceof Double || (spelled && number.scale() != 0 && isDouble(number));
    if (!rounds && !holds(result, number)) {
      throw RawValues.reject(value, "has more digits than " + type + " holds");
    }
    return result;
  }

  /**
   * Returns the float or double whose shortest form is this very text, as programs print it, or
   * else null. Such text has lost no digit, which spares the slow checks.
   */
  private static @Nullable Double printedAs(String text, boolean single) {
    if (text.length() > LONGEST_DOUBLE || text.indexOf('.') < 0) {
      return null;
    }
    try {
      double number =
          single ? NumberInput.parseFloat(text, true) : NumberInput.parseDouble(text, true);
      String shortest =
          single
              ? NumberOutput.toString((float) number, true)
              : NumberOutput.toString(number, true);
      return shortest.equals(text) ? number : null;
    } catch (NumberFormatException e) {
      return null;
    }
  }

  /**
   * Whether a number is the printed form of some double. Its last digits then come from the binary
   * representation, so rounding it loses no real precision.
   */
  private static boolean isDouble(BigDecimal number) {
    if (number.precision() <= SURE_DOUBLE_DIGITS) {
      return true;
    }
    double nearest = Double.parseDouble(number.toString());
    return holds(nearest, number)
        || number.compareTo(BigDecimal.valueOf(nearest)) == 0
        || number.compareTo(new BigDecimal(NumberOutput.toString(nearest, true))) == 0;
  }

  /** Whether a double, printed with as many digits as a number has, gives that number. */
  public static boolean holds(double result, BigDecimal number) {
    BigDecimal digits = number.scale() > 0 ? number.stripTrailingZeros() : number;
    MathContext context = new MathContext(digits.precision(), RoundingMode.HALF_EVEN);
    return Double.isFinite(result) && new BigDecimal(result).round(context).compareTo(digits) == 0;
  }

  private static double special(Object value, String type) {
    if (value instanceof Double) {
      return (Double) value;
    }
    switch (value instanceof String ? ((String) value).trim().toLowerCase(Locale.ROOT) : "") {
      case "nan":
        return Double.NaN;
      case "inf":
      case "infinity":
      case "+infinity":
        return Double.POSITIVE_INFINITY;
      case "-inf":
      case "-infinity":
        return Double.NEGATIVE_INFINITY;
      default:
        throw RawValues.reject(value, "is not " + type);
    }
  }
}
