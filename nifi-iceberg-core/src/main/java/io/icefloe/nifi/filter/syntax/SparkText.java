package io.icefloe.nifi.filter.syntax;

import com.google.common.base.Ascii;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spark's text literals: in single or double quotes with backslash escapes, or raw. */
final class SparkText {
  static final Pattern LITERAL =
      Pattern.compile(
          "(?s)[rR]'[^']*+'|[rR]\"[^\"]*+\"|'(?:[^'\\\\]|\\\\.|'')*+'|\"(?:[^\"\\\\]|\\\\.|\"\")*+\"");

  private static final Pattern ESCAPE =
      Pattern.compile(
          "(?s)\\\\(?:u(?<hex>\\p{XDigit}{4})|U(?<wide>00(?:0\\p{XDigit}|10)\\p{XDigit}{4})|(?<octal>[01][0-7]{2})|(?<other>.))|''|\"\"");
  private static final String LETTERS = "0bnrtZ";
  private static final String CONTROLS = "\0\b\n\r\t\032";

  private SparkText() {}

  static boolean isRaw(String literal) {
    return Ascii.toUpperCase(literal.charAt(0)) == 'R';
  }

  /** The text that a {@link #LITERAL} stands for. */
  static String valueOf(String literal) {
    if (isRaw(literal)) {
      return literal.substring(2, literal.length() - 1);
    }
    StringBuilder value = new StringBuilder();
    Matcher escape = ESCAPE.matcher(literal).region(1, literal.length() - 1);
    int end = 1;
    for (; escape.find(); end = escape.end()) {
      value.append(literal, end, escape.start()).append(meaning(escape, literal.charAt(0)));
    }
    return value.append(literal, end, literal.length() - 1).toString();
  }

  private static String meaning(Matcher escape, char quote) {
    String whole = escape.group();
    if (whole.charAt(0) != '\\') {
      return whole.charAt(0) == quote ? whole.substring(1) : whole;
    }
    String other = escape.group("other");
    if (other == null) {
      int code =
          escape.group("octal") == null
              ? Integer.parseInt(whole.substring(2), 16)
              : Integer.parseInt(whole.substring(1), 8);
      return new String(Character.toChars(code));
    }
    if (other.equals("%") || other.equals("_")) {
      // The backslash stays, for LIKE to see.
      return whole;
    }
    int control = LETTERS.indexOf(other);
    return control < 0 ? other : CONTROLS.substring(control, control + 1);
  }
}
