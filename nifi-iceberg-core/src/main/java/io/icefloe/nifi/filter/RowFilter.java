package io.icefloe.nifi.filter;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.pruning.PruningPredicates;
import io.icefloe.nifi.filter.pruning.PruningVisitor;
import io.icefloe.nifi.filter.pruning.WholeFileMatch;
import io.icefloe.nifi.filter.syntax.JsonFilterParser;
import io.icefloe.nifi.filter.syntax.Operand;
import io.icefloe.nifi.filter.syntax.ParsedFilter;
import io.icefloe.nifi.filter.syntax.SqlFilterParser;
import java.time.ZoneId;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.types.Types.NestedField;

/**
 * A SQL condition or a JSON filter tree, bound to a schema. Immutable and thread-safe.
 *
 * <p>Only {@link #over} decides whether a row matches. Iceberg's evaluators do not follow SQL on
 * nulls and NaN, so the expressions given to them merely skip what cannot match.
 */
public final class RowFilter {
  public static final RowFilter ALL = new RowFilter(Junction.TRUE);

  public static final int MAX_LENGTH = 4_000_000;

  private final Condition condition;
  private final Set<Integer> fieldIds;

  private RowFilter(Condition condition) {
    this.condition = condition;
    ImmutableSet.Builder<Integer> ids = ImmutableSet.builder();
    condition.forEachLeaf(leaf -> ids.add(leaf.column().id()));
    this.fieldIds = ids.build();
  }

  /**
   * Parses and binds a filter; whatever is wrong with it is a permanent {@link Fault}.
   *
   * @param bindings gives the value of {@code :name} or {@code $name}, or null if there is none
   * @param zone the zone of literals without an offset
   */
  public static RowFilter parse(
      String text, Schema schema, Function<String, String> bindings, ZoneId zone) {
    return new RowFilter(
        parseUnbound(text).bind(new ConditionBuilder(schema, bindings, zone, null)));
  }

  /**
   * Binds the WHERE clause of a statement, whose parameters have their values already.
   *
   * @param unqualified takes the table's name or alias off a column's name
   */
  public static RowFilter ofStatement(
      ParsedFilter where, Schema schema, UnaryOperator<List<String>> unqualified, ZoneId zone) {
    return new RowFilter(where.bind(new ConditionBuilder(schema, name -> null, zone, unqualified)));
  }

  /** Throws a {@link Fault} that gives the position of the first syntax error, if there is one. */
  public static void checkSyntax(String text) {
    parseUnbound(text);
  }

  /** The names that the filter wants values for. Throws a {@link Fault} at a syntax error. */
  public static Set<String> bindingNames(String text) {
    checkSyntax(text);
    return (JsonFilterParser.recognizes(text)
            ? JsonFilterParser.operands(text)
            : SqlFilterParser.operands(text))
        .stream()
            .filter(operand -> operand.is(Operand.Kind.BINDING))
            .map(Operand::text)
            .collect(ImmutableSet.toImmutableSet());
  }

  /** Throws a {@link Fault} at a syntax error, or at a name that has no value. */
  public static void checkBindings(String text, Function<String, String> bindings) {
    bindingNames(text).forEach(name -> ConditionBuilder.valueOf(name, bindings));
  }

  private static ParsedFilter parseUnbound(String text) {
    if (StringUtils.isBlank(text)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING, "the filter is blank. Give a condition, or remove the property.");
    }
    if (text.length() > MAX_LENGTH) {
      throw Fault.permanent(
          ErrorCode.TOO_LARGE,
          "the filter is longer than "
              + MAX_LENGTH
              + " characters. Shorten it, such as by using ranges in place of long lists.");
    }
    return JsonFilterParser.recognizes(text)
        ? JsonFilterParser.parse(text)
        : SqlFilterParser.parse(text);
  }

  /**
   * An Iceberg expression that keeps every file and row group that may hold a match, and maybe
   * more.
   */
  public Expression pruning() {
    return translate(new PruningVisitor());
  }

  /**
   * An Iceberg expression that keeps every file and row group in which a top-level column may hold
   * one of the given values.
   *
   * @param values sorted, and in the stored form that {@link ColumnCondition#test} describes
   * @param onlyEnds whether to keep the whole range from the first value to the last
   */
  public static Expression pruning(
      NestedField column, NavigableSet<Object> values, boolean onlyEnds) {
    PruningPredicates predicates =
        new PruningPredicates(
            BoundColumn.find(new Schema(column), ImmutableList.of(column.name())));
    return onlyEnds ? predicates.between(values.first(), values.last()) : predicates.in(values);
  }

  /** The fields that the filter reads, for {@code TypeUtil.select}. */
  public Set<Integer> fieldIds() {
    return fieldIds;
  }

  /**
   * Compiles a predicate that accepts the rows for which the filter is TRUE under SQL's rules. The
   * schema must contain {@link #fieldIds()}.
   */
  public Predicate<Record> over(Schema rowSchema) {
    return translate(new RowPredicates(rowSchema));
  }

  /** Whether the file's partition and statistics prove that all its rows match. */
  public boolean matchesEveryRow(DataFile file, PartitionSpec spec) {
    return translate(new WholeFileMatch(file, spec));
  }

  /** Translates the filter bottom-up, starting from its column conditions. */
  public <T> T translate(ConditionVisitor<T> visitor) {
    return condition.translate(visitor);
  }

  /** The filter as it was understood: the table's names, and values in the columns' types. */
  public String describe() {
    return condition.toString();
  }

  @Override
  public String toString() {
    return describe();
  }
}
