package io.icefloe.nifi.sandbox.catalog;

import io.icefloe.nifi.catalog.HiveCatalogService;
import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.sandbox.MockFlow;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.csv.CSVRecordSetWriter;
import org.apache.nifi.processor.Processor;
import org.apache.nifi.util.MockConfigurationContext;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/** One processor with a Hive catalog service of its own, moving orders as CSV. */
final class CsvFlow implements AutoCloseable {
  final TestRunner runner;
  private final HiveCatalogService service = new HiveCatalogService();
  private Map<String, String> catalogProperties = Map.of();

  private CsvFlow(Class<? extends Processor> type, TableIdentifier table) {
    runner = TestRunners.newTestRunner(type);
    runner.setProperty("catalog-namespace", table.namespace().toString());
    runner.setProperty("table-name", table.name());
  }

  static CsvFlow put(TableIdentifier table) {
    return new CsvFlow(PutIceberg.class, table).with("record-reader", new CSVReader(), Map.of());
  }

  static CsvFlow scan(TableIdentifier table) {
    return new CsvFlow(ScanIceberg.class, table)
        .with("record-writer", new CSVRecordSetWriter(), Map.of());
  }

  CsvFlow on(Map<String, String> properties) {
    catalogProperties = Map.copyOf(properties);
    return with("catalog-service", service, catalogProperties);
  }

  /** Adds and enables a service, whose identifier is the property's name. */
  CsvFlow with(String property, ControllerService added, Map<String, String> properties) {
    add(property, added, properties);
    return set(property, property);
  }

  CsvFlow add(String identifier, ControllerService added, Map<String, String> properties) {
    MockFlow.enable(runner, identifier, added, properties);
    return this;
  }

  CsvFlow set(String property, String value) {
    runner.setProperty(property, value);
    return this;
  }

  Catalog catalog() {
    return service.catalog();
  }

  List<ConfigVerificationResult> verifyCatalog() {
    Map<PropertyDescriptor, String> values = new HashMap<>();
    catalogProperties.forEach(
        (key, value) -> values.put(service.getPropertyDescriptor(key), value));
    var lookup = runner.getProcessContext().getControllerServiceLookup();
    return service.verify(
        new MockConfigurationContext(values, lookup), runner.getLogger(), Map.of());
  }

  static String csv(long from, long to) {
    return LongStream.range(from, to)
        .mapToObj(id -> id + ",eu\n")
        .collect(Collectors.joining("", "id,region\n", ""));
  }

  static List<Long> ids(long from, long to) {
    return LongStream.range(from, to).boxed().toList();
  }

  /** Runs until the FlowFile has left the queue, which must not be for failure. */
  List<MockFlowFile> send(String content) {
    runner.clearTransferState();
    runner.enqueue(content);
    MockFlow.drain(runner);
    return MockFlow.succeeded(runner);
  }

  /** Triggers one scan. */
  List<Long> scanIds() {
    List<Long> ids = new ArrayList<>();
    for (MockFlowFile split : send("")) {
      split.getContent().lines().skip(1).forEach(line -> ids.add(Long.valueOf(line.split(",")[0])));
    }
    return ids.stream().sorted().toList();
  }

  List<String> errors() {
    return MockFlow.errors(runner);
  }

  /** What the canvas would show as bulletins. */
  String bulletins() {
    var log = runner.getLogger();
    return Stream.concat(log.getWarnMessages().stream(), log.getErrorMessages().stream())
        .map(message -> message.getMsg() + Arrays.toString(message.getArgs()))
        .collect(Collectors.joining("\n"));
  }

  @Override
  public void close() {
    runner.disableControllerService(service);
  }
}
