package io.icefloe.nifi.sandbox.demo;

import static org.apache.iceberg.types.Types.NestedField.optional;

import com.google.common.collect.Streams;
import io.trino.tpch.OrderGenerator;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.util.List;
import org.apache.iceberg.Schema;
import org.apache.iceberg.types.Types;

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

  static final Schema SCHEMA =
      new Schema(
          optional(1, "o_orderkey", Types.LongType.get()),
          optional(2, "o_custkey", Types.LongType.get()),
          optional(3, "o_orderstatus", Types.StringType.get()),
          optional(4, "o_totalprice", Types.DecimalType.of(12, 2)),
          optional(5, "o_orderdate", Types.DateType.get()),
          optional(6, "o_orderpriority", Types.StringType.get()),
          optional(7, "o_clerk", Types.StringType.get()),
          optional(8, "o_shippriority", Types.IntegerType.get()),
          optional(9, "o_comment", Types.StringType.get()));

  static final List<String> COLUMNS =
      SCHEMA.columns().stream().map(Types.NestedField::name).toList();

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
