package io.icefloe.nifi.parquet.read;

/** Takes values from Parquet's encoding to cells in Avro's. */
@FunctionalInterface
interface Transcoder {
  void fill(long[] cells, int count, PageValues from, AvroColumnVector to);

  /** Costs a call for each value, which the commonest types save with a loop of their own. */
  static Transcoder each(OneValue value) {
    return (cells, count, from, to) -> {
      for (int i = 0; i < count; i++) {
        cells[i] = value.cell(from, to);
      }
    };
  }

  /** Makes the cell of the next value. */
  interface OneValue {
    long cell(PageValues from, AvroColumnVector to);
  }
}
