package io.icefloe.nifi.scan.read;

import static org.apache.iceberg.types.Types.NestedField.optional;

import com.google.common.collect.ImmutableMap;
import io.icefloe.nifi.table.FormatVersions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;

/**
 * The two columns by which table format 3 follows a row: its id, and the sequence number of the
 * commit that last changed it. A file of new rows stores neither. Its rows inherit both from the
 * manifest, so a rewrite has to read them and store them, or the rows would look new.
 */
public final class RowLineage {
  public static final int ROW_ID = Integer.MAX_VALUE - 107;
  public static final int LAST_UPDATED = Integer.MAX_VALUE - 108;

  private RowLineage() {}

  static boolean isColumn(int fieldId) {
    return fieldId == ROW_ID || fieldId == LAST_UPDATED;
  }

  /** The table's columns and, in format 3, the two of lineage after them. */
  public static Schema schema(Table table) {
    return after(table.schema(), table);
  }

  /** Some columns of a table and, if it is in format 3, the two of lineage after them. */
  public static Schema after(Schema schema, Table table) {
    if (!FormatVersions.isFormat3(table)) {
      return schema;
    }
    List<NestedField> fields = new ArrayList<>(schema.columns());
    fields.add(optional(ROW_ID, RowPosition.freeName("_row_id", fields), Types.LongType.get()));
    fields.add(
        optional(
            LAST_UPDATED,
            RowPosition.freeName("_last_updated_sequence_number", fields),
            Types.LongType.get()));
    return new Schema(fields);
  }

  /** What the rows of a file inherit, by field id, as functions of their position. */
  static Map<Integer, LongUnaryOperator> inherited(DataFileTask file) {
    Long first = file.firstRowId();
    return first == null
        ? ImmutableMap.of()
        : ImmutableMap.of(
            ROW_ID, position -> first + position, LAST_UPDATED, position -> file.sequenceNumber());
  }
}
