package io.icefloe.nifi.filter.pruning;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.common.collect.ImmutableSet;
import com.google.common.math.LongMath;
import io.icefloe.nifi.table.types.TimestampCodec;
import io.icefloe.nifi.table.types.TypeKind;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.ContentFile;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.ManifestFile;
import org.apache.iceberg.ManifestFile.PartitionFieldSummary;
import org.apache.iceberg.Metrics;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.expressions.Projections;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Conversions;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.NaNUtil;
import org.apache.iceberg.util.TruncateUtil;

/**
 * The one place that decides which statistics and partition values may be believed. Whatever skips
 * a manifest, file, row group or delete file, or takes a whole file for a match, asks here.
 * Skipping is only an optimisation, so anything that some writer is known to get wrong counts as
 * unknown.
 *
 * <p>An instance holds what can be believed about one column of one file or row group.
 */
public final class TrustedStats {
  private static final long MICROS_A_DAY = 86_400_000_000L;
  private static final long FIRST_GREGORIAN_DAY = LocalDate.of(1583, 1, 1).toEpochDay();

  /** The year 10001 in milliseconds. As microseconds, such a count is no later than 1978. */
  private static final long LARGEST_MILLIS = 253_433_923_200_000L;

  /** The year 3000 in microseconds. Nanoseconds pass it in 1971. */
  private static final long LARGEST_MICROS = 32_503_680_000_000_000L;

  private final Type type;
  private @Nullable Object lower;
  private @Nullable Object upper;
  private @Nullable Long nulls;
  private @Nullable Long nans;

  private TrustedStats(
      Type type,
      long rows,
      @Nullable Long nulls,
      @Nullable ByteBuffer low,
      @Nullable ByteBuffer high) {
    this.type = type;
    this.nulls = nulls != null && nulls >= 0 && nulls <= rows ? nulls : null;
    // Writers disagree on the order of UUIDs.
    if (TypeKind.isComparable(type)
        && TypeKind.of(type) != TypeKind.UUID
        && isWellFormed(type, low)
        && isWellFormed(type, high)) {
      lower = decode(low);
      upper = decode(high);
    }
    // A bound that is NaN, or the wrong way round, shows that the writer sorted in its own way.
    if (NaNUtil.isNaN(lower)
        || NaNUtil.isNaN(upper)
        || (lower != null && upper != null && order().compare(lower, upper) > 0)) {
      forgetBounds();
    }
  }

  /** What a manifest says about a column that is in no list or map. */
  public static TrustedStats of(ContentFile<?> file, int fieldId, Type type) {
    TrustedStats stats = likely(file, fieldId, type);
    if (TimestampCodec.countsNanos(type)) {
      stats.allowForCoarserUnits();
    } else if (file.format() == FileFormat.PARQUET) {
      stats.allowForImportedParquet(find(file.upperBounds(), fieldId));
    }
    return stats;
  }

  /**
   * Like {@link #of}, but assumes that a Parquet file's bounds are in the table's own unit. That
   * can be wrong for an imported file, so use the result only for estimates.
   */
  public static TrustedStats likely(ContentFile<?> file, int fieldId, Type type) {
    Long values = find(file.valueCounts(), fieldId);
    // ORC does not count the field of a null struct as a value or as a null. So the null count is
    // trusted only if the value count covers every row.
    boolean countsEveryRow = values != null && values == file.recordCount();
    TrustedStats stats =
        new TrustedStats(
            type,
            file.recordCount(),
            countsEveryRow ? find(file.nullValueCounts(), fieldId) : null,
            find(file.lowerBounds(), fieldId),
            find(file.upperBounds(), fieldId));
    stats.nans = find(file.nanValueCounts(), fieldId);
    if (file.format() == FileFormat.ORC) {
      stats.allowForOrc();
    }
    return stats;
  }

  /** What a Parquet footer says, with the bounds already in the type's own unit and form. */
  public static TrustedStats ofRowGroup(
      Type type,
      long rows,
      @Nullable Long nulls,
      @Nullable ByteBuffer lower,
      @Nullable ByteBuffer upper) {
    return new TrustedStats(type, rows, nulls, lower, upper);
  }

