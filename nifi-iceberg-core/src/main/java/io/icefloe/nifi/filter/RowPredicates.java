package io.icefloe.nifi.filter;

import com.google.common.primitives.Ints;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/** Compiles a filter for the rows of one schema. */
final class RowPredicates implements ConditionVisitor<Predicate<Record>> {
  private final Schema schema;

  RowPredicates(Schema schema) {
    this.schema = schema;
  }

  @Override
  public Predicate<Record> check(ColumnCondition condition) {
    List<Integer> found = new ArrayList<>();
    if (!locate(schema.asStruct(), condition.fieldId(), found)) {
      throw new IllegalArgumentException("The rows lack the filter's column " + condition.column());
    }
    int[] positions = Ints.toArray(found);
    UnaryOperator<Object> toStored = condition.column().toStored();
    return row -> {
      Object value = row;
      for (int position : positions) {
        value = ((Record) value).get(position);
        if (value == null) {
          return condition.test(null);
        }
      }
      return condition.accepts(toStored.apply(value));
    };
  }

  private static boolean locate(StructType struct, int id, List<Integer> positions) {
    for (int i = 0; i < struct.fields().size(); i++) {
      NestedField field = struct.fields().get(i);
      if (field.fieldId() == id
          || (field.type().isStructType() && locate(field.type().asStructType(), id, positions))) {
        positions.add(0, i);
        return true;
      }
    }
    return false;
  }

  @Override
  public Predicate<Record> all(List<Predicate<Record>> parts) {
    return row -> !someGives(false, parts, row);
  }

  @Override
  public Predicate<Record> any(List<Predicate<Record>> parts) {
    return row -> someGives(true, parts, row);
  }

  private static boolean someGives(boolean answer, List<Predicate<Record>> parts, Record row) {
    for (int i = 0; i < parts.size(); i++) {
      if (parts.get(i).test(row) == answer) {
        return true;
      }
    }
    return false;
  }
}
