package io.icefloe.nifi.error;

import com.google.common.base.Strings;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Recognises one kind of failure in a library's exception, and says whether a retry can cure it.
 *
 * <p>Types are matched by their simple names, because a server's exception often arrives as text.
 * Phrases are looked for only in the messages of I/O failures, where no user's row is quoted.
 */
public final class ErrorRule {
  private final ErrorCode code;
  private final Pattern types;
  private final Pattern phrases;
  private final String message;

  private ErrorRule(ErrorCode code, String types, String phrases, String message) {
    this.code = code;
    this.types = anyOf(types, "\\b(%s)\\b");
    this.phrases = anyOf(phrases, "%s");
    this.message = message;
  }

  /**
   * A rule for a failure that is waited out.
   *
   * @param types a regular expression for the exception's simple name, or empty text
   * @param phrases a regular expression to find in its message, or empty text
   * @param message what to tell the user, with %s where the exception's own words go
   */
  public static ErrorRule temporary(String types, String phrases, String message) {
    return new ErrorRule(ErrorCode.TEMPORARY, types, phrases, message);
  }

  /** A rule for a failure that sends the FlowFile to failure. See {@link #temporary}. */
  public static ErrorRule permanent(ErrorCode code, String types, String phrases, String message) {
    return new ErrorRule(code, types, phrases, message);
  }

  private static Pattern anyOf(String alternatives, String frame) {
    return Pattern.compile(alternatives.isEmpty() ? "(?!)" : frame.replace("%s", alternatives));
  }

  boolean matches(Throwable cause, List<ErrorRules> systems) {
    for (Class<?> type = cause.getClass(); type != null; type = type.getSuperclass()) {
      if (types.matcher(type.getSimpleName()).matches()) {
        return true;
      }
    }
    if (systems.stream().anyMatch(system -> types.matcher(system.remoteType(cause)).find())) {
      return true;
    }
    return systems.stream().anyMatch(system -> system.isIoFailure(cause))
        && phrases.matcher(Strings.nullToEmpty(cause.getMessage())).find();
  }

  Fault fault(String detail, Throwable thrown) {
    String text = message.replace("%s", detail);
    return code == ErrorCode.TEMPORARY
        ? Fault.temporary(text, thrown)
        : Fault.permanent(code, text, thrown);
  }
}
