package io.icefloe.nifi.convert;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.List;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Builds {@link PackedRow}s of one struct, a value at a time. It checks only that a slot can hold a
 * value; whether the value suits its column is for the caller to know. For one thread.
 */
public final class RowPacker {

  private final StructType struct;
  private final long[] nulls;
  private final TypeKind[] kinds;
  private final TimestampCodec[] timestamps;
  private long[] slots = {};
  private byte[] bytes = new byte[1024];
  private int size;

  public RowPacker(StructType struct) {
    List<NestedField> fields = struct.fields();
    this.struct = struct;
    this.nulls = new long[fields.size()];
    this.kinds = new TypeKind[nulls.length];
    this.timestamps = new TimestampCodec[nulls.length];
    Arrays.fill(nulls, PackedRow.NULL);
    for (int i = 0; i < nulls.length; i++) {
      kinds[i] = TypeKind.of(fields.get(i).type());
      if (kinds[i] == TypeKind.TIMESTAMP) {
        timestamps[i] = TimestampCodec.of(fields.get(i).type());
      }
    }
  }

  /**
   * Whether rows of this struct can be packed: none of its columns is nested, variant or
   * geospatial.
   */
  public static boolean serves(StructType struct) {
    return struct.fields().stream()
        .map(NestedField::type)
        .allMatch(type -> TypeKind.isComparable(type) || TypeKind.of(type) == TypeKind.UNKNOWN);
  }

  /** Begins a row in which every column is null. */
  public void start() {
    slots = nulls.clone();
    size = 0;
  }

  /** Returns false if the value has the bits that mean null. */
  public boolean setSlot(int column, long slot) {
    slots[column] = slot;
    return slot != PackedRow.NULL;
  }

  /** Returns false if the text has half of a surrogate pair, which UTF-8 cannot encode. */
  public boolean setText(int column, char[] text, int offset, int length) {
    reserve(length);
    int all = 0;
    for (int i = 0; i < length; i++) {
      all |= text[offset + i];
      bytes[size + i] = (byte) text[offset + i];
    }
    return all < 0x80 ? setSpan(column, length) : setWideText(column, text, offset, length);
  }

  /** Sets one of Iceberg's generic values. Returns false if no slot can hold it. */
  public boolean setValue(int column, Object value) {
    switch (kinds[column]) {
      case BOOLEAN:
        return setSlot(column, (Boolean) value ? 1 : 0);
      case INTEGER:
      case LONG:
        return setSlot(column, ((Number) value).longValue());
      case FLOAT:
        return setSlot(column, Float.floatToIntBits((Float) value));
      case DOUBLE:
        return setSlot(column, Double.doubleToLongBits((Double) value));
      case DECIMAL:
        BigDecimal number = (BigDecimal) value;
        return number.precision() <= PackedRow.LONG_DIGITS
            && setSlot(column, number.unscaledValue().longValue());
      case DATE:
        return setSlot(column, ((LocalDate) value).toEpochDay());
      case TIME:
        return setSlot(column, ((LocalTime) value).toNanoOfDay() / 1000);
      case TIMESTAMP:
        return setSlot(column, timestamps[column].count(value));
      case STRING:
        return setBytes(column, ((String) value).getBytes(UTF_8));
      case UUID:
        return setBytes(column, UUIDUtil.convert((java.util.UUID) value));
      case FIXED:
        return setBytes(column, (byte[]) value);
      case BINARY:
        return setBytes(column, ByteBuffers.toByteArray((ByteBuffer) value));
      default:
        return false;
    }
  }

  public boolean isNull(int column) {
    return slots[column] == PackedRow.NULL;
  }

  public PackedRow finish() {
    return new PackedRow(struct, slots, Arrays.copyOf(bytes, size));
  }

  private boolean setBytes(int column, byte[] value) {
    reserve(value.length);
    System.arraycopy(value, 0, bytes, size, value.length);
    return setSpan(column, value.length);
  }

  /** Gives a column the bytes that were just written after those of the row so far. */
  private boolean setSpan(int column, int length) {
    slots[column] = PackedRow.span(size, length);
    size += length;
    return true;
  }

  private boolean setWideText(int column, char[] text, int offset, int length) {
    String string = new String(text, offset, length);
    return isWellFormed(string) && setBytes(column, string.getBytes(UTF_8));
  }

  /** Whether each surrogate in a text is one of a pair. */
  public static boolean isWellFormed(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (Character.isSurrogate(text.charAt(i))) {
        return UTF_8.newEncoder().canEncode(text);
      }
    }
    return true;
  }

  private void reserve(int more) {
    if (more > bytes.length - size) {
      bytes = Arrays.copyOf(bytes, Math.max(Math.addExact(size, more), size + size / 2));
    }
  }
}
