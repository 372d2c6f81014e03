package io.icefloe.nifi.scan.direct;

import static java.util.stream.Collectors.toList;

import com.google.common.collect.Lists;
import io.icefloe.nifi.filter.Check;
import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.filter.Translator;
import io.icefloe.nifi.scan.deletes.RowDeletes;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.Predicate;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type.TypeID;

/** The rows of a batch that pass the filter and are not deleted. */
final class Survivors {
  private final int[] rows = new int[Batch.MAX_ROWS];
  private final IntPredicate matches;
  private final RowDeletes deletes;
  private final IntPredicate deletedByKey;

  Survivors(Batch batch, RowFilter filter, RowDeletes deletes) {
    this.matches = filter.translate(new Predicates(batch));
    this.deletes = deletes;
    this.deletedByKey = deletes.keyIds().isEmpty() ? row -> false : byKey(batch, deletes);
  }

  private static IntPredicate byKey(Batch batch, RowDeletes deletes) {
    List<Cells> columns = deletes.keyIds().stream().map(batch::cells).collect(toList());
    Schema keySchema = new Schema(Lists.transform(columns, Cells::field));
    Predicate<Record> deleted = deletes.deletesKey(keySchema);
    IntFunction<Record> keys = batch.records(keySchema);
    Cells first = columns.get(0);
    TypeID type = first.field().type().typeId();
    if (columns.size() > 1 || (type != TypeID.INTEGER && type != TypeID.LONG)) {
      return row -> deleted.test(keys.apply(row));
    }
    return row ->
        (first.isNull(row) || deletes.mayDeleteKey(first.numberIn(row)))
            && deleted.test(keys.apply(row));
  }

  /** Judges a batch that starts at a position in its file, and returns how many rows survive. */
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

  int row(int index) {
    return rows[index];
  }

  private static final class Predicates implements Translator<IntPredicate> {
    /** A filter with thousands of checks must not get a memo for each. */
    private static final int MAX_MEMOS = 64;

    private final Batch batch;
    private int memos;

    Predicates(Batch batch) {
      this.batch = batch;
    }

    @Override
    public IntPredicate check(Check check) {
      Cells cells = batch.cells(check.fieldId());
      IntFunction<Boolean> test = row -> check.test(cells.stored(row));
      return (++memos > MAX_MEMOS ? test : cells.memoize(test))::apply;
    }

    @Override
    public IntPredicate all(List<IntPredicate> parts) {
      IntPredicate[] tests = parts.toArray(new IntPredicate[0]);
      return row -> !someGives(false, tests, row);
    }

    @Override
    public IntPredicate any(List<IntPredicate> parts) {
      IntPredicate[] tests = parts.toArray(new IntPredicate[0]);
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
