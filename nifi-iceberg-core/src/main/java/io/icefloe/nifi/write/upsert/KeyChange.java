package io.icefloe.nifi.write.upsert;

import com.google.common.primitives.UnsignedBytes;

/** What is to become of one key. */
final class KeyChange {
  final byte[] key;
  final byte[] sequence;
  final boolean delete;

  /** The encoded row; of a delete, only the key is set. */
  final byte[] row;

  KeyChange(byte[] key, byte[] sequence, boolean delete, byte[] row) {
    this.key = key;
    this.sequence = sequence;
    this.delete = delete;
    this.row = row;
  }

  KeyChange withoutSequence() {
    return new KeyChange(key, KeyLayout.NO_SEQUENCE, delete, row);
  }

  /** Whether this beats an earlier row or change, which it does unless its sequence is lower. */
  boolean beats(byte[] earlierSequence) {
    return sequence.length == 0
        || UnsignedBytes.lexicographicalComparator().compare(sequence, earlierSequence) >= 0;
  }
}
