package io.icefloe.nifi.processors.testing;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.testing.Warehouse;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.file.DataFileStream;
import org.apache.avro.generic.GenericDatumReader;
import org.apache.avro.generic.GenericRecord;
import org.apache.nifi.components.state.Scope;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.util.LogMessage;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.slf4j.helpers.MessageFormatter;

/**
 * One of the reading processors on a canvas; it has no incoming connection until it is sent one.
 */
public final class ScanFlow {
  public final TestRunner runner;
  public final WatchedCatalogService catalog;
  private final Warehouse warehouse;
  private final Map<String, String> settings = new HashMap<>();

  public ScanFlow(Class<? extends Processor> type, Warehouse warehouse) {
    this.warehouse = warehouse;
    runner = TestRunners.newTestRunner(type);
    catalog = new WatchedCatalogService(warehouse.folder());
    service("catalog-service", catalog);
    if (type != FetchIcebergSplit.class) {
      runner.setIncomingConnection(false);
      set("catalog-namespace", Warehouse.NAMESPACE).set("table-name", "orders");
    }
  }

  public static ScanFlow scan(Warehouse warehouse) {
    return new ScanFlow(ScanIceberg.class, warehouse);
  }

  public ScanFlow set(String property, Object value) {
    settings.put(property, value.toString());
    runner.setProperty(property, value.toString());
    return this;
  }

  /** A split for each file, read one after another. */
  public ScanFlow fileByFile() {
    return set("split-size", "1 B").set("read-threads", 1);
  }

  /** Puts the processor on a connected node of a cluster. */
  public ScanFlow inCluster() {
    runner.setIsConfiguredForClustering(true);
    runner.setClustered(true);
    runner.setConnected(true);
    return this;
  }

  public ScanFlow service(String property, ControllerService service) {
    Runners.enable(runner, property, service);
    return this;
  }

  public ScanFlow send(Map<String, String> attributes) {
    runner.setIncomingConnection(true);
    runner.enqueue("", attributes);
    return this;
  }

  public ScanFlow send(MockFlowFile flowFile) {
    runner.setIncomingConnection(true);
    runner.enqueue(flowFile);
    return this;
  }

  /** Starts, triggers once and stops; returns what went to success, by fragment index. */
  public List<MockFlowFile> run() {
    runner.clearTransferState();
    runner.run();
    return routed("success").stream().sorted(Comparator.comparing(ScanFlow::index)).toList();
  }

  /** Triggers a processor that is already started, and leaves it running. */
  public List<MockFlowFile> trigger() {
    runner.clearTransferState();
    runner.run(1, false, false);
    return routed("success");
  }

  public ScanFlow start() {
    runner.run(0, false, true);
    return this;
  }

  public List<MockFlowFile> routed(String relationship) {
    return runner.getFlowFilesForRelationship(relationship);
  }

  /** Runs for one incoming FlowFile, which must fail, and returns its iceberg.error. */
  public String failure() {
    assertThat(send(Map.of()).run()).isEmpty();
    assertThat(routed("failure")).hasSize(1);
    return routed("failure").get(0).getAttribute("iceberg.error");
  }

  public Map<String, String> state(Scope scope) {
    try {
      return runner.getStateManager().getState(scope).toMap();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public ScanFlow state(Scope scope, Map<String, String> state) {
    try {
      runner.getStateManager().setState(state, scope);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return this;
  }

  /** The same processor in a new NiFi, which has only its properties and state. */
  public ScanFlow restarted() {
    ScanFlow next = new ScanFlow(runner.getProcessor().getClass(), warehouse);
    settings.forEach(next::set);
    return next.state(Scope.CLUSTER, state(Scope.CLUSTER)).state(Scope.LOCAL, state(Scope.LOCAL));
  }

  /** Does something just before the nth data file from now is opened. */
  public ScanFlow atFile(int nth, Runnable action) {
    int target = catalog.opened.size() + nth;
    catalog.onOpen =
        path -> {
          if (catalog.opened.size() == target) {
            action.run();
          }
        };
    return this;
  }

  public List<String> warnings() {
    return runner.getLogger().getWarnMessages().stream().map(ScanFlow::text).toList();
  }

  public List<String> errors() {
    return runner.getLogger().getErrorMessages().stream().map(ScanFlow::text).toList();
  }

  public static int index(MockFlowFile flowFile) {
    return Integer.parseInt(flowFile.getAttribute("fragment.index"));
  }

  public static List<GenericRecord> records(MockFlowFile flowFile) {
    List<GenericRecord> records = new ArrayList<>();
    try (var in =
        new DataFileStream<GenericRecord>(
            flowFile.getContentStream(), new GenericDatumReader<>())) {
      in.forEach(records::add);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    flowFile.assertAttributeEquals("record.count", Integer.toString(records.size()));
    return records;
  }

  public static List<GenericRecord> records(List<MockFlowFile> flowFiles) {
    return flowFiles.stream().flatMap(flowFile -> records(flowFile).stream()).toList();
  }

  public static List<Long> ids(List<MockFlowFile> flowFiles) {
    return records(flowFiles).stream().map(record -> (Long) record.get("id")).sorted().toList();
  }

  public static List<String> values(List<MockFlowFile> flowFiles, String attribute) {
    return flowFiles.stream().map(flowFile -> flowFile.getAttribute(attribute)).toList();
  }

  /** Asserts that these are all the fragments of one scan, each once. */
  public static void assertOneScan(List<MockFlowFile> flowFiles) {
    assertThat(flowFiles.stream().map(flowFile -> (long) index(flowFile)))
        .isNotEmpty()
        .containsExactlyInAnyOrderElementsOf(ScanTables.ids(0, flowFiles.size()));
    String id = flowFiles.get(0).getAttribute("fragment.identifier");
    assertThat(values(flowFiles, "fragment.identifier")).doesNotContainNull().containsOnly(id);
    assertThat(values(flowFiles, "iceberg.scan.id")).containsOnly(id);
    assertThat(values(flowFiles, "fragment.count"))
        .containsOnly(Integer.toString(flowFiles.size()));
  }

  private static String text(LogMessage message) {
    return MessageFormatter.arrayFormat(message.getMsg(), message.getArgs()).getMessage();
  }
}
