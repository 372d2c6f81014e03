package io.icefloe.nifi.sandbox.demo;

import com.google.common.collect.ImmutableList;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Changes to three orders in a hundred, and the orders that a table must hold after them. */
final class ChangeSet {
  static final List<String> COLUMNS =
      ImmutableList.<String>builder().add("_change_type").addAll(Order.COLUMNS).build();

  private final List<List<Object>> events = new ArrayList<>();
  private final Map<Long, Order> result = new HashMap<>();

  ChangeSet(List<Order> orders) {
    orders.forEach(order -> result.put(order.key(), order));
    long nextKey = Collections.max(result.keySet()) + 1;
    for (int i = 0; i + 2 < orders.size(); i += 100) {
      Order repriced = orders.get(i);
      write(
          "UPDATE",
          repriced.with(repriced.key(), repriced.total().add(BigDecimal.TEN), repriced.date()));
      // A year later, so that the row has to leave its partition.
      Order postponed = orders.get(i + 1);
      write(
          "UPDATE",
          postponed.with(postponed.key(), postponed.total(), postponed.date().plusYears(1)));
      Order cancelled = orders.get(i + 2);
      delete(cancelled.key());
      if (i % 200 == 0) {
        write("INSERT", cancelled.with(nextKey++, cancelled.total(), cancelled.date()));
      }
    }
  }

  List<List<Object>> events() {
    return events;
  }

  Collection<Order> result() {
    return result.values();
  }

  private void write(String operation, Order order) {
    events.add(ImmutableList.builder().add(operation).addAll(order.values()).build());
    result.put(order.key(), order);
  }

  /** A delete carries only its key. */
  private void delete(long key) {
    List<String> blanks = Collections.nCopies(Order.COLUMNS.size() - 1, "");
    events.add(ImmutableList.builder().add("DELETE", key).addAll(blanks).build());
    result.remove(key);
  }
}
