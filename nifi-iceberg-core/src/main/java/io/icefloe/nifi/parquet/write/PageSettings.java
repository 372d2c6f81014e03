package io.icefloe.nifi.parquet.write;

/** The page limits of one file, and the scratch buffers that its columns share. */
final class PageSettings {
  final int bytes;
  final int rows;

  /** The most entries in a page, but for those of its last row. In a list a row has many. */
  final int values;

  final int dictionaryBytes;
  final PageBuffer page = new PageBuffer();

  /** Set by a column whose page has filled up before it has the most rows. */
  boolean someMayBeFull;

  private int[] numbers = new int[0];

  PageSettings(int bytes, int rows, int dictionaryBytes) {
    this.bytes = bytes;
    // A numeric column buffers each value as a long, so the page size also limits the row count.
    this.values = Math.max(1, bytes / Long.BYTES);
    this.rows = Math.min(rows, values);
    this.dictionaryBytes = dictionaryBytes;
  }

  /**
   * Returns a scratch array for that many definition levels or dictionary ids, with the padding
   * that {@link PageBuffer#putRuns} needs. The next call may reuse it.
   */
  int[] numbers(int count) {
    if (numbers.length < count + Byte.SIZE) {
      numbers = new int[count + Byte.SIZE];
    }
    return numbers;
  }
}
