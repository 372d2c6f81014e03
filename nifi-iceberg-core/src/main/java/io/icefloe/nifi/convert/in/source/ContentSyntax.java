package io.icefloe.nifi.convert.in.source;

/** How a FlowFile's records are written down, as far as that bears on what they mean. */
public enum ContentSyntax {
  /** Avro or Parquet, whose times of day count in UTC. Text is parsed in the JVM's zone. */
  BINARY,
  /** A record can leave a field out, which is not the same as a null. */
  JSON,
  /** A list of one element looks like that element alone. */
  XML,
  OTHER;

  /** Goes by the class name of a Record Reader that has no source of its own here. */
  static ContentSyntax of(String reader) {
    if (reader.contains("Parquet")) {
      return BINARY;
    }
    return reader.contains("XML") ? XML : OTHER;
  }
}
