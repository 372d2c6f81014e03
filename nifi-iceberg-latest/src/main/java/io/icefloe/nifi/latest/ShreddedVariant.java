package io.icefloe.nifi.latest;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Preconditions;
import io.icefloe.nifi.scan.read.parquet.ParquetValues;
import io.icefloe.nifi.table.types.EncodedVariant;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.apache.parquet.io.api.Binary;
import org.apache.parquet.schema.GroupType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.IntLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.TimestampLogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.UUIDLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.Type;

/**
 * Puts together a variant from Parquet's columns. A writer may shred a variant: it then stores some
 * of its parts in typed columns, under {@code typed_value}, and only the rest as bytes, under
 * {@code value}. Iceberg's reader of such columns cannot be used apart from its reader of whole
 * files.
 */
final class ShreddedVariant {
  private static final String TYPED = "typed_value";

  private final VariantMetadata metadata;

  private ShreddedVariant(VariantMetadata metadata) {
    this.metadata = metadata;
  }

  /** See {@link Format3#unshred}. */
  static EncodedVariant assemble(GroupType stored, Object[] parts) {
    byte[] names = requireNonNull(bytes(stored, parts, EncodedVariant.METADATA));
    byte[] whole = bytes(stored, parts, EncodedVariant.VALUE);
    if (whole != null && part(stored, parts, TYPED) == null) {
      return new EncodedVariant(names, whole);
    }
    VariantValue value =
        new ShreddedVariant(Variants.metadata(VariantBytes.buffer(names))).value(stored, parts);
    return new EncodedVariant(names, VariantBytes.of(value == null ? Variants.ofNull() : value));
  }

  /** The value in a group of {@code value} and {@code typed_value}, or null if it has neither. */
  private @Nullable VariantValue value(GroupType stored, @Nullable Object[] parts) {
    byte[] bytes = bytes(stored, parts, EncodedVariant.VALUE);
    VariantValue untyped =
        bytes == null ? null : Variants.value(metadata, VariantBytes.buffer(bytes));
    Object typed = part(stored, parts, TYPED);
    if (typed == null) {
      return untyped;
    }
    Type type = stored.getType(TYPED);
    if (!type.isPrimitive() && type.getLogicalTypeAnnotation() == null) {
      return object(type.asGroupType(), (Object[]) typed, untyped);
    }
    Preconditions.checkState(untyped == null, "A variant has two values");
    return type.isPrimitive()
        ? scalar(type.asPrimitiveType(), typed)
        : array(type.asGroupType(), (Object[]) typed);
  }

  private VariantValue object(GroupType stored, Object[] fields, @Nullable VariantValue others) {
    ShreddedObject object =
        others == null ? Variants.object(metadata) : Variants.object(metadata, others.asObject());
    for (int i = 0; i < fields.length; i++) {
      VariantValue field = value(stored.getType(i).asGroupType(), (Object[]) fields[i]);
      if (field == null) {
        object.remove(stored.getFieldName(i));
      } else {
        object.put(stored.getFieldName(i), field);
      }
    }
    return object;
  }

  /** A list has Parquet's three levels: a group, a repeated group, and the element. */
  private VariantValue array(GroupType stored, Object[] list) {
    GroupType element = stored.getType(0).asGroupType().getType(0).asGroupType();
    ValueArray array = Variants.array();
    for (Object repeated : (List<?>) list[0]) {
      VariantValue value = value(element, (Object[]) ((Object[]) repeated)[0]);
      array.add(value == null ? Variants.ofNull() : value);
    }
    return array;
  }

  private static VariantValue scalar(PrimitiveType stored, Object raw) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    if (logical == null) {
      return switch (stored.getPrimitiveTypeName()) {
        case BOOLEAN -> Variants.of((Boolean) raw);
        case INT32 -> Variants.of((Integer) raw);
        case INT64 -> Variants.of((Long) raw);
        case FLOAT -> Variants.of((Float) raw);
        case DOUBLE -> Variants.of((Double) raw);
        case BINARY -> Variants.of(ByteBuffer.wrap(((Binary) raw).getBytes()));
        default -> throw unsupported(stored);
      };
    } else if (logical.equals(LogicalTypeAnnotation.stringType())) {
      return Variants.of(((Binary) raw).toStringUsingUTF8());
    } else if (logical instanceof IntLogicalTypeAnnotation whole && whole.isSigned()) {
      return switch (whole.getBitWidth()) {
        case Byte.SIZE -> Variants.of(((Integer) raw).byteValue());
        case Short.SIZE -> Variants.of(((Integer) raw).shortValue());
        case Integer.SIZE -> Variants.of((Integer) raw);
        default -> Variants.of((Long) raw);
      };
    } else if (logical instanceof DecimalLogicalTypeAnnotation decimal) {
      return decimal(raw, decimal.getScale());
    } else if (logical instanceof UUIDLogicalTypeAnnotation) {
      return Variants.ofUUID(UUIDUtil.convert(((Binary) raw).getBytes()));
    }
    return time(stored, logical, raw);
  }

  private static VariantValue decimal(Object raw, int scale) {
    return raw instanceof Binary bytes
        ? Variants.of(
            PhysicalType.DECIMAL16, new BigDecimal(new BigInteger(bytes.getBytes()), scale))
        : Variants.of(
            raw instanceof Integer ? PhysicalType.DECIMAL4 : PhysicalType.DECIMAL8,
            BigDecimal.valueOf(((Number) raw).longValue(), scale));
  }

  private static VariantValue time(
      PrimitiveType stored, LogicalTypeAnnotation logical, Object raw) {
    TimeUnit unit = ParquetValues.unit(logical);
    if (logical.equals(LogicalTypeAnnotation.dateType())) {
      return Variants.ofDate((Integer) raw);
    } else if (logical instanceof TimestampLogicalTypeAnnotation timestamp
        && unit != TimeUnit.MILLISECONDS) {
      boolean zoned = timestamp.isAdjustedToUTC();
      return unit == TimeUnit.MICROSECONDS
          ? Variants.of(zoned ? PhysicalType.TIMESTAMPTZ : PhysicalType.TIMESTAMPNTZ, raw)
          : Variants.of(
              zoned ? PhysicalType.TIMESTAMPTZ_NANOS : PhysicalType.TIMESTAMPNTZ_NANOS, raw);
    } else if (unit == TimeUnit.MICROSECONDS) {
      return Variants.ofTime((Long) raw);
    }
    throw unsupported(stored);
  }

  private static IllegalStateException unsupported(PrimitiveType stored) {
    return new IllegalStateException("A variant cannot be shredded as " + stored);
  }

  private static @Nullable Object part(GroupType stored, @Nullable Object[] parts, String name) {
    return parts != null && stored.containsField(name) ? parts[stored.getFieldIndex(name)] : null;
  }

  private static @Nullable byte[] bytes(GroupType stored, @Nullable Object[] parts, String name) {
    Binary bytes = (Binary) part(stored, parts, name);
    return bytes == null ? null : bytes.getBytes();
  }
}
