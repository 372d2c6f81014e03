package io.icefloe.nifi.error;

/**
 * The kind of a {@link Fault}, which a flow reads in {@code iceberg.error.code}. Flows route on
 * these names, so none is ever renamed. Messages may be reworded freely.
 */
public enum ErrorCode {
  /** A property of the flow or the table is wrong, or an attribute that it uses is. */
  BAD_SETTING,
  /** The FlowFile cannot be read in the format that it should have. */
  BAD_CONTENT,
  /** The records can be read, but do not fit the table. */
  BAD_RECORDS,
  /** The FlowFile does not fit its group, or is only a piece of a load. */
  BAD_GROUP,
  /** A statement does not parse, or does not suit the table. */
  BAD_STATEMENT,
  /** There is no such table, namespace, snapshot, branch or tag. */
  NOT_FOUND,
  /** What was to be created exists. */
  ALREADY_EXISTS,
  /** The catalog or the storage refused the user. */
  ACCESS_DENIED,
  /** Later work has been committed, which this work would undo. */
  OUT_OF_ORDER,
  /** The table was changed in a way that keeps this work from going on. */
  TABLE_CHANGED,
  /** A file of the table is missing, cut short or wrong. */
  DAMAGED,
  /** A stated limit of size, nesting or memory is passed. */
  TOO_LARGE,
  /** The table or the request needs something that this NAR does not do. */
  UNSUPPORTED,
  /** An outage or contention. The work is retried, so no FlowFile gets this code. */
  TEMPORARY,
  /** Nothing explains the failure. It may be a defect. */
  INTERNAL
}
