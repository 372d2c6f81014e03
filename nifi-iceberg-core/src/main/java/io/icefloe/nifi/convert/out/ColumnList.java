package io.icefloe.nifi.convert.out;

import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.annotation.Nullable;

/** The syntax of the Columns property. A name without quotes may hold spaces, but not AS. */
final class ColumnList {
  private static final int FLAGS = Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS;
  private static final String WORD = "[^\\s,.\"`]++";
  private static final Pattern NAME =
      Pattern.compile(
          "\\s*+(\"(?:[^\"]|\"\")++\"|`(?:[^`]|``)++`|"
              + (WORD + "(?:\\h++(?!as(?:[\\s,\"`]|$))" + WORD + ")*+)"),
          FLAGS);
  private static final Pattern STAR = Pattern.compile("\\s*+\\*(?=\\s*+(,|$))", FLAGS);
  private static final Pattern DOT = Pattern.compile("\\.");
  private static final Pattern AS = Pattern.compile("\\s++as(?=[\\s,\"`]|$)", FLAGS);
  private static final Pattern COMMAS = Pattern.compile("\\s*+(,[\\s,]*+|$)", FLAGS);

  /** One item of the list. An empty path stands for {@code *}, meaning all columns. */
  static final class Entry {
    final List<String> path;
    final @Nullable String alias;

    private Entry(List<String> path, @Nullable String alias) {
      this.path = path;
      this.alias = alias;
    }
  }

  private final String text;
  private int at;

  private ColumnList(String text) {
    this.text = text;
  }

  static List<Entry> parse(String text) {
    return new ColumnList(text).entries();
  }

  private List<Entry> entries() {
    List<Entry> entries = new ArrayList<>();
    skip(COMMAS);
    while (at < text.length()) {
      entries.add(skip(STAR) ? new Entry(ImmutableList.of(), null) : entry());
      if (!skip(COMMAS)) {
        throw expected("a comma");
      }
    }
    if (entries.isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          OutputColumns.SETTING + " is blank. Name some columns, or remove it to get them all.");
    }
    return entries;
  }

  private Entry entry() {
    List<String> path = new ArrayList<>();
    do {
      path.add(name());
    } while (skip(DOT));
    return new Entry(path, skip(AS) ? name() : null);
  }

  private String name() {
    int start = at;
    if (!skip(NAME)) {
      throw expected("a name, with its closing quote if it has quotes");
    }
    String name = CharMatcher.whitespace().trimFrom(text.substring(start, at));
    String quote = name.substring(0, 1);
    return quote.equals("\"") || quote.equals("`")
        ? name.substring(1, name.length() - 1).replace(quote + quote, quote)
        : name;
  }

  private boolean skip(Pattern pattern) {
    Matcher matcher = pattern.matcher(text).region(at, text.length());
    boolean found = matcher.lookingAt();
    at = found ? matcher.end() : at;
    return found;
  }

  private Fault expected(String what) {
    return Fault.permanent(
        ErrorCode.BAD_SETTING,
        String.format(
            "%s has a syntax error at character %d: expected %s.",
            OutputColumns.SETTING, at + 1, what));
  }
}
