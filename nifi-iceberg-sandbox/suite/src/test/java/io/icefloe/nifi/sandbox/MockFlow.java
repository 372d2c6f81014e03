package io.icefloe.nifi.sandbox;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.sandbox.launcher.Wait;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** The processors under nifi-mock, on a table of the shared metastore. Rows are JSON lines. */
public record MockFlow(TableIdentifier table) {
  /** A PutIceberg that reads Avro. */
  public TestRunner avroWriter(Map<String, String> properties) {
    return runner(new PutIceberg(), properties);
  }

  public TestRunner writer(Map<String, String> properties) {
    TestRunner runner = avroWriter(properties);
    attach(runner, "record-reader", new JsonTreeReader(), Map.of());
    return runner;
  }

  public void put(Map<String, String> properties, String... rows) {
    TestRunner runner = writer(properties);
    runner.enqueue(String.join("\n", rows));
    runner.run();
    assertThat(succeeded(runner)).hasSize(1);
  }

  /** The splits of a scan, in Avro. */
  public List<MockFlowFile> splits(Map<String, String> properties) {
    return scan(runner(new ScanIceberg(), properties));
  }

  public List<String> rows(Map<String, String> properties) {
    TestRunner runner = runner(new ScanIceberg(), properties);
    attach(
        runner,
        "record-writer",
        new JsonRecordSetWriter(),
        Map.of("output-grouping", "output-oneline"));
    return scan(runner).stream().flatMap(split -> split.getContent().lines()).toList();
  }

  /** What went to success, provided that nothing failed or is still waiting. */
  public static List<MockFlowFile> succeeded(TestRunner runner) {
    assertThat(errors(runner)).isEmpty();
    assertThat(runner.isQueueEmpty())
        .as("queue is empty; logged %s", runner.getLogger().getWarnMessages())
        .isTrue();
    return runner.getFlowFilesForRelationship("success");
  }

  /** Why each FlowFile in failure is there. */
  public static List<String> errors(TestRunner runner) {
    return runner.getFlowFilesForRelationship("failure").stream()
        .map(flowFile -> flowFile.getAttribute("iceberg.error"))
        .toList();
  }

  public static void enable(
      TestRunner runner, String id, ControllerService service, Map<String, String> settings) {
    try {
      runner.addControllerService(id, service);
    } catch (InitializationException e) {
      throw new IllegalStateException(e);
    }
    settings.forEach((name, value) -> runner.setProperty(service, name, value));
    runner.enableControllerService(service);
  }

  /** Triggers the processor until it has taken all its input, without stopping it in between. */
  public static void drain(TestRunner runner) {
    runner.run(1, false, true);
    Wait.until(
        "the queue is empty",
        () -> {
          runner.run(1, false, false);
          return runner.isQueueEmpty();
        });
    runner.run(1, true, false);
  }

  private static List<MockFlowFile> scan(TestRunner runner) {
    runner.enqueue("");
    drain(runner);
    return succeeded(runner);
  }

  private TestRunner runner(Processor processor, Map<String, String> properties) {
    TestRunner runner = TestRunners.newTestRunner(processor);
    Metastore metastore = SharedMetastore.get();
    attach(
        runner,
        "catalog-service",
        new HiveCatalogService(),
        Map.of("hive-metastore-uri", metastore.uri(), "warehouse-location", metastore.warehouse()));
    runner.setProperty("catalog-namespace", table.namespace().toString());
    runner.setProperty("table-name", table.name());
    properties.forEach(runner::setProperty);
    return runner;
  }

  private static void attach(
      TestRunner runner, String property, ControllerService service, Map<String, String> settings) {
    enable(runner, property, service, settings);
    runner.setProperty(property, property);
  }
}
