package io.icefloe.nifi.filter.syntax;

import com.google.common.collect.ImmutableSet;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.Operator;
import io.icefloe.nifi.filter.syntax.SqlTokens.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import net.sf.jsqlparser.expression.Expression;
import net.sf.jsqlparser.expression.Parenthesis;
import net.sf.jsqlparser.expression.operators.relational.Between;
import net.sf.jsqlparser.expression.operators.relational.ComparisonOperator;
import net.sf.jsqlparser.expression.operators.relational.ExpressionList;
import net.sf.jsqlparser.expression.operators.relational.InExpression;
import net.sf.jsqlparser.expression.operators.relational.IsBooleanExpression;
import net.sf.jsqlparser.expression.operators.relational.IsDistinctExpression;
import net.sf.jsqlparser.expression.operators.relational.IsNullExpression;
import net.sf.jsqlparser.expression.operators.relational.LikeExpression;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserConstants;
import net.sf.jsqlparser.parser.ParseException;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.Token;

/**
 * Parses one predicate with JSqlParser, on the calling thread. JSqlParser does not see the user's
 * text. Each operand is replaced by a placeholder, so that its reserved words and quoting rules do
 * not apply. Each item is put on its own line, so that the line number of an error identifies the
 * item.
 */
final class SqlPredicateParser {
  private static final ImmutableSet<String> WORDS =
      ImmutableSet.of(
          "NOT",
          "IN",
          "BETWEEN",
          "AND",
          "IS",
          "NULL",
          "TRUE",
          "FALSE",
          "DISTINCT",
          "FROM",
          "LIKE",
          "ILIKE",
          "ESCAPE",
          "(",
          ")");

  /**
   * The most keywords and symbols in one predicate. It is enough for every valid predicate, and
   * keeps deeply nested input away from JSqlParser.
   */
  private static final int MAX_WORDS = 6;

  private static final String FORMS =
      "expected a column with a comparison, IN, BETWEEN, LIKE or IS NULL";

  private final SyntaxErrors errors;
  private final List<Item> items;
  private final int end;

  SqlPredicateParser(SyntaxErrors errors, List<Item> items, int end) {
    this.errors = errors;
    this.items = items;
    this.end = end;
  }

  ParsedFilter parse() {
    if (items.isEmpty()) {
      throw error(0, "expected a condition");
    }
    CCJSqlParser parser =
        new CCJSqlParser(new StringProvider(outline())).withAllowComplexParsing(false);
    Item last = items.get(items.size() - 1);
    if (last.operand == null
        && !ImmutableSet.of(")", "NULL", "TRUE", "FALSE").contains(last.word)) {
      throw error(items.size(), "the condition is incomplete");
    }
    try {
      Expression parsed = parser.Expression();
      Token rest = parser.getNextToken();
      if (rest.kind != CCJSqlParserConstants.EOF) {
        throw errorAt(rest);
      }
      return translate(parsed);
    } catch (ParseException e) {
      throw e.currentToken == null ? error(0, FORMS) : errorAt(e.currentToken.next);
    }
  }

  private String outline() {
    StringBuilder outline = new StringBuilder();
    int words = 0;
    boolean inList = false;
    for (int i = 0; i < items.size(); i++) {
      Item item = items.get(i);
      Operator comparison = Operator.of(item.word);
      inList |= item.is("IN");
      if (item.operand != null) {
        outline.append('v').append(i);
      } else if (item.is("(") && i > 0 && items.get(i - 1).operand != null) {
        throw error(i - 1, "a condition cannot call functions. Compare the column with a value");
      } else if (item.is(",") && inList) {
        outline.append(',');
      } else if (comparison == null && !WORDS.contains(item.word)) {
        throw error(i, FORMS);
      } else if (++words > MAX_WORDS) {
        throw error(i, "expected AND or OR between conditions");
      } else {
        outline.append(comparison == null ? item.word : comparison.toString());
      }
      outline.append('\n');
    }
    return outline.toString();
  }

