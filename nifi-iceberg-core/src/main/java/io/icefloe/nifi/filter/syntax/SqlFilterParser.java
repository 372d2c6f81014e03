package io.icefloe.nifi.filter.syntax;

import io.icefloe.nifi.filter.syntax.SqlTokens.Item;
import java.util.ArrayList;
import java.util.List;

/**
 * Parses a SQL condition. The work is shared with JSqlParser: {@link SqlTokens} uses its lexer,
 * this class parses AND, OR, NOT and their brackets, and {@link SqlPredicateParser} gives
 * JSqlParser one predicate at a time.
 *
 * <p>JSqlParser is not given the whole condition because it copes badly with nested brackets. It
 * recurses with no depth limit. In its default mode its time is exponential in the depth, and even
 * with complex parsing off it is slow to find a syntax error inside brackets. {@code
 * RowFilterTest.nestsToTheStatedDepthAndNoFurther} requires 100 levels to parse, and deeper nesting
 * to be refused with a clear message.
 */
public final class SqlFilterParser {
  private final SyntaxErrors errors;
  private final List<Item> items;
  private int next;

  /** The last item marks the end. */
  SqlFilterParser(List<Item> items, SyntaxErrors errors) {
    this.errors = errors;
    this.items = items;
  }

  public static ParsedFilter parse(String text) {
    SqlTokens tokens = new SqlTokens(text);
    return new SqlFilterParser(tokens.items(), tokens).whole();
  }

  public static List<Operand> operands(String text) {
    List<Operand> operands = new ArrayList<>();
    for (Item item : new SqlTokens(text).items()) {
      if (item.operand != null) {
        operands.add(item.operand);
      }
    }
    return operands;
  }

  ParsedFilter whole() {
    // Skip a leading WHERE, since users often paste a query's whole clause. A column that is named
    // "where" is followed by an operator, and is not skipped.
    Operand first = peek().operand;
    if (first != null
        && first.is(Operand.Kind.COLUMN)
        && first.text().equalsIgnoreCase("where")
        && (items.get(1).operand != null || items.get(1).is("(") || items.get(1).is("NOT"))) {
      next++;
    }
    ParsedFilter filter = or(0);
    accept(";");
    if (!peek().isEnd()) {
      throw errors.error(peek().offset, "expected AND, OR or the end");
    }
    return filter;
  }

  private ParsedFilter or(int depth) {
    List<ParsedFilter> parts = new ArrayList<>();
    do {
      parts.add(and(depth));
    } while (accept("OR"));
    return ParsedFilter.or(parts);
  }

  private ParsedFilter and(int depth) {
    List<ParsedFilter> parts = new ArrayList<>();
    do {
      boolean not = false;
      while (accept("NOT")) {
        not = !not;
      }
      parts.add((accept("(") ? group(depth + 1) : predicate()).negatedIf(not));
    } while (accept("AND"));
    return ParsedFilter.and(parts);
  }

  private ParsedFilter group(int depth) {
    if (depth > ParsedFilter.MAX_DEPTH) {
      throw ParsedFilter.tooDeep();
    }
    ParsedFilter inner = or(depth);
    if (!accept(")")) {
      throw errors.error(peek().offset, "expected a closing bracket");
    }
    return inner;
  }

  private ParsedFilter predicate() {
    int start = next;
    boolean inList = false;
    boolean inBetween = false;
    for (Item item = peek(); !item.isEnd() && !item.is(";") && !item.is("OR"); item = peek()) {
      if ((item.is("AND") && !inBetween) || (item.is(")") && !inList)) {
        break;
      }
      inList = item.is("(") || (inList && !item.is(")"));
      inBetween = item.is("BETWEEN") || (inBetween && !item.is("AND"));
      next++;
    }
    return new SqlPredicateParser(errors, items.subList(start, next), peek().offset).parse();
  }

  private Item peek() {
    return items.get(next);
  }

  private boolean accept(String keyword) {
    boolean found = peek().is(keyword);
    next += found ? 1 : 0;
    return found;
  }
}
