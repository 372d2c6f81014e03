package io.icefloe.nifi.parquet.read;

import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroEncoder;
import io.icefloe.nifi.convert.out.AvroFormat;
import io.icefloe.nifi.convert.out.EncodedRow;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntSupplier;
import org.apache.iceberg.types.Types.NestedField;

/** Writes the current row of a batch in the encoding of the built-in Avro output. */
final class AvroRow implements EncodedRow {
  private final IntSupplier current;

  /** The columns that the type mapping changes. */
  private final List<IntFunction<byte[]>> conversions = new ArrayList<>();

  /** The runs of unchanged columns: one before each converted column, and one after the last. */
  private final List<AvroColumnVector[]> stretches = new ArrayList<>();

  AvroRow(ColumnBatch batch, AvroFormat format, IntSupplier current) {
    this.current = current;
    List<NestedField> fields = format.sources();
    List<AvroColumnVector> stretch = new ArrayList<>();
    for (int i = 0; i < fields.size(); i++) {
      AvroColumnVector source = batch.vector(fields.get(i).fieldId());
      AvroEncoder encoder = format.conversion(i);
      if (encoder == null) {
        stretch.add(source);
      } else {
        stretches.add(stretch.toArray(new AvroColumnVector[0]));
        stretch.clear();
        conversions.add(converted(source, encoder));
      }
    }
    stretches.add(stretch.toArray(new AvroColumnVector[0]));
  }

  private static IntFunction<byte[]> converted(AvroColumnVector source, AvroEncoder encoder) {
    AvroBuffer scratch = new AvroBuffer();
    return source.memoize(
        row -> {
          scratch.clear();
          encoder.encode(source.generic(row), scratch);
          return scratch.toByteArray();
        });
  }

  @Override
  public void writeTo(AvroBuffer out) {
    int row = current.getAsInt();
    AvroColumnVector.write(stretches.get(0), row, out);
    for (int i = 0; i < conversions.size(); i++) {
      byte[] bytes = conversions.get(i).apply(row);
      out.append(bytes, 0, bytes.length);
      AvroColumnVector.write(stretches.get(i + 1), row, out);
    }
  }
}