  /**
   * Builds a dummy data file with only these statistics, as input for Iceberg's metrics evaluator.
   */
  public static DataFile asFile(long rows, Map<Integer, TrustedStats> byField) {
    Map<Integer, Long> values = new HashMap<>();
    Map<Integer, Long> nulls = new HashMap<>();
    Map<Integer, Long> nans = new HashMap<>();
    Map<Integer, ByteBuffer> lower = new HashMap<>();
    Map<Integer, ByteBuffer> upper = new HashMap<>();
    byField.forEach(
        (id, stats) -> {
          values.put(id, rows);
          nulls.compute(id, (key, none) -> stats.nulls);
          nans.compute(id, (key, none) -> stats.nans);
          lower.compute(id, (key, none) -> Conversions.toByteBuffer(stats.type, stats.lower));
          upper.compute(id, (key, none) -> Conversions.toByteBuffer(stats.type, stats.upper));
        });
    return DataFiles.builder(PartitionSpec.unpartitioned())
        .withPath("statistics.parquet")
        .withFileSizeInBytes(0)
        .withMetrics(new Metrics(rows, null, values, nulls, nans, lower, upper))
        .build();
  }

  /** The fields, at any depth, in which a manifest counts values that are not null. */
  public static Set<Integer> fieldsWithValues(ContentFile<?> file) {
    ImmutableSet.Builder<Integer> ids = ImmutableSet.builder();
    if (file.valueCounts() != null) {
      file.valueCounts()
          .forEach(
              (id, values) -> {
                Long nulls = find(file.nullValueCounts(), id);
                if (nulls != null && nulls >= 0 && values > nulls) {
                  ids.add(id);
                }
              });
    }
    return ids.build();
  }

  /** The lower bound, in the form that Iceberg's metadata uses, or null if it is unknown. */
  public @Nullable Object lower() {
    return lower;
  }

  /** The upper bound of the values other than NaN, or null if it is unknown. */
  public @Nullable Object upper() {
    return upper;
  }

  public @Nullable Long nulls() {
    return nulls;
  }

  /**
   * Whether the column may hold NaN. If so, the bounds do not cover every value, as they omit NaN.
   */
  public boolean mayHoldNaN() {
    return isFloating(type) && (nans == null || nans > 0);
  }

  /**
   * Whether a filter on a column of this type may be used for pruning. UUIDs may not, because
   * writers disagree on their order. Nor may binary and fixed, because before Iceberg 1.11.0 a
   * rewritten manifest may have wrong bounds for such partitions.
   */
  public static boolean skipsBy(Type type) {
    TypeKind id = TypeKind.of(type);
    return TypeKind.isComparable(type)
        && id != TypeKind.UUID
        && id != TypeKind.BINARY
        && id != TypeKind.FIXED;
  }

  /**
   * Whether a filter on a column of this type may prune Parquet row groups. Floats and doubles may
   * not: Parquet has no NaN count, and Iceberg's dictionary filter misjudges a row group that holds
   * NaN.
   */
  public static boolean skipsRowGroupsBy(Type type) {
    return skipsBy(type) && !isFloating(type);
  }

  /** Whether bounds can show that an equality delete's keys are not in a data file. */
  public static boolean separatesKeys(Type type) {
    return TypeKind.isComparable(type) && !isFloating(type);
  }

  /** Whether a value may be compared with bounds, and have a partition transform applied to it. */
  static boolean skipsAt(Type type, Object value) {
    switch (TypeKind.of(type)) {
      case STRING:
        return UTF_8.newEncoder().canEncode((String) value);
      case INTEGER:
        // The truncate transform wraps round near the lowest value.
        return (Integer) value > Integer.MIN_VALUE / 2;
      case LONG:
        return (Long) value > Long.MIN_VALUE / 2;
      case TIMESTAMP:
        // Projections onto partitions add or subtract one, which would wrap round at the two ends.
        return (Long) value > Long.MIN_VALUE + MICROS_A_DAY
            && (Long) value < Long.MAX_VALUE - MICROS_A_DAY;
      default:
        return true;
    }
  }

