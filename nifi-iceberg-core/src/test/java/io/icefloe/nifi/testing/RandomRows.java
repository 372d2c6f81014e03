package io.icefloe.nifi.testing;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;

import io.icefloe.nifi.table.IcebergLibrary;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;

/** Seeded rows for any schema, rich in the values that trip up encodings. */
public final class RandomRows {
  /** Every type, with a UUID at every kind of depth. The first column is a row number. */
  public static final Schema EVERY_TYPE =
      TypeUtil.assignIncreasingFreshIds(
          new Schema(
              required(1, "id", Types.LongType.get()),
              optional(2, "flag", Types.BooleanType.get()),
              optional(3, "small", Types.IntegerType.get()),
              optional(4, "big", Types.LongType.get()),
              optional(5, "single", Types.FloatType.get()),
              optional(6, "twice", Types.DoubleType.get()),
              optional(7, "price", Types.DecimalType.of(9, 2)),
              optional(8, "vast", Types.DecimalType.of(38, 10)),
              optional(9, "born", Types.DateType.get()),
              optional(10, "alarm", Types.TimeType.get()),
              optional(11, "wall", Types.TimestampType.withoutZone()),
              optional(12, "instant", Types.TimestampType.withZone()),
              optional(13, "text", Types.StringType.get()),
              optional(14, "guid", Types.UUIDType.get()),
              optional(15, "code", Types.FixedType.ofLength(3)),
              optional(16, "blob", Types.BinaryType.get()),
              optional(
                  17,
                  "nested",
                  Types.StructType.of(
                      optional(20, "guid", Types.UUIDType.get()),
                      required(21, "born", Types.DateType.get()))),
              optional(18, "guids", Types.ListType.ofOptional(22, Types.UUIDType.get())),
              optional(
                  19,
                  "links",
                  Types.MapType.ofOptional(
                      23,
                      24,
                      Types.UUIDType.get(),
                      Types.StructType.of(optional(25, "guid", Types.UUIDType.get()))))));

  private static final double[] DOUBLES = {
    0.0, -0.0, Double.NaN, Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY
  };
  private static final String[] LETTERS = {"\0", "\1", "a", "b", "é", "\ufffd", "😀"};
  private static final byte[] BYTES = {0, 1, 127, -128, -1};

  private final Random random;

  public RandomRows(long seed) {
    this.random = new Random(seed);
  }

  /** Rows whose first column, a long, counts up from 0. */
  public List<Record> rows(Schema schema, int count) {
    return IntStream.range(0, count).mapToObj(id -> row(schema, id)).toList();
  }

  public Record row(Schema schema, long id) {
    Record row = (Record) value(schema.asStruct());
    row.set(0, id);
    return row;
  }

  /** A value in a form that compares by content, with a UUID as Parquet's reader returns it. */
  public static Object comparable(Object value) {
    return value == null ? "null" : describe(value);
  }

  private static Object describe(Object value) {
    if (value instanceof Record row) {
      return IntStream.range(0, row.size()).mapToObj(i -> comparable(row.get(i))).toList();
    } else if (value instanceof List<?> list) {
      return list.stream().map(RandomRows::comparable).toList();
    } else if (value instanceof Map<?, ?> map) {
      Map<String, Object> sorted = new TreeMap<>();
      map.forEach((k, v) -> sorted.put(comparable(k).toString(), comparable(v)));
      return sorted;
    } else if (value instanceof UUID uuid) {
      return describe(UUIDUtil.convert(uuid));
    } else if (value instanceof ByteBuffer buffer) {
      return describe(ByteBuffers.toByteArray(buffer));
    }
    return value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value;
  }

  private Object value(Types.NestedField field) {
    return field.isOptional() && random.nextInt(6) == 0 ? null : value(field.type());
  }

