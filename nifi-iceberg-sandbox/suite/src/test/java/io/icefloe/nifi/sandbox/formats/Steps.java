package io.icefloe.nifi.sandbox.formats;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.icefloe.nifi.flow.Cell;
import io.icefloe.nifi.flow.Flow;
import io.icefloe.nifi.flow.Kind;
import io.icefloe.nifi.flow.Processor;
import io.icefloe.nifi.flow.Service;
import io.icefloe.nifi.sandbox.FolderLake;
import io.icefloe.nifi.sandbox.Inbox;
import io.icefloe.nifi.sandbox.Lake;
import io.icefloe.nifi.sandbox.Sandbox;
import io.icefloe.nifi.sandbox.nifi.Group;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;

/**
 * A flow in the real NiFi whose processors each have a folder for their input and one for their
 * output. A file's name is that of the table to work on.
 */
public final class Steps implements AutoCloseable {
  public static final String NAMESPACE = "formats";

  private final Sandbox sandbox;
  private final Path folder;
  private final Flow flow;
  private final Service catalog;
  private final Map<String, Inbox> inboxes = new HashMap<>();
  private Group group;

  public Steps(Sandbox sandbox) throws IOException {
    this(sandbox, sandbox.lake());
  }

  /** The same, on another catalog than the sandbox's own. */
  public Steps(Sandbox sandbox, Lake lake) throws IOException {
    this(sandbox, lake::catalogService);
  }

  /** The same, on tables in a folder. */
  public Steps(Sandbox sandbox, Path warehouse) throws IOException {
    this(sandbox, new FolderLake(warehouse.toString()));
  }

  /** The same, on the catalog service that a function adds to the flow. */
  public Steps(Sandbox sandbox, Function<Flow, Service> catalogService) throws IOException {
    this.sandbox = sandbox;
    this.folder = Files.createTempDirectory(sandbox.folder(), "steps-");
    this.flow = new Flow(folder.getFileName().toString());
    this.catalog = catalogService.apply(flow);
  }

  /** Content from JSON that is written with single quotes. */
  public static byte[] json(String text) {
    return text.replace('\'', '"').getBytes(UTF_8);
  }

  public Service service(Kind kind) {
    return flow.service(kind.name(), kind);
  }

  /** Adds a processor, for the caller to set its other properties. */
  public Processor add(String step, Kind kind) throws IOException {
    int column = 2 * inboxes.size();
    Inbox inbox = Inbox.create(folder.resolve(step).resolve("in"));
    inboxes.put(step, inbox);
    Processor processor =
        Sandbox.onTable(flow, step, kind, catalog, name("table"), Cell.at(column, 1))
            .set("table-name", "${filename}");
    Processor save =
        flow.processor("Save " + step, Kind.PUT_FILE, Cell.at(column, 2))
            .set("Directory", outbox(step).toString());
    flow.connect(inbox.pickUp(flow, "Get " + step, Cell.at(column, 0)), "success", processor);
    flow.connect(processor, "success", save);
    flow.collect(save, "failure", Cell.at(column + 1, 2));
    flow.collect(save, "success", Cell.at(column, 3));
    return processor;
  }

  public void start() {
    group = sandbox.nifi().upload(flow).enable().start();
  }

  /** Sends in one FlowFile, and returns the one that succeeds. Throws the reason of a failure. */
  public byte[] run(String step, String table, byte[] content) throws IOException {
    int before = group.queued("Save " + step, "success");
    inboxes.get(step).deliver(table, content);
    group.await(step + " is done", () -> group.queued("Save " + step, "success") > before);
    try (var files = Files.list(outbox(step))) {
      Path output = files.findFirst().orElseThrow();
      byte[] result = Files.readAllBytes(output);
      Files.delete(output);
      return result;
    }
  }

  /** Sends in a FlowFile for each table at once, and returns those that succeed, by table. */
  Map<String, byte[]> runEach(String step, Map<String, byte[]> contents) throws IOException {
    int done = group.queued("Save " + step, "success") + contents.size();
    for (Map.Entry<String, byte[]> input : contents.entrySet()) {
      inboxes.get(step).deliver(input.getKey(), input.getValue());
    }
    group.await(step + " is done", () -> group.queued("Save " + step, "success") == done);
    Map<String, byte[]> outputs = new HashMap<>();
    try (var files = Files.list(outbox(step))) {
      for (Path output : files.toList()) {
        // A scan adds its id and index to the table's name.
        outputs.put(output.getFileName().toString().split("[-.]")[0], Files.readAllBytes(output));
        Files.delete(output);
      }
    }
    return outputs;
  }

  public byte[] trigger(String step, String table) throws IOException {
    return run(step, table, new byte[0]);
  }

  /** The table as Iceberg's own catalog loads it. */
  Table table(String table) {
    return sandbox.lake().catalog().loadTable(name(table));
  }

  private static TableIdentifier name(String table) {
    return TableIdentifier.of(NAMESPACE, table);
  }

  private Path outbox(String step) {
    return folder.resolve(step).resolve("out");
  }

  /** Idle processors would take time from the next test. */
  @Override
  public void close() {
    group.stop();
  }

  /** Adds an upsert by id for each strategy, under its name, and an "overwrite" of the id 4. */
  public List<Processor> addReplacingWrites(Service reader, List<String> strategies)
      throws IOException {
    List<Processor> added = new ArrayList<>();
    for (String strategy : strategies) {
      added.add(
          add(strategy, Kind.PUT_ICEBERG)
              .set("write-mode", "UPSERT")
              .set("key-columns", "id")
              .set("upsert-strategy", strategy));
    }
    added.add(
        add("overwrite", Kind.PUT_ICEBERG)
            .set("write-mode", "OVERWRITE")
            .set("overwrite-scope", "FILTER")
            .set("overwrite-filter", "id = 4"));
    added.forEach(put -> put.set("record-reader", reader));
    return added;
  }
}
