package io.icefloe.nifi.processors.testing;

import static org.apache.iceberg.types.Types.NestedField.optional;
import static org.apache.iceberg.types.Types.NestedField.required;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.write.files.TableWriter;
import io.icefloe.nifi.write.files.WriteOptions;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.apache.iceberg.AppendFiles;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.MockProcessContext;

/** A PutIceberg that reads JSON into the table sales.orders. */
public final class PutFlow extends OrdersFlow<PutFlow> {
  public static final Schema ORDERS =
      new Schema(
          required(1, "id", Types.LongType.get()),
          optional(2, "region", Types.StringType.get()),
          optional(3, "note", Types.StringType.get()));
  public static final PartitionSpec FLAT = PartitionSpec.unpartitioned();
  public static final PartitionSpec BY_REGION =
      PartitionSpec.builderFor(ORDERS).identity("region").build();
  public static final PartitionSpec BY_ID =
      PartitionSpec.builderFor(ORDERS).bucket("id", 2).build();

  public PutFlow(Path folder) {
    this(new Warehouse(folder));
  }

  public PutFlow(Warehouse warehouse) {
    super(PutIceberg.class, warehouse);
    Runners.enable(runner, "record-reader", new JsonTreeReader());
    set("time-zone", "UTC");
  }

  public boolean isValid() {
    return ((MockProcessContext) runner.getProcessContext()).isValid();
  }

  public Table create(PartitionSpec spec, int formatVersion) {
    return warehouse.create("orders", ORDERS, spec, Map.of("format-version", "" + formatVersion));
  }

  /** Appends rows with Iceberg's own commit, as a writer in another process would. */
  public void seed(String... rows) {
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
  public MockFlowFile put(String... rows) {
    return succeed(json(rows));
  }

  public MockFlowFile succeed(String content) {
    runner.enqueue(content);
    run();
    assertThat(errors()).isEmpty();
    runner.assertTransferCount("success", 1);
    return out("success").get(0);
  }

  /** Sends one FlowFile, which must fail, and returns why. */
  public String refuse(String content) {
    runner.enqueue(content);
    run();
    runner.assertAllFlowFilesTransferred("failure", 1);
    return errors().get(0);
  }

  public void fragment(String group, int index, int count, String content) {
    runner.enqueue(content, fragmentAttributes(group, index, count));
  }

  /** Queues a FlowFile that has left the processor again, with its attributes and new content. */
  public void resend(MockFlowFile flowFile, String content) {
    Map<String, String> attributes = new HashMap<>(flowFile.getAttributes());
    attributes.remove("uuid");
    runner.enqueue(content, attributes);
  }

  /** The warnings so far, with their arguments filled in. */
  public List<String> warnings() {
    return runner.getLogger().getWarnMessages().stream()
        .map(message -> message.getMsg() + Arrays.toString(message.getArgs()))
        .toList();
  }

  public static Map<String, String> fragmentAttributes(String group, int index, int count) {
    return new HashMap<>(
        Map.of(
            "fragment.identifier", group,
            "fragment.index", "" + index,
            "fragment.count", "" + count));
  }

  /** The attributes of a fragment that comes straight from a scan. */
  public static Map<String, String> splitAttributes(String scan, int index, int count) {
    Map<String, String> attributes = fragmentAttributes(scan, index, count);
    attributes.put("iceberg.scan.id", scan);
    return attributes;
  }

  /** Forgets earlier output, then starts, triggers once for each waiting FlowFile, and stops. */
  public void run() {
    runner.clearTransferState();
    runner.run(Math.max(1, Math.min(runner.getQueueSize().getObjectCount(), 1000)));
  }

  /** Runs a second task of the started processor, as if the one under way had paused here. */
  public void runAnotherTask() {
    runner.getProcessor().onTrigger(runner.getProcessContext(), runner.getProcessSessionFactory());
  }

  /** A row that starts with an operation, as in "DELETE 1" or "+U 1,eu,a", is a change event. */
  public static String json(String... rows) {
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
}
