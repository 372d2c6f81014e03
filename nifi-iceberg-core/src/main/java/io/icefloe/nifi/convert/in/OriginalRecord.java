package io.icefloe.nifi.convert.in;

/**
 * A record as it stands in text content, so that a user can find a bad one and loses none of it.
 */
public final class OriginalRecord {
  private final long line;
  private final byte[] bytes;

  public OriginalRecord(long line, byte[] bytes) {
    this.line = line;
    this.bytes = bytes;
  }

  /** The line on which the record begins, counted from 1. */
  public long line() {
    return line;
  }

  /** The record's bytes, in the content's character set and without the line break that ends it. */
  public byte[] bytes() {
    return bytes;
  }
}
