package io.icefloe.nifi.scan.direct;

import io.icefloe.nifi.convert.out.AvroBuffer;
import io.icefloe.nifi.convert.out.AvroEncoder;
import java.util.function.IntFunction;

/** An output column whose type mapping changes its source, converting repeated values once. */
final class Conversion {
  private final Cells cells;
  private final IntFunction<byte[]> converted;

  Conversion(Cells source, AvroEncoder encoder) {
    AvroBuffer scratch = new AvroBuffer();
    this.cells = new Cells(source.field());
    this.converted =
        source.memoize(
            stored -> {
              scratch.clear();
              encoder.encode(CellValues.generic(source.field().type(), stored), scratch);
              return scratch.toByteArray();
            });
  }

  Cells cells() {
    return cells;
  }

  void convert(Survivors survivors, int count) {
    cells.startBatch();
    for (int i = 0; i < count; i++) {
      int row = survivors.row(i);
      byte[] bytes = converted.apply(row);
      int start = cells.heap().size();
      cells.heap().append(bytes, 0, bytes.length);
      cells.rows[row] = cells.seal(start);
    }
  }
}
