package io.icefloe.nifi.write.upsert;

import static java.util.Objects.requireNonNull;

import io.icefloe.nifi.filter.RowFilter;
import io.icefloe.nifi.filter.pruning.TrustedStats;
import io.icefloe.nifi.spill.ColumnValue;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Types.NestedField;

/**
 * Builds a filter from a batch's keys, so that the look-up can skip the partitions and files that
 * hold none of them.
 */
final class KeyPruning {
  /**
   * Up to this many distinct values of a column are listed in the filter. Beyond that, only their
   * range is kept. A list is better, because a range cannot prune bucket partitions.
   */
  private static final int MOST_VALUES = 10_000;

  /**
   * A string longer than this also reduces its column to a range. File bounds are usually
   * truncated, so such strings prune little, and thousands of them would fill the heap.
   */
  private static final int LONGEST_TEXT = 1000;

  private final List<Column> columns = new ArrayList<>();

  KeyPruning(Schema keySchema) {

    for (int i = 0; i < keySchema.columns().size(); i++) {
      NestedField field = keySchema.columns().get(i);
      if (TrustedStats.skipsBy(field.type())) {
        columns.add(new Column(field, ColumnValue.of(keySchema, field.fieldId())));
      }
    }
  }

  void add(Record key) {
    for (Column column : columns) {
      column.add(requireNonNull(column.source.in(key)));
    }
  }

  Expression pruning() {
    return columns.stream().map(Column::pruning).reduce(Expressions.alwaysTrue(), Expressions::and);
  }

  private static final class Column {
    private final NestedField field;
    private final ColumnValue source;
    private final NavigableSet<Object> values;
    private boolean rangeOnly;

    Column(NestedField field, ColumnValue source) {
      Comparator<Object> order = Comparators.forType(field.type().asPrimitiveType());
      this.field = field;
      this.source = source;
      this.values = new TreeSet<>(order);
    }

    void add(Object value) {
      boolean text = value instanceof CharSequence;
      values.add(text ? value.toString() : value);
      rangeOnly |=
          values.size() > MOST_VALUES || (text && value.toString().length() > LONGEST_TEXT);
      if (rangeOnly && values.size() > 2) {
        values.subSet(values.first(), false, values.last(), false).clear();
      }
    }

    Expression pruning() {
      return RowFilter.pruning(field, values, rangeOnly);
    }
  }
}
