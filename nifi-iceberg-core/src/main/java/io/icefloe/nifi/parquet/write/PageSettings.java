package io.icefloe.nifi.parquet.write;

/** What the columns of one file share: the limits of a page, and the room to build one in. */
final class PageSettings {
  final int bytes;
  final int rows;
  final int dictionaryBytes;
  final PageBuffer page = new PageBuffer();
  private int[] numbers = new int[0];

  PageSettings(int bytes, int rows, int dictionaryBytes) {
    this.bytes = bytes;
    // An open page of numbers takes eight bytes for each.
    this.rows = Math.max(1, Math.min(rows, bytes / Long.BYTES));
    this.dictionaryBytes = dictionaryBytes;
  }

  /** An array for that many levels or dictionary ids, good until the next call. */
  int[] numbers(int count) {
    if (numbers.length < count + Byte.SIZE) {
      numbers = new int[count + Byte.SIZE];
    }
    return numbers;
  }
}
