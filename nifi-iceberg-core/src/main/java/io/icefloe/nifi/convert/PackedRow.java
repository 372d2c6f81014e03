package io.icefloe.nifi.convert;

import com.google.common.math.LongMath;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.Map;
import javax.annotation.Nullable;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.UUIDUtil;

/**
 * A read-only row of primitive columns that avoids an object per value. Each column has one {@code
 * long} slot, which holds either the value as Parquet stores it, or its offset and length in the
 * bytes that the row was read from. An object is created only when {@link #get} is called.
 */
public final class PackedRow implements Record {
  /**
   * The slot value that means null. A row in which a real value has these bits cannot be packed.
   */
  public static final long NULL = Long.MIN_VALUE;

  /** Any decimal number with this many digits fits a slot. */
  public static final int LONG_DIGITS = 18;

  private static final long MICROS_A_DAY = 86_400_000_000L;
  private static final long FIRST_DAY = -719_162;
  private static final long LAST_DAY = 2_932_896;

  private final StructType struct;
  private final long[] slots;
  private final byte[] bytes;

  /**
   * A slot holds 0 or 1 for a boolean, the bits of a float or double, a decimal's unscaled value,
   * days or the count since 1970 for times, and a {@link #span} for text, bytes and a UUID.
   */
  public PackedRow(StructType struct, long[] slots, byte[] bytes) {
    this.struct = struct;
    this.slots = slots;
    this.bytes = bytes;
  }

  /**
   * The lowest slot that is surely valid for a type of numbers or times. For dates it is that of
   * the year 1.
   */
  public static long least(Type type) {
    switch (TypeKind.of(type)) {
      case DATE:
        return FIRST_DAY;
      case TIME:
        return 0;
      case TIMESTAMP:
        return TimestampCodec.countsNanos(type) ? -Long.MAX_VALUE : FIRST_DAY * MICROS_A_DAY;
      case INTEGER:
        return Integer.MIN_VALUE;
      default:
        return -most(type);
    }
  }

  /** The highest such slot. For dates it is that of the year 9999. */
  public static long most(Type type) {
    switch (TypeKind.of(type)) {
      case DATE:
        return LAST_DAY;
      case TIME:
        return MICROS_A_DAY - 1;
      case TIMESTAMP:
        return TimestampCodec.countsNanos(type)
            ? Long.MAX_VALUE
            : (LAST_DAY + 1) * MICROS_A_DAY - 1;
      case INTEGER:
        return Integer.MAX_VALUE;
      case DECIMAL:
        return LongMath.pow(10, Math.min(((DecimalType) type).precision(), LONG_DIGITS)) - 1;
      default:
        return Long.MAX_VALUE;
    }
  }

  /** The unscaled value of a decimal in big-endian bytes, or {@link #NULL} if no slot holds it. */
  public static long unscaled(byte[] bytes, int at, int length) {
    if (length < 1 || length > 2 * Long.BYTES) {
      return NULL;
    }
    long value = bytes[at];
    for (int i = 1; i < length; i++) {
      if (value << 8 >> 8 != value) {
        return NULL;
      }
      value = (value << 8) | (bytes[at + i] & 0xFF);
    }
    return value;
  }

  public static long span(int offset, int length) {
    return ((long) offset << Integer.SIZE) | length;
  }

  public static int offset(long span) {
    return (int) (span >>> Integer.SIZE);
  }

  public static int length(long span) {
    return (int) span;
  }

  public long slot(int position) {
    return slots[position];
  }

  /** A row of another struct, whose columns are those at {@code positions} in this one. */
  public PackedRow project(StructType other, int[] positions) {
    long[] chosen = new long[positions.length];
    for (int i = 0; i < chosen.length; i++) {
      chosen[i] = slots[positions[i]];
    }
    return new PackedRow(other, chosen, bytes);
  }

  public byte[] bytes() {
    return bytes;
  }

  @Override
  public StructType struct() {
    return struct;
  }

  @Override
  public int size() {
    return slots.length;
  }

  @Override
  public @Nullable Object get(int position) {
    long slot = slots[position];
    return slot == NULL ? null : unpack(struct.fields().get(position).type(), slot);
  }

  @Override
  public <T> @Nullable T get(int position, Class<T> type) {
    return type.cast(get(position));
  }

  @Override
  public @Nullable Object getField(String name) {
    NestedField field = struct.field(name);
    return field == null ? null : get(struct.fields().indexOf(field));
  }

  @Override
  public Record copy() {
    Record copy = GenericRecord.create(struct);
    for (int i = 0; i < slots.length; i++) {
      copy.set(i, get(i));
    }
    return copy;
  }

  @Override
  public Record copy(Map<String, Object> changes) {
    return copy().copy(changes);
  }

  @Override
  public <T> void set(int position, T value) {
    throw new UnsupportedOperationException("Copy the row to change it");
  }

  @Override
  public void setField(String name, Object value) {
    throw new UnsupportedOperationException("Copy the row to change it");
  }

  private Object unpack(Type type, long slot) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
        return slot != 0;
      case INTEGER:
        return (int) slot;
      case LONG:
        return slot;
      case FLOAT:
        return Float.intBitsToFloat((int) slot);
      case DOUBLE:
        return Double.longBitsToDouble(slot);
      case DECIMAL:
        return BigDecimal.valueOf(slot, ((DecimalType) type).scale());
      case DATE:
        return LocalDate.ofEpochDay(slot);
      case TIME:
        return LocalTime.ofNanoOfDay(slot * 1000);
      case TIMESTAMP:
        return TimestampCodec.of(type).value(slot);
      case STRING:
        return new String(bytes, offset(slot), length(slot), StandardCharsets.UTF_8);
      case UUID:
        return UUIDUtil.convert(bytes, offset(slot));
      case FIXED:
      case BINARY:
        byte[] own = Arrays.copyOfRange(bytes, offset(slot), offset(slot) + length(slot));
        return TypeKind.of(type) == TypeKind.FIXED ? own : ByteBuffer.wrap(own);
      default:
        throw new IllegalStateException("A " + type + " is never packed");
    }
  }
}
