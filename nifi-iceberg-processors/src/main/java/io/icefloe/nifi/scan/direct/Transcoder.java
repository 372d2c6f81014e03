package io.icefloe.nifi.scan.direct;

import io.icefloe.nifi.convert.out.AvroBuffer;

/** Copies one value from Parquet's encoding to Avro's. */
@FunctionalInterface
interface Transcoder {
  void copy(Values from, AvroBuffer to);
}
