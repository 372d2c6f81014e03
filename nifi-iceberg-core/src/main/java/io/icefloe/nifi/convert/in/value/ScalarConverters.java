package io.icefloe.nifi.convert.in.value;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.io.BaseEncoding;
import com.google.common.primitives.Bytes;
import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.RowPacker;
import io.icefloe.nifi.convert.in.JsonValues;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.Undecodable;
import io.icefloe.nifi.table.IcebergLibrary;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.temporal.Temporal;
import java.util.Base64;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.util.UUIDUtil;

/** Converts to boolean, string, uuid, unknown, and the types that hold bytes. */
final class ScalarConverters {
  private static final ImmutableSet<String> TRUE = ImmutableSet.of("true", "t", "yes", "y", "1");
  private static final ImmutableSet<String> FALSE = ImmutableSet.of("false", "f", "no", "n", "0");
  private static final Pattern UUID_TEXT =
      Pattern.compile("\\p{XDigit}{8}(-?)(?:\\p{XDigit}{4}\\1){3}\\p{XDigit}{12}");
  private static final int UUID_BYTES = 16;

  /** WKB begins with a byte of 0 or 1, so its Base64 begins with A, and is never taken for this. */
  private static final Pattern WKB_IN_HEX = Pattern.compile("0[01](?:\\p{XDigit}{2})++");

  private ScalarConverters() {}

  static @Nullable Object toBoolean(Object value) {
    if (value instanceof Boolean) {
      return value;
    }
    if (RawValues.isBlank(value)) {
      return null;
    }
    String word = value.toString().trim().toLowerCase(Locale.ROOT);
    if (!TRUE.contains(word) && !FALSE.contains(word)) {
      throw RawValues.reject(value, "is not a boolean");
    }
    return TRUE.contains(word);
  }

  static String toText(Object value, TimeConverters times) {
    return value instanceof String ? wellFormed((String) value) : spell(value, times);
  }

  static @Nullable Object toUuid(Object value) {
    if (value instanceof UUID) {
      return value;
    }
    if (RawValues.isBlank(value)) {
      return null;
    }
    byte[] bytes = RawValues.bytes(value);
    String text = value instanceof String ? ((String) value).trim() : "";
    if (UUID_TEXT.matcher(text).matches()) {
      bytes = BaseEncoding.base16().ignoreCase().decode(StringUtils.remove(text, '-'));
    }
    if (bytes == null || bytes.length != UUID_BYTES) {
      throw RawValues.reject(value, "is not a uuid");
    }
    return UUIDUtil.convert(bytes);
  }

  static @Nullable Object toFixed(Object value, int length) {
    byte[] bytes = toBytes(value);
    if (bytes != null && bytes.length != length) {
      throw RawValues.reject(value, "is " + bytes.length + " bytes long, not " + length);
    }
    return bytes;
  }

  static @Nullable Object toBinary(Object value) {
    // An empty string is the Base64 of zero bytes. An empty CSV cell does not get here, because the
    // reader turns it into null.
    byte[] bytes = value.equals("") ? new byte[0] : toBytes(value);
    return bytes == null ? null : ByteBuffer.wrap(bytes);
  }

  static @Nullable Object toWkb(Object value) {
    if (RawValues.isBlank(value)) {
      return null;
    }
    String text = value instanceof String ? ((String) value).trim() : "";
    byte[] bytes;
    try {
      bytes =
          WKB_IN_HEX.matcher(text).matches()
              ? BaseEncoding.base16().ignoreCase().decode(text)
              : toBytes(value);
    } catch (BadRecord notBytes) {
      bytes = null;
    }
    if (bytes == null || !IcebergLibrary.INSTANCE.format3().isWkb(bytes)) {
      throw RawValues.reject(
          value,
          "is not ISO well-known binary (WKB) as bytes, hex or Base64; convert WKT, GeoJSON and PostGIS's own form first, as with ST_AsBinary");
    }
    return ByteBuffer.wrap(bytes);
  }

  static @Nullable Object toUnknown(Object value) {
    if (!RawValues.isBlank(value)) {
      throw RawValues.reject(
          value, "cannot be stored, as the type unknown holds only null; give the column a type");
    }
    return null;
  }

  private static @Nullable byte[] toBytes(Object value) {
    byte[] typed = RawValues.bytes(value);
    if (typed != null || RawValues.isBlank(value)) {
      return typed;
    }
    if (value instanceof String) {
      try {
        return Base64.getDecoder().decode(((String) value).trim());
      } catch (IllegalArgumentException e) {
        throw RawValues.reject(value, "is not Base64");
      }
    }
    // NiFi's JSON writer spells bytes as a list of numbers.
    List<?> numbers = RawValues.list(value);
    if (numbers == null || !numbers.stream().allMatch(ScalarConverters::isByte)) {
      throw RawValues.reject(value, "is neither bytes nor Base64");
    }
    return Bytes.toArray(Lists.transform(numbers, number -> (Number) number));
  }

  private static boolean isByte(@Nullable Object value) {
    return value instanceof Integer && (Integer) value >= -128 && (Integer) value <= 255;
  }

  private static String spell(Object value, TimeConverters times) {
    if (value instanceof Integer || value instanceof Long) {
      return value.toString();
    }
    byte[] bytes = RawValues.bytes(value);
    if (bytes != null) {
      try {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
      } catch (CharacterCodingException e) {
        throw RawValues.reject(value, "(in Base64) is not UTF-8 text");
      }
    }
    if (value instanceof BigDecimal && NumberConverters.exact(value) != null) {
      return ((BigDecimal) value).toPlainString();
    }
    if (value instanceof Undecodable) {
      throw RawValues.reject(value, "is not what its schema says");
    }
    if (value instanceof Number || RawValues.list(value) != null || RawValues.map(value) != null) {
      return StringUtils.strip(wellFormed(JsonValues.write(value)), "\"");
    }
    Temporal time = times.typed(value);
    return time == null ? value.toString() : StringUtils.strip(JsonValues.write(time), "\"");
  }

  /**
   * Rejects text with an unpaired surrogate. UTF-8 cannot encode one, so the data file would
   * silently get a question mark instead.
   */
  private static String wellFormed(String text) {
    if (!RowPacker.isWellFormed(text)) {
      throw RawValues.reject(text, "holds half of a Unicode surrogate pair");
    }
    return text;
  }
}
