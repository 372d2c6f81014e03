package io.icefloe.nifi.latest;

import io.icefloe.nifi.convert.in.FieldEncoding;
import io.icefloe.nifi.convert.in.value.NumberConverters;
import io.icefloe.nifi.table.types.EncodedVariant;
import io.icefloe.nifi.table.types.TimestampCodec;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.ShreddedObject;
import org.apache.iceberg.variants.ValueArray;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/** Encodes plain Java values as a variant, without changing any. */
final class VariantEncoder {
  private static final int DECIMAL4_DIGITS = 9;
  private static final int DECIMAL8_DIGITS = 18;

  private final VariantMetadata metadata;

  private VariantEncoder(VariantMetadata metadata) {
    this.metadata = metadata;
  }

  /** See {@link Format3#toVariant}. */
  static EncodedVariant encode(@Nullable Object value) {
    Set<String> names = new TreeSet<>();
    collectNames(value, names);
    VariantMetadata metadata = Variants.metadata(names);
    return new EncodedVariant(
        VariantBytes.of(metadata), VariantBytes.of(new VariantEncoder(metadata).value(value)));
  }

  private static void collectNames(@Nullable Object value, Set<String> names) {
    if (value instanceof Map<?, ?> fields) {
      fields.forEach(
          (name, field) -> {
            names.add((String) name);
            collectNames(field, names);
          });
    } else if (value instanceof List<?> elements) {
      elements.forEach(element -> collectNames(element, names));
    }
  }

  private VariantValue value(@Nullable Object value) {
    if (value instanceof Map<?, ?> fields) {
      ShreddedObject object = Variants.object(metadata);
      fields.forEach((name, field) -> object.put((String) name, value(field)));
      return object;
    } else if (value instanceof List<?> elements) {
      ValueArray array = Variants.array();
      elements.forEach(element -> array.add(value(element)));
      return array;
    }
    return value == null ? Variants.ofNull() : scalar(value);
  }

  private static VariantValue scalar(Object value) {
    if (value instanceof String text && isWellFormed(text)) {
      return Variants.of(text);
    } else if (value instanceof Boolean flag) {
      return Variants.of(flag);
    } else if (value instanceof Number number) {
      return number(number);
    } else if (value instanceof ByteBuffer bytes) {
      return Variants.of(bytes);
    } else if (value instanceof UUID uuid) {
      return Variants.ofUUID(uuid);
    } else if (value instanceof LocalDate date && date.toEpochDay() == (int) date.toEpochDay()) {
      return Variants.ofDate((int) date.toEpochDay());
    } else if (value instanceof LocalTime time && time.toNanoOfDay() % 1000 == 0) {
      return Variants.ofTime(time.toNanoOfDay() / 1000);
    } else if (value instanceof OffsetDateTime time) {
      return timestamp(time, PhysicalType.TIMESTAMPTZ, PhysicalType.TIMESTAMPTZ_NANOS);
    } else if (value instanceof LocalDateTime time) {
      return timestamp(
          time.atOffset(ZoneOffset.UTC),
          PhysicalType.TIMESTAMPNTZ,
          PhysicalType.TIMESTAMPNTZ_NANOS);
    }
    throw unfit(value);
  }

  /** Iceberg would store a question mark for half of a surrogate pair. */
  private static boolean isWellFormed(String text) {
    return text.codePoints().noneMatch(point -> Character.getType(point) == Character.SURROGATE);
  }

  private static VariantValue timestamp(
      OffsetDateTime time, PhysicalType inMicros, PhysicalType inNanos) {
    boolean micros = time.get(ChronoField.NANO_OF_SECOND) % 1000 == 0;
    TimestampCodec codec = micros ? TimestampCodec.ZONED_MICROS : TimestampCodec.ZONED_NANOS;
    if (!codec.holds(time)
        || !codec.inUtc(codec.count(time)).atOffset(ZoneOffset.UTC).isEqual(time)) {
      throw unfit(time);
    }
    return Variants.of(micros ? inMicros : inNanos, codec.count(time));
  }

  private static VariantValue number(Number number) {
    if (number instanceof Double real) {
      return Variants.of(real);
    } else if (number instanceof Float real) {
      return Variants.of(real);
    } else if (number instanceof BigDecimal || number instanceof BigInteger) {
      return decimal(NumberConverters.exact(number), number);
    }
    long whole = number.longValue();
    if (whole == (byte) whole) {
      return Variants.of((byte) whole);
    } else if (whole == (short) whole) {
      return Variants.of((short) whole);
    }
    return whole == (int) whole ? Variants.of((int) whole) : Variants.of(whole);
  }

  /**
   * Iceberg picks a decimal's width by its precision alone, but readers also need the scale to fit.
   */
  private static VariantValue decimal(@Nullable BigDecimal exact, Number given) {
    if (exact == null) {
      throw unfit(given);
    }
    BigDecimal number = exact.scale() < 0 ? exact.setScale(0) : exact;
    int digits = Math.max(number.precision(), number.scale());
    if (digits <= DECIMAL4_DIGITS) {
      return Variants.of(PhysicalType.DECIMAL4, number);
    } else if (digits <= FieldEncoding.MAX_PRECISION) {
      return Variants.of(
          digits <= DECIMAL8_DIGITS ? PhysicalType.DECIMAL8 : PhysicalType.DECIMAL16, number);
    } else if (NumberConverters.holds(exact.doubleValue(), exact)) {
      return Variants.of(exact.doubleValue());
    }
    throw unfit(given);
  }

  private static IllegalArgumentException unfit(Object value) {
    return new IllegalArgumentException(
        "holds "
            + StringUtils.abbreviate(value.toString(), 60)
            + ", which a variant cannot store exactly; send that as text");
  }
}
