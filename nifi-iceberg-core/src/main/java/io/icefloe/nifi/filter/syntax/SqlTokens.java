package io.icefloe.nifi.filter.syntax;

import static net.sf.jsqlparser.parser.CCJSqlParserConstants.EOF;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_CHAR_LITERAL;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_DOUBLE;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_HEX;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_LONG;
import static net.sf.jsqlparser.parser.CCJSqlParserConstants.S_QUOTED_IDENTIFIER;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.Operator;
import io.icefloe.nifi.filter.syntax.Operand.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import net.sf.jsqlparser.parser.CCJSqlParser;
import net.sf.jsqlparser.parser.CCJSqlParserTokenManager;
import net.sf.jsqlparser.parser.StringProvider;
import net.sf.jsqlparser.parser.Token;
import net.sf.jsqlparser.parser.TokenMgrException;
import org.apache.commons.lang3.StringUtils;

/**
 * Splits SQL with JSqlParser's lexer, and makes one token of each name and value. Only the words
 * that a filter needs stay keywords, so a column may be called {@code date} or {@code order}.
 */
final class SqlTokens implements SyntaxErrors {
  static final String BINDING_NAME = "([\\p{L}_](?:[\\p{L}\\p{N}_]|[.-](?=[\\p{L}\\p{N}_]))*+)";

  static final Pattern BINDING = Pattern.compile("[:$]" + BINDING_NAME);
  private static final Pattern WORD = Pattern.compile("[A-Za-z0-9_][\\w$]*");
  private static final ImmutableSet<String> KEYWORDS =
      ImmutableSet.of("AND", "OR", "NOT", "IN", "BETWEEN", "IS", "LIKE", "ILIKE");
  private static final ImmutableSet<String> PUNCTUATION = ImmutableSet.of("(", ")", ",", ";");
  static final ImmutableSet<String> LITERAL_TYPES =
      ImmutableSet.of("DATE", "TIME", "TIMESTAMP", "TIMESTAMPTZ", "DATETIME", "UUID", "DECIMAL");

  /** A keyword, a symbol or an operand. */
  static final class Item {
    final int offset;
    final String word;
    final @Nullable Operand operand;

    Item(int offset, String word, @Nullable Operand operand) {
      this.offset = offset;
      this.word = word;
      this.operand = operand;
    }

    boolean is(String keyword) {
      return operand == null && word.equals(keyword);
    }

    boolean isEnd() {
      return is("");
    }
  }

  private final String text;
  private final CCJSqlParserTokenManager lexer;
  private final List<Token> tokens = new ArrayList<>();
  private final List<Item> items = new ArrayList<>();
  private int next;

  SqlTokens(String text) {
    this.text = text;
    this.lexer = new CCJSqlParser(new StringProvider(masked(text))).token_source;
    while (peek(0).kind != EOF) {
      int offset = offset(peek(0));
      Slips.refuse(text, offset, this);
      if (text.startsWith("==", offset)) {
        take();
      }
      Operand operand = operand();
      items.add(new Item(offset, operand == null ? keywordOrSymbol(take()) : "", operand));
    }
    items.add(new Item(text.length(), "", null));
  }

  /** The last item marks the end. */
  List<Item> items() {
    return items;
  }

  private String keywordOrSymbol(Token token) {
    String word = word(token);
    if (isName(token) || PUNCTUATION.contains(word) || Operator.of(word) != null) {
      return word;
    }
    throw error(
        offset(token),
        text.startsWith("/*", offset(token))
            ? "this comment is not closed"
            : "a filter has no arithmetic or other such operators. Put a date in single quotes,"
                + " and an odd name in double quotes");
  }

  /**
   * Replaces the characters that JSqlParser's lexer mishandles. It treats a backslash as an escape
   * and blank lines as the end of a statement, and accepts only some alphabets in names. Offsets
   * stay the same, so names and values are still taken from the original text.
   */
  private static String masked(String text) {
    char[] masked = text.toCharArray();
    for (int i = 0; i < masked.length; i++) {
      char c = masked[i];
      if (c == '\\') {
        masked[i] = '~';
      } else if (c == '\n' || c == '\r') {
        masked[i] = '\r';
      } else if (CharMatcher.whitespace().matches(c) || c == '\uFEFF') {
        masked[i] = ' ';
      } else if (c > Ascii.MAX
          && (Character.isUnicodeIdentifierPart(c) || Character.isSurrogate(c))) {
        masked[i] = '_';
      }
    }
    return new String(masked);
  }

