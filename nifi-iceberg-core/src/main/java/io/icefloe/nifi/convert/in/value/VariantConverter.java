package io.icefloe.nifi.convert.in.value;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.convert.BadRecord;
import io.icefloe.nifi.convert.in.JsonNumber;
import io.icefloe.nifi.convert.in.JsonValues;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.source.ContentSyntax;
import io.icefloe.nifi.table.Format3;
import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.types.EncodedVariant;
import java.nio.ByteBuffer;
import java.time.temporal.Temporal;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import javax.annotation.Nullable;

/**
 * Converts to variant. Nested values, numbers and booleans are stored as they are, and text is read
 * as JSON. The exception is a string in JSON content, which is already a JSON value and stays a
 * string, unless a scan wrote it through a Record Writer. What the text looks like never decides.
 */
final class VariantConverter implements Converter {
  private final Format3 format3 = IcebergLibrary.INSTANCE.format3();
  private final boolean fromJson;
  private final boolean parsesText;
  private final TimeConverters times;

  VariantConverter(ConversionRules rules) {
    fromJson = rules.syntax == ContentSyntax.JSON;
    parsesText = !fromJson || rules.variantsAsText;
    times = rules.times;
  }

  @Override
  public @Nullable Object convert(Object value) {
    if (value instanceof EncodedVariant) {
      return checked((EncodedVariant) value);
    }
    if (parsesText && RawValues.isBlank(value)) {
      return null;
    }
    Object plain =
        plain(parsesText && value instanceof String ? JsonValues.read((String) value) : value, 0);
    try {
      return format3.toVariant(plain);
    } catch (IllegalArgumentException e) {
      throw RawValues.reject(value, String.valueOf(e.getMessage()));
    }
  }

  /** Bytes that came in Avro are stored unchanged, so they must be shown to be readable first. */
  private static EncodedVariant checked(EncodedVariant variant) {
    try {
      requireNonNull(variant.toJson());
      return variant;
    } catch (RuntimeException e) {
      throw new BadRecord(null, "the bytes are not a variant");
    }
  }

  /**
   * Brings the many forms that Record Readers give a value into those that {@link
   * Format3#toVariant} takes.
   */
  private @Nullable Object plain(@Nullable Object value, int depth) {
    RawValues.checkDepth(depth);
    if (fromJson && value instanceof Double && ((Double) value).isInfinite()) {
      throw new BadRecord(null, "a number is too large for a double");
    }

    if (value instanceof JsonNumber) {
      return JsonValues.read(value.toString());
    }
    if (value == null
        || value instanceof Number
        || value instanceof Boolean
        || value instanceof UUID) {
      return value;
    }
    byte[] bytes = RawValues.bytes(value);
    if (bytes != null) {
      return ByteBuffer.wrap(bytes);
    }
    List<?> list = RawValues.list(value);
    if (list != null) {
      return list.stream().map(element -> plain(element, depth + 1)).collect(toList());
    }
    Map<?, ?> map = RawValues.map(value);
    if (map != null) {
      Map<String, Object> fields = new HashMap<>();
      map.forEach(
          (name, field) ->
              fields.put(ScalarConverters.toText(name, times), plain(field, depth + 1)));
      return fields;
    }
    if (value instanceof EncodedVariant) {
      return plain(JsonValues.read(checked((EncodedVariant) value).toJson()), depth);
    }
    Temporal time = times.typed(value);
    return time == null ? ScalarConverters.toText(value, times) : time;
  }
}
