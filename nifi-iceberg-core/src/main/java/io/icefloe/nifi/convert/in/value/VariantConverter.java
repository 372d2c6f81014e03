package io.icefloe.nifi.convert.in.value;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import io.icefloe.nifi.convert.BadRecord;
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
import org.apache.commons.lang3.StringUtils;

/**
 * Converts to variant. Nested values, numbers and booleans are stored as they are, and text is read
 * as JSON. The exception is a string in JSON content, which is already a JSON value: it stays a
 * string, unless it holds a whole object or array, as the output of a scan through a Record Writer
 * does.
 */
final class VariantConverter implements Converter {
  private final Format3 format3 = IcebergLibrary.INSTANCE.format3();
  private final ContentSyntax syntax;
  private final TimeConverters times;

  VariantConverter(ContentSyntax syntax, TimeConverters times) {
    this.syntax = syntax;
    this.times = times;
  }

  @Override
  public @Nullable Object convert(Object value) {
    if (value instanceof EncodedVariant) {
      return checked((EncodedVariant) value);
    }
    if (syntax != ContentSyntax.JSON && RawValues.isBlank(value)) {
      return null;
    }
    Object plain = plain(value instanceof String ? parse((String) value) : value, 0);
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

  private @Nullable Object parse(String text) {
    if (syntax != ContentSyntax.JSON) {
      return JsonValues.read(text);
    }
    try {
      return StringUtils.startsWithAny(text, "{", "[") ? JsonValues.read(text) : text;
    } catch (BadRecord justText) {
      return text;
    }
  }

  /**
   * Brings the many forms that Record Readers give a value into those that {@link
   * Format3#toVariant} takes.
   */
  private @Nullable Object plain(@Nullable Object value, int depth) {
    RawValues.checkDepth(depth);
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
