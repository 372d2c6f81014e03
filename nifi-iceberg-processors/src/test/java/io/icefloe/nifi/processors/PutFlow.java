package io.icefloe.nifi.processors;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Types;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.MockProcessContext;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** A PutIceberg that reads JSON into the table sales.orders. Rows are spelled "1,eu,a". */
final class PutFlow {
  static final Schema ORDERS =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "region", Types.StringType.get()),
          optional(3, "note", Types.StringType.get()));
  static final PartitionSpec FLAT = PartitionSpec.unpartitioned();
  static final PartitionSpec BY_REGION =
      PartitionSpec.builderFor(ORDERS).identity("region").build();
  static final PartitionSpec BY_ID = PartitionSpec.builderFor(ORDERS).bucket("id", 2).build();

  final Warehouse warehouse;
  final TestRunner runner = TestRunners.newTestRunner(PutIceberg.class);

  PutFlow(Path folder) {
    warehouse = new Warehouse(folder);
    warehouse.register(runner);
    JsonTreeReader reader = new JsonTreeReader();
    try {
      runner.addControllerService("json", reader);
    } catch (InitializationException e) {
      throw new IllegalStateException(e);
    }
    runner.enableControllerService(reader);
    set("record-reader", "json", "table-name", "orders", "time-zone", "UTC");
  }

  /** Sets properties, given as names and values in turn. */
  PutFlow set(String... properties) {
    for (int i = 0; i < properties.length; i += 2) {
      runner.setProperty(properties[i], properties[i + 1]);
    }
    return this;
  }

  boolean isValid() {
    return ((MockProcessContext) runner.getProcessContext()).isValid();
  }

  Table create(PartitionSpec spec, int formatVersion) {
    return warehouse.create("orders", ORDERS, spec, Map.of("format-version", "" + formatVersion));
  }

  Table table() {
    return warehouse.load("orders");
  }

  /** Appends rows with Iceberg's own commit, as a writer in another process would. */
  void seed(String... rows) {
    Table table = table();
    TableWriter writer = new TableWriter(table, new WriteOptions(null, null, 32 << 20));
    for (String row : rows) {
      Object[] values = Stream.of(row.split(",")).map(v -> v.equals("null") ? null : v).toArray();
      values[0] = Long.valueOf((String) values[0]);
      writer.write(Warehouse.row(table.schema(), values));
    }
    AppendFiles append = table.newAppend();
    writer.finish().forEach(append::appendFile);
    append.commit();
  }

  /** Sends one FlowFile, which must succeed. */
  MockFlowFile put(String... rows) {
    return succeed(json(rows));
  }

  MockFlowFile succeed(String content) {
    runner.enqueue(content);
    run();
    assertThat(errors()).isEmpty();
    runner.assertTransferCount("success", 1);
    return out("success").get(0);
  }

  /** Sends one FlowFile, which must fail, and returns why. */
  String refuse(String content) {
    runner.enqueue(content);
    run();
    runner.assertAllFlowFilesTransferred("failure", 1);
    return errors().get(0);
  }

  void fragment(String group, int index, int count, String content) {
    runner.enqueue(content, fragmentAttributes(group, index, count));
  }

  static Map<String, String> fragmentAttributes(String group, int index, int count) {
    return new HashMap<>(
        Map.of(
            "fragment.identifier", group,
            "fragment.index", "" + index,
            "fragment.count", "" + count));
  }

  /** Forgets earlier output, then starts, triggers once for each waiting FlowFile, and stops. */
  void run() {
    runner.clearTransferState();
    runner.run(Math.max(1, Math.min(runner.getQueueSize().getObjectCount(), 1000)));
  }

  List<MockFlowFile> out(String relationship) {
    return runner.getFlowFilesForRelationship(relationship);
  }

  List<String> errors() {
    return out("failure").stream().map(flowFile -> flowFile.getAttribute("iceberg.error")).toList();
  }

  List<String> rows() {
    Table table = table();
    int width = table.schema().columns().size();
    return Warehouse.rows(table).stream().map(row -> spell(row, width)).toList();
  }

  List<Snapshot> snapshots() {
    List<Snapshot> snapshots = new ArrayList<>();
    table().snapshots().forEach(snapshots::add);
    return snapshots;
  }

  /** The files under one folder of the table. */
  List<Path> files(String folder) {
    Path root = warehouse.folder().resolve("sales/orders").resolve(folder);
    try (Stream<Path> paths = Files.exists(root) ? Files.walk(root) : Stream.empty()) {
      return paths.filter(Files::isRegularFile).sorted().toList();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** A row that starts with an operation, as in "DELETE 1" or "+U 1,eu,a", is a change event. */
  static String json(String... rows) {
    StringJoiner array = new StringJoiner(",", "[", "]");
    for (String row : rows) {
      StringJoiner object = new StringJoiner(",", "{", "}");
      String[] words = row.split(" ");
      if (words.length > 1) {
        object.add("\"_change_type\":\"" + words[0] + "\"");
      }
      String[] values = words[words.length - 1].split(",");
      for (int i = 0; i < values.length; i++) {
        String value = values[i].matches("\\d+|null") ? values[i] : "\"" + values[i] + "\"";
        object.add("\"" + List.of("id", "region", "note", "extra").get(i) + "\":" + value);
      }
      array.add(object.toString());
    }
    return array.toString();
  }

  /** Iceberg's reader adds a row's position where there are position deletes. */
  private static String spell(Record row, int width) {
    StringJoiner values = new StringJoiner(",");
    for (int i = 0; i < width; i++) {
      values.add(String.valueOf(row.get(i)));
    }
    return values.toString();
  }
}