  private ParsedFilter translate(Expression parsed) {
    if (parsed instanceof ComparisonOperator) {
      ComparisonOperator comparison = (ComparisonOperator) parsed;
      Operand left = operand(comparison.getLeftExpression());
      Operand right = operand(comparison.getRightExpression());
      if (left.is(Operand.Kind.NULL) || right.is(Operand.Kind.NULL)) {
        throw error(0, "a comparison with NULL is never true. Use IS NULL or IS NOT NULL");
      }
      return ParsedFilter.compare(
          left, Objects.requireNonNull(Operator.of(comparison.getStringExpression())), right);
    } else if (parsed instanceof InExpression) {
      InExpression in = (InExpression) parsed;
      return ParsedFilter.in(operand(in.getLeftExpression()), list(in.getRightExpression()))
          .negatedIf(in.isNot());
    } else if (parsed instanceof Between) {
      Between between = (Between) parsed;
      return ParsedFilter.between(
              operand(between.getLeftExpression()),
              operand(between.getBetweenExpressionStart()),
              operand(between.getBetweenExpressionEnd()))
          .negatedIf(between.isNot());
    } else if (parsed instanceof LikeExpression) {
      return like((LikeExpression) parsed);
    } else if (parsed instanceof IsNullExpression) {
      IsNullExpression is = (IsNullExpression) parsed;
      return ParsedFilter.isNull(operand(is.getLeftExpression())).negatedIf(is.isNot());
    } else if (parsed instanceof IsBooleanExpression) {
      IsBooleanExpression is = (IsBooleanExpression) parsed;
      return ParsedFilter.same(
              operand(is.getLeftExpression()), is.isTrue() ? Operand.TRUE : Operand.FALSE)
          .negatedIf(is.isNot());
    } else if (parsed instanceof IsDistinctExpression) {
      IsDistinctExpression is = (IsDistinctExpression) parsed;
      return ParsedFilter.same(operand(is.getLeftExpression()), operand(is.getRightExpression()))
          .negatedIf(!is.isNot());
    }
    Operand alone = operand(parsed);
    return (builder, negated) -> builder.isTrue(alone, negated);
  }

  private ParsedFilter like(LikeExpression like) {
    Operand subject = operand(like.getLeftExpression());
    Operand pattern = operand(like.getRightExpression());
    Operand escape = like.getEscape() == null ? null : operand(like.getEscape());
    boolean ignoreCase = like.getLikeKeyWord() == LikeExpression.KeyWord.ILIKE;
    return ParsedFilter.like(subject, pattern, escape, ignoreCase).negatedIf(like.isNot());
  }

  private List<Operand> list(Expression parsed) {
    List<Operand> values = new ArrayList<>();
    if (parsed instanceof ExpressionList) {
      ((ExpressionList<?>) parsed).forEach(item -> values.add(operand(item)));
    } else if (parsed instanceof Parenthesis) {
      values.add(operand(parsed));
    }
    if (values.isEmpty()) {
      throw error(items.size() - 1, "IN needs one or more values in brackets");
    }
    return values;
  }

  private Operand operand(Expression parsed) {
    if (parsed instanceof Parenthesis) {
      return operand(((Parenthesis) parsed).getExpression());
    }
    String placeholder = parsed.toString();
    if (!(parsed instanceof net.sf.jsqlparser.schema.Column) || !placeholder.startsWith("v")) {
      throw error(0, FORMS);
    }
    return Objects.requireNonNull(items.get(Integer.parseInt(placeholder.substring(1))).operand);
  }

  private Fault errorAt(Token token) {
    if (token.kind == CCJSqlParserConstants.EOF) {
      return error(items.size(), "the condition is incomplete");
    }
    int index = token.beginLine - 1;
    Operand operand = items.get(index).operand;
    if (operand != null && operand.is(Operand.Kind.NUMBER) && operand.text().matches("[-+].*")) {
      return error(index, "a filter cannot do arithmetic. Put a date in single quotes");
    }
    return error(index, operand == null ? FORMS : "expected an operator, AND or OR before this");
  }

  private Fault error(int index, String problem) {
    return errors.error(index < items.size() ? items.get(index).offset : end, problem);
  }
}