  private Object value(Type type) {
    return switch (TypeKind.of(type)) {
      case BOOLEAN -> random.nextBoolean();
      case INTEGER -> random.nextInt() >> random.nextInt(32);
      case LONG -> random.nextLong() >> random.nextInt(64);
      case FLOAT -> (float) real();
      case DOUBLE -> real();
      case DECIMAL -> decimal((Types.DecimalType) type);
      case DATE -> LocalDate.ofEpochDay(random.nextInt(-40_000, 40_000));
      case TIME -> LocalTime.ofNanoOfDay(random.nextLong(86_400_000_000L) * 1000);
      case TIMESTAMP -> {
        TimestampCodec codec = TimestampCodec.of(type);
        yield codec.value(
            codec.hasNanos() ? timestamp().plusNanos(random.nextInt(1000)) : timestamp());
      }
      case UNKNOWN -> null;
      case GEOSPATIAL ->
          ByteBuffer.allocate(21)
              .put((byte) 0)
              .putInt(1)
              .putDouble(random.nextInt(180))
              .putDouble(random.nextInt(90))
              .flip();
      case VARIANT -> IcebergLibrary.INSTANCE.format3().toVariant(json(2));
      case STRING -> text();
      case UUID -> new UUID(random.nextLong(), random.nextLong());
      case FIXED -> bytes(((Types.FixedType) type).length());
      case BINARY -> ByteBuffer.wrap(bytes(random.nextInt(4)));
      case STRUCT -> {
        Record row = GenericRecord.create(type.asStructType());
        type.asStructType().fields().forEach(field -> row.setField(field.name(), value(field)));
        yield row;
      }
      case LIST -> {
        List<Object> list = new ArrayList<>();
        for (int left = random.nextInt(3); left > 0; left--) {
          list.add(value(type.asListType().fields().get(0)));
        }
        yield list;
      }
      case MAP -> {
        Map<Object, Object> map = new LinkedHashMap<>();
        for (int left = random.nextInt(3); left > 0; left--) {
          map.put(value(type.asMapType().keyType()), value(type.asMapType().fields().get(1)));
        }
        yield map;
      }
    };
  }

  /** The content of a variant, with some scalars that JSON has no type for. */
  private Object json(int depth) {
    return switch (random.nextInt(depth == 0 ? 7 : 10)) {
      case 0 -> random.nextLong() >> random.nextInt(64);
      case 1 -> text();
      case 2 -> real();
      case 3 -> decimal(Types.DecimalType.of(20, 3));
      case 4 -> timestamp().plusNanos(random.nextInt(2));
      case 5 -> timestamp().toLocalDate();
      case 6 -> ByteBuffer.wrap(bytes(2));
      case 7 -> Arrays.asList(json(depth - 1), null, random.nextBoolean());
      default -> Map.of("a", json(depth - 1), "b" + text(), json(depth - 1));
    };
  }

  private double real() {
    return random.nextInt(4) == 0 ? DOUBLES[random.nextInt(DOUBLES.length)] : random.nextGaussian();
  }

  private BigDecimal decimal(Types.DecimalType type) {
    BigInteger digits =
        new BigInteger(1 + random.nextInt(127), random).mod(BigInteger.TEN.pow(type.precision()));
    return new BigDecimal(random.nextBoolean() ? digits : digits.negate(), type.scale());
  }

  private LocalDateTime timestamp() {
    long seconds = random.nextLong(-3_000_000_000L, 3_000_000_000L);
    return LocalDateTime.ofEpochSecond(seconds, random.nextInt(1_000_000) * 1000, ZoneOffset.UTC);
  }

  private String text() {
    StringBuilder text = new StringBuilder();
    for (int left = random.nextInt(4); left > 0; left--) {
      text.append(LETTERS[random.nextInt(LETTERS.length)]);
    }
    return text.toString();
  }

  private byte[] bytes(int length) {
    byte[] bytes = new byte[length];
    for (int i = 0; i < length; i++) {
      bytes[i] = BYTES[random.nextInt(BYTES.length)];
    }
    return bytes;
  }
}
