package io.icefloe.nifi.write.upsert;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.primitives.UnsignedBytes;
import io.icefloe.nifi.convert.PartialChange;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import javax.annotation.Nullable;

/**
 * One change to one key: a new row, some values of a row, or a delete. It is encoded for sorting.
 */
final class KeyChange {
  /**
   * The length of {@link #order}. It holds the FlowFile's place in the batch, the changelog
   * ordinal, a byte that puts a delete before an insert of the same ordinal, and the serial number.
   */
  static final int ORDER_BYTES = Integer.BYTES + Long.BYTES + 1 + Long.BYTES;

  private static final int DELETE = 1;
  private static final int HAS_ORDINAL = 2;
  private static final int HAD_PLACEHOLDER = 4;
  private static final int ABSENT = -1;

  final byte[] key;

  /** Bytes that sort in the order in which the changes of a batch apply. */
  final byte[] order;

  /** What {@link #encode} made of the fields below. */
  final byte[] encoded;

  final boolean delete;
  final boolean hasOrdinal;
  final boolean hadPlaceholder;

  /** The place of its FlowFile in the batch. */
  final int place;

  final byte[] sequence;

  /** As in {@link PartialChange#link}. */
  final @Nullable String link;

  /** As in {@link PartialChange#present}, but null also if nothing is lacking. */
  final @Nullable int[] present;

  /** The encoded row; of a delete, only the key is set. */
  final byte[] row;

  KeyChange(byte[] key, byte[] order, byte[] encoded) {
    this.key = key;
    this.order = order;
    this.encoded = encoded;
    ByteBuffer in = ByteBuffer.wrap(encoded);
    int flags = in.get();
    this.delete = (flags & DELETE) != 0;
    this.hasOrdinal = (flags & HAS_ORDINAL) != 0;
    this.hadPlaceholder = (flags & HAD_PLACEHOLDER) != 0;
    this.place = in.getInt();
    this.sequence = take(in, in.getInt());
    int linkBytes = in.getInt();
    this.link = linkBytes == ABSENT ? null : new String(take(in, linkBytes), UTF_8);
    int ids = in.getInt();
    this.present = ids == ABSENT ? null : IntStream.range(0, ids).map(i -> in.getInt()).toArray();
    this.row = take(in, in.remaining());
  }

  static byte[] order(int place, @Nullable Long ordinal, boolean delete, long serial) {
    return ByteBuffer.allocate(ORDER_BYTES)
        .putInt(place)
        .putLong(ordinal == null ? 0 : ordinal ^ Long.MIN_VALUE)
        .put((byte) (ordinal != null && !delete ? 1 : 0))
        .putLong(serial)
        .array();
  }

  static byte[] encode(
      PartialChange change, boolean lacks, int place, byte[] sequence, byte[] row) {
    String link = change.link();
    byte[] linkBytes = Strings.nullToEmpty(link).getBytes(UTF_8);
    int[] present = lacks ? requireNonNull(change.present()) : new int[0];
    int flags =
        (change.isDelete() ? DELETE : 0)
            | (change.ordinal() != null ? HAS_ORDINAL : 0)
            | (change.hadPlaceholder() ? HAD_PLACEHOLDER : 0);
    ByteBuffer out =
        ByteBuffer.allocate(
            1
                + (4 + present.length) * Integer.BYTES
                + sequence.length
                + linkBytes.length
                + row.length);
    out.put((byte) flags).putInt(place).putInt(sequence.length).put(sequence);
    out.putInt(link == null ? ABSENT : linkBytes.length).put(linkBytes);
    out.putInt(lacks ? present.length : ABSENT);
    for (int id : present) {
      out.putInt(id);
    }
    return out.put(row).array();
  }

  static byte[] take(ByteBuffer in, int length) {
    byte[] bytes = new byte[length];
    in.get(bytes);
    return bytes;
  }

  /** How many changes the batch had received before this one. */
  long serial() {
    return ByteBuffer.wrap(order).getLong(ORDER_BYTES - Long.BYTES);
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
