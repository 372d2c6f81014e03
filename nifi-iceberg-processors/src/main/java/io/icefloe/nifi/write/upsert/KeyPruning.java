package io.icefloe.nifi.write.upsert;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.apache.iceberg.Schema;
import org.apache.iceberg.StructLike;
import org.apache.iceberg.data.InternalRecordWrapper;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.expressions.Expression;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.types.Comparators;
import org.apache.iceberg.types.Type.TypeID;
import org.apache.iceberg.types.Types.NestedField;

/** Gathers a batch's keys into a condition that rules out partitions and files without them. */
final class KeyPruning {
  /** Only listed values rule out buckets; past this many, the range has to do. */
  private static final int MOST_VALUES = 10_000;

  /** Iceberg 1.1.0 can misjudge the stored bounds of these. */
  private static final Set<TypeID> UNSAFE =
      EnumSet.of(TypeID.UUID, TypeID.FLOAT, TypeID.DOUBLE, TypeID.BINARY, TypeID.FIXED);

  private final InternalRecordWrapper wrapper;
  private final List<Column> columns = new ArrayList<>();

  KeyPruning(Schema keySchema) {
    this.wrapper = new InternalRecordWrapper(keySchema.asStruct());
    for (int i = 0; i < keySchema.columns().size(); i++) {
      NestedField field = keySchema.columns().get(i);
      if (!UNSAFE.contains(field.type().typeId())) {
        columns.add(new Column(field, i));
      }
    }
  }

  void add(Record key) {
    StructLike values = wrapper.wrap(key);
    for (Column column : columns) {
      column.add(values.get(column.position, Object.class));
    }
  }

  Expression pruning() {
    return columns.stream().map(Column::pruning).reduce(Expressions.alwaysTrue(), Expressions::and);
  }

  private static final class Column {
    private final String name;
    private final int position;
    private final NavigableSet<Object> values;
    private boolean onlyEnds;

    Column(NestedField field, int position) {
      Comparator<Object> order = Comparators.forType(field.type().asPrimitiveType());
      this.name = field.name();
      this.position = position;
      this.values = new TreeSet<>(order);
    }

    void add(Object value) {
      values.add(value);
      if (values.size() > (onlyEnds ? 2 : MOST_VALUES)) {
        values.subSet(values.first(), false, values.last(), false).clear();
        onlyEnds = true;
      }
    }

    Expression pruning() {
      Expression range =
          Expressions.and(
              Expressions.greaterThanOrEqual(name, values.first()),
              Expressions.lessThanOrEqual(name, values.last()));
      return onlyEnds ? range : Expressions.and(range, Expressions.in(name, values));
    }
  }
}
