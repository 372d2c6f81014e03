package io.icefloe.nifi.filter.syntax;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableSet;
import com.google.common.primitives.Longs;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.syntax.Operand.Kind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/**
 * Reads the words, names and values of a script, as Spark SQL spells them. The parser asks for what
 * it expects next, so no word is reserved, and {@code struct<a:array<int>>} holds neither a
 * parameter nor a shift operator.
 *
 * <p>A parameter gets its value as it is read. That value is returned as one name or one text, and
 * is never scanned, so it cannot become syntax.
 */
public final class ScriptCursor implements SyntaxErrors {
  /**
   * Stands for a value that is not known yet. It passes for the name of a table with its namespace.
   */
  private static final String UNKNOWN = "?.?";

  private static final String NAME_PART = "[\\p{L}\\p{M}\\p{N}_]";
  private static final String BACKQUOTED = "`(?:[^`]|``)++`";
  private static final Pattern WORD = Pattern.compile(NAME_PART + "++");
  private static final Pattern NAME = Pattern.compile(NAME_PART + "++|" + BACKQUOTED);
  private static final Pattern BOUND_NAME_PART =
      Pattern.compile("\\G\\s*+(" + BACKQUOTED + "|[^.`]++)\\s*+(?:\\.(?!$)|$)");
  private static final Pattern HEX = Pattern.compile("(?i)X'(\\p{XDigit}*+)'");
  private static final Pattern NUMBER =
      Pattern.compile(
          "(?i)([+-]?)\\s*+((?:\\d++\\.?\\d*+|\\.\\d++)(?:E[+-]?\\d++)?+)(?:BD|[LSYDF])?+(?!"
              + NAME_PART
              + ")");
  private static final Pattern LITERAL_TYPE =
      Pattern.compile(
          "(?i)(?:TIMESTAMP_[NL]TZ|"
              + String.join("|", SqlTokens.LITERAL_TYPES)
              + ")\\s*+(?=['\"])");
  private static final CharMatcher SPACE = CharMatcher.whitespace().or(CharMatcher.is('\uFEFF'));

  private final String text;
  private final @Nullable Function<String, String> bindings;
  private final Set<String> bound = new TreeSet<>();
  private int at;
  private int lastEnd;

  /**
   * {@code bindings} gives the value of a parameter, or null if there is none. Without it, only the
   * syntax is checked.
   */
  public ScriptCursor(String text, @Nullable Function<String, String> bindings) {
    this.text = text;
    this.bindings = bindings;
    moveTo(0);
  }

  public int offset() {
    return at;
  }

  /** The text from an offset to the end of what was read last. */
  public String since(int offset) {
    return text.substring(offset, lastEnd);
  }

  /** The parameters that were read since the last call. */
  public Set<String> takeBoundNames() {
    Set<String> names = ImmutableSet.copyOf(bound);
    bound.clear();
    return names;
  }

  public boolean atEnd() {
    return at == text.length();
  }

  public boolean atStatementEnd() {
    return atEnd() || sees(";");
  }

  /** Reads these keywords or symbols, which spaces separate, if all of them come next. */
  public boolean accept(String phrase) {
    int start = at;
    int endBefore = lastEnd;
    for (String part : Splitter.on(' ').split(phrase)) {
      if (Character.isLetter(part.charAt(0)) ? !word().equals(part) : !text.startsWith(part, at)) {
        at = start;
        lastEnd = endBefore;
        return false;
      }
      moveTo(at + part.length());
    }
    return true;
  }

  public boolean acceptAny(String... phrases) {
    return Arrays.stream(phrases).anyMatch(this::accept);
  }

  /** Whether {@link #accept} would succeed. */
  public boolean sees(String phrase) {
    int start = at;
    int endBefore = lastEnd;
    boolean found = accept(phrase);
    at = start;
    lastEnd = endBefore;
    return found;
  }

  public void expect(String phrase) {
    if (!accept(phrase)) {
      throw error("expected " + phrase);
    }
  }

  /** The next word in capitals, or the empty string if no word is next. It is not read. */
  public String word() {
    Matcher word = match(WORD);
    return word == null ? "" : Ascii.toUpperCase(word.group());
  }

  /** Reads one or more items with commas between them. */
  public <T> List<T> list(Supplier<T> item) {
    List<T> items = new ArrayList<>();
    do {
      items.add(item.get());
    } while (accept(","));
    return items;
  }

  /** Reads a {@link #list} that may be in brackets. */
  public <T> List<T> listInAnyBrackets(Supplier<T> item) {
    boolean bracketed = accept("(");
    List<T> items = list(item);
    if (bracketed) {
      expect(")");
    }
    return items;
  }

  /** Reads a name that has one part. */
  public String name() {
    if (accept("IDENTIFIER (")) {
      return unquoted(identifierText().trim());
    }
    Matcher name = take(NAME);
    if (name == null) {
      throw error(sees("\"") ? "expected a name. Quote a name with backticks" : "expected a name");
    }
    return unquoted(name.group());
  }

  /** Reads a name that may have several parts, with dots between them. */
  public List<String> path() {
    List<String> path = new ArrayList<>();
    do {
      int start = at;
      if (accept("IDENTIFIER (")) {
        path.addAll(split(identifierText(), start));
      } else {
        path.add(name());
      }
    } while (accept("."));
    return path;
  }

