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
import java.util.function.LongUnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.ColumnDescriptor;
import org.apache.parquet.column.page.PageReadStore;

/** A batch of consecutive rows, with one vector for each column that is read. */
final class ColumnBatch {
  /** Small enough for the vectors of a wide table to stay in the CPU's cache. */
  static final int MAX_ROWS = 256;

  private final int[] levels = new int[MAX_ROWS];
  private final int[] numbers = new int[MAX_ROWS];
  private final Map<Integer, AvroColumnVector> vectors = new HashMap<>();
  private final List<ColumnDecoder> decoders = new ArrayList<>();
  private final List<InheritedColumn> inherited = new ArrayList<>();

  void add(ColumnDecoder column) {
    decoders.add(column);
    vectors.put(column.vector().field().fieldId(), column.vector());
  }

  /** Adds a column that the file lacks, or that its partition fixes. */
  void addConstant(NestedField field, @Nullable Object value) {
    AvroColumnVector constant = new AvroColumnVector(field);
    Arrays.fill(constant.rows, constant.constant(value));
    constant.keepHeap();
    constant.finish();
    vectors.put(field.fieldId(), constant);
  }

  /**
   * Has the nulls of a column that was added before replaced with a function of the row's position.
   */
  void inherit(int fieldId, boolean stored, LongUnaryOperator value) {
    inherited.add(new InheritedColumn(vector(fieldId), stored, value));
  }

  AvroColumnVector vector(int fieldId) {
    return requireNonNull(vectors.get(fieldId));
  }

  /**
   * Returns a function from a row's index to its generic values. It reuses one record for all rows.
   */
  IntFunction<Record> records(Schema schema) {
    AvroColumnVector[] columns =
        schema.columns().stream().map(c -> vector(c.fieldId())).toArray(AvroColumnVector[]::new);
    Record record = GenericRecord.create(schema);
    return row -> {
      for (int i = 0; i < columns.length; i++) {
        record.set(i, columns[i].generic(row));
      }
      return record;
    };
  }

  List<ColumnDescriptor> descriptors() {
    return decoders.stream().map(ColumnDecoder::descriptor).collect(toList());
  }

  void start(PageReadStore rowGroup) throws IOException {
    for (ColumnDecoder column : decoders) {
      column.start(rowGroup.getPageReader(column.descriptor()));
    }
  }

  /** Reads the next batch, and returns its size. A batch ends where any column's page ends. */
  int read(long position, long rowsLeft) throws IOException {
    int size = (int) Math.min(MAX_ROWS, rowsLeft);
    for (ColumnDecoder column : decoders) {
      size = Math.min(size, column.rowsInPage());
    }
    for (ColumnDecoder column : decoders) {
      column.read(size, levels, numbers);
    }
    for (InheritedColumn column : inherited) {
      column.fill(position, size);
    }
    return size;
  }

  /** A column of row lineage, or the row's position. */
  private static final class InheritedColumn {
    private final AvroColumnVector vector;
    private final boolean stored;
    private final LongUnaryOperator value;

    InheritedColumn(AvroColumnVector vector, boolean stored, LongUnaryOperator value) {
      this.vector = vector;
      this.stored = stored;
      this.value = value;
    }

    void fill(long position, int size) {
      if (!stored) {
        vector.startBatch();
      }
      for (int row = 0; row < size; row++) {
        if (!stored || vector.isNull(row)) {
          vector.rows[row] = vector.number(value.applyAsLong(position + row));
        }
      }
      vector.finish();
    }
  }
}
