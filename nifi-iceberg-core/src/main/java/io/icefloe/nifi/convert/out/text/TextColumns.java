package io.icefloe.nifi.convert.out.text;

import io.icefloe.nifi.convert.out.OutputColumns;
import io.icefloe.nifi.convert.out.TypeMapping;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.Arrays;
import java.util.List;
import java.util.function.UnaryOperator;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.Types.NestedField;

/** The columns of a CSV or JSON output, with what both formats need to know of each. */
final class TextColumns {
  final List<NestedField> fields;
  final Type[] types;
  final boolean[] isString;

  /** Null for a column whose slots are not numbers. */
  final SlotText[] spellings;

  final UnaryOperator<Record> rows;

  TextColumns(OutputColumns columns, TypeMapping chosen) {
    // The other mappings make the text that these formats have anyway, only more slowly.
    TypeMapping mapping = chosen == TypeMapping.FLAT ? chosen : TypeMapping.NATIVE;
    this.fields = columns.schema(mapping).columns();
    this.types = fields.stream().map(NestedField::type).toArray(Type[]::new);
    this.spellings = Arrays.stream(types).map(SlotText::of).toArray(SlotText[]::new);
    this.isString = new boolean[types.length];
    for (int i = 0; i < types.length; i++) {
      isString[i] = TypeKind.of(types[i]) == TypeKind.STRING;
    }
    this.rows = columns.rows(mapping, false);
  }
}
