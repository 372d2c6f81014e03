package io.icefloe.nifi.sandbox.sql;

import com.google.common.collect.Iterables;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Tables;
import java.io.IOException;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.expressions.Expressions;
import org.apache.iceberg.util.UUIDUtil;

/** A table in the metastore, which is read and written with Iceberg's own code. */
record IcebergTable(TableIdentifier name, Table table) {
  /** Iceberg 1.1 reads a uuid as an array of bytes, which could not be compared. */
  List<List<Object>> rows() {
    return Rows.of(table).stream()
        .map(row -> row.stream().map(v -> v instanceof byte[] b ? UUIDUtil.convert(b) : v).toList())
        .toList();
  }

  int snapshots() {
    table.refresh();
    return Iterables.size(table.snapshots());
  }

  void replace(List<List<Object>> rows) throws IOException {
    table.newDelete().deleteFromRowFilter(Expressions.alwaysTrue()).commit();
    Tables.append(table, rows);
  }
}
