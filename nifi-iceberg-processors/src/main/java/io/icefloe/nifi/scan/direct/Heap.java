package io.icefloe.nifi.scan.direct;

import io.icefloe.nifi.convert.out.AvroBuffer;

/**
 * The values that are too long for their cells: first the file's constants, then the row group's
 * dictionaries, then what lasts for one batch. All columns share it, so that writing a wide row
 * stays within the processor's cache.
 */
final class Heap {
  final AvroBuffer bytes = new AvroBuffer();

  private int constantsEnd;
  private int dictionariesEnd;

  void keepAsConstants() {
    constantsEnd = bytes.size();
  }

  void startRowGroup() {
    bytes.endAt(constantsEnd);
  }

  void keepAsDictionaries() {
    dictionariesEnd = bytes.size();
  }

  void startBatch() {
    bytes.endAt(dictionariesEnd);
  }

  /** Whether the value at this offset stays there until the next row group. */
  boolean outlastsBatch(int offset) {
    return offset < dictionariesEnd;
  }
}
