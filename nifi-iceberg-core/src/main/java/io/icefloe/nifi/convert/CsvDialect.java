package io.icefloe.nifi.convert;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import javax.annotation.Nullable;
import org.apache.commons.lang3.StringUtils;

/** What RFC 4180 leaves open about a CSV file: its separator, and how it spells null. */
public final class CsvDialect {
  public static final char QUOTE = '"';

  private static final CharMatcher SYNTAX = CharMatcher.anyOf("\"\r\n");

  private final char separator;
  private final String nullText;

  /**
   * Takes the settings as a user types them.
   *
   * @param nullText the text of an unquoted cell that means null; null for the empty cell
   * @throws Fault if a file could not be read back with these settings
   */
  public CsvDialect(String separator, @Nullable String nullText) {
    this.separator = parseSeparator(separator);
    this.nullText = Strings.nullToEmpty(nullText);
    if (SYNTAX.or(CharMatcher.is(this.separator)).matchesAnyOf(this.nullText)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "the text for null cannot hold the separator, a quote or a line break.");
    }
  }

  /** Reads one character, or \t for a tab, which is hard to type on the canvas. */
  public static char parseSeparator(String typed) {
    String text = StringUtils.isBlank(typed) ? typed : typed.trim();
    if (text.equals("\\t") || text.equalsIgnoreCase("tab")) {
      return '\t';
    }
    if (text.length() != 1
        || SYNTAX.matches(text.charAt(0))
        || Character.isLetterOrDigit(text.charAt(0))) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "a separator is one character other than a letter, a digit or a quote, such as ; or |. For a tab, type \\t.");
    }
    return text.charAt(0);
  }

  /** A separator as a user would type it. */
  public static String show(char separator) {
    return separator == '\t' ? "\\t" : "\"" + separator + "\"";
  }

  public char separator() {
    return separator;
  }

  public String nullText() {
    return nullText;
  }
}
