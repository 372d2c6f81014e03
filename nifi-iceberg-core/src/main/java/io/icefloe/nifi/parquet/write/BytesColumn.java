package io.icefloe.nifi.parquet.write;

import com.google.common.base.Preconditions;
import io.icefloe.nifi.convert.PackedRow;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.UUID;
import javax.annotation.Nullable;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.util.UUIDUtil;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.statistics.Statistics;
import org.apache.parquet.io.api.Binary;

/** A column of text, bytes or decimals too wide for a long. */
final class BytesColumn extends ColumnEncoder {
  /** The length of every value in a fixed-length column, or 0 if values have a length prefix. */
  private final int fixed;

  private final boolean decimal;
  private final boolean text;
  private PageBuffer values = new PageBuffer();

  BytesColumn(NestedField field, ColumnDescriptor descriptor, PageSettings pages, int fixed) {
    super(field, descriptor, pages);
    this.fixed = fixed;
    this.decimal = field.type().typeId() == Type.TypeID.DECIMAL;
    this.text = field.type().typeId() == Type.TypeID.STRING;
  }

  @Override
  void add(Object value) {
    byte[] bytes;
    if (decimal) {
      byte[] digits = checked((BigDecimal) value).unscaledValue().toByteArray();
      bytes = new byte[fixed];
      Arrays.fill(bytes, (byte) (digits[0] >> Byte.SIZE));
      System.arraycopy(digits, 0, bytes, fixed - digits.length, digits.length);
    } else if (fixed > 0) {
      bytes = value instanceof UUID ? UUIDUtil.convert((UUID) value) : (byte[]) value;
      Preconditions.checkArgument(bytes.length == fixed, "%s has the wrong length", field.name());
    } else if (text) {
      bytes = ((CharSequence) value).toString().getBytes(StandardCharsets.UTF_8);
    } else {
      bytes = ByteBuffers.toByteArray((ByteBuffer) value);
    }
    put(bytes, 0, bytes.length);
  }

  @Override
  void add(long slot, byte[] bytes) {
    if (!decimal) {
      put(bytes, PackedRow.offset(slot), PackedRow.length(slot));
      return;
    }
    int at = values.claim(fixed);
    long rest = slot;
    for (int i = fixed - 1; i >= 0; i--, rest >>= Byte.SIZE) {
      values.bytes[at + i] = (byte) rest;
    }
    added();
  }

  private void put(byte[] bytes, int offset, int length) {
    if (fixed == 0) {
      values.putSized(bytes, offset, length);
    } else {
      values.put(bytes, offset, length);
    }
    added();
  }

  private void added() {
    count++;
    pages.someMayBeFull |= values.size >= pages.bytes;
  }

  @Override
  int plainSize() {
    return values.size;
  }

  @Override
  boolean lookUp(int[] ids) {
    ByteBuffer view = ByteBuffer.wrap(values.bytes).order(ByteOrder.LITTLE_ENDIAN);
    for (int i = 0, at = 0; i < count; i++) {
      int length = Integer.BYTES + view.getInt(at);
      ids[i] = dictionary.id(values.bytes, view, at, length);
      if (ids[i] == DictionaryBuilder.FULL) {
        return false;
      }
      at += length;
    }
    return true;
  }

  @Override
  void putPlain(PageBuffer page) {
    page.put(values.bytes, 0, values.size);
  }

  @Override
  void drain(Statistics<?> statistics, @Nullable int[] ids) {
    if (ids != null && count > 0) {
      boolean[] seen = new boolean[dictionary.size];
      Bounds bounds = new Bounds(dictionary.plain, dictionary.offset(ids[0]));
      for (int i = 0; i < count; i++) {
        if (!seen[ids[i]]) {
          seen[ids[i]] = true;
          bounds.include(dictionary.offset(ids[i]));
        }
      }
      bounds.noteIn(statistics);
    } else if (count > 0) {
      Bounds bounds = new Bounds(values, 0);
      for (int at = 0; at < values.size; at = bounds.end(at)) {
        bounds.include(at);
      }
      bounds.noteIn(statistics);
    }
    values.size = 0;
    if (values.bytes.length / 2 > pages.bytes) {
      // Drop a buffer that one huge value has grown, or it would stay until the file is closed.
      values = new PageBuffer();
    }
  }

  /** Tracks the offsets of the minimum and maximum in a buffer of plain-encoded values. */
  private final class Bounds {
    private final PageBuffer plain;
    private final int header = fixed > 0 ? 0 : Integer.BYTES;
    private int least;
    private int most;

    Bounds(PageBuffer plain, int first) {
      this.plain = plain;
      this.least = first;
      this.most = first;
    }

    void include(int at) {
      if (compare(at, least) < 0) {
        least = at;
      } else if (compare(at, most) > 0) {
        most = at;
      }
    }

    int end(int at) {
      return at + header + length(at);
    }

    void noteIn(Statistics<?> statistics) {
      for (int at : new int[] {least, most}) {
        byte[] value = Arrays.copyOfRange(plain.bytes, at + header, end(at));
        statistics.updateStats(Binary.fromConstantByteArray(value));
      }
    }

    private int length(int at) {
      return fixed > 0 ? fixed : plain.intAt(at);
    }

    private int compare(int left, int right) {
      byte[] bytes = plain.bytes;
      int shared = Math.min(length(left), length(right));
      int i = header;
      if (!decimal && shared >= Long.BYTES) {
        int order =
            Long.compareUnsigned(
                Long.reverseBytes(plain.longAt(left + i)),
                Long.reverseBytes(plain.longAt(right + i)));
        if (order != 0) {
          return order;
        }
        i += Long.BYTES;
      }
      for (; i < header + shared; i++) {
        byte a = bytes[left + i];
        byte b = bytes[right + i];
        if (a != b) {
          return decimal && i == 0 ? a - b : (a & 0xFF) - (b & 0xFF);
        }
      }
      return length(left) - length(right);
    }
  }
}
