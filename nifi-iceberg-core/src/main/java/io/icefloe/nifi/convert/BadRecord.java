package io.icefloe.nifi.convert;

import javax.annotation.Nullable;

/** Rejects one record, which may be set aside while the rest of its FlowFile is written. */
public final class BadRecord extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final @Nullable String column;
  private final String reason;

  /**
   * Rejects the record being read.
   *
   * @param column the column at fault, or null if it is the record as a whole
   * @param reason a clause without a full stop, such as {@code "abc" is not an int}
   */
  public BadRecord(@Nullable String column, String reason) {
    // No stack trace is captured: one FlowFile may cause millions of these, and the cause is always
    // in the data.
    super(column == null ? reason : "column " + column + ": " + reason, null, false, false);
    this.column = column;
    this.reason = reason;
  }

  public @Nullable String column() {
    return column;
  }

  public String reason() {
    return reason;
  }

  /** Returns this rejection with the enclosing struct, list or map prefixed to its column path. */
  public BadRecord within(String parent) {
    if (column == null) {
      return new BadRecord(parent, reason);
    }
    return new BadRecord(parent + (column.startsWith("[") ? "" : ".") + column, reason);
  }
}
