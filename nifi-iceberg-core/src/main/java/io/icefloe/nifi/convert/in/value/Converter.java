package io.icefloe.nifi.convert.in.value;

import javax.annotation.Nullable;

/** Turns an incoming value into a value of one Iceberg type. Converters are thread-safe. */
interface Converter {
  /**
   * Returns the value without loss, or null if it is text that stands for nothing.
   *
   * @throws io.icefloe.nifi.convert.BadRecord if the type cannot hold the value
   */
  @Nullable
  Object convert(Object value);
}
