package io.icefloe.nifi.table;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.table.types.TypeKind;
import java.util.TreeMap;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;

/** Table format versions, and the columns that each allows. */
public final class FormatVersions {
  private FormatVersions() {}

  public static int of(Table table) {
    return ((HasTableOperations) table).operations().current().formatVersion();
  }

  /** Whether the table has deletion vectors in place of position delete files, and row lineage. */
  public static boolean isFormat3(Table table) {
    return of(table) >= 3;
  }

  /**
   * Throws a fault that ends with {@code advice} unless a table of that version may be given this
   * schema.
   */
  public static void requireSupport(int version, Schema schema, String advice) {
    if (version >= 3) {
      return;
    }
    for (NestedField field : new TreeMap<>(TypeUtil.indexById(schema.asStruct())).values()) {
      boolean newType = TypeKind.needsFormat3(field.type());
      if (newType || IcebergLibrary.INSTANCE.initialDefault(field) != null) {
        throw Fault.permanent(
            ErrorCode.UNSUPPORTED,
            String.format(
                "the column %s has %s, which format version %d does not allow in a new schema. %s.",
                schema.findColumnName(field.fieldId()),
                newType ? "the type " + field.type() : "a default",
                version,
                advice));
      }
    }
  }
}
