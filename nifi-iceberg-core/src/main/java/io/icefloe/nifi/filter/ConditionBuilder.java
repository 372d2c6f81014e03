package io.icefloe.nifi.filter;

import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.Operand;
import io.icefloe.nifi.filter.syntax.Operand.Kind;
import io.icefloe.nifi.filter.syntax.ParsedFilter;
import io.icefloe.nifi.filter.syntax.Slips;
import io.icefloe.nifi.table.Columns;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type.TypeID;

/**
 * Binds parsed predicates to a schema: resolves their columns, substitutes parameters, and converts
 * literals to the columns' types.
 */
public final class ConditionBuilder {
  private final Schema schema;
  private final Function<String, String> bindings;
  private final ZoneId zone;
  private final boolean inStatement;
  private final UnaryOperator<List<String>> unqualified;

  /** Only a statement has {@code unqualified}, which takes its table off a column's name. */
  ConditionBuilder(
      Schema schema,
      Function<String, String> bindings,
      ZoneId zone,
      @Nullable UnaryOperator<List<String>> unqualified) {
    this.inStatement = unqualified != null;
    this.unqualified = unqualified == null ? UnaryOperator.identity() : unqualified;
    this.schema = schema;
    this.bindings = bindings;
    this.zone = zone;
  }

  public Condition compare(Operand left, Operator operator, Operand right) {
    if (!left.is(Kind.COLUMN)) {
      return right.is(Kind.COLUMN)
          ? compare(right, operator.mirrored(), left)
          : compareValues(value(left), operator, value(right));
    }
    if (operator == Operator.EQ || operator == Operator.NE) {
      return in(left, ImmutableList.of(right), operator == Operator.NE);
    }
    BoundColumn column = column(left);
    Operand value = value(right);
    if (value.is(Kind.NULL)) {
      return Junction.FALSE;
    }
    if (value.is(Kind.NUMBER) && column.type().typeId() == TypeID.STRING) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the filter orders the string column %s by the number %s, but as text '10' is below"
                  + " '9'. Put the value in quotes to compare as text.",
              column, value));
    }
    return position(column, value).range(column, operator);
  }

  /**
   * Evaluates a comparison that has no column, as in {@code 1 = 1} or {@code :region = 'all' OR
   * region = :region}.
   */
  private static Condition compareValues(Operand left, Operator operator, Operand right) {
    if (left.is(Kind.NULL) || right.is(Kind.NULL)) {
      return Junction.FALSE;
    }
    int sign;
    if (left.is(Kind.BOOLEAN) || right.is(Kind.BOOLEAN)) {
      sign = Boolean.compare(Literals.bool(left), Literals.bool(right));
    } else if (left.is(Kind.NUMBER) || right.is(Kind.NUMBER)) {
      sign = Literals.number(left).compareTo(Literals.number(right));
    } else {
      sign = Comparators.charSequences().compare(left.text(), right.text());
    }
    return Junction.constant(operator.holds(sign));
  }

  public Condition in(Operand subject, List<Operand> list, boolean negated) {
    if (!subject.is(Kind.COLUMN)) {
      List<ParsedFilter> equalities = new ArrayList<>();
      list.forEach(item -> equalities.add(ParsedFilter.compare(subject, Operator.EQ, item)));
      return ParsedFilter.or(equalities).bind(this, negated);
    }
    BoundColumn column = column(subject);
    List<Object> values = new ArrayList<>();
    boolean hasNull = false;
    for (Operand item : list) {
      Operand value = value(item);
      if (value.is(Kind.NULL)) {
        hasNull = true;
      } else if (inStatement && value.is(Kind.NUMBER) && column.type().typeId() == TypeID.STRING) {
        throw Fault.permanent(
            ErrorCode.BAD_STATEMENT,
            String.format(
                "the string column %s is compared with the number %s. Spark would compare them"
                    + " as numbers and this processor as text, so the two could match different rows."
                    + " Put the value in single quotes.",
                column, value));
      } else {
        position(column, value).exact().ifPresent(values::add);
      }
    }
    if (negated && hasNull) {
      return Junction.FALSE;
    }
    if (values.isEmpty()) {
      return negated ? NullCondition.notNull(column) : Junction.FALSE;
    }
    return new InCondition(column, values, negated);
  }

  /** An operand that stands alone as a condition. */
  public Condition isTrue(Operand subject, boolean negated) {
    if (subject.is(Kind.COLUMN) && column(subject).type().typeId() != TypeID.BOOLEAN) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the filter has "
              + subject
              + " alone, but it is not a boolean. Compare it with a value.");
    }
    return compare(subject, Operator.EQ, negated ? Operand.FALSE : Operand.TRUE);
  }

  public Condition isNull(Operand subject, boolean negated) {
    if (!subject.is(Kind.COLUMN)) {
      return Junction.constant(value(subject).is(Kind.NULL) != negated);
    }
    return negated ? NullCondition.notNull(column(subject)) : NullCondition.isNull(column(subject));
  }

  /** Returns null for the pattern NULL. */
  @Nullable
  public LikePattern pattern(Operand pattern, @Nullable Operand escape, boolean ignoreCase) {
    if (pattern.is(Kind.NULL) || (escape != null && escape.is(Kind.NULL))) {
      return null;
    }
    return new LikePattern(
        value(pattern).text(), escape == null ? null : value(escape).text(), ignoreCase);
  }

  public Condition like(Operand subject, @Nullable LikePattern pattern, boolean negated) {
    if (!subject.is(Kind.COLUMN)) {
      return Junction.constant(
          pattern != null
              && !subject.is(Kind.NULL)
              && pattern.matches(value(subject).text()) != negated);
    }
    BoundColumn column = column(subject);
    if (column.type().typeId() != TypeID.STRING) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the filter uses LIKE on %s, which is a %s and not a string. Use a range instead.",
              column, column.type()));
    }
    return pattern == null ? Junction.FALSE : new LikeCondition(column, pattern, negated);
  }

  /** Spark casts text to the column's type, which drops a time of day or a fraction. */
  private LiteralPosition position(BoundColumn column, Operand value) {
    LiteralPosition position = Literals.position(column, value, zone);
    TypeID type = column.type().typeId();
    if (inStatement
        && value.is(Kind.TEXT)
        && position.isBetweenValues()
        && (type == TypeID.DATE || type == TypeID.INTEGER || type == TypeID.LONG)) {
      throw Fault.permanent(
          ErrorCode.BAD_STATEMENT,
          String.format(
              "the %s column %s is compared with %s. Spark would cut that value short and"
                  + " this processor would not, so the two could match different rows. Give %s.",
              column.type(),
              column,
              value,
              type == TypeID.DATE ? "a date alone" : "a whole number"));
    }
    return position;
  }

  private BoundColumn column(Operand name) {
    if (Slips.isClock(name) && Columns.find(schema.asStruct(), name.text()) == null) {
      throw Slips.clock(name);
    }
    return BoundColumn.find(schema, unqualified.apply(name.path()));
  }

  private Operand value(Operand operand) {
    if (Slips.isClock(operand)) {
      throw Slips.clock(operand);
    }
    if (operand.is(Kind.COLUMN)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the filter has the name \"%s\" where it needs a value. Put text in single quotes;"
                  + " a column cannot be compared with another column.",
              operand));
    }
    if (!operand.is(Kind.BINDING)) {
      return operand;
    }
    return Operand.of(Kind.TEXT, valueOf(operand.text(), bindings));
  }

  static String valueOf(String name, Function<String, String> bindings) {
    String bound = bindings.apply(name);
    if (StringUtils.isBlank(bound)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the filter's parameter :%1$s is %2$s. Give a value to the dynamic property or"
                  + " attribute \"%1$s\". To try a value in Verify, add that attribute with the + button.",
              name, bound == null ? "not set" : "blank"));
    }
    return bound;
  }
}
