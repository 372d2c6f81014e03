package io.icefloe.nifi.parquet.write;

/** The page limits of one file, and the scratch buffers that its columns share. */
final class PageSettings {
  final int bytes;
  final int rows;
  final int dictionaryBytes;
  final PageBuffer page = new PageBuffer();
  private int[] numbers = new int[0];

  PageSettings(int bytes, int rows, int dictionaryBytes) {
    this.bytes = bytes;
    // A numeric column buffers each value as a long, so the page size also limits the row count.
    this.rows = Math.max(1, Math.min(rows, bytes / Long.BYTES));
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
