package io.icefloe.nifi.scan.direct;

/** Takes one value from Parquet's encoding to a cell in Avro's. */
@FunctionalInterface
interface Transcoder {
  long cell(Values from, Cells to);
}
