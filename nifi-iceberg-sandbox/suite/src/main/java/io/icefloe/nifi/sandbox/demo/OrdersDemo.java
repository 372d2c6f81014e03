package io.icefloe.nifi.sandbox.demo;

import static io.icefloe.nifi.flow.Kind.PUT_ICEBERG;
import static io.icefloe.nifi.flow.Kind.SCAN_ICEBERG;
import static io.icefloe.nifi.sandbox.Sandbox.onTable;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** Loads TPC-H orders and upserts changes. After each, the large open ones replace a copy. */
final class OrdersDemo implements Scenario {
  static final TableIdentifier ORDERS = TableIdentifier.of("tpch", "orders");
  static final TableIdentifier COPY = TableIdentifier.of("tpch", "large_open_orders");

  private static final String REPLACE = "Replace the copy";
  private static final BigDecimal LARGE = new BigDecimal(100_000);
  private static final String FILTER = "o_orderstatus = 'O' AND o_totalprice >= " + LARGE;

  private static boolean passesFilter(Order order) {
    return order.status().equals("O") && order.total().compareTo(LARGE) >= 0;
  }

  @Override
  public void play(Sandbox sandbox, Console console) throws IOException {
    console.begin("Generating TPC-H orders");
    List<Order> orders = Order.generate();
    ChangeSet changes = new ChangeSet(orders);
    console.end();

    console.begin("Uploading and starting the flow");
    Catalog catalog = sandbox.lake().catalog();
    sandbox.lake().createNamespace(ORDERS.namespace());
    catalog.createTable(
        ORDERS,
        Order.SCHEMA,
        PartitionSpec.builderFor(Order.SCHEMA).year("o_orderdate").build(),
        Map.of("format-version", "2", "write.parquet.compression-codec", "zstd"));
    Inbox loads = Inbox.create(sandbox.folder().resolve("inbox/orders"));
    Inbox upserts = Inbox.create(sandbox.folder().resolve("inbox/changes"));
    Group group = sandbox.nifi().upload(flow(sandbox, loads, upserts)).enable().start();
    console.end();

    console.begin("Loading %,d rows of CSV into %s".formatted(orders.size(), ORDERS));
    loads.deliver("orders.csv", Order.COLUMNS, values(orders));
    group.await("the load is committed", () -> Tables.snapshots(catalog, ORDERS) >= 1);
    console.end();

    console.begin("Copying a filtered scan, split by key, to " + COPY);
    group.await("the copy is committed", () -> group.queued(REPLACE, "success") >= 1);
    console.end();

    console.begin("Upserting %,d inserts, updates and deletes".formatted(changes.events().size()));
    upserts.deliver("changes.csv", ChangeSet.COLUMNS, changes.events());
    group.await("the upsert is committed", () -> Tables.snapshots(catalog, ORDERS) >= 2);
    console.end();

    console.begin("Overwriting the copy with a new scan");
    group.await("the copy is replaced", () -> group.queued(REPLACE, "success") >= 2);
    console.end();

    console.say("Checking both tables with Iceberg's own reader");
    List<Order> large = changes.result().stream().filter(OrdersDemo::passesFilter).toList();
    check(catalog, ORDERS, changes.result(), console);
    check(catalog, COPY, large, console);
  }

  private static Flow flow(Sandbox sandbox, Inbox loads, Inbox upserts) {
    Flow flow = new Flow("TPC-H orders");
    Service catalog = sandbox.lake().catalogService(flow);
    Processor load =
        onTable(flow, "Load orders", PUT_ICEBERG, catalog, ORDERS, Cell.at(0, 1).mirrored())
            .set("content-format", "CSV");
    Processor upsert =
        onTable(flow, "Upsert changes", PUT_ICEBERG, catalog, ORDERS, Cell.at(1, 1))
            .set("content-format", "CSV")
            .set("write-mode", "UPSERT")
            .set("key-columns", "o_orderkey")
            .set("change-format", "FIELD");
    Processor scan =
        onTable(
                flow,
                "Scan large open orders",
                SCAN_ICEBERG,
                catalog,
                ORDERS,
                Cell.at(0, 2).mirrored())
            .set("filter", FILTER)
            .set("split-key", "o_orderkey")
            .set("split-count", "8");
    Processor replace =
        onTable(flow, REPLACE, PUT_ICEBERG, catalog, COPY, Cell.at(1, 2))
            .set("write-mode", "OVERWRITE")
            .set("create-table", "true");
    flow.connect(loads.pickUp(flow, "Pick up orders", Cell.at(0, 0)), "success", load);
    flow.connect(upserts.pickUp(flow, "Pick up changes", Cell.at(1, 0)), "success", upsert)
        .firstInFirstOut();
    flow.connect(load, "success", scan);
    flow.connect(upsert, "success", scan);
    flow.connect(scan, "success", replace);
    flow.collect(replace, "success", Cell.at(1, 3));
    return flow;
  }

  private static void check(
      Catalog catalog, TableIdentifier name, Collection<Order> expected, Console console) {
    Table table = catalog.loadTable(name);
    List<List<Object>> rows = Rows.of(table);
    Rows.requireSame(name.toString(), values(expected), rows);
    int snapshots = Tables.snapshots(catalog, name);
    if (snapshots != 2) {
      throw new IllegalStateException(
          "%s has %d snapshots, but its two writes should make one each."
              .formatted(name, snapshots));
    }
    console.show(name.toString(), table, rows);
  }

  private static List<List<Object>> values(Collection<Order> orders) {
    return orders.stream().map(Order::values).toList();
  }
}
