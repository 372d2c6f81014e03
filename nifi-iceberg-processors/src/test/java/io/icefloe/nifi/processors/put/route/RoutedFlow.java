package io.icefloe.nifi.processors.put.route;

import io.icefloe.nifi.processors.testing.OrdersFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.testing.Warehouse;
import java.nio.file.Path;
import java.util.List;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/** A PutIceberg that routes JSON by the field {@code kind}, and creates and evolves its tables. */
final class RoutedFlow {
  final PutFlow put;

  RoutedFlow(Path folder) {
    put =
        new PutFlow(folder)
            .set("route-field", "kind", "table-name", "${iceberg.route}")
            .set("create-table", "true", "unmatched-field-behavior", "EVOLVE");
  }

  /** Reads with the built-in parser, in place of NiFi's JsonTreeReader. */
  RoutedFlow builtIn(String format) {
    put.runner.removeProperty("record-reader");
    return set("content-format", format);
  }

  RoutedFlow set(String... properties) {
    put.set(properties);
    return this;
  }

  /** JSON Lines, with single quotes standing for double. */
  static String lines(String... records) {
    return String.join("\n", records).replace('\'', '"');
  }

  Table table(String name) {
    return put.warehouse.load(name);
  }

  List<String> rows(String table) {
    return exists(table)
        ? Warehouse.rows(table(table)).stream().map(OrdersFlow::spell).toList()
        : List.of();
  }

  List<String> columns(String table) {
    return table(table).schema().columns().stream()
        .map(column -> column.name() + " " + column.type())
        .toList();
  }

  boolean exists(String table) {
    return put.warehouse.catalog().tableExists(TableIdentifier.of(Warehouse.NAMESPACE, table));
  }
}
