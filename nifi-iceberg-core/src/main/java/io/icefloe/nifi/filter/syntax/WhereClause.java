package io.icefloe.nifi.filter.syntax;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.filter.syntax.Operand.Kind;
import io.icefloe.nifi.filter.syntax.SqlTokens.Item;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Parses the condition of a statement, with the grammar of filters and the spelling of Spark.
 *
 * <p>People try a condition as a filter before they delete by it. So text that is valid in both,
 * and yet would match other rows in Spark than in a filter, is refused.
 */
public final class WhereClause {
  private static final List<String> SYMBOLS =
      ImmutableList.of("<=", ">=", "<>", "!=", "==", "=", "<", ">", "(", ")", ",");

  /** An escape that a filter would read as two ordinary characters. */
  private static final Pattern DISPUTED_ESCAPE = Pattern.compile("\\\\[^'\"%_]");

  /** A pattern in which each backslash escapes something, as Spark demands. */
  private static final Pattern WELL_ESCAPED = Pattern.compile("(?:[^\\\\]|\\\\[%_\\\\])*+");

  private final ScriptCursor in;

  private final List<Item> items = new ArrayList<>();

  /** Where the current predicate has text in double quotes, or -1. */
  private int doubleQuoted = -1;

  private boolean hasColumn;
  private boolean inBetween;

  private WhereClause(ScriptCursor in) {
    this.in = in;
  }

  /** Reads a condition, which goes on to the end of the statement. */
  public static ParsedFilter parse(ScriptCursor in) {
    WhereClause clause = new WhereClause(in);
    while (!in.atStatementEnd()) {
      clause.readItem();
    }
    clause.endPredicate();
    clause.items.add(new Item(in.offset(), "", null));
    return new SqlFilterParser(clause.items, in).whole();
  }

  private void readItem() {
    int start = in.offset();
    String word = in.word();
    in.refuseSlip();
    if (in.sees("( SELECT")) {
      throw in.unsupported(
          start, "a subquery", "List the values, or pass them one at a time in a :parameter");
    } else if (in.accept("<=>")) {
      Stream.of("IS", "NOT", "DISTINCT", "FROM").forEach(each -> add(start, each));
    } else if (!word.isEmpty() && SqlTokens.isKeyword(word, items)) {
      in.expect(word);
      add(start, word);
      if (word.equals("OR") || (word.equals("AND") && !inBetween)) {
        endPredicate();
      }
      inBetween = word.equals("BETWEEN");
    } else if (SYMBOLS.stream().anyMatch(in::accept)) {
      add(start, in.since(start).replace("==", "="));
    } else {
      readOperand(start, word);
    }
  }

  private void readOperand(int start, String word) {
    Operand value = in.value();
    if (value == null) {
      if (word.isEmpty() && !in.sees("`")) {
        throw in.error("a condition has no arithmetic or other such operators");
      }
      hasColumn = true;
      items.add(new Item(start, "", Operand.column(in.path())));
      return;
    }
    String written = in.since(start);
    boolean isPattern = follows("LIKE") || follows("ILIKE");
    if (written.startsWith("\"")) {
      doubleQuoted = start;
    } else if (!SparkText.isRaw(written)
        && !follows("ESCAPE")
        && DISPUTED_ESCAPE.matcher(written).find()) {
      throw in.error(
          start,
          "a backslash is an escape in Spark and an ordinary character in a filter. Write"
              + " raw text, such as r'C:\\temp', or pass the value in a :parameter");
    }
    items.add(new Item(start, "", value));
    // A bound pattern follows the rules of filters. In a written one, the backslash escapes.
    if (isPattern && written.contains("\\") && !in.sees("ESCAPE")) {
      if (!WELL_ESCAPED.matcher(value.text()).matches()) {
        throw in.error(start, "in a pattern, a backslash must come before %, _ or a backslash");
      }
      add(start, "ESCAPE");
      items.add(new Item(start, "", Operand.of(Kind.TEXT, "\\")));
    }
  }

  private void endPredicate() {
    if (doubleQuoted >= 0 && !hasColumn) {
      throw in.error(
          doubleQuoted,
          "double quotes are ambiguous: they mean text in Spark and a name in a filter."
              + " Put a name in backticks, and text in single quotes");
    }
    doubleQuoted = -1;
    hasColumn = false;
  }

  private boolean follows(String keyword) {
    return !items.isEmpty() && Iterables.getLast(items).is(keyword);
  }

  private void add(int offset, String word) {
    items.add(new Item(offset, word, null));
  }
}
