package io.icefloe.nifi.error;

import static java.util.stream.Collectors.toList;

import com.fasterxml.jackson.core.JacksonException;
import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import java.io.CharConversionException;
import java.io.EOFException;
import java.io.IOException;
import java.io.UTFDataFormatException;
import java.nio.charset.CharacterCodingException;
import java.util.List;
import java.util.Locale;
import java.util.ServiceLoader;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipException;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.exceptions.CommitStateUnknownException;

/**
 * Tells from a library's exception whether a retry can cure it, and words it for the user.
 *
 * <p>Each catalog and storage brings its own {@link ErrorRules}. Where no rule matches, an I/O
 * failure is temporary, because a FlowFile that went to failure during an outage would be overtaken
 * by later ones. Anything else is permanent, because a defect would be retried for ever.
 */
final class ErrorClassifier {
  private static final int LONGEST_DETAIL = 600;

  /** An exception's class name, as libraries put it in front of the message that they pass on. */
  private static final Pattern CLASS_NAME =
      Pattern.compile("\\b(?:[a-z]\\w*\\.)+[A-Z][\\w$]*(?:Exception|Error|Fault)\\b(?:: ?| |$)");

  /** These I/O exceptions are about the bytes that were read, which no retry changes. */
  private static final List<Class<? extends IOException>> BAD_CONTENT =
      ImmutableList.of(
          EOFException.class,
          JacksonException.class,
          ZipException.class,
          CharacterCodingException.class,
          CharConversionException.class,
          UTFDataFormatException.class);

  private static final List<ErrorRules> SYSTEMS =
      ImmutableList.<ErrorRules>builder()
          .addAll(ServiceLoader.load(ErrorRules.class, ErrorRules.class.getClassLoader()))
          .add(new CommonErrors())
          .build();

  private static final List<ErrorRule> RULES =
      Stream.concat(
              SYSTEMS.stream().map(ErrorRules::specific), SYSTEMS.stream().map(ErrorRules::general))
          .flatMap(List::stream)
          .collect(toList());

  private ErrorClassifier() {}

  static Fault of(Throwable thrown) {
    List<Throwable> chain = Throwables.getCausalChain(thrown);
    for (Throwable cause : chain) {
      if (cause instanceof Fault) {
        return (Fault) cause;
      }
      // Whatever caused it, giving up on the FlowFile could write its rows twice.
      if (cause instanceof CommitStateUnknownException) {
        return Fault.temporary(
            "it is not yet known whether the commit applied ("
                + detail(Iterables.getLast(chain))
                + "). The next attempt checks the table before it writes, so nothing is written"
                + " twice.",
            thrown);
      }
    }
    for (Throwable cause : chain) {
      if (cause instanceof Error) {
        return Fault.unexpected(wording((Error) cause), thrown);
      }
    }
    for (ErrorRule rule : RULES) {
      for (Throwable cause : chain) {
        if (rule.matches(cause, SYSTEMS)) {
          return rule.fault(detail(cause), thrown);
        }
      }
    }
    Throwable root = Iterables.getLast(chain);
    if (isIoFailure(chain)) {
      return Fault.temporary(
          "the storage or catalog failed ("
              + context(thrown, root)
              + detail(root)
              + "). The work is tried again; if this lasts, see the NiFi log.",
          thrown);
    }
    if (root instanceof NullPointerException
        || root instanceof ClassCastException
        || root instanceof IndexOutOfBoundsException) {
      return Fault.unexpected(context(thrown, root) + internalError(root), thrown);
    }
    return Fault.unexpected(
        context(thrown, root) + detail(root) + ". See the NiFi log for the details.", thrown);
  }

  /**
   * A storage client may put its own exception inside an IOException. But so do some file writers
   * with a defect, which shows as one of the JDK's specific runtime exceptions.
   */
  private static boolean isIoFailure(List<Throwable> chain) {
    Class<?> root = Iterables.getLast(chain).getClass();
    boolean defect =
        root.getName().startsWith("java.")
            && RuntimeException.class.isAssignableFrom(root)
            && root != RuntimeException.class;
    return !defect
        && chain.stream().anyMatch(IOException.class::isInstance)
        && chain.stream()
            .noneMatch(cause -> BAD_CONTENT.stream().anyMatch(type -> type.isInstance(cause)));
  }

  static String detail(Throwable cause) {
    String message = firstLine(cause);
    return message.isEmpty() ? kind(cause) : message;
  }

  /** An {@link Error} comes from this JVM, so waiting for a server cannot cure it. */
  private static String wording(Error error) {
    if (error instanceof OutOfMemoryError) {
      return "NiFi ran out of memory ("
          + detail(error)
          + "). Raise its heap, or run fewer tasks and threads at once.";
    }
    return error instanceof LinkageError
        ? "a library that this work needs is missing or could not be loaded. The NiFi log names it."
        : internalError(error);
  }

  /** The JVM's own messages for these name classes and variables, which help only in the log. */
  private static String internalError(Throwable cause) {
    return "an internal error stopped the work ("
        + kind(cause)
        + "). Please report it, with the stack trace from the NiFi log.";
  }

  /** What the outermost exception adds to its root cause, such as the name of a file. */
  private static String context(Throwable thrown, Throwable root) {
    String outer = firstLine(thrown);
    boolean repeats = !firstLine(root).isEmpty() && outer.contains(firstLine(root));
    return outer.isEmpty() || repeats ? "" : outer + ": ";
  }

  /** The exception's type in plain words, such as "socket timeout". */
  private static String kind(Throwable cause) {
    if (cause instanceof EOFException) {
      return "the data ends too early";
    }
    String type = cause.getClass().getSimpleName().replaceFirst("(Exception|Error)$", "");
    String words = String.join(" ", StringUtils.splitByCharacterTypeCamelCase(type));
    return words.isEmpty() ? "no reason was given" : words.toLowerCase(Locale.ROOT);
  }

  /** Servers send their whole stack trace as the message. */
  private static String firstLine(Throwable cause) {
    String line = StringUtils.substringBefore(Strings.nullToEmpty(cause.getMessage()), "\n\tat ");
    line = StringUtils.substringBefore(line, "; For more details see:");
    line = CLASS_NAME.matcher(line).replaceAll("");
    return StringUtils.abbreviate(
        StringUtils.stripEnd(StringUtils.normalizeSpace(line), "."), LONGEST_DETAIL);
  }
}
