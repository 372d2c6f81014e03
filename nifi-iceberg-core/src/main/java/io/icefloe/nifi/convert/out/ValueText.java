package io.icefloe.nifi.convert.out;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TypeKind;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;

/**
 * Values as text: ISO-8601 for times, Base64 for bytes, and JSON for variants and anything nested.
 */
public final class ValueText {
  private static final JsonFactory JSON = new JsonFactory();

  private ValueText() {}

  public static String of(Type type, Object value) {
    switch (TypeKind.of(type)) {
      case TIME:
        return DateTimeFormatter.ISO_LOCAL_TIME.format((LocalTime) value);
      case TIMESTAMP:
        return value instanceof LocalDateTime
            ? DateTimeFormatter.ISO_LOCAL_DATE_TIME.format((LocalDateTime) value)
            : DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(
                ((OffsetDateTime) value).withOffsetSameInstant(ZoneOffset.UTC));
      case DECIMAL:
        return ((BigDecimal) value).toPlainString();
      case FIXED:
        return Base64.getEncoder().encodeToString((byte[]) value);
      case BINARY:
      case GEOSPATIAL:
        return Base64.getEncoder().encodeToString(ByteBuffers.toByteArray((ByteBuffer) value));
      default:
        return type.isNestedType() ? json(type, value) : value.toString();
    }
  }

  private static String json(Type type, Object value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      write(type, value, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  public static void write(Type type, @Nullable Object value, JsonGenerator json)
      throws IOException {
    if (value == null) {
      json.writeNull();
    } else if (type.isStructType()) {
      json.writeStartObject();
      int position = 0;
      for (NestedField field : type.asStructType().fields()) {
        json.writeFieldName(field.name());
        write(field.type(), ((Record) value).get(position++), json);
      }
      json.writeEndObject();
    } else if (type.isListType()) {
      json.writeStartArray();
      for (Object element : (List<?>) value) {
        write(type.asListType().elementType(), element, json);
      }
      json.writeEndArray();
    } else if (type.isMapType()) {
      json.writeStartObject();
      for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
        json.writeFieldName(of(type.asMapType().keyType(), entry.getKey()));
        write(type.asMapType().valueType(), entry.getValue(), json);
      }
      json.writeEndObject();
    } else if (value instanceof EncodedVariant) {
      json.writeRawValue(((EncodedVariant) value).toJson());
    } else if (value instanceof Boolean) {
      json.writeBoolean((Boolean) value);
    } else if (value instanceof Number && Double.isFinite(((Number) value).doubleValue())) {
      json.writeNumber(of(type, value));
    } else {
      json.writeString(of(type, value));
    }
  }
}
