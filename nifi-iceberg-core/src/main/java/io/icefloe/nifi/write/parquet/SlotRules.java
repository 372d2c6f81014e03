package io.icefloe.nifi.write.parquet;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.parquet.read.SlotRule;
import io.icefloe.nifi.scan.read.StoredValues;
import io.icefloe.nifi.scan.read.parquet.ParquetValues;
import io.icefloe.nifi.table.types.EpochMicros;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.concurrent.TimeUnit;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.BinaryType;
import org.apache.iceberg.types.Types.DecimalType;
import org.apache.parquet.schema.LogicalTypeAnnotation;
import org.apache.parquet.schema.LogicalTypeAnnotation.DecimalLogicalTypeAnnotation;
import org.apache.parquet.schema.PrimitiveType;
import org.apache.parquet.schema.PrimitiveType.PrimitiveTypeName;

/**
 * Finds the columns of an incoming Parquet file whose values go into a table's without converting.
 */
final class SlotRules {
  private SlotRules() {}

  /**
   * Returns null if the values need a converter.
   *
   * @param meant the type that {@link ParquetEncodings} gives the stored column
   */
  static @Nullable SlotRule of(PrimitiveType stored, Type meant, Type column) {
    LogicalTypeAnnotation logical = stored.getLogicalTypeAnnotation();
    TypeKind from = TypeKind.of(meant);
    TypeKind to = TypeKind.of(column);
    switch (from) {
      case INTEGER:
      case LONG:
        // The decoder would read a large unsigned number as a negative one.
        return ParquetValues.isSigned(logical) && (to == TypeKind.INTEGER || to == TypeKind.LONG)
            ? SlotRule.number(column)
            : null;
      case DECIMAL:
        if (to != from
            || !(logical instanceof DecimalLogicalTypeAnnotation)
            || ((DecimalLogicalTypeAnnotation) logical).getScale()
                != ((DecimalType) column).scale()) {
          return null;
        }
        return StoredValues.isBytes(ParquetValues.physicalType(stored))
            ? SlotRule.of(column)
            : SlotRule.number(column);
      case TIME:
        return to == from
            ? SlotRule.number(column)
                .rescaled(requireNonNull(ParquetValues.unit(logical)), TimeUnit.MICROSECONDS)
            : null;
      case TIMESTAMP:
        return to == from
                && TimestampCodec.of(meant).isZoned() == TimestampCodec.of(column).isZoned()
            ? timestamp(logical, column)
            : null;
      case STRING:
        return to == from
                && stored.getPrimitiveTypeName() == PrimitiveTypeName.BINARY
                && !(logical instanceof DecimalLogicalTypeAnnotation)
            ? SlotRule.of(column)
            : null;
      case UUID:
        return to == from && stored.getTypeLength() == 2 * Long.BYTES
            ? SlotRule.of(BinaryType.get())
            : null;
      default:
        return meant.equals(column) ? SlotRule.of(column) : null;
    }
  }

  private static @Nullable SlotRule timestamp(
      @Nullable LogicalTypeAnnotation logical, Type column) {
    TimeUnit unit = ParquetValues.unit(logical);
    if (unit != null) {
      return SlotRule.number(column).rescaled(unit, TimestampCodec.of(column).unit());
    }
    return TimestampCodec.countsNanos(column)
        ? null
        : SlotRule.converting(SlotRules::int96Micros, column);
  }

  private static long int96Micros(Object stored) {
    Instant instant = ParquetValues.int96Instant((ByteBuffer) stored);
    return instant.getNano() % 1000 == 0
            && Math.abs(instant.getEpochSecond()) < Long.MAX_VALUE / 2_000_000
        ? EpochMicros.of(instant)
        : SlotRule.UNFIT;
  }
}
