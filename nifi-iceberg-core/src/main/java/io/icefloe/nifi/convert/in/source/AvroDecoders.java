package io.icefloe.nifi.convert.in.source;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableListMultimap;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.io.AvroBlock;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Compiles an Avro schema into decoders that go from bytes straight to Java values.
 *
 * <p>Avro's {@code GenericDatumReader} is not safe for damaged input. It allocates whatever length
 * the bytes claim, which can exhaust the heap, and its strings silently replace malformed UTF-8.
 * These decoders read through {@link AvroBlock}, which checks both. {@code InputAvroTest} covers
 * that in {@code damageAnywhereEndsInRowsOrAPermanentFault} and {@code
 * textThatIsNotUtf8IsABadRecordAndReadingGoesOn}.
 */
final class AvroDecoders {
  /** Reads one value. Decoders are thread-safe. */
  interface Decoder {
    @Nullable
    Object read(AvroBlock in);
  }

  private final IdentityHashMap<Schema, Decoder> records = new IdentityHashMap<>();

  private AvroDecoders() {}

  /**
   * Returns a decoder of {@link RawRecord}.
   *
   * @param original the Iceberg type that the records were written from, if known. It supplies
   *     column names that are illegal in Avro, and tells timestamps without a zone from instants.
   */
  static Decoder of(Schema record, @Nullable StructType original) {
    return new AvroDecoders().compile(record, original);
  }

  /** The fields of a record, under the names of the Iceberg columns that they were, if known. */
  static RawSchema rawSchema(Schema record, @Nullable List<NestedField> columns) {
    if (columns != null) {
      return new RawSchema(Lists.transform(columns, NestedField::name));
    }
    ImmutableListMultimap.Builder<String, String> aliases = ImmutableListMultimap.builder();
    record.getFields().forEach(field -> aliases.putAll(field.name(), field.aliases()));
    return new RawSchema(
        Lists.transform(record.getFields(), Schema.Field::name),
        ImmutableMap.of(),
        aliases.build());
  }

  private Decoder compile(Schema schema, @Nullable Type original) {
    if (schema.getLogicalType() instanceof LogicalTypes.Decimal) {
      return decimal(schema, (LogicalTypes.Decimal) schema.getLogicalType());
    }
    boolean zoneless =
        TimestampType.withoutZone().equals(original)
            && "timestamp-micros".equals(schema.getProp("logicalType"));
    FieldEncoding encoding =
        zoneless ? FieldEncoding.named("local-timestamp-micros") : AvroEncodings.named(schema);
    Decoder raw = raw(schema, original);
    return encoding == null || encoding.isPlain() ? raw : in -> encoding.decode(raw.read(in));
  }

  private Decoder raw(Schema schema, @Nullable Type original) {
    switch (schema.getType()) {
      case BOOLEAN:
        return AvroBlock::readBoolean;
      case INT:
        return AvroBlock::readInt;
      case LONG:
        return AvroBlock::readLong;
      case FLOAT:
        return AvroBlock::readFloat;
      case DOUBLE:
        return AvroBlock::readDouble;
      case STRING:
        return AvroBlock::readText;
      case BYTES:
        return in -> in.readFixed(in.readInt());
      case FIXED:
        return fixed(schema.getFixedSize(), "uuid".equals(schema.getProp("logicalType")));
      case ENUM:
        List<String> symbols = schema.getEnumSymbols();
        return in -> symbols.get(in.readInt());
      case UNION:
        Decoder[] branches =
            schema.getTypes().stream().map(s -> compile(s, original)).toArray(Decoder[]::new);
        return in -> branches[in.readInt()].read(in);
      case ARRAY:
        return array(compile(schema.getElementType(), element(original)));
      case MAP:
        boolean known = original != null && original.isMapType();
        return map(
            compile(
                schema.getValueType(),
                known ? requireNonNull(original).asMapType().valueType() : null));
      case RECORD:
        return record(schema, original);
      default:
        return in -> null;
    }
  }

  private Decoder record(Schema schema, @Nullable Type original) {
    List<Schema.Field> fields = schema.getFields();
    List<NestedField> columns =
        original != null && original.isStructType() ? original.asStructType().fields() : null;
    if (columns != null && columns.size() != fields.size()) {
      columns = null;
    }
    Decoder known = records.get(schema);
    if (known != null && columns == null) {
      return known;
    }
    RawSchema rawSchema = rawSchema(schema, columns);
    Decoder[] decoders = new Decoder[fields.size()];
    Decoder record =
        in -> {
          RawValues.checkDepth(in.depth++);
          Object[] values = new Object[decoders.length];
          for (int i = 0; i < values.length; i++) {
            values[i] = decoders[i].read(in);
          }
          in.depth--;
          return new RawRecord(rawSchema, values);
        };
    // The decoder is registered before its fields are compiled, because a recursive field refers to
    // this record again.
    records.put(schema, record);
    for (int i = 0; i < decoders.length; i++) {
      decoders[i] = compile(fields.get(i).schema(), columns == null ? null : columns.get(i).type());
    }
    return record;
  }

  /** The type of an array's items: a list's element, or the key and value of a map. */
  private static @Nullable Type element(@Nullable Type original) {
    if (original != null && original.isMapType()) {
      return StructType.of(original.asMapType().fields());
    }
    return original != null && original.isListType() ? original.asListType().elementType() : null;
  }

  private static Decoder array(Decoder element) {
    return in -> {
      List<Object> list = new ArrayList<>();
      for (int run = in.readCount(0); run > 0; run = in.readCount(list.size())) {
        for (int i = 0; i < run; i++) {
          list.add(element.read(in));
        }
      }
      return list;
    };
  }

  private static Decoder map(Decoder value) {
    return in -> {
      Map<Object, Object> map = new LinkedHashMap<>();
      for (int run = in.readCount(0); run > 0; run = in.readCount(map.size())) {
        for (int i = 0; i < run; i++) {
          map.put(in.readText(), value.read(in));
        }
      }
      return map;
    };
  }

  private static Decoder fixed(int size, boolean uuid) {
    if (uuid && size == 2 * Long.BYTES) {
      return in -> UUIDUtil.convert(in.readFixed(size));
    }
    return in -> in.readFixed(size);
  }

  private static Decoder decimal(Schema schema, LogicalTypes.Decimal type) {
    int size = schema.getType() == Schema.Type.FIXED ? schema.getFixedSize() : -1;
    int scale = type.getScale();
    FieldEncoding large = FieldEncoding.decimal(type.getPrecision(), scale);
    return in -> {
      int length = size < 0 ? in.readInt() : size;
      BigDecimal small = in.readSmallDecimal(length, scale);
      return small != null ? small : large.decode(in.readFixed(length));
    };
  }
}
