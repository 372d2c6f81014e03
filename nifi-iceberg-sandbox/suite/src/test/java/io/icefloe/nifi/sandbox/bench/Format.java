package io.icefloe.nifi.sandbox.bench;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;
import org.apache.iceberg.Schema;
import org.apache.nifi.avro.AvroReader;
import org.apache.nifi.avro.AvroRecordSetWriter;
import org.apache.nifi.avro.AvroTypeUtil;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.reporting.InitializationException;
import org.apache.nifi.util.NoOpProcessor;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;

/**
 * The formats of content, and NiFi's record services for them, set up alike for both contenders.
 */
enum Format {
  AVRO,
  JSON,
  CSV,
  PARQUET;

  static final Service<AvroRecordSetWriter> AVRO_WRITER =
      new Service<>(AvroRecordSetWriter::new, Map.of());

  /** Hands over cells as text, which only the bundle can take: it converts them by itself. */
  static final Service<CSVReader> CSV_AS_TEXT =
      new Service<>(
          CSVReader::new,
          Map.of(
              "schema-access-strategy",
              "csv-header-derived",
              "Skip Header Line",
              "true",
              "Trim Fields",
              "false",
              "Null String",
              "NULL"));

  Service<? extends ControllerService> reader(Schema schema) {
    Map<String, String> text = new HashMap<>();
    text.put("schema-access-strategy", "schema-text-property");
    text.put(
        "schema-text", AvroTypeUtil.extractAvroSchema(Baseline.recordSchema(schema)).toString());
    text.put("Date Format", "yyyy-MM-dd");
    text.put("Timestamp Format", "yyyy-MM-dd HH:mm:ss.SSS");
    if (this == CSV) {
      text.put("Skip Header Line", "true");
      text.put("Trim Fields", "false");
      text.put("Null String", "NULL");
    }
    return switch (this) {
      case AVRO -> new Service<>(AvroReader::new, Map.of());
      case JSON -> new Service<>(JsonTreeReader::new, text);
      case CSV -> new Service<>(CSVReader::new, text);
      case PARQUET ->
          throw new IllegalArgumentException(
              "NiFi's Parquet reader is not among the test libraries");
    };
  }

  /** A controller service that is yet to be made. */
  record Service<T extends ControllerService>(Supplier<T> maker, Map<String, String> properties) {
    T enable(TestRunner runner, String id) throws InitializationException {
      T service = maker.get();
      runner.addControllerService(id, service);
      properties.forEach((name, value) -> runner.setProperty(service, name, value));
      runner.enableControllerService(service);
      return service;
    }

    T enable() throws InitializationException {
      return enable(TestRunners.newTestRunner(NoOpProcessor.class), "service");
    }
  }
}
