package io.icefloe.nifi.write.inference;

import java.util.List;
import java.util.StringJoiner;
import org.apache.iceberg.NullOrder;
import org.apache.iceberg.PartitionField;
import org.apache.iceberg.SortField;
import org.apache.iceberg.Table;
import org.apache.iceberg.transforms.Transform;

/**
 * Spells a table's partitioning and sort order as PutIceberg's Partition By and Sort By take them.
 * It is the reverse of {@link TransformSpec}.
 */
public final class TableLayout {
  /**
   * Stands for no partitioning or no order. Empty text would not do, because PutIceberg takes an
   * expression that gives nothing for a mistake.
   */
  public static final String NONE = "()";

  private TableLayout() {}

  /** Such as {@code region, day(ts)}. */
  public static String partitionBy(Table table) {
    List<PartitionField> fields = table.spec().fields();
    StringJoiner items = new StringJoiner(", ").setEmptyValue(NONE);
    for (PartitionField field : fields) {
      // Format 1 keeps a dropped partition field, with the transform "void".
      if (!field.transform().toString().equals("void")
          && fields.stream().noneMatch(other -> isFiner(other, field))) {
        items.add(item(table, field.sourceId(), field.transform()));
      }
    }
    return items.toString();
  }

  /** Such as {@code ts DESC NULLS LAST}. */
  public static String sortBy(Table table) {
    StringJoiner items = new StringJoiner(", ").setEmptyValue(NONE);
    for (SortField field : table.sortOrder().fields()) {
      items.add(
          String.join(
              " ",
              item(table, field.sourceId(), field.transform()),
              field.direction().name(),
              field.nullOrder() == NullOrder.NULLS_FIRST ? "NULLS FIRST" : "NULLS LAST"));
    }
    return items.toString();
  }

  /**
   * A table can gain hour(ts) beside day(ts), but Iceberg creates no table with both. The finer one
   * alone divides the rows in the same way.
   */
  private static boolean isFiner(PartitionField field, PartitionField than) {
    return field.fieldId() != than.fieldId()
        && field.sourceId() == than.sourceId()
        && field.transform().dedupName().equals(than.transform().dedupName())
        && field.transform().satisfiesOrderOf(than.transform());
  }

  private static String item(Table table, int columnId, Transform<?, ?> transform) {
    String column = quoted(table.schema().findColumnName(columnId));
    // Iceberg spells a transform with a size as bucket[16].
    String name = transform.toString();
    if (name.endsWith("]")) {
      return name.replace('[', '(').replace("]", ", ") + column + ")";
    }
    return transform.isIdentity() ? column : name + "(" + column + ")";
  }

  private static String quoted(String column) {
    String quote = column.matches("[\\w.]+") ? "" : column.contains("\"") ? "`" : "\"";
    return quote + column + quote;
  }
}