  /**
   * Whether ORC compares this value as Iceberg does. ORC orders strings by UTF-16 unit instead of
   * by code point, and reads early dates in the Julian calendar.
   */
  public static boolean orcComparesRightly(Type type, Object value) {
    if (TypeKind.of(type) == TypeKind.DATE) {
      return (Integer) value >= FIRST_GREGORIAN_DAY;
    }
    return TypeKind.of(type) != TypeKind.STRING
        || value.toString().chars().allMatch(unit -> unit < Character.MIN_SURROGATE);
  }

  /** The condition on a spec's partition values that every partition with a matching row meets. */
  public static Expression partitionFilter(PartitionSpec spec, Expression pruning) {
    Expression projected = Projections.inclusive(spec).project(pruning);
    for (PartitionField field : spec.fields()) {
      for (Object wrapped : wrappedPartitions(field, spec.schema().findType(field.sourceId()))) {
        projected = Expressions.or(projected, Expressions.equal(field.name(), wrapped));
      }
    }
    return projected;
  }

  /**
   * Whether a partition is one of the {@link #wrappedPartitions}, which may hold the type's lowest
   * values besides those in its own range.
   */
  static boolean isWrapped(PartitionField field, Type source, @Nullable Object value) {
    return value instanceof Number
        && wrappedPartitions(field, source).stream()
            .anyMatch(wrapped -> ((Number) wrapped).longValue() == ((Number) value).longValue());
  }

  /**
   * The partitions into which truncate puts the lowest ints and longs, because rounding them down
   * wraps round to the highest. A long column may have been an int column when a file was written.
   */
  private static List<Object> wrappedPartitions(PartitionField field, Type source) {
    String transform = field.transform().toString();
    boolean isLong = TypeKind.of(source) == TypeKind.LONG;
    List<Object> wrapped = new ArrayList<>();
    if (transform.startsWith("truncate[") && (isLong || TypeKind.of(source) == TypeKind.INTEGER)) {
      int width = truncateWidth(transform);
      int ofInt = TruncateUtil.truncateInt(width, Integer.MIN_VALUE);
      long ofLong = TruncateUtil.truncateLong(width, Long.MIN_VALUE);
      if (ofInt > 0) {
        wrapped.add(isLong ? (Object) (long) ofInt : (Object) ofInt);
      }
      if (isLong && ofLong > 0) {
        wrapped.add(ofLong);
      }
    }
    return wrapped;
  }

  /** The width of a transform that prints as {@code truncate[width]}. */
  static int truncateWidth(String transform) {
    return Integer.parseInt(StringUtils.substringBetween(transform, "[", "]"));
  }

  /**
   * Whether a year, month, day or hour partition is sure to hold only its own period. Some writers
   * put a time before 1970 into the neighbouring period.
   */
  static boolean isExactPeriod(int ordinal) {
    return ordinal > 0;
  }

  /**
   * Whether the ranges of partition values that a manifest list gives for a manifest can be read.
   */
  public static boolean hasWholeSummaries(ManifestFile manifest, PartitionSpec spec) {
    List<PartitionFieldSummary> summaries = manifest.partitions();
    List<NestedField> fields = spec.partitionType().fields();
    return summaries != null
        && summaries.size() == fields.size()
        && IntStream.range(0, fields.size())
            .allMatch(i -> isWellFormed(summaries.get(i), fields.get(i).type()));
  }

  /**
   * Whether a partition summary can be used. Iceberg takes missing bounds to mean that all values
   * are null or NaN, so they are accepted only if the summary reports nulls.
   */
  private static boolean isWellFormed(PartitionFieldSummary summary, Type type) {
    if (summary.lowerBound() == null || summary.upperBound() == null) {
      return summary.lowerBound() == null && summary.upperBound() == null && summary.containsNull();
    }
    return isWellFormed(type, summary.lowerBound()) && isWellFormed(type, summary.upperBound());
  }

