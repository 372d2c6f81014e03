package io.icefloe.nifi.convert.in;

import com.fasterxml.jackson.core.io.NumberInput;
import javax.annotation.Nullable;

/**
 * A JSON number with a fraction or an exponent, as it was spelled. Which Java type would keep it
 * exactly depends on its column: a BigDecimal loses the sign of -0.0, and a double loses digits.
 */
public final class JsonNumber extends Number {
  private static final long serialVersionUID = 1L;

  private final String text;

  /** {@code text} must follow JSON's grammar for a number. */
  public JsonNumber(String text) {
    this.text = text;
  }

  /** Whether it has no exponent, and at most so many digits. */
  public boolean isPlainWithin(int digits) {
    return text.length() <= digits && text.indexOf('e') < 0 && text.indexOf('E') < 0;
  }

  @Override
  public int intValue() {
    return (int) doubleValue();
  }

  @Override
  public long longValue() {
    return (long) doubleValue();
  }

  @Override
  public float floatValue() {
    return Float.parseFloat(text);
  }

  @Override
  public double doubleValue() {
    return NumberInput.parseDouble(text, true);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof JsonNumber && text.equals(((JsonNumber) other).text);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
