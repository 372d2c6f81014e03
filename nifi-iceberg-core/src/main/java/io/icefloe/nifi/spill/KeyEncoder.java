package io.icefloe.nifi.spill;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.table.types.TypeKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.BiConsumer;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.SortDirection;
import org.apache.iceberg.SortField;
import org.apache.iceberg.SortOrder;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types;

/**
 * Turns columns of a row into bytes whose unsigned order is the order of the values. Keys are equal
 * only for equal values, and none is a prefix of another, so more may be appended to one.
 *
 * <p>Thread-safe.
 */
public final class KeyEncoder {
  private final Part[] parts;

  private KeyEncoder(List<Part> parts) {
    this.parts = parts.toArray(new Part[0]);
  }

  /** Orders by these fields, ascending with nulls first. */
  public static KeyEncoder of(Schema rowSchema, List<Integer> fieldIds) {
    List<Part> parts = new ArrayList<>();
    fieldIds.forEach(id -> parts.add(Part.ascending(ColumnValue.of(rowSchema, id))));
    return new KeyEncoder(parts);
  }

  /** Orders by partition, and within one by the sort order. */
  public static KeyEncoder of(Schema rowSchema, PartitionSpec spec, SortOrder order) {
    List<Part> parts = new ArrayList<>();
    for (PartitionField field : spec.fields()) {
      parts.add(Part.ascending(ColumnValue.of(rowSchema, field.sourceId(), field.transform())));
    }
    for (SortField field : order.fields()) {
      ColumnValue column = ColumnValue.of(rowSchema, field.sourceId(), field.transform());
      parts.add(new Part(column, field.direction(), field.nullOrder()));
    }
    return new KeyEncoder(parts);
  }

  public byte[] encode(Record row) {
    ByteArrayBuilder out = new ByteArrayBuilder(24 * parts.length);
    for (Part part : parts) {
      part.write(row, out);
    }
    return out.toArray();
  }

  private static BiConsumer<Object, ByteArrayBuilder> encoder(Type type) {
    switch (TypeKind.of(type)) {
      case BOOLEAN:
        return (value, out) -> out.put((Boolean) value ? 1 : 0);
      case INTEGER:
      case DATE:
        return (value, out) -> out.putFixed((Integer) value ^ Integer.MIN_VALUE, 4);
      case LONG:
      case TIME:
      case TIMESTAMP:
        return (value, out) -> out.putFixed((Long) value ^ Long.MIN_VALUE, 8);
      case FLOAT:
      case DOUBLE:
        return (value, out) -> {
          long bits = Double.doubleToLongBits(((Number) value).doubleValue());
          out.putFixed(bits < 0 ? ~bits : bits ^ Long.MIN_VALUE, 8);
        };
      case DECIMAL:
        int scale = ((Types.DecimalType) type).scale();
        return (value, out) -> {
          BigInteger unscaled = ((BigDecimal) value).setScale(scale).unscaledValue();
          out.putFixed(unscaled.shiftRight(64).longValue() ^ Long.MIN_VALUE, 8);
          out.putFixed(unscaled.longValue(), 8);
        };
      case UUID:
        return (value, out) -> {
          out.putFixed(((UUID) value).getMostSignificantBits(), 8);
          out.putFixed(((UUID) value).getLeastSignificantBits(), 8);
        };
      case STRING:
        return (value, out) -> putEscaped(ByteBuffer.wrap(value.toString().getBytes(UTF_8)), out);
      case FIXED:
      case BINARY:
      case GEOSPATIAL:
        return (value, out) -> putEscaped((ByteBuffer) value, out);
      case UNKNOWN:
        return (value, out) -> {};
      case STRUCT:
        Schema struct = new Schema(type.asStructType().fields());
        List<Part> fields = new ArrayList<>();
        struct
            .columns()
            .forEach(f -> fields.add(Part.ascending(ColumnValue.of(struct, f.fieldId()))));
        return (value, out) -> fields.forEach(field -> field.write((Record) value, out));
      default:
        throw new IllegalArgumentException("Values of type " + type + " have no order");
    }
  }

  /**
   * Appends bytes of any length so that they keep their order. The terminator is 00 00, and a zero
   * inside the value is escaped as 00 01.
   */
  private static void putEscaped(ByteBuffer value, ByteArrayBuilder out) {
    for (int i = value.position(); i < value.limit(); i++) {
      byte next = value.get(i);
      out.put(next);
      if (next == 0) {
        out.put(1);
      }
    }
    out.putFixed(0, 2);
  }

  private static final class Part {
    private static final int NULL_FIRST = 0;
    private static final int PRESENT = 1;
    private static final int NULL_LAST = 2;

    private final ColumnValue column;
    private final BiConsumer<Object, ByteArrayBuilder> encoder;
    private final boolean descending;
    private final int nullMarker;

    Part(ColumnValue column, SortDirection direction, NullOrder nulls) {
      this.column = column;
      this.encoder = encoder(column.type());
      this.descending = direction == SortDirection.DESC;
      this.nullMarker = nulls == NullOrder.NULLS_FIRST ? NULL_FIRST : NULL_LAST;
    }

    static Part ascending(ColumnValue column) {
      return new Part(column, SortDirection.ASC, NullOrder.NULLS_FIRST);
    }

    void write(Record row, ByteArrayBuilder out) {
      Object value = column.in(row);
      if (value == null) {
        out.put(nullMarker);
        return;
      }
      out.put(PRESENT);
      int start = out.size();
      encoder.accept(value, out);
      if (descending) {
        out.invertFrom(start);
      }
    }
  }
}
