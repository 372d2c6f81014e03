package io.icefloe.nifi.sql.statement;

import io.icefloe.nifi.error.ErrorCode;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.filter.BoundColumn;
import java.util.ArrayList;
import java.util.List;
import org.apache.iceberg.Schema;

/** Takes a table's name or alias off the front of a column's name. */
final class ColumnNames {
  private final List<String> table;

  /** {@code table} is the alias, or without one the parts of the table's name. */
  ColumnNames(List<String> table) {
    this.table = table;
  }

  /** In Spark, orders.id is first the id of the table orders. A filter knows only the struct. */
  List<String> unqualified(List<String> path, Schema schema) {
    List<String> likeliest = path;
    List<List<String>> meanings = new ArrayList<>();
    for (int parts = 0; parts < path.size() && parts <= table.size(); parts++) {
      String qualifier = String.join(".", table.subList(table.size() - parts, table.size()));
      if (qualifier.equalsIgnoreCase(String.join(".", path.subList(0, parts)))) {
        likeliest = path.subList(parts, path.size());
        if (exists(likeliest, schema)) {
          meanings.add(likeliest);
        }
      }
    }
    if (meanings.size() > 1) {
      throw Fault.permanent(
          ErrorCode.BAD_STATEMENT,
          String.format(
              "%s can mean the column %s, or a field of a struct. Give the table an alias that no column has, and put that in front.",
              String.join(".", path), String.join(".", meanings.get(1))));
    }
    return meanings.isEmpty() ? likeliest : meanings.get(0);
  }

  private static boolean exists(List<String> path, Schema schema) {
    try {
      BoundColumn.resolvePath(schema.asStruct(), path, "the statement");
      return true;
    } catch (Fault missing) {
      return false;
    }
  }
}
