package io.icefloe.nifi.convert.in.source;

/** The format of a FlowFile's content, where the format affects how values are interpreted. */
public enum ContentSyntax {
  /**
   * Avro or Parquet. Readers build times of day in UTC for these, but in the JVM's zone for text.
   */
  BINARY,
  /** A record can leave a field out, which is not the same as a null. */
  JSON,
  /** A list of one element looks like that element alone. */
  XML,
  OTHER
}
