package io.icefloe.nifi.scan.read;

import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.StructType;

/** Where each field of one struct comes from: a column of the file, or a value for all rows. */
public final class StructMatch {
  /** What {@link #column} gives for a field that is not read from the file. */
  public static final int NOT_STORED = -1;

  private final int[] columns;
  private final GenericRecord template;

  /**
   * The constants of which each row needs its own copy, because they are mutable: nested values,
   * and buffers, whose position moves when they are read.
   */
  private final Map<Integer, Supplier<Object>> unshared = new HashMap<>();

  StructMatch(StructType wanted) {
    this.columns = new int[wanted.fields().size()];
    this.template = GenericRecord.create(wanted);
    Arrays.fill(columns, NOT_STORED);
  }

  void read(int field, int column) {
    columns[field] = column;
  }

  void fill(int field, Supplier<Object> value) {
    Object first = value.get();
    template.set(field, first);
    if (first instanceof ByteBuffer
        || (first != null && template.struct().fields().get(field).type().isNestedType())) {
      unshared.put(field, value);
    }
  }

  /** The index, among the stored struct's columns, of the one that holds a field. */
  public int column(int field) {
    return columns[field];
  }

  /** The indexes of the fields that are read from the file. */
  public int[] storedFields() {
    return IntStream.range(0, columns.length).filter(i -> columns[i] != NOT_STORED).toArray();
  }

  /** A new record in which the fields that are not read from the file are already set. */
  public Record newRecord() {
    Record record = template.copy();
    if (!unshared.isEmpty()) {
      unshared.forEach((field, value) -> record.set(field, value.get()));
    }
    return record;
  }
}
