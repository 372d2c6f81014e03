package io.icefloe.nifi.sandbox.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.common.collect.Streams;
import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Rows;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.Tables;
import io.icefloe.nifi.sandbox.nifi.Group;
import io.trino.tpch.LineItem;
import io.trino.tpch.LineItemGenerator;
import java.io.IOException;
import java.time.LocalDate;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;

/** Loads a JSON document for each order's shipment into a table that PutIceberg creates. */
final class NestedJsonDemo implements Scenario {
  static final TableIdentifier SHIPMENTS = TableIdentifier.of("shipping", "shipments");

  private static final String LOAD = "Load shipments";
  private static final double SCALE_FACTOR = 0.001;

  /** The TPC-H line items of one order. */
  private record Shipment(List<LineItem> items) {
    ObjectNode json() {
      LineItem first = items.get(0);
      ObjectNode json = JsonNodeFactory.instance.objectNode().put("order_key", first.getOrderKey());
      json.putObject("delivery")
          .put("instructions", first.getShipInstructions())
          .put("promised", LocalDate.ofEpochDay(first.getCommitDate()).toString());
      modes().forEach(json.putArray("modes")::add);
      for (LineItem item : items) {
        json.withArray("items")
            .addObject()
            .put("part", item.getPartKey())
            .put("price", item.getExtendedPrice());
      }
      return json;
    }

    /** The row that the document must become. */
    List<Object> values() {
      LineItem first = items.get(0);
      return List.of(
          first.getOrderKey(),
          Map.of(
              "instructions",
              first.getShipInstructions(),
              "promised",
              LocalDate.ofEpochDay(first.getCommitDate())),
          modes(),
          items.stream()
              .map(item -> Map.of("part", item.getPartKey(), "price", item.getExtendedPrice()))
              .toList());
    }

    private List<String> modes() {
      return items.stream().map(LineItem::getShipMode).distinct().toList();
    }
  }

  @Override
  public void play(Sandbox sandbox, Console console) throws IOException {
    List<Shipment> shipments = generate();
    console.begin(
        "Loading %,d nested JSON documents into %s".formatted(shipments.size(), SHIPMENTS));
    Inbox inbox = Inbox.create(sandbox.folder().resolve("inbox/shipments"));
    Group group = sandbox.nifi().upload(flow(sandbox, inbox)).enable().start();
    inbox.deliver("shipments.json", jsonLines(shipments));
    group.await("the load is committed", () -> group.queued(LOAD, "success") >= 1);
    console.end();

    Catalog catalog = sandbox.lake().catalog();
    Table table = catalog.loadTable(SHIPMENTS);
    List<List<Object>> rows = Rows.of(table);
    Rows.requireSame(SHIPMENTS.toString(), shipments.stream().map(Shipment::values).toList(), rows);
    int snapshots = Tables.snapshots(catalog, SHIPMENTS);
    if (snapshots != 1) {
      throw new IllegalStateException(
          "%s has %d snapshots, but its load should make one.".formatted(SHIPMENTS, snapshots));
    }
    console.show(SHIPMENTS.toString(), table, rows);
  }

  private static List<Shipment> generate() {
    return Streams.stream(new LineItemGenerator(SCALE_FACTOR, 1, 1))
        .collect(groupingBy(LineItem::getOrderKey))
        .values()
        .stream()
        .map(Shipment::new)
        .toList();
  }

  private static byte[] jsonLines(Collection<Shipment> shipments) {
    return shipments.stream()
        .map(shipment -> shipment.json() + "\n")
        .collect(Collectors.joining())
        .getBytes(UTF_8);
  }

  private static Flow flow(Sandbox sandbox, Inbox inbox) {
    Flow flow = new Flow("Nested JSON");
    Service catalog = sandbox.lake().catalogService(flow);
    Processor load =
        Sandbox.onTable(flow, LOAD, Kind.PUT_ICEBERG, catalog, SHIPMENTS, Cell.at(0, 1))
            .set("content-format", "JSON")
            .set("create-table", "true");
    flow.connect(inbox.pickUp(flow, "Pick up shipments", Cell.at(0, 0)), "success", load);
    flow.collect(load, "success", Cell.at(0, 2));
    return flow;
  }
}
