package io.icefloe.nifi.write.parquet;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Utf8;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import io.icefloe.nifi.convert.in.Undecodable;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.scan.read.StoredValues;
import io.icefloe.nifi.scan.read.parquet.ParquetReaders;
import io.icefloe.nifi.scan.read.parquet.ParquetValues;
import io.icefloe.nifi.table.Format3;
import io.icefloe.nifi.table.IcebergLibrary;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.avro.AvroSchemaUtil;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.LongType;
import org.apache.iceberg.types.Types.MapType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StringType;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.types.Types.TimestampType;
import org.apache.iceberg.types.Types.UUIDType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimeLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;
import org.apache.parquet.schema.Type;
import org.apache.parquet.schema.Type.Repetition;

/**
 * Says what each field of an incoming Parquet file stands for: its Iceberg type, and how its stored
 * value becomes a raw one. Nothing is rounded or cut here. A value that its column cannot hold is
 * rejected when it is converted, like one from any other source.
 */
final class ParquetEncodings {
  private static final int UNSIGNED_LONG_DIGITS = 20;

  private final @Nullable Schema iceberg;
  private final Set<PrimitiveType> untyped;

  /**
   * {@code iceberg} is the schema in the footer, which knows the names that Iceberg's writers
   * alter.
   */
  ParquetEncodings(@Nullable Schema iceberg, Set<PrimitiveType> untyped) {
    this.untyped = untyped;
    this.iceberg = iceberg;
  }

  private String name(Type stored) {
    NestedField original = original(stored);
    return original == null ? stored.getName() : original.name();
  }

  /** The encoding of a group as a struct, whose values are {@link RawRecord}s. */
  FieldEncoding struct(GroupType group, int depth) {
    List<NestedField> fields = new ArrayList<>();
    List<FieldEncoding> encodings = new ArrayList<>();
    Set<String> names = new LinkedHashSet<>();
    for (Type stored : group.getFields()) {
      if (!names.add(name(stored))) {
        throw Fault.permanent(
            ErrorCode.BAD_CONTENT,
            "the Parquet file has the name "
                + RawValues.show(name(stored))
                + " twice. Rename one.");
      }
      encodings.add(field(stored, depth));
      fields.add(
          NestedField.optional(fields.size(), name(stored), Iterables.getLast(encodings).type()));
    }
    RawSchema schema = new RawSchema(names);
    return FieldEncoding.of(
        StructType.of(fields),
        raw -> {
          Object[] values = (Object[]) raw;
          Arrays.setAll(values, i -> encodings.get(i).decode(values[i]));
          return new RawRecord(schema, values);
        });
  }

  /**
   * The encoding of a field. Protobuf's and Thrift's writers store a list as a repeated field
   * alone.
   */
  private FieldEncoding field(Type stored, int depth) {
    FieldEncoding value = value(stored, depth);
    return stored.isRepetition(Repetition.REPEATED) ? FieldEncoding.list(value) : value;
  }

  private FieldEncoding value(Type stored, int depth) {
    if (stored.isPrimitive()) {
      return primitive(stored.asPrimitiveType());
    }
    RawValues.checkDepth(depth + 1);
    GroupType group = stored.asGroupType();
    String annotation = Objects.toString(group.getLogicalTypeAnnotation(), "");
    if (annotation.startsWith("VARIANT") && IcebergLibrary.INSTANCE.hasFormat3()) {
      Format3 format3 = IcebergLibrary.INSTANCE.format3();
      return FieldEncoding.of(format3.variantType(), raw -> format3.unshred(group, (Object[]) raw));
    }
    if (annotation.isEmpty()
        || group.getFieldCount() != 1
        || !group.getType(0).isRepetition(Repetition.REPEATED)) {
      return struct(group, depth + 1);
    }
    Type repeated = group.getType(0);
    if (annotation.startsWith("MAP")
        && !repeated.isPrimitive()
        && repeated.asGroupType().getFieldCount() == 2) {
      return map(repeated.asGroupType(), depth + 1);
    }
    return onlyField(
        FieldEncoding.list(
            ParquetReaders.isElement(repeated, group, true)
                ? value(repeated, depth + 1)
                : onlyField(field(repeated.asGroupType().getType(0), depth + 1))));
  }

  /** The encoding of a group that only wraps one field. */
  private static FieldEncoding onlyField(FieldEncoding inside) {
    return FieldEncoding.of(inside.type(), raw -> inside.decode(((Object[]) raw)[0]));
  }

  /** A key that comes twice has its last value, as Parquet's specification says. */
  private FieldEncoding map(GroupType entry, int depth) {
    FieldEncoding keys = field(entry.getType(0), depth);
    FieldEncoding values = field(entry.getType(1), depth);
    return onlyField(
        FieldEncoding.of(
            MapType.ofOptional(0, 1, keys.type(), values.type()),
            entries -> {
              Map<Object, Object> map = new LinkedHashMap<>();
              for (Object pair : (List<?>) entries) {
                map.put(keys.decode(((Object[]) pair)[0]), values.decode(((Object[]) pair)[1]));
              }
              return map;
            }));
  }

