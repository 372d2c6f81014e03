package io.icefloe.nifi.processors.testing;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/**
 * A processor that changes the table sales.orders, and what it leaves. Rows are spelled "1,eu,a".
 */
public abstract class OrdersFlow<F extends OrdersFlow<F>> {
  public final Warehouse warehouse;
  public final TestRunner runner;

  OrdersFlow(Class<? extends Processor> type, Warehouse warehouse) {
    this.warehouse = warehouse;
    runner = TestRunners.newTestRunner(type);
    Runners.register(runner, warehouse);
    runner.setProperty("table-name", "orders");
  }

  /** Sets properties, given as names and values in turn. */
  @SuppressWarnings("unchecked")
  public F set(String... properties) {
    for (int i = 0; i < properties.length; i += 2) {
      runner.setProperty(properties[i], properties[i + 1]);
    }
    return (F) this;
  }

  public List<MockFlowFile> out(String relationship) {
    return runner.getFlowFilesForRelationship(relationship);
  }

  public List<String> errors() {
    return out("failure").stream().map(flowFile -> flowFile.getAttribute("iceberg.error")).toList();
  }

  public Table table() {
    return warehouse.load("orders");
  }

  public List<String> rows() {
    return Warehouse.rows(table()).stream().map(OrdersFlow::spell).toList();
  }

  public List<Snapshot> snapshots() {
    return Lists.newArrayList(table().snapshots());
  }

  public Path root() {
    return warehouse.folder().resolve("sales/orders");
  }

  /** The files under one folder of the table. */
  public List<Path> files(String folder) {
    Path top = root().resolve(folder);
    try (Stream<Path> paths = Files.exists(top) ? Files.walk(top) : Stream.empty()) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Iceberg's reader appends the row's position where position deletes apply. */
  public static String spell(Record row) {
    return row.struct().fields().stream()
        .map(NestedField::name)
        .filter(name -> !name.equals("_pos"))
        .map(name -> String.valueOf(row.getField(name)))
        .collect(joining(","));
  }
}
