package io.icefloe.nifi.jobs;

import static java.util.stream.Collectors.joining;

import io.icefloe.nifi.jobs.script.Columns;
import io.icefloe.nifi.jobs.script.Condition;
import io.icefloe.nifi.jobs.script.Condition.Operator;
import io.icefloe.nifi.jobs.script.Condition.Value;
import io.icefloe.nifi.jobs.script.Template;
import java.util.Arrays;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Writes ScanIceberg's Columns and Filter. Every name and text is quoted, so none is syntax. */
final class Sql {
  private Sql() {}

  static String columns(Columns columns) {
    return IntStream.range(0, columns.source().size())
        .mapToObj(i -> column(columns.source().get(i), columns.target().get(i)))
        .collect(joining(", "));
  }

  /** A threshold with a variable goes to {@code bind}, which returns the name to refer to it by. */
  static String filter(Condition condition, Function<Template, String> bind) {
    String plain = plain(condition, bind);
    return condition.isNegated() ? "NOT (" + plain + ")" : plain;
  }

  private static String plain(Condition condition, Function<Template, String> bind) {
    Operator operator = condition.operator();
    if (operator.isJunction()) {
      return condition.parts().stream()
          .map(part -> needsBrackets(part) ? "(" + filter(part, bind) + ")" : filter(part, bind))
          .collect(joining(" " + operator.sql() + " "));
    }
    String values =
        condition.values().stream()
            .map(value -> value(value, bind))
            .collect(joining(operator == Operator.IN ? ", " : " AND "));
    String operand = operator == Operator.IN ? "(" + values + ")" : values;
    return (path(condition.field()) + " " + operator.sql() + " " + operand).trim();
  }

  private static boolean needsBrackets(Condition part) {
    return part.operator().isJunction() && !part.isNegated();
  }

  private static String value(Value value, Function<Template, String> bind) {
    if (!value.text().isConstant()) {
      return ":" + bind.apply(value.text());
    }
    String text = value.text().toString();
    return value.isNumber() || value.isBoolean() ? text : quote("'", text);
  }

  private static String column(String source, String target) {
    return source.equals(target) ? path(source) : path(source) + " AS " + quote("\"", target);
  }

  private static String path(String name) {
    return Arrays.stream(name.split("\\.", -1))
        .map(part -> quote("\"", part))
        .collect(joining("."));
  }

  private static String quote(String mark, String text) {
    return mark + text.replace(mark, mark + mark) + mark;
  }
}
