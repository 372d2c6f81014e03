package io.icefloe.nifi.scan.direct;

import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroEncoder;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.EncodedRow;
import java.util.List;
import java.util.function.IntSupplier;
import org.apache.iceberg.types.Types.NestedField;

/** Whichever row of a batch is current, as the built-in Avro output has it. */
final class AvroRow implements EncodedRow {
  private final IntSupplier current;
  private final AvroBuffer heap;
  private final long[][] sources;

  /** Set for the columns that the type mapping changes. */
  private final Converted[] conversions;

  AvroRow(Batch batch, AvroFormat format, IntSupplier current) {
    List<NestedField> fields = format.sources();
    this.current = current;
    this.heap = batch.heap.bytes;
    this.sources = new long[fields.size()][];
    this.conversions = new Converted[sources.length];
    for (int i = 0; i < sources.length; i++) {
      Cells source = batch.cells(fields.get(i).fieldId());
      sources[i] = source.rows;
      AvroEncoder encoder = format.conversion(i);
      if (encoder != null) {
        conversions[i] = converted(source, encoder);
      }
    }
  }

  private static Converted converted(Cells source, AvroEncoder encoder) {
    AvroBuffer scratch = new AvroBuffer();
    return source.memoize(
            row -> {
              scratch.clear();
              encoder.encode(source.generic(row), scratch);
              return scratch.toByteArray();
            })
        ::apply;
  }

  @Override
  public void writeTo(AvroBuffer out) {
    int row = current.getAsInt();
    for (int i = 0; i < sources.length; i++) {
      if (conversions[i] == null) {
        Cells.write(sources[i][row], heap, out);
      } else {
        byte[] bytes = conversions[i].bytes(row);
        out.append(bytes, 0, bytes.length);
      }
    }
  }

  private interface Converted {
    byte[] bytes(int row);
  }
}
