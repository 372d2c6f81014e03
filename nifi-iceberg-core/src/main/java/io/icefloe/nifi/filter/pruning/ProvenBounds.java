package io.icefloe.nifi.filter.pruning;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.filter.BoundColumn;
import io.icefloe.nifi.table.types.EpochMicros;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import javax.annotation.Nullable;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;

/** What a file's statistics and partition prove about the values of one column. */
public final class ProvenBounds {
  private static final LocalDateTime EPOCH = EpochMicros.toLocal(0);
  private static final ImmutableMap<String, ChronoUnit> PERIODS =
      ImmutableMap.of(
          "year", ChronoUnit.YEARS,
          "month", ChronoUnit.MONTHS,
          "day", ChronoUnit.DAYS,
          "hour", ChronoUnit.HOURS);

  private final BoundColumn column;
  private final TypeKind type;
  private boolean noNulls;
  private boolean onlyNulls;
  private @Nullable Object lower;
  private @Nullable Object upper;

  ProvenBounds(BoundColumn column, DataFile file, PartitionSpec spec) {
    this.column = column;
    this.type = TypeKind.of(column.type());
    this.noNulls = column.isNeverNull();
    if (column.type().isPrimitiveType()) {
      addStatistics(file);
    }
    for (int i = 0; i < spec.fields().size(); i++) {
      PartitionField field = spec.fields().get(i);
      Object value = file.partition().get(i, Object.class);
      if (field.sourceId() == column.id() && !TrustedStats.isWrapped(field, column.type(), value)) {
        addPartition(field.transform().toString(), value);
      }
    }
  }

  public boolean noNulls() {
    return noNulls;
  }

  public boolean onlyNulls() {
    return onlyNulls;
  }

  @Nullable
  public Object lower() {
    return lower;
  }

  @Nullable
  public Object upper() {
    return upper;
  }

  private void addStatistics(DataFile file) {
    TrustedStats stats = TrustedStats.of(file, column.id(), column.type());
    Long nulls = stats.nulls();
    if (nulls != null) {
      noNulls |= nulls == 0;
      onlyNulls = nulls == file.recordCount();
    }
    if (!stats.mayHoldNaN()) {
      narrow(stats.lower(), stats.upper());
    }
  }

  private void addPartition(String transform, @Nullable Object value) {
    boolean truncates = transform.startsWith("truncate[");
    ChronoUnit period = PERIODS.get(transform);
    boolean identity = transform.equals("identity");
    if (!identity && !truncates && period == null && !transform.startsWith("bucket[")) {
      return;
    }
    if (value == null) {
      onlyNulls = true;
      return;
    }
    noNulls = true;
    if (identity && type != TypeKind.UUID && type != TypeKind.FIXED) {
      narrow(value, value);
    } else if (truncates) {
      addTruncated(value, TrustedStats.truncateWidth(transform));
    } else if (period != null) {
      addPeriod(period, ((Number) value).intValue());
    }
  }

  private void addTruncated(Object value, int width) {
    if (type == TypeKind.STRING) {
      String prefix = value.toString();
      narrow(prefix, prefix.codePointCount(0, prefix.length()) < width ? prefix : null);
    } else if (type == TypeKind.DECIMAL) {
      BigDecimal first = (BigDecimal) value;
      narrow(first, first.add(BigDecimal.valueOf(width - 1L, first.scale())));
    } else if (type == TypeKind.INTEGER || type == TypeKind.LONG) {
      long first = ((Number) value).longValue();
      long max = type == TypeKind.LONG ? Long.MAX_VALUE : Integer.MAX_VALUE;
      narrow(first, first <= max - width ? first + width - 1 : max);
    }
  }

  private void addPeriod(ChronoUnit unit, int ordinal) {
    if (!TrustedStats.isExactPeriod(ordinal)) {
      return;
    }
    LocalDateTime start = EPOCH.plus(ordinal, unit);
    LocalDateTime end = start.plus(1, unit);
    if (type == TypeKind.DATE) {
      narrow(start.toLocalDate().toEpochDay(), end.toLocalDate().toEpochDay() - 1);
    } else {
      TimestampCodec codec = TimestampCodec.of(column.type());
      narrow(
          codec.holds(start) ? codec.count(start) : null,
          codec.holds(end) ? codec.count(end) - 1 : null);
    }
  }

  private void narrow(@Nullable Object low, @Nullable Object high) {
    if (low != null && (lower == null || column.compare(stored(low), lower) > 0)) {
      lower = stored(low);
    }
    if (high != null && (upper == null || column.compare(stored(high), upper) < 0)) {
      upper = stored(high);
    }
  }

  /**
   * Converts a value from metadata to the column's current type. A file that was written before the
   * column was widened still has values of the narrower type.
   */
  private Object stored(Object value) {
    switch (type) {
      case INTEGER:
      case DATE:
        return ((Number) value).intValue();
      case LONG:
        return ((Number) value).longValue();
      case STRING:
        return value.toString();
      default:
        return value instanceof byte[] ? ByteBuffer.wrap((byte[]) value) : value;
    }
  }
}
