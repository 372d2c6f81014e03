package io.icefloe.nifi.parquet.read;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toList;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;

/** The same few rows of every column that is read. */
final class ColumnBatch {
  /** Small enough for the cells of a wide table to stay in the processor's cache. */
  static final int MAX_ROWS = 256;

  private final int[] levels = new int[MAX_ROWS];
  private final int[] numbers = new int[MAX_ROWS];
  private final Map<Integer, AvroColumnVector> vector = new HashMap<>();
  private final List<ColumnDecoder> stored = new ArrayList<>();

  void add(ColumnDecoder column) {
    stored.add(column);
    vector.put(column.cells().field().fieldId(), column.cells());
  }

  /** Adds a column that the file lacks, or that its partition fixes. */
  void addConstant(NestedField field, @Nullable Object value) {
    AvroColumnVector constant = new AvroColumnVector(field);
    Arrays.fill(constant.rows, constant.constant(value));
    constant.keepHeap();
    constant.finish();
    vector.put(field.fieldId(), constant);
  }

  AvroColumnVector cells(int fieldId) {
    return requireNonNull(vector.get(fieldId));
  }

  /** Gives a row's generic values, in one record for all rows. */
  IntFunction<Record> records(Schema schema) {
    AvroColumnVector[] columns =
        schema.columns().stream().map(c -> cells(c.fieldId())).toArray(AvroColumnVector[]::new);
    Record record = GenericRecord.create(schema);
    return row -> {
      for (int i = 0; i < columns.length; i++) {
        record.set(i, columns[i].generic(row));
      }
      return record;
    };
  }

  List<ColumnDescriptor> descriptors() {
    return stored.stream().map(ColumnDecoder::descriptor).collect(toList());
  }

  void start(PageReadStore rowGroup) throws IOException {
    for (ColumnDecoder column : stored) {
      column.start(rowGroup.getPageReader(column.descriptor()));
    }
  }

  /** Reads some of the rows that are left, and says how many. A batch never spans two pages. */
  int read(long rowsLeft) throws IOException {
    int size = (int) Math.min(MAX_ROWS, rowsLeft);
    for (ColumnDecoder column : stored) {
      size = Math.min(size, column.rowsInPage());
    }
    for (ColumnDecoder column : stored) {
      column.read(size, levels, numbers);
    }
    return size;
  }
}
