package io.icefloe.nifi.convert.in.value;

import java.util.List;
import java.util.stream.IntStream;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;

/** Finds out which fields a record had, from a row that was converted under partial rules. */
public final class PresentFields {
  /** Stands in such a row, and in its structs, for a field that the record lacks. */
  static final Object LACKING = new Object();

  private PresentFields() {}

  /** Puts null in each lacking field, and returns the ascending ids of the others. */
  public static int[] extract(Record row) {
    IntStream.Builder ids = IntStream.builder();
    collect(row, ids);
    return ids.build().sorted().toArray();
  }

  @SuppressWarnings("ReferenceEquality")
  private static void collect(Record struct, IntStream.Builder ids) {
    List<NestedField> fields = struct.struct().fields();
    for (int i = 0; i < fields.size(); i++) {
      Object value = struct.get(i);
      if (value == LACKING) {
        struct.set(i, null);
      } else {
        ids.add(fields.get(i).fieldId());
        if (value instanceof Record) {
          collect((Record) value, ids);
        }
      }
    }
  }
}
