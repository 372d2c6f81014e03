package io.icefloe.nifi.scan.direct;

import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroEncoder;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.EncodedRow;
import java.util.function.IntSupplier;

/** Whichever row of a batch is current, as the built-in Avro output has it. */
final class AvroRow implements EncodedRow {
  private final IntSupplier current;
  private final Cells[] sources;

  /** Set for the columns that the type mapping changes. */
  private final Converted[] conversions;

  AvroRow(Batch batch, AvroFormat format, IntSupplier current) {
    this.current = current;
    this.sources = new Cells[format.sources().size()];
    this.conversions = new Converted[sources.length];
    for (int i = 0; i < sources.length; i++) {
      sources[i] = batch.cells(format.sources().get(i).fieldId());
      AvroEncoder encoder = format.conversion(i);
      if (encoder != null) {
        conversions[i] = converted(sources[i], encoder);
      }
    }
  }

  private static Converted converted(Cells source, AvroEncoder encoder) {
    AvroBuffer scratch = new AvroBuffer();
    return source.memoize(
            stored -> {
              scratch.clear();
              encoder.encode(CellValues.generic(source.field().type(), stored), scratch);
              return scratch.toByteArray();
            })
        ::apply;
  }

  @Override
  public void writeTo(AvroBuffer out) {
    int row = current.getAsInt();
    for (int i = 0; i < sources.length; i++) {
      if (conversions[i] == null) {
        sources[i].writeTo(row, out);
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
