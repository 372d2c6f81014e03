package io.icefloe.nifi.parquet.write;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.Arrays;
import java.util.stream.Stream;
import javax.annotation.Nullable;
import org.apache.iceberg.DoubleFieldMetrics;
import org.apache.iceberg.FieldMetrics;
import org.apache.iceberg.FloatFieldMetrics;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;

/** A column of booleans, or of anything that Parquet stores in four or eight bytes. */
final class NumberColumn extends ColumnEncoder {
  private final TypeKind type;
  private final @Nullable TimestampCodec timestamps;
  private final int width;
  private final FloatFieldMetrics.Builder floats;
  private final DoubleFieldMetrics.Builder doubles;
  private long[] values = new long[16];

  /** {@code width} is the size of a stored value in bytes, or 0 for bit-packed booleans. */
  NumberColumn(NestedField field, ColumnDescriptor descriptor, PageSettings pages, int width) {
    super(field, descriptor, pages);
    this.type = TypeKind.of(field.type());
    this.timestamps = type == TypeKind.TIMESTAMP ? TimestampCodec.of(field.type()) : null;
    this.width = width;
    this.floats = new FloatFieldMetrics.Builder(field.fieldId());
    this.doubles = new DoubleFieldMetrics.Builder(field.fieldId());
  }

  @Override
  void add(Object value) {
    put(number(value));
  }

  @Override
  void add(long slot, byte[] bytes) {
    put(slot);
  }

  private void put(long number) {
    if (count == values.length) {
      grow();
    }
    values[count++] = number;
  }

  /** A page is full when its array is, so that adding a value takes no second test. */
  private void grow() {
    pages.someMayBeFull |= count >= pages.values;
    int most =
        count < pages.rows ? pages.rows : count < pages.values ? pages.values : Integer.MAX_VALUE;
    values = Arrays.copyOf(values, Math.min(2 * count, most));
  }

  private long number(Object value) {
    switch (type) {
      case BOOLEAN:
        return (Boolean) value ? 1 : 0;
      case INTEGER:
        return (Integer) value;
      case FLOAT:
        return Float.floatToIntBits((Float) value);
      case DOUBLE:
        return Double.doubleToLongBits((Double) value);
      case DECIMAL:
        return unscaled((BigDecimal) value);
      case DATE:
        return Math.toIntExact(((LocalDate) value).toEpochDay());
      case TIME:
        return ((LocalTime) value).toNanoOfDay() / 1000;
      case TIMESTAMP:
        return requireNonNull(timestamps).count(value);
      default:
        return (Long) value;
    }
  }

  @Override
  int plainSize() {
    return width == 0 ? (count + 7) / Byte.SIZE : count * width;
  }

  @Override
  boolean lookUp(int[] ids) {
    for (int i = 0; i < count; i++) {
      ids[i] = dictionary.id(values[i], width);
      if (ids[i] == DictionaryBuilder.FULL) {
        return false;
      }
    }
    return true;
  }

  @Override
  void putPlain(PageBuffer page) {
    if (width > 0) {
      page.put(values, count, width);
      return;
    }
    for (int first = 0; first < count; first += Byte.SIZE) {
      long bits = 0;
      for (int i = first; i < Math.min(first + Byte.SIZE, count); i++) {
        bits |= values[i] << (i - first);
      }
      page.put(bits, 1);
    }
  }

  @Override
  void drain(Statistics<?> statistics, @Nullable int[] ids) {
    if (type == TypeKind.FLOAT) {
      for (int i = 0; i < count; i++) {
        statistics.updateStats(Float.intBitsToFloat((int) values[i]));
        floats.addValue(Float.intBitsToFloat((int) values[i]));
      }
    } else if (type == TypeKind.DOUBLE) {
      for (int i = 0; i < count; i++) {
        statistics.updateStats(Double.longBitsToDouble(values[i]));
        doubles.addValue(Double.longBitsToDouble(values[i]));
      }
    } else if (count > 0) {
      long least = Long.MAX_VALUE;
      long most = Long.MIN_VALUE;
      for (int i = 0; i < count; i++) {
        least = Math.min(least, values[i]);
        most = Math.max(most, values[i]);
      }
      note(statistics, least);
      note(statistics, most);
    }
    if (values.length > pages.values) {
      values = new long[pages.values];
    }
  }

  private void note(Statistics<?> statistics, long value) {
    if (width == 0) {
      statistics.updateStats(value != 0);
    } else if (width == Integer.BYTES) {
      statistics.updateStats((int) value);
    } else {
      statistics.updateStats(value);
    }
  }

  @Override
  Stream<FieldMetrics<?>> metrics() {
    if (type == TypeKind.FLOAT) {
      return Stream.of(withNulls(floats.build()));
    }
    return type == TypeKind.DOUBLE ? Stream.of(withNulls(doubles.build())) : Stream.empty();
  }
}
