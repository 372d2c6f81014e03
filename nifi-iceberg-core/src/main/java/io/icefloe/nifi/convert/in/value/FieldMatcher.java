package io.icefloe.nifi.convert.in.value;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.primitives.Ints;
import io.icefloe.nifi.convert.in.RawSchema;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.Columns;
import io.icefloe.nifi.table.types.ColumnDefaults;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * Matches the fields of one {@link RawSchema} to the columns of one struct, and builds the {@link
 * ConversionPlan}.
 */
final class FieldMatcher {
  private static final String CHANGE_TYPE = "_change_type";

  private final StructType struct;
  private final String prefix;
  private final RawSchema rawSchema;
  private final ConversionRules rules;
  private final List<ConversionPlan.Step> steps = new ArrayList<>();
  private final ListMultimap<NestedField, Integer> filled = ArrayListMultimap.create();

  FieldMatcher(StructType struct, String prefix, RawSchema rawSchema, ConversionRules rules) {
    this.struct = struct;
    this.prefix = prefix;
    this.rawSchema = rawSchema;
    this.rules = rules;
  }

  /** The plan for a whole row, in which the {@code mandatory} columns must not be null. */
  ConversionPlan row(Set<NestedField> mandatory, Set<String> consumed) {
    List<Integer> unmatched = match(column -> true);
    consumed.forEach(name -> unmatched.remove(Integer.valueOf(rawSchema.indexOf(name))));
    if (!mandatory.isEmpty() && unmatched.contains(rawSchema.indexOf(CHANGE_TYPE))) {
      throw Fault.permanent(
          ErrorCode.BAD_RECORDS,
          "the records are changes, with a _change_type field, and their deletes would be"
              + " written as rows. Set Change Format to Field.");
    }
    if (filled.isEmpty()) {
      throw rawSchema.noneIsAColumn(struct);
    }
    return whole(unmatched, mandatory);
  }

  ConversionPlan nested() {
    return whole(match(column -> true), ImmutableSet.of());
  }

  ConversionPlan only(Set<NestedField> columns, List<NestedField> mandatory) {
    match(columns::contains);
    return new ConversionPlan(
        struct, steps, positions(mandatory::contains), ImmutableMap.of(), false, record -> {});
  }

  private ConversionPlan whole(List<Integer> unmatched, Set<NestedField> mandatory) {
    List<Integer> named =
        unmatched.stream()
            .filter(i -> !RawSchema.clean(rawSchema.names().get(i)).isEmpty())
            .collect(toList());
    if (rules.unmatchedField == ConversionRules.UnmatchedField.FAIL && !named.isEmpty()) {
      throw noColumn(named, "set Unmatched Field Behavior to Ignore or Evolve");
    }
    if (rules.unmatchedField != ConversionRules.UnmatchedField.IGNORE) {
      // A field without a column fails only when it has a value, since dropping a null loses
      // nothing. Such fields are normal: schema evolution adds no column until it sees a value, and
      // a trailing CSV separator makes a nameless field.
      for (int field : unmatched) {
        Converter refuse =
            value -> {
              throw noColumn(ImmutableList.of(field), "add the column yourself");
            };
        steps.add(new ConversionPlan.Step(field, 0, refuse, false));
      }
    }
    int[] notNull = positions(column -> column.isRequired() || mandatory.contains(column));
    // A key or sequence column gets no default, which would make one row of all records that lack
    // it.
    Map<Integer, int[]> defaulted = new HashMap<>();
    for (int column :
        positions(
            c -> (rules.partial || ColumnDefaults.FOR_WRITES.has(c)) && !mandatory.contains(c))) {
      defaulted.put(column, Ints.toArray(filled.get(struct.fields().get(column))));
    }
    return new ConversionPlan(
        struct,
        steps,
        notNull,
        defaulted,
        rules.partial,
        new AbsentColumns(struct, prefix, filled, rules));
  }

  /** Adds a step for each field of a wanted column, and returns the fields that have no column. */
  private List<Integer> match(Predicate<NestedField> wanted) {
    Map<Integer, Integer> positionById = new HashMap<>();
    struct.fields().forEach(column -> positionById.put(column.fieldId(), positionById.size()));
    List<Integer> unmatched = new ArrayList<>();
    for (int field = 0; field < rawSchema.names().size(); field++) {
      String name = rawSchema.names().get(field);
      NestedField column = rawSchema.columnOf(struct, name);
      if (column == null) {
        unmatched.add(field);
      } else if (wanted.test(column)) {
        TimeConverters times =
            isTime(column.type()) ? rules.times.orPattern(rawSchema.pattern(name)) : rules.times;
        Converter converter = Converters.of(column.type(), prefix + column.name(), rules, times);
        int position = requireNonNull(positionById.get(column.fieldId()));
        steps.add(new ConversionPlan.Step(field, position, converter, filled.containsKey(column)));
        filled.put(column, field);
      }
    }
    return unmatched;
  }

  private Fault noColumn(List<Integer> fields, String remedy) {
    List<String> names =
        Lists.transform(fields, i -> '"' + prefix + rawSchema.names().get(i) + '"');
    return Fault.permanent(
        ErrorCode.BAD_RECORDS,
        String.format(
            "there is no column for %s. Correct the records, or %s; the columns are %s.",
            listed("field", names), remedy, Columns.names(struct.fields())));
  }

  private int[] positions(Predicate<NestedField> test) {
    List<NestedField> columns = struct.fields();
    return IntStream.range(0, columns.size()).filter(i -> test.test(columns.get(i))).toArray();
  }

  private static boolean isTime(Type type) {
    TypeKind id = TypeKind.of(type);
    return id == TypeKind.DATE || id == TypeKind.TIME || id == TypeKind.TIMESTAMP;
  }

  static String listed(String noun, List<String> names) {
    return String.format(
        "the %s%s %s",
        noun, names.size() > 1 ? "s" : "", StringUtils.abbreviate(String.join(", ", names), 500));
  }
}
