package io.icefloe.nifi.convert.in.value;

import javax.annotation.Nullable;

/** Turns an incoming value into a value of one Iceberg type. Converters are thread-safe. */
interface Converter {
  /**
   * Converts the value without loss. Returns null for blank text, if the type has no such value.
   *
   * @throws io.icefloe.nifi.convert.BadRecord if the type cannot hold the value
   */
  @Nullable
  Object convert(Object value);
}
