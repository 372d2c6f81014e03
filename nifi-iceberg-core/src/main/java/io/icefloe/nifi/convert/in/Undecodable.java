package io.icefloe.nifi.convert.in;

import io.icefloe.nifi.convert.BadRecord;

/**
 * Stands in for a value that could not be decoded. It fits no column, so its record is rejected if
 * the value is needed, and reading goes on.
 */
public final class Undecodable {
  private final Object raw;
  private final String predicate;

  Undecodable(Object raw) {
    this(raw, "is not in the encoding that its type calls for");
  }

  public Undecodable(Object raw, String predicate) {
    this.raw = raw;
    this.predicate = predicate;
  }

  BadRecord rejection() {
    return RawValues.reject(raw, predicate);
  }

  @Override
  public String toString() {
    return "undecodable " + JsonValues.write(raw);
  }
}
