package io.icefloe.nifi.convert.out;

import javax.annotation.Nullable;

/** Writes the generic values of one field as Avro. */
@FunctionalInterface
public interface AvroEncoder {
  void encode(@Nullable Object value, AvroBuffer out);
}