  private FieldEncoding primitive(PrimitiveType stored) {
    if (untyped.contains(stored)) {
      // As for a JSON field that is always null, a new column is a string.
      return FieldEncoding.plain(StringType.get());
    }
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    if (logical instanceof DecimalLogicalTypeAnnotation) {
      int scale = ((DecimalLogicalTypeAnnotation) logical).getScale();
      FieldEncoding decimal =
          FieldEncoding.decimal(((DecimalLogicalTypeAnnotation) logical).getPrecision(), scale);
      return FieldEncoding.of(
          decimal.type(),
          raw ->
              raw instanceof Number
                  ? BigDecimal.valueOf(((Number) raw).longValue(), scale)
                  : decimal.decode(bytes(raw)));
    }
    FieldEncoding time = FieldEncoding.named(avroName(logical));
    if (time != null) {
      return time;
    }
    if (logical instanceof IntLogicalTypeAnnotation && !ParquetValues.isSigned(logical)) {
      return stored.getPrimitiveTypeName() == PrimitiveTypeName.INT32
          ? FieldEncoding.of(LongType.get(), raw -> Integer.toUnsignedLong((Integer) raw))
          : FieldEncoding.of(
              DecimalType.of(UNSIGNED_LONG_DIGITS, 0),
              raw -> new BigDecimal(Long.toUnsignedString((Long) raw)));
    }
    if (stored.getPrimitiveTypeName() == PrimitiveTypeName.INT96) {
      return FieldEncoding.of(
          TimestampType.withZone(),
          raw -> ParquetValues.int96Instant(ByteBuffer.wrap(bytes(raw))).atOffset(ZoneOffset.UTC));
    }
    org.apache.iceberg.types.Type physical = ParquetValues.physicalType(stored);
    return StoredValues.isBytes(physical)
        ? ofBytes(stored, physical)
        : FieldEncoding.plain(physical);
  }

  private FieldEncoding ofBytes(PrimitiveType stored, org.apache.iceberg.types.Type physical) {
    NestedField original = original(stored);
    // Iceberg 1.1.0 gives a UUID no annotation.
    String annotation =
        original != null && original.type().equals(UUIDType.get())
            ? "UUID"
            : String.valueOf(stored.getLogicalTypeAnnotation());
    switch (annotation) {
      case "STRING":
      case "ENUM":
      case "JSON":
        return FieldEncoding.of(StringType.get(), ParquetEncodings::text);
      case "UUID":
        return FieldEncoding.of(UUIDType.get(), raw -> UUIDUtil.convert(bytes(raw)));
      case "FLOAT16":
      case "INTERVAL":
        return FieldEncoding.of(
            StringType.get(),
            raw ->
                new Undecodable(
                    bytes(raw),
                    "is a Parquet "
                        + annotation
                        + ", which Iceberg has no type for; cast it where the file is written"));
      default:
        return FieldEncoding.of(physical, raw -> ByteBuffer.wrap(bytes(raw)));
    }
  }

  /** The name that Avro has for a date or time annotation, or else null. */
  private static @Nullable String avroName(@Nullable LogicalTypeAnnotation logical) {
    if (logical instanceof TimestampLogicalTypeAnnotation) {
      TimestampLogicalTypeAnnotation timestamp = (TimestampLogicalTypeAnnotation) logical;
      return (timestamp.isAdjustedToUTC() ? "timestamp-" : "local-timestamp-")
          + Ascii.toLowerCase(timestamp.getUnit().name());
    }
    if (logical instanceof TimeLogicalTypeAnnotation) {
      return "time-" + Ascii.toLowerCase(((TimeLogicalTypeAnnotation) logical).getUnit().name());
    }
    return LogicalTypeAnnotation.dateType().equals(logical) ? "date" : null;
  }

  private static Object text(Object raw) {
    byte[] bytes = bytes(raw);
    return Utf8.isWellFormed(bytes)
        ? new String(bytes, UTF_8)
        : new Undecodable(bytes, "(in Base64) is not UTF-8 text");
  }

  private static byte[] bytes(Object raw) {
    return raw instanceof Binary
        ? ((Binary) raw).getBytes()
        : ByteBuffers.toByteArray((ByteBuffer) raw);
  }

  private @Nullable NestedField original(Type stored) {
    NestedField field =
        iceberg == null || stored.getId() == null
            ? null
            : iceberg.findField(stored.getId().intValue());
    boolean same =
        field != null
            && (field.name().equals(stored.getName())
                || AvroSchemaUtil.makeCompatibleName(field.name()).equals(stored.getName()));
    return same ? field : null;
  }
}
