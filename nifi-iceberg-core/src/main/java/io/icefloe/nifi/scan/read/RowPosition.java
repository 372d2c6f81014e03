package io.icefloe.nifi.scan.read;

import com.google.common.collect.Iterables;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;

/**
 * The column that gives a row's position in its file. It is known by its id, because a table may
 * have a column of its own that is named {@code _pos}.
 */
public final class RowPosition {
  public static final int ID = MetadataColumns.ROW_POSITION.fieldId();

  private RowPosition() {}

  /** The columns, followed by the position under a name that none of them has. */
  public static Schema after(List<NestedField> columns) {
    List<NestedField> fields = new ArrayList<>(columns);
    fields.add(
        NestedField.required(
            ID, freeName(MetadataColumns.ROW_POSITION.name(), columns), Types.LongType.get()));
    return new Schema(fields);
  }

  /**
   * The name, with as many underscores after it as it takes to differ from those of the columns.
   */
  static String freeName(String name, List<NestedField> columns) {
    return StructType.of(columns).field(name) == null ? name : freeName(name + "_", columns);
  }

  /** Where the schema has the position, or -1. */
  public static int indexIn(Schema schema) {
    return Iterables.indexOf(schema.columns(), column -> column.fieldId() == ID);
  }
}
