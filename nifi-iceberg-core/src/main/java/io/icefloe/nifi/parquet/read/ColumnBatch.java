package io.icefloe.nifi.parquet.read;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;
import java.util.function.LongUnaryOperator;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericRecord;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.parquet.column.page.PageReadStore;

/** A batch of consecutive rows, with one vector for each column that is read. */
final class ColumnBatch {
  /** Small enough for the vectors of a wide table to stay in the CPU's cache. */
  static final int MAX_ROWS = 256;

  /** A batch ends early once its nested values have this many bytes. */
  private static final int MOST_NESTED_BYTES = 1 << 20;

  private final int[] levels = new int[MAX_ROWS];
  private final int[] numbers = new int[MAX_ROWS];
  private final Map<Integer, AvroColumnVector> vectors = new HashMap<>();
  private final List<ColumnDecoder> decoders = new ArrayList<>();
  private final Map<AvroColumnVector, NestedValue> nested = new LinkedHashMap<>();
  private final List<NestedLeaf> leaves = new ArrayList<>();
  private final List<InheritedColumn> inherited = new ArrayList<>();

  void add(ColumnDecoder column) {
    decoders.add(column);
    vectors.put(column.vector().field().fieldId(), column.vector());
  }

  /** Adds a nested column, whose vector can only be written as Avro. */
  void addNested(NestedField field, NestedValue value) {
    AvroColumnVector vector = new AvroColumnVector(field);
    vectors.put(field.fieldId(), vector);
    nested.put(vector, value);
    Collections.addAll(leaves, value.leaves);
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

  /** The decoders of all leaf columns, nested ones too. */
  List<ColumnDecoder> decoders() {
    return ImmutableList.copyOf(
        Iterables.concat(decoders, Lists.transform(leaves, NestedLeaf::decoder)));
  }

  void start(PageReadStore rowGroup) throws IOException {
    for (ColumnDecoder column : decoders) {
      column.start(rowGroup.getPageReader(column.descriptor()));
    }
    for (NestedLeaf leaf : leaves) {
      leaf.start(rowGroup.getPageReader(leaf.decoder().descriptor()));
    }
  }

  /** Reads the next batch, and returns its size. A batch ends where any column's page ends. */
  int read(long position, long rowsLeft) throws IOException {
    int size = (int) Math.min(MAX_ROWS, rowsLeft);
    for (ColumnDecoder column : decoders) {
      size = Math.min(size, column.rowsInPage());
    }
    if (!nested.isEmpty()) {
      size = readNested(size);
      if (size == rowsLeft) {
        leaves.forEach(NestedLeaf::requireUsedUp);
      }
    }
    for (ColumnDecoder column : decoders) {
      column.read(size, levels, numbers);
    }
    for (InheritedColumn column : inherited) {
      column.fill(position, size);
    }
    return size;
  }

  /** Reads at most so many rows of the nested columns, and returns how many it did. */
  private int readNested(int most) {
    AvroColumnVector[] into = nested.keySet().toArray(new AvroColumnVector[0]);
    NestedValue[] values = nested.values().toArray(new NestedValue[0]);
    nested.keySet().forEach(AvroColumnVector::startBatch);
    int size = 0;
    for (long bytes = 0; size < most && bytes < MOST_NESTED_BYTES; size++) {
      for (int i = 0; i < values.length; i++) {
        bytes += into[i].assemble(size, values[i]);
      }
    }
    nested.keySet().forEach(AvroColumnVector::finish);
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
