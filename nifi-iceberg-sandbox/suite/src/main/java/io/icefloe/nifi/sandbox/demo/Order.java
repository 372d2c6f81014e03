package io.icefloe.nifi.sandbox.demo;

import com.google.common.collect.Streams;
import io.trino.tpch.OrderGenerator;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;

/** A row of TPC-H's {@code orders}. */
record Order(
    long key,
    long customer,
    String status,
    BigDecimal total,
    LocalDate date,
    String priority,
    String clerk,
    int shipPriority,
    String comment) {

  static final List<String> COLUMNS =
      List.of(
          "o_orderkey",
          "o_custkey",
          "o_orderstatus",
          "o_totalprice",
          "o_orderdate",
          "o_orderpriority",
          "o_clerk",
          "o_shippriority",
          "o_comment");

  static final String AVRO_SCHEMA =
      """
      {"type": "record", "name": "orders", "fields": [
        {"name": "o_orderkey", "type": "long"},
        {"name": "o_custkey", "type": "long"},
        {"name": "o_orderstatus", "type": "string"},
        {"name": "o_totalprice",
         "type": {"type": "bytes", "logicalType": "decimal", "precision": 12, "scale": 2}},
        {"name": "o_orderdate", "type": {"type": "int", "logicalType": "date"}},
        {"name": "o_orderpriority", "type": "string"},
        {"name": "o_clerk", "type": "string"},
        {"name": "o_shippriority", "type": "int"},
        {"name": "o_comment", "type": "string"}]}""";

  /** The 150,000 orders of scale factor 0.1. */
  static List<Order> generate() {
    return Streams.stream(new OrderGenerator(0.1, 1, 1))
        .map(
            o ->
                new Order(
                    o.getOrderKey(),
                    o.getCustomerKey(),
                    String.valueOf(o.getOrderStatus()),
                    BigDecimal.valueOf(o.getTotalPriceInCents(), 2),
                    LocalDate.ofEpochDay(o.getOrderDate()),
                    o.getOrderPriority(),
                    o.getClerk(),
                    o.getShipPriority(),
                    o.getComment()))
        .toList();
  }

  Order with(long newKey, BigDecimal newTotal, LocalDate newDate) {
    return new Order(
        newKey, customer, status, newTotal, newDate, priority, clerk, shipPriority, comment);
  }

  List<Object> values() {
    return List.of(key, customer, status, total, date, priority, clerk, shipPriority, comment);
  }
}
