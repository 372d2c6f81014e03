package io.icefloe.nifi.parquet.read;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Utf8;
import io.icefloe.nifi.convert.PackedRow;
import io.icefloe.nifi.convert.out.AvroBuffer;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Types.StructType;
import org.apache.iceberg.util.UUIDUtil;

/**
 * Turns the vectors of a batch into {@link PackedRow}s, a column at a time. The rows of one batch
 * share an array of bytes.
 */
public final class BatchPacker {
  /**
   * A long value of a dictionary is copied for each row. Past this many bytes, rows are left
   * unpacked.
   */
  private static final int MOST_BYTES = 1 << 20;

  private static final long NOT_ASCII = 0x8080808080808080L;

  private final StructType struct;
  private final AvroColumnVector[] vectors;
  private final SlotRule[] rules;
  private final long[] nulls;
  private final AvroBuffer bytes = new AvroBuffer();
  private final long[][] slots = new long[ColumnBatch.MAX_ROWS][];
  private final boolean[] unfit = new boolean[ColumnBatch.MAX_ROWS];
  private byte[] shared = {};

  /**
   * The arrays have an entry for each column of the struct, which is null for a column that stays
   * null.
   */
  BatchPacker(StructType struct, AvroColumnVector[] vectors, SlotRule[] rules) {
    this.struct = struct;
    this.vectors = vectors;
    this.rules = rules;
    this.nulls = new long[vectors.length];
    Arrays.fill(nulls, PackedRow.NULL);
  }

  /** Packs so many of the batch's rows, whose indexes are in {@code rows}. */
  void pack(int[] rows, int count) {
    bytes.clear();
    for (int i = 0; i < count; i++) {
      slots[i] = nulls.clone();
      unfit[i] = false;
    }
    for (int column = 0; column < vectors.length; column++) {
      if (vectors[column] != null) {
        fill(column, rows, count);
      }
    }
    shared = bytes.toByteArray();
  }

  /** One of the rows that were packed last, or null if some value of it needs the general path. */
  public @Nullable PackedRow row(int index) {
    return unfit[index] ? null : new PackedRow(struct, slots[index], shared);
  }

  private void fill(int column, int[] rows, int count) {
    AvroColumnVector vector = vectors[column];
    SlotRule rule = rules[column];
    boolean required = struct.fields().get(column).isRequired();
    for (int i = 0; i < count; i++) {
      int row = rows[i];
      if (vector.isNull(row)) {
        unfit[i] |= required;
      } else {
        long slot =
            rule.form == SlotRule.Form.NUMBER
                ? rule.fit(vector.numberIn(row))
                : slot(vector, row, rule);
        slots[i][column] = slot;
        unfit[i] |= slot == SlotRule.UNFIT;
      }
    }
  }

  private long slot(AvroColumnVector vector, int row, SlotRule rule) {
    switch (rule.form) {
      case BOOLEAN:
        return vector.wordIn(row) & 1;
      case FLOAT:
        return (int) vector.wordIn(row);
      case DOUBLE:
        return vector.wordIn(row);
      case UNSCALED:
        return rule.fit(unscaled(vector, row));
      case TEXT:
      case BYTES:
        return span(vector, row, rule.form == SlotRule.Form.TEXT);
      case UUID_TEXT:
        byte[] uuid = UUIDUtil.convert((UUID) requireNonNull(vector.stored(row)));
        bytes.append(uuid, 0, uuid.length);
        return PackedRow.span(bytes.size() - uuid.length, uuid.length);
      default:
        return rule.fit(rule.conversion.applyAsLong(requireNonNull(vector.stored(row))));
    }
  }

  private long unscaled(AvroColumnVector vector, int row) {
    long word = vector.wordIn(row);
    int length = (int) (word & 0xFF) / 2;
    if (length > 0 && length < Long.BYTES) {
      return Long.reverseBytes(word >>> Byte.SIZE) >> (Long.SIZE - length * Byte.SIZE);
    }
    int start = bytes.size();
    length = vector.copyBytes(row, bytes);
    bytes.endAt(start);
    return PackedRow.unscaled(bytes.array(), start, length);
  }

  private long span(AvroColumnVector vector, int row, boolean text) {
    int start = bytes.size();
    if (start > MOST_BYTES) {
      return SlotRule.UNFIT;
    }
    int length = vector.copyBytes(row, bytes);
    boolean fits =
        !text || isAscii(start, length) || Utf8.isWellFormed(bytes.array(), start, length);
    return fits ? PackedRow.span(start, length) : SlotRule.UNFIT;
  }

  /** Tests eight bytes at a time. */
  private boolean isAscii(int start, int length) {
    ByteBuffer words = bytes.withRoom(Long.BYTES);
    long all = 0;
    int at = start;
    for (int left = length; left > 0; left -= Long.BYTES, at += Long.BYTES) {
      all |=
          left >= Long.BYTES
              ? words.getLong(at)
              : words.getLong(at) << (Long.SIZE - left * Byte.SIZE);
    }
    return (all & NOT_ASCII) == 0;
  }
}
