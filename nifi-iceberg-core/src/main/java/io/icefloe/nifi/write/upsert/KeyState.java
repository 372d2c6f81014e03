package io.icefloe.nifi.write.upsert;

import com.google.common.primitives.Bytes;
import com.google.common.primitives.Ints;
import java.nio.ByteBuffer;

/** What one key has, in the table or after some of a batch's changes. */
final class KeyState {
  static final KeyState NO_ROW = new KeyState(false, false, KeyLayout.NO_SEQUENCE, new byte[0]);

  /** Whether a change of the batch has taken effect, so that the stored rows are to go. */
  final boolean changed;

  final boolean hasRow;
  final byte[] sequence;

  /**
   * The encoded row, or after a delete its key. Of a stored row it is empty, unless the batch needs
   * stored values.
   */
  final byte[] row;

  KeyState(boolean changed, boolean hasRow, byte[] sequence, byte[] row) {
    this.changed = changed;
    this.hasRow = hasRow;
    this.sequence = sequence;
    this.row = row;
  }

  static KeyState decode(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    return new KeyState(
        in.get() == 1,
        in.get() == 1,
        KeyChange.take(in, in.getInt()),
        KeyChange.take(in, in.remaining()));
  }

  byte[] encode() {
    byte[] flags = {(byte) (changed ? 1 : 0), (byte) (hasRow ? 1 : 0)};
    return Bytes.concat(flags, Ints.toByteArray(sequence.length), sequence, row);
  }
}
