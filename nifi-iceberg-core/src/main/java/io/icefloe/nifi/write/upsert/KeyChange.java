package io.icefloe.nifi.write.upsert;

import com.google.common.primitives.UnsignedBytes;

/** One change to one key: a new row or a delete. The fields are encoded for sorting. */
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

  /**
   * Whether this change replaces a stored row or an earlier change. It does unless it has a
   * sequence value, and that value is lower than the earlier one.
   */
  boolean beats(byte[] earlierSequence) {
    return sequence.length == 0
        || UnsignedBytes.lexicographicalComparator().compare(sequence, earlierSequence) >= 0;
  }
}
