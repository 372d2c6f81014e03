package io.icefloe.nifi.spill;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Serializes rows, so that their size is known and they can be spilled to disk. The format is
 * temporary, and must not be stored beyond this process. Thread-safe.
 *
 * <p>Iceberg's Avro encoding cannot write a null in a required column, and the row of a delete has
 * null in all but its key and sequence columns. Here any value may be null, as {@code
 * SpillTest.rowsOfEveryTypeComeBackFromTheirBytes} requires.
 */
public final class RowCodec {
  private final Codec root;
  private final int usualSize;

  public RowCodec(Schema schema) {
    this.root = codec(schema.asStruct());
    this.usualSize = 16 * schema.columns().size();
  }

  public byte[] encode(Record row) {
    ByteArrayBuilder out = new ByteArrayBuilder(usualSize);
    root.encoder.accept(row, out);
    return out.toArray();
  }

  /** Reads the row that the bytes begin with. */
  public Record decode(byte[] bytes) {
    return (Record) root.decoder.apply(ByteBuffer.wrap(bytes));
  }

  private static Codec codec(Type type) {
    switch (TypeKind.of(type)) {
      case STRUCT:
        return struct(type.asStructType());
      case LIST:
        return list(codec(type.asListType().elementType()));
      case MAP:
        return map(codec(type.asMapType().keyType()), codec(type.asMapType().valueType()));
      default:
        return primitive(type);
    }
  }

  private static Codec primitive(Type type) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
        return new Codec((v, out) -> out.put((Boolean) v ? 1 : 0), in -> in.get() == 1);
      case INTEGER:
        return new Codec(
            (v, out) -> out.putVarLong((Integer) v), in -> (int) ByteArrayBuilder.readVarLong(in));
      case LONG:
        return new Codec((v, out) -> out.putVarLong((Long) v), ByteArrayBuilder::readVarLong);
      case FLOAT:
        return new Codec(
            (v, out) -> out.putFixed(Float.floatToRawIntBits((Float) v), 4), ByteBuffer::getFloat);
      case DOUBLE:
        return new Codec(
            (v, out) -> out.putFixed(Double.doubleToRawLongBits((Double) v), 8),
            ByteBuffer::getDouble);
      case DATE:
        return new Codec(
            (v, out) -> out.putVarLong(((LocalDate) v).toEpochDay()),
            in -> LocalDate.ofEpochDay(ByteArrayBuilder.readVarLong(in)));
      case TIME:
        return new Codec(
            (v, out) -> out.putVarLong(((LocalTime) v).toNanoOfDay()),
            in -> LocalTime.ofNanoOfDay(ByteArrayBuilder.readVarLong(in)));
      case TIMESTAMP:
        return TimestampCodec.of(type).isZoned()
            ? new Codec(
                (v, out) -> putTimestamp((OffsetDateTime) v, out),
                in -> timestamp(in).atOffset(ZoneOffset.UTC))
            : new Codec(
                (v, out) -> putTimestamp(((LocalDateTime) v).atOffset(ZoneOffset.UTC), out),
                RowCodec::timestamp);
      case STRING:
      case UNKNOWN:
        return new Codec(
            (v, out) -> putArray(v.toString().getBytes(UTF_8), out),
            in -> new String(array(in), UTF_8));
      case UUID:
        return new Codec(
            (v, out) -> {
              out.putFixed(((UUID) v).getMostSignificantBits(), 8);
              out.putFixed(((UUID) v).getLeastSignificantBits(), 8);
            },
            in -> new UUID(in.getLong(), in.getLong()));
      case FIXED:
        return new Codec((v, out) -> putArray((byte[]) v, out), RowCodec::array);
      case VARIANT:
        return new Codec(
            (v, out) -> {
              putArray(((EncodedVariant) v).metadata(), out);
              putArray(((EncodedVariant) v).value(), out);
            },
            in -> new EncodedVariant(array(in), array(in)));
      case BINARY:
      case GEOSPATIAL:
        return new Codec(
            (v, out) -> {
              out.putVarLong(((ByteBuffer) v).remaining());
              out.put((ByteBuffer) v);
            },
            in -> ByteBuffer.wrap(array(in)));
      case DECIMAL:
        return new Codec(
            (v, out) -> {
              putArray(((BigDecimal) v).unscaledValue().toByteArray(), out);
              out.putVarLong(((BigDecimal) v).scale());
            },
            in ->
                new BigDecimal(new BigInteger(array(in)), (int) ByteArrayBuilder.readVarLong(in)));
      default:
        throw new IllegalArgumentException("Not a primitive type: " + type);
    }
  }

  private static Codec struct(Types.StructType struct) {
    Codec[] fields = struct.fields().stream().map(f -> codec(f.type())).toArray(Codec[]::new);
    GenericRecord empty = GenericRecord.create(struct);
    return new Codec(
        (value, out) -> {
          for (int i = 0; i < fields.length; i++) {
            fields[i].write(((Record) value).get(i), out);
          }
        },
        in -> {
          Record row = empty.copy();
          for (int i = 0; i < fields.length; i++) {
            row.set(i, fields[i].read(in));
          }
          return row;
        });
  }

  private static Codec list(Codec element) {
    return new Codec(
        (value, out) -> {
          out.putVarLong(((Collection<?>) value).size());
          for (Object item : (Collection<?>) value) {
            element.write(item, out);
          }
        },
        in -> {
          int size = (int) ByteArrayBuilder.readVarLong(in);
          List<Object> items = new ArrayList<>(size);
          for (int i = 0; i < size; i++) {
            items.add(element.read(in));
          }
          return items;
        });
  }

  private static Codec map(Codec keys, Codec values) {
    return new Codec(
        (value, out) -> {
          out.putVarLong(((Map<?, ?>) value).size());
          for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
            keys.write(entry.getKey(), out);
            values.write(entry.getValue(), out);
          }
        },
        in -> {
          Map<Object, Object> entries = new LinkedHashMap<>();
          for (long left = ByteArrayBuilder.readVarLong(in); left > 0; left--) {
            entries.put(keys.read(in), values.read(in));
          }
          return entries;
        });
  }

  private static void putTimestamp(OffsetDateTime value, ByteArrayBuilder out) {
    out.putVarLong(value.toEpochSecond());
    out.putVarLong(value.getNano());
  }

  private static LocalDateTime timestamp(ByteBuffer in) {
    return LocalDateTime.ofEpochSecond(
        ByteArrayBuilder.readVarLong(in), (int) ByteArrayBuilder.readVarLong(in), ZoneOffset.UTC);
  }

  private static void putArray(byte[] value, ByteArrayBuilder out) {
    out.putVarLong(value.length);
    out.put(value);
  }

  private static byte[] array(ByteBuffer in) {
    byte[] value = new byte[(int) ByteArrayBuilder.readVarLong(in)];
    in.get(value);
    return value;
  }

  private static final class Codec {
    final BiConsumer<Object, ByteArrayBuilder> encoder;
    final Function<ByteBuffer, Object> decoder;

    Codec(BiConsumer<Object, ByteArrayBuilder> encoder, Function<ByteBuffer, Object> decoder) {
      this.encoder = encoder;
      this.decoder = decoder;
    }

    void write(@Nullable Object value, ByteArrayBuilder out) {
      out.put(value == null ? 0 : 1);
      if (value != null) {
        encoder.accept(value, out);
      }
    }

    @Nullable
    Object read(ByteBuffer in) {
      return in.get() == 0 ? null : decoder.apply(in);
    }
  }
}
