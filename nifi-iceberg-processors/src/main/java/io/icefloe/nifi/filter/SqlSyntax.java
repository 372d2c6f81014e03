package io.icefloe.nifi.filter;

import io.icefloe.nifi.filter.SqlTokens.Item;
import java.util.ArrayList;
import java.util.List;

/**
 * Reads a SQL condition. JSqlParser takes time exponential in the depth of brackets, so AND, OR,
 * NOT and their brackets are taken apart here, and it is given one predicate at a time.
 */
final class SqlSyntax {
  private final SqlTokens tokens;
  private final List<Item> items;
  private int next;

  private SqlSyntax(String text) {
    this.tokens = new SqlTokens(text);
    this.items = tokens.items();
  }

  static Syntax parse(String text) {
    return new SqlSyntax(text).whole();
  }

  static List<Operand> operands(String text) {
    List<Operand> operands = new ArrayList<>();
    for (Item item : new SqlTokens(text).items()) {
      if (item.operand != null) {
        operands.add(item.operand);
      }
    }
    return operands;
  }

  private Syntax whole() {
    // People paste a query's WHERE clause whole.
    Operand first = peek().operand;
    if (first != null
        && first.is(Operand.Kind.COLUMN)
        && first.text().equalsIgnoreCase("where")
        && (items.get(1).operand != null || items.get(1).is("(") || items.get(1).is("NOT"))) {
      next++;
    }
    Syntax syntax = or(0);
    accept(";");
    if (!peek().isEnd()) {
      throw tokens.error(peek().offset, "expected AND, OR or the end");
    }
    return syntax;
  }

  private Syntax or(int depth) {
    List<Syntax> parts = new ArrayList<>();
    do {
      parts.add(and(depth));
    } while (accept("OR"));
    return Syntax.or(parts);
  }

  private Syntax and(int depth) {
    List<Syntax> parts = new ArrayList<>();
    do {
      boolean not = false;
      while (accept("NOT")) {
        not = !not;
      }
      parts.add((accept("(") ? group(depth + 1) : predicate()).negatedIf(not));
    } while (accept("AND"));
    return Syntax.and(parts);
  }

  private Syntax group(int depth) {
    if (depth > Syntax.MAX_DEPTH) {
      throw Syntax.tooDeep();
    }
    Syntax inner = or(depth);
    if (!accept(")")) {
      throw tokens.error(peek().offset, "expected a closing bracket");
    }
    return inner;
  }

  private Syntax predicate() {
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
    return new SqlPredicate(tokens, items.subList(start, next), peek().offset).parse();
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
