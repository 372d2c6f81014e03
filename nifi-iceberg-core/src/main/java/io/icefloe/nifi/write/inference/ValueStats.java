package io.icefloe.nifi.write.inference;

import static io.icefloe.nifi.convert.in.FieldEncoding.MAX_PRECISION;
import static io.icefloe.nifi.convert.in.value.NumberConverters.SURE_DOUBLE_DIGITS;

import io.icefloe.nifi.convert.in.JsonNumber;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.value.NumberConverters;
import io.icefloe.nifi.convert.in.value.TimeConverters;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Type.PrimitiveType;
import org.apache.iceberg.types.Types.BinaryType;
import org.apache.iceberg.types.Types.BooleanType;
import org.apache.iceberg.types.Types.DateType;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.DoubleType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.TimeType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.types.Types.UUIDType;

/** Summarizes the values seen in one field, to choose a primitive type that holds them all. */
final class ValueStats {

  /**
   * Text that is inferred to be a number. A leading zero or plus sign suggests a code, such as a
   * phone number, and so does an exponent with neither a point nor a sign, as in 12E3.
   */
  private static final Pattern NUMBER =
      Pattern.compile("-?(?:0|[1-9]\\d*)(?:\\.\\d+(?:[eE][+-]?\\d+)?|[eE][+-]\\d+)?");

  private enum Kind {
    BOOLEAN,
    WHOLE,
    FRACTION,
    DATE,
    TIME,
    TIMESTAMP,
    INSTANT,
    UUID,
    BYTES,
    TEXT
  }

  private final Set<Kind> kinds = EnumSet.noneOf(Kind.class);
  private int wholeDigits;
  private int scale;
  private int bits;
  private boolean pastFloat;
  private boolean pastDouble;

  /**
   * Notes a value for a column that is yet to be made; {@code text} says that it is from CSV or
   * XML.
   */
  void add(Object value, boolean text, TimeConverters times) {
    if (kinds.contains(Kind.TEXT) || RawValues.isBlank(value)) {
      return;
    }
    Kind kind = kind(value, text, times);
    kinds.add(kind);
    if (kind == Kind.WHOLE || kind == Kind.FRACTION) {
      measure(value);
    }
  }

  /** Notes the size of a value, if it is a number. */
  void measure(Object value) {
    BigDecimal exact = NumberConverters.exact(value);
    if (exact == null) {
      return;
    }
    BigDecimal number = exact.stripTrailingZeros();
    wholeDigits =
        Math.max(wholeDigits, number.signum() == 0 ? 0 : number.precision() - number.scale());
    scale = Math.max(scale, exact.scale());
    if (number.scale() <= 0) {
      bits = Math.max(bits, number.toBigInteger().bitLength());
    }
    pastFloat = pastFloat || !NumberConverters.floatHolds(number);
    boolean floating = value instanceof Double || value instanceof Float;
    boolean surelyHeld = number.precision() <= SURE_DOUBLE_DIGITS && Math.abs(number.scale()) < 290;
    pastDouble =
        pastDouble
            || value instanceof BigDecimal
            || !(floating || surelyHeld || NumberConverters.holds(number.doubleValue(), number));
  }

  /** A type with room for the values that later FlowFiles are likely to bring. */
  Type type() {
    if (only(Kind.BOOLEAN)) {
      return BooleanType.get();
    }
    if (only(Kind.WHOLE) && bits < Long.SIZE) {
      return LongType.get();
    }
    if (only(Kind.WHOLE, Kind.FRACTION)) {
      if (!pastDouble && kinds.contains(Kind.FRACTION)) {
        return DoubleType.get();
      }
      return wholeDigits + scale <= MAX_PRECISION
          ? DecimalType.of(MAX_PRECISION, scale)
          : StringType.get();
    }
    if (only(Kind.DATE)) {
      return DateType.get();
    }
    if (only(Kind.TIME)) {
      return TimeType.get();
    }
    if (only(Kind.DATE, Kind.TIMESTAMP, Kind.INSTANT)) {
      return kinds.contains(Kind.INSTANT) ? TimestampType.withZone() : TimestampType.withoutZone();
    }
    if (only(Kind.UUID)) {
      return UUIDType.get();
    }
    return only(Kind.BYTES) ? BinaryType.get() : StringType.get();
  }

  /** The type that an existing int, float or decimal column needs in order to hold the values. */
  Type needed(PrimitiveType column) {
    switch (column.typeId()) {
      case INTEGER:
        return bits >= Integer.SIZE ? LongType.get() : column;
      case FLOAT:
        return pastFloat ? DoubleType.get() : column;
      case DECIMAL:
        return DecimalType.of(Math.max(1, Math.min(wholeDigits, MAX_PRECISION)), 0);
      default:
        return column;
    }
  }

  private boolean only(Kind... allowed) {
    return !kinds.isEmpty() && Arrays.asList(allowed).containsAll(kinds);
  }

  private static Kind kind(Object value, boolean text, TimeConverters times) {
    if (value instanceof Boolean) {
      return Kind.BOOLEAN;
    }
    if (value instanceof Double || value instanceof Float) {
      return Kind.FRACTION;
    }
    if (value instanceof Number) {
      return NumberConverters.exact(value) == null
          ? Kind.TEXT
          : value instanceof BigDecimal || value instanceof JsonNumber ? Kind.FRACTION : Kind.WHOLE;
    }
    if (value instanceof UUID) {
      return Kind.UUID;
    }
    if (RawValues.bytes(value) != null) {
      return Kind.BYTES;
    }
    Temporal time = times.recognize(value);
    if (time != null) {
      return kind(time);
    }
    return text && value instanceof String ? kind(((String) value).trim()) : Kind.TEXT;
  }

  private static Kind kind(Temporal time) {
    if (time instanceof LocalDate) {
      return Kind.DATE;
    }
    if (time instanceof LocalTime) {
      return Kind.TIME;
    }
    return time instanceof LocalDateTime ? Kind.TIMESTAMP : Kind.INSTANT;
  }

  private static Kind kind(String cell) {
    if (cell.equalsIgnoreCase("true") || cell.equalsIgnoreCase("false")) {
      return Kind.BOOLEAN;
    }
    if (!NUMBER.matcher(cell).matches() || NumberConverters.exact(cell) == null) {
      return Kind.TEXT;
    }
    return StringUtils.containsAny(cell, '.', 'e', 'E') ? Kind.FRACTION : Kind.WHOLE;
  }
}