  /**
   * False for a bound that is no value of the type, such as text that is cut inside a character.
   */
  private static boolean isWellFormed(Type type, @Nullable ByteBuffer bound) {
    if (bound == null) {
      return true;
    }
    int length = bound.remaining();
    switch (TypeKind.of(type)) {
      case STRING:
        return Utf8.isWellFormed(ByteBuffers.toByteArray(bound));
      case INTEGER:
      case DATE:
      case FLOAT:
        return length == Integer.BYTES;
      case LONG:
      case DOUBLE:
        return length == Long.BYTES || length == Integer.BYTES;
      case TIME:
      case TIMESTAMP:
        return length == Long.BYTES;
      case BOOLEAN:
      case DECIMAL:
        return length > 0;
      default:
        return true;
    }
  }

  /** Older ORC writers cut a timestamp's bounds to milliseconds, and shift those of early dates. */
  private void allowForOrc() {
    if (TypeKind.of(type) == TypeKind.TIMESTAMP) {
      long slack = TimestampCodec.of(type).unit().convert(1, TimeUnit.MILLISECONDS) - 1;
      lower = lower == null ? null : (Object) LongMath.saturatedSubtract((Long) lower, slack);
      upper = upper == null ? null : (Object) LongMath.saturatedAdd((Long) upper, slack);
    }
    if (lower != null && TypeKind.of(type) == TypeKind.DATE && !orcComparesRightly(type, lower)) {
      forgetBounds();
    }
  }

  /**
   * The bounds of a nanosecond column may count microseconds or milliseconds: those of an imported
   * file, and those of Iceberg's first ORC writers for the type. So bounds that are small enough
   * for that are not believed.
   */
  private void allowForCoarserUnits() {
    if (lower == null
        || upper == null
        || ((Long) lower > -LARGEST_MILLIS * 1000 && (Long) upper < LARGEST_MILLIS * 1000)) {
      forgetBounds();
    }
  }

  /**
   * Widens the bounds to allow for an imported Parquet file. An import copies a file's bounds
   * unchanged, although the file may store times in milliseconds or nanoseconds, or hold unsigned
   * ints. The manifest does not record that, so the bounds must cover every interpretation.
   */
  private void allowForImportedParquet(@Nullable ByteBuffer storedUpper) {
    boolean time = TypeKind.of(type) == TypeKind.TIME;
    if (time || TypeKind.of(type) == TypeKind.TIMESTAMP) {
      if (lower == null || upper == null) {
        forgetBounds();
        return;
      }
      long low = (Long) lower;
      long high = (Long) upper;
      long millis = time ? MICROS_A_DAY / 1000 : LARGEST_MILLIS;
      long micros = time ? MICROS_A_DAY : LARGEST_MICROS;
      if (low > -millis && high < millis) {
        lower = Math.min(low, low * 1000);
        upper = Math.max(high, high * 1000);
      } else if (low < -micros || high > micros) {
        lower = Math.min(low, Math.floorDiv(low, 1000L));
        upper = Math.max(high, Math.floorDiv(high, 1000L));
      }
    } else if (TypeKind.of(type) == TypeKind.LONG
        && storedUpper != null
        && storedUpper.remaining() == Integer.BYTES
        && upper != null
        && (Long) upper < 0) {
      upper = (Long) upper + (1L << Integer.SIZE);
    }
  }

  private void forgetBounds() {
    lower = null;
    upper = null;
  }

  private @Nullable Object decode(@Nullable ByteBuffer bound) {
    Object value = Conversions.fromByteBuffer(type, bound);
    return value instanceof CharSequence ? value.toString() : value;
  }

  private Comparator<Object> order() {
    return Comparators.forType(type.asPrimitiveType());
  }

  public static boolean isFloating(Type type) {
    return TypeKind.of(type) == TypeKind.FLOAT || TypeKind.of(type) == TypeKind.DOUBLE;
  }

  private static <T> @Nullable T find(@Nullable Map<Integer, T> byField, int fieldId) {
    return byField == null ? null : byField.get(fieldId);
  }
}
