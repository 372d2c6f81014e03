package io.icefloe.nifi.convert.out;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Compiles encoders from Iceberg's generic values to the Avro schema of {@link AvroSchemas#exact}.
 *
 * <p>Avro's {@code GenericDatumWriter} would need each row copied into an Avro record first, and
 * cannot take values that are already encoded. These encoders write to an {@link AvroBuffer}, as
 * the vectorized Parquet reader does. In docs/performance.md, "Scan to built-in Avro" measures that
 * output path as a whole, and "Scan through NiFi's Avro writer" the alternative. {@code
 * AvroFormatTest.avrosOwnReaderGetsEveryValueBack} checks the bytes against Avro's reader.
 */
public final class AvroEncoders {
  private AvroEncoders() {}

  public static AvroEncoder of(NestedField field) {
    BiConsumer<Object, AvroBuffer> present = of(field.type());
    if (field.isOptional()) {
      return (value, out) -> {
        out.writePresence(value != null);
        if (value != null) {
          present.accept(value, out);
        }
      };
    }
    return (value, out) -> {
      if (value == null) {
        throw nullInRequired(field);
      }
      present.accept(value, out);
    };
  }

  public static Fault nullInRequired(NestedField field) {
    return Fault.permanent(
        ErrorCode.DAMAGED,
        "the required field "
            + field.name()
            + " is null in a stored row. Allow nulls in it, with ALTER COLUMN ... DROP NOT"
            + " NULL in ExecuteIcebergStatement.");
  }

  private static BiConsumer<Object, AvroBuffer> of(Type type) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
        return (value, out) -> out.writeBoolean((Boolean) value);
      case INTEGER:
      case LONG:
        return (value, out) -> out.writeLong(((Number) value).longValue());
      case FLOAT:
        return (value, out) -> out.writeFloat((Float) value);
      case DOUBLE:
        return (value, out) -> out.writeDouble(((Number) value).doubleValue());
      case DATE:
        return (value, out) -> out.writeLong(((LocalDate) value).toEpochDay());
      case TIME:
        return (value, out) -> out.writeLong(((LocalTime) value).toNanoOfDay() / 1000);
      case TIMESTAMP:
        TimestampCodec timestamps = TimestampCodec.of(type);
        return (value, out) -> out.writeLong(timestamps.count(value));
      case STRING:
      case UUID:
      case UNKNOWN:
        return (value, out) -> out.writeString(value.toString());
      case DECIMAL:
        int scale = ((Types.DecimalType) type).scale();
        return (value, out) ->
            out.writeBytes(((BigDecimal) value).setScale(scale).unscaledValue().toByteArray());
      case FIXED:
        return (value, out) -> out.writeBytes((byte[]) value);
      case BINARY:
      case GEOSPATIAL:
        return (value, out) -> out.writeBytes((ByteBuffer) value);
      case VARIANT:
        return (value, out) -> {
          out.writeBytes(((EncodedVariant) value).metadata());
          out.writeBytes(((EncodedVariant) value).value());
        };
      case STRUCT:
        return struct(members(type));
      case LIST:
        return list(members(type)[0]);
      default:
        AvroEncoder[] entry = members(type);
        return map(entry[0], entry[1]);
    }
  }

  private static AvroEncoder[] members(Type type) {
    return type.asNestedType().fields().stream().map(AvroEncoders::of).toArray(AvroEncoder[]::new);
  }

  private static BiConsumer<Object, AvroBuffer> struct(AvroEncoder[] members) {
    return (value, out) -> {
      for (int i = 0; i < members.length; i++) {
        members[i].encode(((Record) value).get(i), out);
      }
    };
  }

  private static BiConsumer<Object, AvroBuffer> list(AvroEncoder element) {
    return (value, out) -> {
      List<?> list = (List<?>) value;
      if (!list.isEmpty()) {
        out.writeLong(list.size());
        list.forEach(item -> element.encode(item, out));
      }
      out.writeLong(0);
    };
  }

  /**
   * Encodes both kinds of map, since Avro gives a map and an array of key-value records the same
   * bytes.
   */
  private static BiConsumer<Object, AvroBuffer> map(AvroEncoder keys, AvroEncoder values) {
    return (value, out) -> {
      Map<?, ?> map = (Map<?, ?>) value;
      if (!map.isEmpty()) {
        out.writeLong(map.size());
        for (Map.Entry<?, ?> entry : map.entrySet()) {
          keys.encode(entry.getKey(), out);
          values.encode(entry.getValue(), out);
        }
      }
      out.writeLong(0);
    };
  }
}