  private @Nullable Operand operand() {
    Token token = peek(0);
    Matcher binding = BINDING.matcher(text).region(offset(token), text.length());
    if (binding.lookingAt()) {
      while (peek(0).kind != EOF && offset(peek(0)) < binding.end()) {
        Token part = take();
        if (offset(part) + part.image.length() > binding.end()) {
          throw error(binding.end(), "a parameter's name cannot hold this character");
        }
      }
      return Operand.of(Kind.BINDING, binding.group(1));
    }
    String word = word(token);
    if (LITERAL_TYPES.contains(word) && peek(1).kind == S_CHAR_LITERAL) {
      take();
      return quoted(take());
    }
    if ((word.equals("-") || word.equals("+")) && isNumber(peek(1))) {
      return Operand.of(Kind.NUMBER, take().image + take().image);
    }
    if (isNumber(token)) {
      return Operand.of(Kind.NUMBER, take().image);
    }
    if (token.kind == S_CHAR_LITERAL) {
      return quoted(take());
    }
    if (token.kind == S_HEX) {
      String digits = take().image.substring(word.startsWith("0") ? 2 : 1);
      return Operand.of(Kind.HEX, CharMatcher.anyOf("' ").removeFrom(digits));
    }
    return isName(token) && !isKeyword(word, items) ? name() : null;
  }

  /** Whether an unquoted word, in capitals, is a keyword when it follows these items. */
  static boolean isKeyword(String word, List<Item> items) {
    Item last = items.isEmpty() ? null : items.get(items.size() - 1);
    if (last == null) {
      return KEYWORDS.contains(word);
    }
    boolean afterIs =
        last.is("IS")
            || (last.is("NOT") && items.size() > 1 && items.get(items.size() - 2).is("IS"));
    return KEYWORDS.contains(word)
        || afterIs
        || (word.equals("FROM") && last.is("DISTINCT"))
        || (word.equals("ESCAPE") && last.operand != null);
  }

  private Operand name() {
    String word = word(peek(0));
    if (word.equals("NULL") || word.equals("TRUE") || word.equals("FALSE")) {
      take();
      return word.equals("NULL") ? Operand.NULL : Operand.of(Kind.BOOLEAN, Ascii.toLowerCase(word));
    }
    List<String> path = new ArrayList<>();
    path.add(identifier());
    while (peek(0).image.equals(".") && isName(peek(1))) {
      take();
      path.add(identifier());
    }
    return Operand.column(path);
  }

  private String identifier() {
    Token token = take();
    if (token.kind != S_QUOTED_IDENTIFIER) {
      return source(token);
    }
    String quote = token.image.substring(0, 1);
    StringBuilder whole = new StringBuilder(source(token));
    // The lexer splits a quoted name at a doubled quote, so adjacent pieces are joined again.
    while (peek(0).image.startsWith(quote) && offset(peek(0)) == offset(token) + whole.length()) {
      whole.append(source(take()));
    }
    return whole.substring(1, whole.length() - 1).replace(quote + quote, quote);
  }

  private Operand quoted(Token token) {
    String literal = StringUtils.removeStartIgnoreCase(source(token), "N");
    if (!literal.startsWith("'")) {
      throw error(offset(token), "write text in plain single quotes");
    }
    return Operand.of(Kind.TEXT, literal.substring(1, literal.length() - 1).replace("''", "'"));
  }

  private static boolean isNumber(Token token) {
    return token.kind == S_LONG || token.kind == S_DOUBLE;
  }

  private static boolean isName(Token token) {
    return token.kind == S_QUOTED_IDENTIFIER || WORD.matcher(token.image).matches();
  }

  /** Lexes only as far as needed, since the lexer is slow on text that is full of errors. */
  private Token peek(int ahead) {
    while (tokens.size() <= next + ahead) {
      try {
        tokens.add(lexer.getNextToken());
      } catch (TokenMgrException e) {
        Token last = Iterables.getLast(tokens, null);
        int end = last == null ? 0 : offset(last) + last.image.length();
        throw error(
            Math.max(end, CharMatcher.whitespace().negate().indexIn(text, end)),
            "a quote is not closed, or this character needs to be in straight quotes");
      }
    }
    return tokens.get(next + ahead);
  }

  private Token take() {
    Token token = peek(0);
    next++;
    return token;
  }

  private static String word(Token token) {
    return Ascii.toUpperCase(token.image);
  }

  private static int offset(Token token) {
    return token.absoluteBegin - 1;
  }

  private String source(Token token) {
    return text.substring(offset(token), offset(token) + token.image.length());
  }

  @Override
  public Fault error(int offset, String problem) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING, "the filter has " + SyntaxErrors.describe(text, offset, problem));
  }
}
