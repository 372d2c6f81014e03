package io.icefloe.nifi.filter.syntax;

import io.icefloe.nifi.error.Fault;
import org.apache.commons.lang3.StringUtils;

/** Makes the fault for a syntax error, in the words of whatever is being parsed. */
interface SyntaxErrors {
  Fault error(int offset, String problem);

  /** The line and column of an offset, the text there, and the problem. */
  static String describe(String text, int offset, String problem) {
    String rest = StringUtils.normalizeSpace(StringUtils.abbreviate(text.substring(offset), 30));
    return String.format(
        "a syntax error at %s (%s): %s.",
        position(text, offset), rest.isEmpty() ? "its end" : rest, problem);
  }

  static String position(String text, int offset) {
    String before = text.substring(0, offset);
    return "line "
        + (StringUtils.countMatches(before, '\n') + 1)
        + ", column "
        + (offset - before.lastIndexOf('\n'));
  }
}
