package io.icefloe.nifi.latest;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.core.StreamWriteFeature;
import io.icefloe.nifi.table.types.TimestampCodec;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.format.DateTimeFormatter;
import java.util.UUID;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.DateTimeUtil;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.VariantArray;
import org.apache.iceberg.variants.VariantObject;
import org.apache.iceberg.variants.VariantValue;

/**
 * Writes a variant as JSON. What JSON has no type for becomes text: ISO-8601 for times, and Base64
 * for bytes.
 */
final class VariantJson {
  /** Iceberg limits a variant's depth as it decodes it, so no second limit is needed here. */
  private static final JsonFactory JSON =
      JsonFactory.builder()
          .streamWriteConstraints(
              StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
          .enable(StreamWriteFeature.USE_FAST_DOUBLE_WRITER)
          .build();

  private VariantJson() {}

  static String of(VariantValue value) {
    StringWriter text = new StringWriter();
    try (JsonGenerator json = JSON.createGenerator(text)) {
      write(value, json);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }

  private static void write(VariantValue value, JsonGenerator json) throws IOException {
    if (value.type() == PhysicalType.OBJECT) {
      VariantObject object = value.asObject();
      json.writeStartObject();
      for (String name : object.fieldNames()) {
        json.writeFieldName(name);
        write(object.get(name), json);
      }
      json.writeEndObject();
    } else if (value.type() == PhysicalType.ARRAY) {
      VariantArray array = value.asArray();
      json.writeStartArray();
      for (int i = 0; i < array.numElements(); i++) {
        write(array.get(i), json);
      }
      json.writeEndArray();
    } else {
      writeScalar(value.type(), value.asPrimitive().get(), json);
    }
  }

  private static void writeScalar(PhysicalType type, Object value, JsonGenerator json)
      throws IOException {
    switch (type) {
      case DECIMAL4, DECIMAL8, DECIMAL16 -> json.writeNumber(((BigDecimal) value).toPlainString());
      case DATE -> json.writeString(LocalDate.ofEpochDay((Integer) value).toString());
      case TIME ->
          json.writeString(
              DateTimeFormatter.ISO_LOCAL_TIME.format(DateTimeUtil.timeFromMicros((Long) value)));
      case TIMESTAMPTZ -> json.writeString(iso(TimestampCodec.ZONED_MICROS, value));
      case TIMESTAMPNTZ -> json.writeString(iso(TimestampCodec.LOCAL_MICROS, value));
      case TIMESTAMPTZ_NANOS -> json.writeString(iso(TimestampCodec.ZONED_NANOS, value));
      case TIMESTAMPNTZ_NANOS -> json.writeString(iso(TimestampCodec.LOCAL_NANOS, value));
      case BINARY -> json.writeBinary(ByteBuffers.toByteArray((ByteBuffer) value));
      case UUID -> json.writeString(value.toString());
      default -> json.writeObject(value);
    }
  }

  private static String iso(TimestampCodec type, Object count) {
    return DateTimeFormatter.ISO_LOCAL_DATE_TIME.format(type.inUtc((Long) count))
        + (type.isZoned() ? "Z" : "");
  }
}
