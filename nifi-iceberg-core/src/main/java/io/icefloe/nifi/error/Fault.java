package io.icefloe.nifi.error;

import javax.annotation.Nullable;

/**
 * A failure told in words that a user can act on, which knows whether a retry can cure it.
 *
 * <p>The message gives the cause and what to change. It leaves out the table, which the processor
 * puts in front with {@link #about}.
 */
public final class Fault extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final ErrorCode code;
  private final boolean unexpected;

  private Fault(ErrorCode code, boolean unexpected, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.code = code;
    this.unexpected = unexpected;
  }

  /** A permanent fault that no rule explains, such as a defect in the code. */
  static Fault unexpected(String message, Throwable cause) {
    return new Fault(ErrorCode.INTERNAL, true, message, cause);
  }

  /** A fault that stays until someone changes the data, the flow or the table. */
  public static Fault permanent(ErrorCode code, String message) {
    return new Fault(code, false, message, null);
  }

  public static Fault permanent(ErrorCode code, String message, Throwable cause) {
    return new Fault(code, false, message, cause);
  }

  /** A fault that a retry can cure, such as an outage or contention. */
  public static Fault temporary(String message) {
    return new Fault(ErrorCode.TEMPORARY, false, message, null);
  }

  public static Fault temporary(String message, Throwable cause) {
    return new Fault(ErrorCode.TEMPORARY, false, message, cause);
  }

  /** Returns the fault among the causes of {@code thrown}, or else makes one that describes it. */
  public static Fault of(Throwable thrown) {
    return ErrorClassifier.of(thrown);
  }

  /** What an exception says, on one line and without Java's class names, to quote in a message. */
  public static String describe(Throwable thrown) {
    return ErrorClassifier.detail(thrown);
  }

  /** Whether the cause is unknown, so that it may lie in any one FlowFile of a batch. */
  public boolean isUnexpected() {
    return unexpected;
  }

  public boolean isTemporary() {
    return code == ErrorCode.TEMPORARY;
  }

  public ErrorCode code() {
    return code;
  }

  /** The whole sentence, for {@code iceberg.error} or a bulletin. */
  public String about(Object table) {
    return table + ": " + getMessage();
  }
}
