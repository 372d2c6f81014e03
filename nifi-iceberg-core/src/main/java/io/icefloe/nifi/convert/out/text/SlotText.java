package io.icefloe.nifi.convert.out.text;

import com.fasterxml.jackson.core.io.NumberOutput;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.out.ValueText;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.time.LocalDate;
import java.util.Arrays;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;

/**
 * Spells the numbers, booleans, dates and times of a {@link PackedRow} in ASCII, without an object
 * for each. {@code OutputFormatsTest} shows that it agrees with {@link ValueText}.
 */
final class SlotText {
  /** Room for any value, the longest being a decimal with a scale of 38. */
  static final int LONGEST = 48;

  private static final int SECONDS_A_DAY = 86_400;
  private static final int NANO_DIGITS = 9;

  private final TypeKind kind;
  private final int scale;
  private final boolean zoned;

  /** The units of a time or timestamp in a second. */
  private final long perSecond;

  private final long least;
  private final long most;

  private SlotText(Type type) {
    this.kind = TypeKind.of(type);
    this.scale = kind == TypeKind.DECIMAL ? ((DecimalType) type).scale() : 0;
    this.zoned = kind == TypeKind.TIMESTAMP && TimestampCodec.of(type).isZoned();
    this.perSecond = TimestampCodec.countsNanos(type) ? 1_000_000_000 : 1_000_000;
    boolean bounded = kind != TypeKind.FLOAT && kind != TypeKind.DOUBLE;
    this.least = bounded ? PackedRow.least(type) : Long.MIN_VALUE;
    this.most = bounded ? PackedRow.most(type) : Long.MAX_VALUE;
  }

  /** Returns null for a type whose slots are not numbers. */
  static @Nullable SlotText of(Type type) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
      case INTEGER:
      case LONG:
      case FLOAT:
      case DOUBLE:
      case DECIMAL:
      case DATE:
      case TIME:
      case TIMESTAMP:
        return new SlotText(type);
      default:
        return null;
    }
  }

  /**
   * As {@link ValueText#of}, but with the shortest digits for a float or double, which are the same
   * on every JDK.
   */
  static String of(Type type, Object value) {
    if (value instanceof Double) {
      return NumberOutput.toString((Double) value, true);
    }
    return value instanceof Float
        ? NumberOutput.toString((Float) value, true)
        : ValueText.of(type, value);
  }

  /** Whether JSON has the text in quotes. */
  boolean isTime() {
    return kind == TypeKind.DATE || kind == TypeKind.TIME || kind == TypeKind.TIMESTAMP;
  }

  /** False for a value that needs the general path, such as NaN or a date after the year 9999. */
  boolean spells(long slot) {
    if (kind == TypeKind.DOUBLE) {
      return Double.isFinite(Double.longBitsToDouble(slot));
    }
    return kind == TypeKind.FLOAT
        ? Float.isFinite(Float.intBitsToFloat((int) slot))
        : slot >= least && slot <= most;
  }

  /** Writes the text at an offset, and returns the offset after it. */
  int write(long slot, byte[] out, int at) {
    switch (kind) {
      case BOOLEAN:
        return ascii(slot == 0 ? "false" : "true", out, at);
      case FLOAT:
        return ascii(NumberOutput.toString(Float.intBitsToFloat((int) slot), true), out, at);
      case DOUBLE:
        return ascii(NumberOutput.toString(Double.longBitsToDouble(slot), true), out, at);
      case DATE:
        return date(slot, out, at);
      case TIME:
        return time(slot, out, at);
      case TIMESTAMP:
        return timestamp(slot, out, at);
      default:
        return scale == 0 ? NumberOutput.outputLong(slot, out, at) : decimal(slot, out, at);
    }
  }

  private int decimal(long unscaled, byte[] out, int from) {
    int at = from;
    if (unscaled < 0) {
      out[at++] = '-';
    }
    int end = NumberOutput.outputLong(Math.abs(unscaled), out, at);
    int zeros = scale + 1 - (end - at);
    if (zeros > 0) {
      for (int i = end - 1; i >= at; i--) {
        out[i + zeros] = out[i];
      }
      Arrays.fill(out, at, at + zeros, (byte) '0');
      end += zeros;
    }
    for (int i = end; i > end - scale; i--) {
      out[i] = out[i - 1];
    }
    out[end - scale] = '.';
    return end + 1;
  }

  private int timestamp(long count, byte[] out, int from) {
    long perDay = perSecond * SECONDS_A_DAY;
    int at = date(Math.floorDiv(count, perDay), out, from);
    out[at++] = 'T';
    at = time(Math.floorMod(count, perDay), out, at);
    if (zoned) {
      out[at++] = 'Z';
    }
    return at;
  }

  private static int date(long epochDay, byte[] out, int at) {
    LocalDate date = LocalDate.ofEpochDay(epochDay);
    twoDigits(date.getYear() / 100, out, at);
    twoDigits(date.getYear() % 100, out, at + 2);
    out[at + 4] = '-';
    twoDigits(date.getMonthValue(), out, at + 5);
    out[at + 7] = '-';
    return twoDigits(date.getDayOfMonth(), out, at + 8);
  }

  /** As in ISO_LOCAL_TIME, the fraction of the second has no trailing zeros. */
  private int time(long count, byte[] out, int from) {
    int second = (int) (count / perSecond);
    twoDigits(second / 3600, out, from);
    out[from + 2] = ':';
    twoDigits(second / 60 % 60, out, from + 3);
    out[from + 5] = ':';
    int at = twoDigits(second % 60, out, from + 6);
    int nanos = (int) ((count - second * perSecond) * (1_000_000_000 / perSecond));
    if (nanos == 0) {
      return at;
    }
    // The leading 1 keeps the fraction's zeros, and then makes way for the point.
    NumberOutput.outputInt(1_000_000_000 + nanos, out, at);
    out[at] = '.';
    int end = at + 1 + NANO_DIGITS;
    while (out[end - 1] == '0') {
      end--;
    }
    return end;
  }

  private static int twoDigits(int number, byte[] out, int at) {
    out[at] = (byte) ('0' + number / 10);
    out[at + 1] = (byte) ('0' + number % 10);
    return at + 2;
  }

  private static int ascii(String text, byte[] out, int at) {
    for (int i = 0; i < text.length(); i++) {
      out[at + i] = (byte) text.charAt(i);
    }
    return at + text.length();
  }
}
