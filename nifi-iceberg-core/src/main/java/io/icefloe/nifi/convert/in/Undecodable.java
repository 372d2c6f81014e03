package io.icefloe.nifi.convert.in;

import io.icefloe.nifi.convert.BadRecord;

/**
 * A placeholder for a value that could not be decoded. No converter accepts it, so the record is
 * rejected if the value is needed. Unlike an exception while decoding, it lets reading continue,
 * and does no harm in a field that is not written.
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
