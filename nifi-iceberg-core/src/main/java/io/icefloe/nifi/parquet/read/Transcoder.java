package io.icefloe.nifi.parquet.read;

/** Converts values from Parquet's encoding to the packed values of an {@link AvroColumnVector}. */
@FunctionalInterface
interface Transcoder {
  void fill(long[] packed, int count, PageValues from, AvroColumnVector to);

  /**
   * A transcoder that makes one virtual call for each value. The commonest types avoid that cost
   * with a loop of their own.
   */
  static Transcoder each(OneValue value) {
    return (packed, count, from, to) -> {
      for (int i = 0; i < count; i++) {
        packed[i] = value.pack(from, to);
      }
    };
  }

  /** Reads the next value and packs it. */
  interface OneValue {
    long pack(PageValues from, AvroColumnVector to);
  }
}