  /** Splits a name that was given as text, at {@code offset}, into its parts. */
  public List<String> split(String name, int offset) {
    List<String> parts = new ArrayList<>();
    Matcher part = BOUND_NAME_PART.matcher(name);
    for (int end = 0; end < name.length() || parts.isEmpty(); end = part.end()) {
      if (!part.find()) {
        throw error(offset, Operand.of(Kind.TEXT, name) + " is not a name");
      }
      parts.add(unquoted(part.group(1).trim()));
    }
    return parts;
  }

  private String identifierText() {
    int start = at;
    StringBuilder name = new StringBuilder();
    do {
      name.append(text());
    } while (accept("||"));
    expect(")");
    if (StringUtils.isBlank(name)) {
      throw error(start, "a name cannot be blank");
    }
    return name.toString();
  }

  private static String unquoted(String name) {
    return name.matches(BACKQUOTED)
        ? name.substring(1, name.length() - 1).replace("``", "`")
        : name;
  }

  /** Reads text in quotes, or a parameter. */
  public String text() {
    int start = at;
    Operand value = value();
    if (value == null || !value.is(Kind.TEXT)) {
      throw error(start, "expected text in single quotes");
    }
    return value.text();
  }

  /** Reads a whole number from {@code least} to {@code most}, or a parameter that has one. */
  public long number(long least, long most) {
    int start = at;
    Operand value = value();
    if (value != null && isUnknown(value.text())) {
      return most;
    }
    Long number = value == null ? null : Longs.tryParse(value.text().trim());
    if (number == null || number < least || number > most) {
      throw error(start, "expected a whole number from " + least + " to " + most);
    }
    return number;
  }

  /** Reads a literal, NULL or a parameter. Returns null if something else is next. */
  public @Nullable Operand value() {
    int start = at;
    Matcher found = take(SqlTokens.BINDING);
    if (found != null) {
      return Operand.of(Kind.TEXT, valueOf(found.group(1), start));
    }
    found = take(HEX);
    if (found != null) {
      return Operand.of(Kind.HEX, found.group(1));
    }
    found = take(NUMBER);
    if (found != null) {
      return Operand.of(Kind.NUMBER, found.group(1) + found.group(2));
    }
    take(LITERAL_TYPE);
    found = take(SparkText.LITERAL);
    if (found != null) {
      return Operand.of(Kind.TEXT, SparkText.valueOf(found.group()));
    }
    if (sees("'") || sees("\"")) {
      throw error("this quote is not closed. A backslash escapes the character after it");
    }
    if (accept("NULL")) {
      return Operand.NULL;
    }
    return accept("TRUE") ? Operand.TRUE : accept("FALSE") ? Operand.FALSE : null;
  }

  /** Whether this text stands for a parameter that will get its value later. */
  public boolean isUnknown(String value) {
    return bindings == null && value.equals(UNKNOWN);
  }

  private String valueOf(String name, int offset) {
    bound.add(name);
    String value = bindings == null ? UNKNOWN : bindings.apply(name);
    if (StringUtils.isBlank(value)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "the parameter :%1$s at %2$s is %3$s. Give a value to the dynamic property or"
                  + " attribute \"%1$s\". To try a value in Verify, add that attribute with the + button.",
              name, position(offset), value == null ? "not set" : "blank"));
    }
    return value;
  }

  private @Nullable Matcher match(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(at, text.length());
    return matcher.lookingAt() ? matcher : null;
  }

  private @Nullable Matcher take(Pattern pattern) {
    Matcher matcher = match(pattern);
    if (matcher != null) {
      moveTo(matcher.end());
    }
    return matcher;
  }

  /** Moves to an offset, and on past any spaces and comments. */
  private void moveTo(int offset) {
    lastEnd = offset;
    at = offset;
    while (at < text.length()) {
      if (SPACE.matches(text.charAt(at))) {
        at++;
      } else if (text.startsWith("--", at)) {
        int lineEnd = CharMatcher.anyOf("\r\n").indexIn(text, at);
        at = lineEnd < 0 ? text.length() : lineEnd;
      } else if (text.startsWith("/*", at)) {
        at = endOfComment();
      } else {
        return;
      }
    }
  }

  /** Spark's comments nest, so that a part of a script can be commented out whatever it holds. */
  private int endOfComment() {
    int depth = 0;
    for (int i = at; i < text.length(); i++) {
      if (text.startsWith("/*", i)) {
        depth++;
        i++;
      } else if (text.startsWith("*/", i)) {
        i++;
        if (--depth == 0) {
          return i + 1;
        }
      }
    }
    throw error("this comment is not closed");
  }

  /** Throws if one of the {@link Slips} is next. */
  void refuseSlip() {
    Slips.refuse(text, at, this);
  }

  /** Such as "line 2, column 7". */
  public String position(int offset) {
    return SyntaxErrors.position(text, offset);
  }

  public Fault error(String problem) {
    return error(at, problem);
  }

  @Override
  public Fault error(int offset, String problem) {
    return Fault.permanent(
        ErrorCode.BAD_STATEMENT, "the script has " + SyntaxErrors.describe(text, offset, problem));
  }

  /** The fault for valid Spark SQL that cannot be run here. */
  public Fault unsupported(int offset, String what, String advice) {
    return Fault.permanent(
        ErrorCode.UNSUPPORTED,
        String.format("%s, at %s, is not supported. %s.", what, position(offset), advice));
  }
}
