package io.icefloe.nifi.convert;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.Columns;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import javax.annotation.Nullable;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types.NestedField;

/** The top-level columns that identify a row in an upsert, and the one that orders its versions. */
public final class RowKey {
  private static final String KEY_COLUMNS = "Key Columns";
  private static final String SEQUENCE_COLUMN = "Sequence Column";

  private final ImmutableList<NestedField> columns;
  private final @Nullable NestedField sequence;

  private RowKey(Set<NestedField> columns, @Nullable NestedField sequence) {
    this.columns = ImmutableList.copyOf(columns);
    this.sequence = sequence;
  }

  /**
   * Resolves the names that a user gave.
   *
   * @param keyColumns comma-separated names, or null for the schema's identifier fields
   */
  public static RowKey of(
      Schema schema, @Nullable String keyColumns, @Nullable String sequenceColumn) {
    Set<NestedField> columns = keyColumns == null ? identifiers(schema) : named(schema, keyColumns);
    if (columns.isEmpty()) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          "an upsert needs a key, and so does a delete. This table declares none (it has"
              + " no identifier fields), so set Key Columns to the columns that identify a row.");
    }
    NestedField sequence =
        sequenceColumn == null ? null : primitive(schema, sequenceColumn.trim(), SEQUENCE_COLUMN);
    if (sequence != null && columns.contains(sequence)) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "%s is part of the key, so it cannot order the versions of a row. Change %s.",
              sequence.name(), SEQUENCE_COLUMN));
    }
    return new RowKey(columns, sequence);
  }

  /** One or more primitive columns. */
  public List<NestedField> columns() {
    return columns;
  }

  /** The primitive column whose highest value wins, if there is one. */
  public @Nullable NestedField sequence() {
    return sequence;
  }

  private static Set<NestedField> named(Schema schema, String names) {
    Set<NestedField> columns = new LinkedHashSet<>();
    for (String name : Splitter.on(',').trimResults().omitEmptyStrings().split(names)) {
      columns.add(primitive(schema, name, KEY_COLUMNS));
    }
    return columns;
  }

  private static Set<NestedField> identifiers(Schema schema) {
    Set<NestedField> columns = new LinkedHashSet<>();
    for (int id : new TreeSet<>(schema.identifierFieldIds())) {
      NestedField column = schema.asStruct().field(id);
      if (column == null) {
        throw Fault.permanent(
            ErrorCode.BAD_SETTING,
            String.format(
                "the table declares the nested field %s as its key (an identifier field), but"
                    + " only top-level columns can be used. Set %s.",
                schema.findColumnName(id), KEY_COLUMNS));
      }
      columns.add(column);
    }
    return columns;
  }

  private static NestedField primitive(Schema schema, String name, String setting) {
    NestedField column = Columns.require(schema.asStruct(), name, setting);
    if (!TypeKind.isComparable(column.type())) {
      throw Fault.permanent(
          ErrorCode.BAD_SETTING,
          String.format(
              "%s is a %s, which cannot be compared. Change %s.",
              column.name(), column.type(), setting));
    }
    return column;
  }
}
