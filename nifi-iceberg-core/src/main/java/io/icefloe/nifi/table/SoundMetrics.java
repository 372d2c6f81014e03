package io.icefloe.nifi.table;

import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.HashMap;
import java.util.Map;
import java.util.function.BiFunction;
import javax.annotation.Nullable;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.MetricsModes;
import org.apache.iceberg.MetricsModes.MetricsMode;
import org.apache.iceberg.Schema;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.expressions.Literal;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.util.BinaryUtil;
import org.apache.iceberg.util.UnicodeUtil;

/**
 * Applies a table's metrics modes to the full metrics of a file. Iceberg 1.1.0 does this row group
 * by row group, and gets three things wrong:
 *
 * <ul>
 *   <li>It fails on a string whose cut upper bound would follow U+D7FF (fixed in 1.7.0).
 *   <li>It keeps an earlier row group's upper bound when a later one cannot be cut.
 *   <li>It stores UUID bounds in unsigned order and compares them as signed, so filters and deletes
 *       miss rows. No release fixes that yet, so UUID columns get no bounds.
 * </ul>
 */
public final class SoundMetrics {
  /** The config to give a file writer, so that it collects full metrics for {@link #reduce}. */
  @SuppressWarnings("deprecation")
  public static final MetricsConfig FULL =
      MetricsConfig.fromProperties(
          Collections.singletonMap(TableProperties.DEFAULT_WRITE_METRICS_MODE, "full"));

  private final Schema schema;
  private final MetricsConfig config;

  public SoundMetrics(Schema schema, MetricsConfig config) {
    this.schema = schema;
    this.config = config;
  }

  public Metrics reduce(Metrics full) {
    return new Metrics(
        full.recordCount(),
        full.columnSizes(),
        reduce(full.valueCounts(), (id, count) -> count),
        reduce(full.nullValueCounts(), (id, count) -> count),
        reduce(full.nanValueCounts(), (id, count) -> count),
        reduce(full.lowerBounds(), (id, value) -> bound(id, value, Side.LOWER)),
        reduce(full.upperBounds(), (id, value) -> bound(id, value, Side.UPPER)));
  }

  private <V> @Nullable Map<Integer, V> reduce(
      @Nullable Map<Integer, V> byField, BiFunction<Integer, V, V> reduction) {
    if (byField == null) {
      return null;
    }
    Map<Integer, V> kept = new HashMap<>();
    byField.forEach(
        (id, value) -> {
          V reduced = mode(id) instanceof MetricsModes.None ? null : reduction.apply(id, value);
          if (reduced != null) {
            kept.put(id, reduced);
          }
        });
    return kept;
  }

  private MetricsMode mode(int fieldId) {
    return config.columnMode(schema.findColumnName(fieldId));
  }

  private @Nullable ByteBuffer bound(int fieldId, ByteBuffer exact, Side side) {
    MetricsMode mode = mode(fieldId);
    TypeKind type = TypeKind.of(schema.findType(fieldId));
    if (mode instanceof MetricsModes.Counts || type == TypeKind.UUID || type == TypeKind.VARIANT) {
      return null;
    }
    if (!(mode instanceof MetricsModes.Truncate)) {
      return exact;
    }
    int length = ((MetricsModes.Truncate) mode).length();
    switch (type) {
      case STRING:
        return cutText(exact, length, side);
      case BINARY:
      case FIXED:
        Literal<ByteBuffer> cut =
            side == Side.LOWER
                ? BinaryUtil.truncateBinaryMin(Literal.of(exact), length)
                : BinaryUtil.truncateBinaryMax(Literal.of(exact), length);
        return cut == null ? null : cut.value();
      default:
        return exact;
    }
  }

  private static @Nullable ByteBuffer cutText(ByteBuffer exact, int length, Side side) {
    CharSequence text = Conversions.fromByteBuffer(Types.StringType.get(), exact);
    Literal<CharSequence> cut =
        side == Side.LOWER
            ? UnicodeUtil.truncateStringMin(Literal.of(text), length)
            : UnicodeUtil.truncateStringMax(Literal.of(text), length);
    if (cut == null) {
      return null;
    }
    String bound = cut.value().toString();
    if (!bound.isEmpty() && bound.charAt(bound.length() - 1) == Character.MIN_SURROGATE) {
      bound = bound.substring(0, bound.length() - 1) + (char) (Character.MAX_SURROGATE + 1);
    }
    return Conversions.toByteBuffer(Types.StringType.get(), bound);
  }

  private enum Side {
    LOWER,
    UPPER
  }
}
