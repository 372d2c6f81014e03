package io.icefloe.nifi.filter;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.io.BaseEncoding;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.Operand;
import io.icefloe.nifi.filter.syntax.Operand.Kind;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.util.UUID;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.UUIDUtil;

/** Converts a filter's literal to the type of the column that it is compared with. */
final class Literals {
  /**
   * The limit on a number's length and scale. It exceeds every column's range, and keeps rescaling
   * cheap.
   */
  private static final int MAX_DIGITS = 1000;

  private static final Pattern UUID =
      Pattern.compile("(?i)\\p{XDigit}{8}(-?\\p{XDigit}{4}){3}-?\\p{XDigit}{12}");
  private static final Pattern INFINITY = Pattern.compile("(?i)[+-]?inf(inity)?");

  private Literals() {}

  static LiteralPosition position(BoundColumn column, Operand value, ZoneId zone) {
    Type type = column.type();
    if (!TypeKind.isComparable(type)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the filter compares %s, which is a %s. Use IS NULL, or name a field of a struct.",
              column, type));
    }
    try {
      return position(type, value, zone);
    } catch (IllegalArgumentException | DateTimeException | Fault e) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the filter compares the %s column %s with %s. Write %s.",
              type, column, value, example(type)),
          e);
    }
  }

  static LiteralPosition position(Type type, Operand value, ZoneId zone) {
    if (TypeKind.of(type) == TypeKind.BINARY || TypeKind.of(type) == TypeKind.FIXED) {
      byte[] bytes = value.is(Kind.HEX) ? hex(value.text()) : text(value).getBytes(UTF_8);
      return LiteralPosition.at(ByteBuffer.wrap(bytes));
    }
    if (value.is(Kind.HEX)) {
      throw new IllegalArgumentException("bytes");
    }
    switch (TypeKind.of(type)) {
      case STRING:
        return LiteralPosition.at(value.text());
      case BOOLEAN:
        return LiteralPosition.at(bool(value));
      case INTEGER:
        return fit(number(value), Integer.MIN_VALUE, Integer.MAX_VALUE, BigDecimal::intValueExact);
      case LONG:
        return fit(number(value), Long.MIN_VALUE, Long.MAX_VALUE, BigDecimal::longValueExact);
      case DECIMAL:
        Types.DecimalType decimal = (Types.DecimalType) type;
        BigInteger nines = BigInteger.TEN.pow(decimal.precision()).subtract(BigInteger.ONE);
        BigDecimal max = new BigDecimal(nines, decimal.scale());
        return fit(number(value), max.negate(), max, number -> number);
      case FLOAT:
        return floating(value, Float::valueOf, Float.MAX_VALUE, -Float.MAX_VALUE);
      case DOUBLE:
        return floating(value, Double::valueOf, Double.MAX_VALUE, -Double.MAX_VALUE);
      case UUID:
        if (!UUID.matcher(trimmed(value)).matches()) {
          throw new IllegalArgumentException("not a UUID");
        }
        return LiteralPosition.at(UUIDUtil.convert(hex(trimmed(value).replace("-", ""))));
      case DATE:
        return TimeLiterals.date(trimmed(value), zone);
      case TIME:
        return TimeLiterals.time(trimmed(value));
      default:
        TimestampCodec codec = TimestampCodec.of(type);
        return codec.isZoned()
            ? TimeLiterals.instant(trimmed(value), zone, codec)
            : TimeLiterals.timestamp(trimmed(value), zone, codec);
    }
  }

  static String example(Type type) {
    switch (TypeKind.of(type)) {
      case STRING:
        return "text in single quotes";
      case BOOLEAN:
        return "TRUE or FALSE";
      case UUID:
        return "a UUID such as '123e4567-e89b-12d3-a456-426614174000'";
      case BINARY:
      case FIXED:
        return "bytes such as X'0AFF'";
      case DATE:
        return "a real date, year first, such as '2024-03-01' or 20240301";
      case TIME:
        return "a time of day such as '14:30:00'";
      case TIMESTAMP:
        return "a real date and time, year first, such as '2024-03-01 14:30:00+08:00'";
      default:
        return "a number such as 1234.5";
    }
  }

  static boolean bool(Operand value) {
    String word = Ascii.toLowerCase(trimmed(value));
    if (word.equals("true") || word.equals("1")) {
      return true;
    }
    if (word.equals("false") || word.equals("0")) {
      return false;
    }
    throw Fault.permanent(
        ErrorCode.BAD_SETTING, "the filter has " + value + " where it needs TRUE or FALSE.");
  }

  static BigDecimal number(Operand value) {
    String problem = "the filter has " + value + " where it needs a number.";
    if (value.text().length() > MAX_DIGITS) {
      throw Fault.permanent(ErrorCode.BAD_SETTING, problem);
    }
    try {
      BigDecimal number = new BigDecimal(trimmed(value));
      if (Math.abs((long) number.scale()) > MAX_DIGITS) {
        throw Fault.permanent(ErrorCode.BAD_SETTING, problem);
      }
      return number;
    } catch (NumberFormatException e) {
      throw Fault.permanent(ErrorCode.BAD_SETTING, problem, e);
    }
  }

  private static LiteralPosition fit(
      BigDecimal number, long min, long max, Function<BigDecimal, ?> stored) {
    return fit(number, BigDecimal.valueOf(min), BigDecimal.valueOf(max), stored);
  }

  private static LiteralPosition fit(
      BigDecimal number, BigDecimal min, BigDecimal max, Function<BigDecimal, ?> stored) {
    if (number.compareTo(min) < 0) {
      return new LiteralPosition(null, stored.apply(min));
    }
    if (number.compareTo(max) > 0) {
      return new LiteralPosition(stored.apply(max), null);
    }
    return new LiteralPosition(
        stored.apply(number.setScale(max.scale(), RoundingMode.FLOOR)),
        stored.apply(number.setScale(max.scale(), RoundingMode.CEILING)));
  }

  /**
   * Rounds the literal to the nearest float or double, as the stored value was rounded when it was
   * written, so that {@code f = 0.1} matches.
   */
  private static LiteralPosition floating(
      Operand value, Function<String, Number> parse, Number max, Number min) {
    String text = trimmed(value);
    if (Ascii.equalsIgnoreCase(text, "NaN")) {
      return LiteralPosition.at(parse.apply("NaN"));
    }
    if (INFINITY.matcher(text).matches()) {
      return LiteralPosition.at(parse.apply(text.startsWith("-") ? "-Infinity" : "Infinity"));
    }
    Number nearest = parse.apply(number(value).toString());
    if (!Double.isInfinite(nearest.doubleValue())) {
      return LiteralPosition.at(nearest);
    }
    return nearest.doubleValue() > 0
        ? new LiteralPosition(max, nearest)
        : new LiteralPosition(nearest, min);
  }

  private static byte[] hex(String digits) {
    return BaseEncoding.base16().decode(Ascii.toUpperCase(digits));
  }

  private static String text(Operand value) {
    if (!value.is(Kind.TEXT)) {
      throw new IllegalArgumentException("not text");
    }
    return value.text();
  }

  private static String trimmed(Operand value) {
    return CharMatcher.whitespace().trimFrom(value.text());
  }
}
