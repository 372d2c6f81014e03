package io.icefloe.nifi.filter;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.Operand;
import java.util.Arrays;
import javax.annotation.Nullable;

/**
 * A LIKE pattern, matched in time proportional to the pattern's length times the text's at worst.
 *
 * <p>It is not translated to {@code java.util.regex}, whose backtracking tries every way to divide
 * the text among the {@code %} wildcards. {@code RowFilterTest.manyWildcardsDoNotBacktrack} has a
 * pattern on which that would never finish.
 */
final class LikePattern {
  private static final int ANY_TEXT = -1;
  private static final int ANY_CHARACTER = -2;

  private final int[] symbols;
  private final boolean ignoreCase;
  private final String description;

  LikePattern(String pattern, @Nullable String escape, boolean ignoreCase) {
    this.ignoreCase = ignoreCase;
    this.description =
        (ignoreCase ? "ILIKE " : "LIKE ")
            + Operand.quote(pattern)
            + (escape == null ? "" : " ESCAPE " + Operand.quote(escape));
    if (escape == null && (pattern.contains("\\%") || pattern.contains("\\_"))) {
      throw refused(
          "SQL dialects disagree on its backslash. Add ESCAPE '\\' if the backslash escapes the"
              + " wildcard, or ESCAPE '' if it is an ordinary character.");
    }
    if (escape != null && escape.codePointCount(0, escape.length()) > 1) {
      throw refused("the escape must be one character.");
    }
    this.symbols =
        compile(pattern, escape == null || escape.isEmpty() ? -1 : escape.codePointAt(0));
  }

  private int[] compile(String pattern, int escape) {
    int[] characters = pattern.codePoints().toArray();
    int length = 0;
    boolean escaped = false;
    int[] compiled = new int[characters.length];
    for (int character : characters) {
      if (!escaped && character == escape) {
        escaped = true;
      } else if (!escaped && (character == '%' || character == '_')) {
        compiled[length++] = character == '%' ? ANY_TEXT : ANY_CHARACTER;
      } else {
        compiled[length++] = fold(character);
        escaped = false;
      }
    }
    if (escaped) {
      throw refused("it ends with its escape character. Double that character.");
    }
    return Arrays.copyOf(compiled, length);
  }

  private Fault refused(String why) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING, "the filter cannot use " + description + ": " + why);
  }

  private int fold(int character) {
    return ignoreCase ? Character.toLowerCase(character) : character;
  }

  boolean matches(String text) {
    int at = 0;
    int symbol = 0;
    // On a mismatch it is enough to backtrack to the latest % and let it match one more character.
    // Earlier wildcards never need to be revisited.
    int afterWildcard = -1;
    int wildcardEnd = 0;
    while (at < text.length()) {
      int character = text.codePointAt(at);
      if (symbol < symbols.length && symbols[symbol] == ANY_TEXT) {
        afterWildcard = ++symbol;
        wildcardEnd = at;
        if (symbol == symbols.length) {
          return true;
        }
      } else if (symbol < symbols.length
          && (symbols[symbol] == ANY_CHARACTER || symbols[symbol] == fold(character))) {
        symbol++;
        at += Character.charCount(character);
      } else if (afterWildcard >= 0) {
        symbol = afterWildcard;
        wildcardEnd += Character.charCount(text.codePointAt(wildcardEnd));
        at = wildcardEnd;
      } else {
        return false;
      }
    }
    while (symbol < symbols.length && symbols[symbol] == ANY_TEXT) {
      symbol++;
    }
    return symbol == symbols.length;
  }

  /** What every matching text starts with. */
  String prefix() {
    return new String(symbols, 0, prefixLength());
  }

  /** Whether the pattern is its prefix and one {@code %}. */
  boolean isPrefixOnly() {
    return prefixLength() == symbols.length - 1 && symbols[symbols.length - 1] == ANY_TEXT;
  }

  private int prefixLength() {
    int length = 0;
    while (!ignoreCase && length < symbols.length && symbols[length] >= 0) {
      length++;
    }
    return length;
  }

  @Override
  public String toString() {
    return description;
  }
}
