package io.icefloe.nifi.convert.in.value;

import com.google.common.cache.Cache;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.convert.RowKey;
import io.icefloe.nifi.convert.in.RawRecord;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.convert.in.RawValues;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Function;
import javax.annotation.Nullable;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Converts records into rows of one struct type, matching fields to columns by name. It compiles
 * and caches a {@link ConversionPlan} for each {@link RawSchema} that it meets. Thread-safe.
 */
public final class StructConverter implements Converter {
  private static final int KEPT_PLANS = 64;

  private final Function<RawSchema, ConversionPlan> compiler;
  private final Cache<RawSchema, ConversionPlan> plans =
      CacheBuilder.newBuilder().maximumSize(KEPT_PLANS).concurrencyLevel(1).build();

  // Successive records usually share one RawSchema object, so the last plan is remembered. The
  // field need not be volatile, since a stale value only costs a cache look-up.
  private @Nullable Match last;

  private StructConverter(Function<RawSchema, ConversionPlan> compiler) {
    this.compiler = compiler;
  }

  /**
   * Converts whole rows.
   *
   * @param consumed fields that say what to do with a row, and need no column
   */
  public static StructConverter rows(
      StructType table, @Nullable RowKey key, Set<String> consumed, ConversionRules rules) {
    Set<NestedField> mandatory = key == null ? ImmutableSet.of() : keyAndSequence(key);
    return new StructConverter(
        rawSchema -> new FieldMatcher(table, "", rawSchema, rules).row(mandatory, consumed));
  }

  /** Converts only the key, which is all that a delete needs, and the sequence if it is there. */
  public static StructConverter keys(StructType table, RowKey key, ConversionRules rules) {
    return new StructConverter(
        rawSchema ->
            new FieldMatcher(table, "", rawSchema, rules).only(keyAndSequence(key), key.columns()));
  }

  static StructConverter nested(StructType struct, String path, ConversionRules rules) {
    return new StructConverter(
        rawSchema -> new FieldMatcher(struct, path + ".", rawSchema, rules).nested());
  }

  @Override
  public Record convert(Object value) {
    RawRecord fields = RawRecord.of(value);
    if (fields == null) {
      throw RawValues.reject(value, "is not a struct (a nested record)");
    }
    return plan(fields.rawSchema()).apply(fields);
  }

  @SuppressWarnings("ReferenceEquality")
  private ConversionPlan plan(RawSchema rawSchema) {
    Match match = last;
    if (match == null || match.rawSchema != rawSchema) {
      match = new Match(rawSchema, plans.asMap().computeIfAbsent(rawSchema, compiler));
      last = match;
    }
    return match.plan;
  }

  private static Set<NestedField> keyAndSequence(RowKey key) {
    Set<NestedField> columns = new HashSet<>(key.columns());
    if (key.sequence() != null) {
      columns.add(key.sequence());
    }
    return columns;
  }

  private static final class Match {
    final RawSchema rawSchema;
    final ConversionPlan plan;

    Match(RawSchema rawSchema, ConversionPlan plan) {
      this.rawSchema = rawSchema;
      this.plan = plan;
    }
  }
}
