package io.icefloe.nifi.jobs.script;

import com.fasterxml.jackson.core.JsonToken;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import javax.annotation.Nullable;

/** A node of a reader's filter: a test of one field, or a junction of other nodes. */
public final class Condition {
  /** What a node does. */
  public enum Operator {
    AND("AND"),
    OR("OR"),
    EQUAL("="),
    LESS("<"),
    AT_MOST("<="),
    MORE(">"),
    AT_LEAST(">="),
    IN("IN"),
    BETWEEN("BETWEEN"),
    LIKE("LIKE"),
    ILIKE("ILIKE"),
    NULL("IS NULL");

    private final String sql;

    Operator(String sql) {
      this.sql = sql;
    }

    public String sql() {
      return sql;
    }

    public boolean isJunction() {
      return this == AND || this == OR;
    }
  }

  /** A threshold. Numbers and booleans keep their spelling. */
  public static final class Value {
    private final Template text;
    private final JsonToken token;

    private Value(Node node) {
      token = node.token();
      text = Template.read(node, node.verbatim());
      if (token == JsonToken.VALUE_NULL || token.isStructStart()) {
        node.problem(
            "must be a number, text, true or false. For null, use the operator \"is null\".");
      } else if (!text.isConstant() && !node.verbatim().equals(node.text())) {
        node.problem("has a variable and spaces at its ends, which the filter would trim.");
      }
    }

    public Template text() {
      return text;
    }

    public boolean isNumber() {
      return token.isNumeric();
    }

    public boolean isBoolean() {
      return token.isBoolean();
    }
  }

  private final Operator operator;
  private final boolean negated;
  private final String field;
  private final List<Value> values = new ArrayList<>();
  private final List<Condition> parts = new ArrayList<>();

  private Condition(Operator operator, boolean negated, String field) {
    this.operator = operator;
    this.negated = negated;
    this.field = field;
  }

  /** Null for a filter without conditions. */
  static @Nullable Condition readFilter(Node filter) {
    if (filter.isEmpty()) {
      return null;
    } else if (filter.token() != JsonToken.START_OBJECT) {
      filter.problem(
          "must be a tree with logicalType and sub, or with field, operator and threshold.");
      return null;
    } else if (filter.has("sub") && filter.get("sub").isEmpty()) {
      filter.get("logicalType");
      filter.note("has no conditions, so every row is copied.");
      return null;
    }
    return read(filter);
  }

  private static Condition read(Node node) {
    return node.required().has("logicalType") || node.has("sub") ? junction(node) : test(node);
  }

  private static Condition junction(Node node) {
    Node type = node.get("logicalType").required();
    List<Node> sub = node.get("sub").required().items();
    String logic = type.word();
    boolean not = logic.equals("not") && sub.size() == 1;
    if (!not && !logic.equals("and") && !logic.equals("or")) {
      type.problem("must be \"and\", \"or\", or \"not\" with one condition.");
    }
    Condition junction = new Condition(logic.equals("or") ? Operator.OR : Operator.AND, not, "");
    sub.forEach(part -> junction.parts.add(read(part)));
    return junction;
  }

  private static Condition test(Node node) {
    Node field = node.get("field").required();
    Node spelling = node.get("operator").required();
    String word = spelling.word().replace("==", "=").replaceFirst("^(!=|<>)$", "not=");
    boolean not = word.startsWith("not") || word.startsWith("isnot");
    Operator operator = operator(spelling, not ? word.replaceFirst("not", "") : word);
    Condition test = new Condition(operator, not, Columns.name(field, field.text()));
    Node threshold = node.get("threshold");
    if (operator == Operator.NULL) {
      if (!threshold.isEmpty()) {
        threshold.problem("does not go with a test for null. Remove it.");
      }
    } else if (operator == Operator.IN || operator == Operator.BETWEEN) {
      boolean range = operator == Operator.BETWEEN;
      int size = threshold.token() == JsonToken.START_ARRAY ? threshold.items().size() : 0;
      if (range ? size != 2 : size == 0) {
        threshold.problem("must be a list of " + (range ? "two " : "") + "values, such as [1, 2].");
      }
      threshold.items().forEach(item -> test.values.add(new Value(item)));
    } else {
      test.values.add(new Value(threshold));
      boolean pattern = operator == Operator.LIKE || operator == Operator.ILIKE;
      if (pattern && (threshold.text().contains("\\%") || threshold.text().contains("\\_"))) {
        threshold.note(
            "has a backslash before a wildcard. Add ESCAPE to the flow's Filter to say what it means.");
      }
    }
    return test;
  }

  private static Operator operator(Node spelling, String word) {
    for (Operator operator : Operator.values()) {
      String sql = operator.sql.replace(" ", "").toLowerCase(Locale.ROOT);
      if (!operator.isJunction() && (sql.equals(word) || sql.equals("is" + word))) {
        return operator;
      }
    }
    spelling.problem(
        "is an unknown operator. Use =, !=, <, <=, >, >=, in, between, like, ilike, is null, or one"
            + " of those words with not.");
    return Operator.EQUAL;
  }

  public Operator operator() {
    return operator;
  }

  public boolean isNegated() {
    return negated;
  }

  /** Empty for a junction. Dots reach into structs. */
  public String field() {
    return field;
  }

  public List<Value> values() {
    return Collections.unmodifiableList(values);
  }

  public List<Condition> parts() {
    return Collections.unmodifiableList(parts);
  }
}
