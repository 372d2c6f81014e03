package io.icefloe.nifi.convert.out;

import io.icefloe.nifi.spill.RowCodec;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Keeps rows as bytes, which take a fraction of the heap that NiFi's records do, and makes a record
 * of them on demand. No two records share a value, so a caller may change its own. Thread-safe.
 */
public final class EncodedRecords {
  private final UnaryOperator<Record> mapped;
  private final RowCodec codec;
  private final NifiRecords.Converter[] converters;
  private final RowRecords records;

  /** {@code zone} makes instants of zoneless timestamps. */
  public EncodedRecords(OutputColumns columns, TypeMapping mapping, ZoneId zone) {
    // A record that found no match is written under the same schema, with null in these fields.
    Schema schema =
        new Schema(
            columns.schema(mapping).columns().stream()
                .map(NestedField::asOptional)
                .toArray(NestedField[]::new));
    NifiRecords nifi = new NifiRecords(zone, false);
    this.mapped = columns.rows(mapping, false);
    this.codec = new RowCodec(schema);
    this.converters = nifi.converters(schema.asStruct());
    this.records = new RowRecords(nifi.schema(schema.asStruct()));
  }

  /**
   * Encodes a row that starts with the fields of {@link OutputColumns#projection()}. A value that a
   * record cannot hold is refused here, so that decoding never fails.
   */
  public byte[] encode(Record row) {
    Record output = mapped.apply(row);
    values(output);
    return codec.encode(output);
  }

  /** The record of the bytes from {@code start} on. They are decoded when it is first read. */
  public org.apache.nifi.serialization.record.Record decode(byte[] bytes, int start) {
    return records.of(() -> values(codec.decode(Arrays.copyOfRange(bytes, start, bytes.length))));
  }

  private Object[] values(Record output) {
    Object[] values = new Object[converters.length];
    for (int i = 0; i < values.length; i++) {
      values[i] = converters[i].orNull(output.get(i));
    }
    return values;
  }
}
