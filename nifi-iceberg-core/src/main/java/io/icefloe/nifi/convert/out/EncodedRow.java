package io.icefloe.nifi.convert.out;

/** A row that can write itself in the built-in Avro format. */
@FunctionalInterface
public interface EncodedRow {
  void writeTo(AvroBuffer out);
}
