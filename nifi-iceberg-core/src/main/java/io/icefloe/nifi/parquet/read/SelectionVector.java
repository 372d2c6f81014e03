package io.icefloe.nifi.parquet.read;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import io.icefloe.nifi.filter.ColumnCondition;
import io.icefloe.nifi.filter.ConditionVisitor;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.scan.deletes.RowDeletes;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type.TypeID;

/** The rows of a batch that pass the filter and are not deleted. */
final class SelectionVector {
  private final int[] rows = new int[ColumnBatch.MAX_ROWS];
  private final IntPredicate matches;
  private final RowDeletes deletes;
  private final IntPredicate deletedByKey;

  SelectionVector(ColumnBatch batch, RowFilter filter, RowDeletes deletes) {
    this.matches = filter.translate(new Predicates(batch));
    this.deletes = deletes;
    this.deletedByKey = deletes.equalityFieldIds().isEmpty() ? row -> false : byKey(batch, deletes);
  }

  private static IntPredicate byKey(ColumnBatch batch, RowDeletes deletes) {
    List<AvroColumnVector> columns =
        deletes.equalityFieldIds().stream().map(batch::vector).collect(toList());
    Schema keySchema = new Schema(Lists.transform(columns, AvroColumnVector::field));
    Predicate<Record> deleted = deletes.deletesKey(keySchema);
    IntFunction<Record> keys = batch.records(keySchema);
    AvroColumnVector first = columns.get(0);
    TypeID type = first.field().type().typeId();
    if (columns.size() > 1 || (type != TypeID.INTEGER && type != TypeID.LONG)) {
      return row -> deleted.test(keys.apply(row));
    }
    // A cheap check that never misses a deleted key spares most rows the making of a Record.
    return row ->
        (first.isNull(row) || deletes.mayDeleteKey(first.numberIn(row)))
            && deleted.test(keys.apply(row));
  }

  /**
   * Selects the rows of a batch that starts at a position in its file, and returns their number.
   */
  int select(long position, int size) {
    int count = 0;
    for (int row = 0; row < size; row++) {
      if (matches.test(row)
          && !deletes.deletesPosition(position + row)
          && !deletedByKey.test(row)) {
        rows[count++] = row;
      }
    }
    return count;
  }

  /** The indexes of the selected rows, in the first so many places. */
  int[] rows() {
    return rows;
  }

  int row(int index) {
    return rows[index];
  }

  private static final class Predicates implements ConditionVisitor<IntPredicate> {
    /**
     * Only this many conditions cache their result for each column value, as a filter can have
     * thousands of them.
     */
    private static final int MAX_MEMOS = 64;

    private final ColumnBatch batch;
    private int memos;

    Predicates(ColumnBatch batch) {
      this.batch = batch;
    }

    @Override
    public IntPredicate check(ColumnCondition condition) {
      AvroColumnVector vector = batch.vector(condition.fieldId());
      IntFunction<Boolean> test = row -> condition.test(vector.stored(row));
      return (++memos > MAX_MEMOS ? test : vector.memoize(test))::apply;
    }

    @Override
    public IntPredicate all(List<IntPredicate> operands) {
      IntPredicate[] tests = operands.toArray(new IntPredicate[0]);
      return row -> !someGives(false, tests, row);
    }

    @Override
    public IntPredicate any(List<IntPredicate> operands) {
      IntPredicate[] tests = operands.toArray(new IntPredicate[0]);
      return row -> someGives(true, tests, row);
    }

    private static boolean someGives(boolean answer, IntPredicate[] tests, int row) {
      for (IntPredicate test : tests) {
        if (test.test(row) == answer) {
          return true;
        }
      }
      return false;
    }
  }
}
