package io.icefloe.nifi.processors.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.Iterables;
import io.icefloe.nifi.convert.ChangeSink;
import io.icefloe.nifi.error.Fault;
import io.icefloe.nifi.processors.put.PutProperties;
import io.icefloe.nifi.processors.put.PutSettings;
import io.icefloe.nifi.processors.put.input.ContentProperties;
import io.icefloe.nifi.processors.put.input.InputProperties;
import io.icefloe.nifi.processors.put.input.PutInput;
import io.icefloe.nifi.processors.put.input.PutTables;
import io.icefloe.nifi.processors.support.TableAddress;
import io.icefloe.nifi.testing.RandomRows;
import io.icefloe.nifi.testing.Warehouse;
import io.icefloe.nifi.write.inference.SchemaEvolution;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.avro.file.CodecFactory;
import org.apache.avro.file.DataFileWriter;
import org.apache.avro.generic.GenericDatumWriter;
import org.apache.commons.lang3.ArrayUtils;
import org.apache.commons.lang3.StringUtils;
import org.apache.iceberg.PartitionSpec;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.types.Type;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.types.Types.StructType;
import org.apache.nifi.avro.AvroReader;
import org.apache.nifi.components.PropertyDescriptor;
import org.apache.nifi.components.ValidationContext;
import org.apache.nifi.components.ValidationResult;
import org.apache.nifi.controller.ControllerService;
import org.apache.nifi.csv.CSVReader;
import org.apache.nifi.flowfile.FlowFile;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.lookup.ReaderLookup;
import org.apache.nifi.processor.AbstractProcessor;
import org.apache.nifi.processor.ProcessContext;
import org.apache.nifi.processor.ProcessSession;
import org.apache.nifi.processor.Relationship;
import org.apache.nifi.util.MockFlowFile;
import org.apache.nifi.util.TestRunner;
import org.apache.nifi.util.TestRunners;
import org.apache.nifi.xml.XMLReader;

/** Runs PutIceberg's input side on real readers and a real catalog, and keeps what it passes on. */
public final class InputRig {
  private static final Relationship DONE = new Relationship.Builder().name("done").build();
  private static final Relationship INVALID = new Relationship.Builder().name("invalid").build();

  public final Warehouse warehouse;
  public final TestRunner runner;
  private final Probe probe = new Probe();
  private int services;

  /** What one FlowFile came to. A change reads like +[1, a] or -[1, null]@0. */
  public record Outcome(List<Record> rows, List<String> changes, String invalid, Fault fault) {
    public String error() {
      assertThat(fault).as("the fault, after %s", changes).isNotNull();
      return fault.getMessage();
    }

    public List<JsonNode> badRecords() throws IOException {
      return new ObjectMapper().readerFor(JsonNode.class).<JsonNode>readValues(invalid).readAll();
    }

    public Outcome ok() {
      assertThat(fault).isNull();
      return this;
    }
  }

  public InputRig(Path folder) {
    warehouse = new Warehouse(folder);
    runner = TestRunners.newTestRunner(probe);
    Runners.register(runner, warehouse);
    set("table-name", "t");
  }

  /** Parses "id long!; name string", where ! marks a required column. */
  static Schema schema(String columns) {
    List<NestedField> fields = new ArrayList<>();
    for (String column : columns.split("; ")) {
      String[] parts = column.replace("!", "").split(" ", 2);
      Type type = Types.fromPrimitiveString(parts[1].replace(",", ", "));
      fields.add(NestedField.of(fields.size() + 1, !column.endsWith("!"), parts[0], type));
    }
    return new Schema(fields);
  }

  /** The columns without their ids, such as "id: long!, tags: list<string>". */
  static String describe(Schema schema) {
    return StringUtils.substringBeforeLast(schema.asStruct().toString().substring(7), ">")
        .replaceAll("\\b\\d+: ", "")
        .replace("optional ", "")
        .replaceAll("required (\\w+)", "$1!");
  }

  /** A reader's settings for an explicit schema with these fields, in which ' stands for ". */
  public static String[] explicit(String fields) {
    return new String[] {
      "schema-access-strategy", "schema-text-property", "schema-text", avroSchemaText(fields)
    };
  }

  public static org.apache.avro.Schema avroSchema(String fields) {
    return new org.apache.avro.Schema.Parser().parse(avroSchemaText(fields));
  }

  private static String avroSchemaText(String fields) {
    return ("{'type':'record','name':'r','fields':[" + fields + "]}").replace('\'', '"');
  }

  public static byte[] avroFile(
      org.apache.avro.Schema schema, CodecFactory codec, List<?> records) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (var file = new DataFileWriter<Object>(new GenericDatumWriter<>(schema))) {
      file.setCodec(codec).setSyncInterval(256).create(schema, bytes);
      for (Object record : records) {
        file.append(record);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  public InputRig table(String columns) {
    return table(schema(columns));
  }

  InputRig table(Schema schema) {
    warehouse.create("t", schema, PartitionSpec.unpartitioned(), Map.of());
    return this;
  }

  public InputRig table(NestedField... columns) {
    var numbered =
        TypeUtil.assignFreshIds(StructType.of(columns), new AtomicInteger()::incrementAndGet);
    return table(new Schema(numbered.asStructType().fields()));
  }

  public String columns() {
    return describe(warehouse.load("t").schema());
  }

  public InputRig set(String... namesAndValues) {
    for (int i = 0; i < namesAndValues.length; i += 2) {
      runner.setProperty(namesAndValues[i], namesAndValues[i + 1]);
    }
    return this;
  }

  public InputRig upsert(String key, String changeFormat) {
    return set("write-mode", "UPSERT", "key-columns", key, "change-format", changeFormat);
  }

  /** Reads a built-in format, with these further properties. */
  public InputRig builtIn(String format, String... namesAndValues) {
    runner.removeProperty(InputProperties.READER);
    return set("content-format", format).set(namesAndValues);
  }

  public InputRig csv(String... settings) {
    return service("record-reader", new CSVReader(), settings);
  }

  public InputRig json(String... settings) {
    return service("record-reader", new JsonTreeReader(), settings);
  }

  public InputRig xml(String... settings) {
    return service(
        "record-reader", new XMLReader(), ArrayUtils.addAll(settings, "record_format", "true"));
  }

  public InputRig avroReader(String... settings) {
    return service("record-reader", new AvroReader(), settings);
  }

  /** Puts the current reader behind a ReaderLookup. */
  public InputRig behindALookup() {
    String reader = runner.getProcessContext().getProperty(InputProperties.READER).getValue();
    return service("record-reader", new ReaderLookup(), "Service to Use", "a", "a", reader);
  }

  public InputRig service(String property, ControllerService service, String... settings) {
    attach(runner, property + services++, property, service, settings);
    return this;
  }

  public static void attach(
      TestRunner runner,
      String id,
      String property,
      ControllerService service,
      String... settings) {
    Runners.add(runner, id, service);
    for (int i = 0; i < settings.length; i += 2) {
      runner.setProperty(service, settings[i], settings[i + 1]);
    }
    runner.enableControllerService(service);
    runner.setProperty(property, id);
  }

  /** Puts text in which ' stands for ". */
  public Outcome put(String content) {
    return put(content.replace('\'', '"').getBytes(UTF_8));
  }

  public Outcome put(byte[] content) {
    return put(content, Map.of());
  }

  public Outcome put(byte[] content, Map<String, String> attributes) {
    runner.clearTransferState();
    runner.enqueue(content, attributes);
    runner.run();
    var invalid = runner.getFlowFilesForRelationship(INVALID);
    return new Outcome(
        probe.rows,
        probe.changes,
        invalid.isEmpty() ? "" : invalid.get(0).getContent(),
        probe.fault);
  }

  public List<String> changes(String content) {
    return put(content).ok().changes();
  }

  public MockFlowFile invalidFlowFile() {
    return runner.getFlowFilesForRelationship(INVALID).get(0);
  }

  /** Does with a FlowFile what PutIceberg does, short of writing files. */
  public static final class Probe extends AbstractProcessor implements ChangeSink {
    private List<Record> rows;
    private List<String> changes;
    private Fault fault;

    @Override
    protected List<PropertyDescriptor> getSupportedPropertyDescriptors() {
      return PutProperties.ALL;
    }

    @Override
    protected PropertyDescriptor getSupportedDynamicPropertyDescriptor(String name) {
      return PutProperties.dynamic(name);
    }

    @Override
    protected Collection<ValidationResult> customValidate(ValidationContext context) {
      return ImmutableList.copyOf(
          Iterables.concat(
              InputProperties.validate(context), ContentProperties.CSV.validate(context)));
    }

    @Override
    public Set<Relationship> getRelationships() {
      return Set.of(DONE, INVALID);
    }

    @Override
    public void onTrigger(ProcessContext context, ProcessSession session) {
      rows = new ArrayList<>();
      changes = new ArrayList<>();
      fault = null;
      FlowFile flowFile = session.get();
      PutSettings settings = new PutSettings(context, getLogger());
      PutInput input = new PutInput(context, settings, getLogger());
      try {
        PutTables tables = new PutTables(context, settings, input);
        Table table = tables.open(session, flowFile, TableAddress.identifier(context, Map.of()));
        if (table != null) {
          Optional.ofNullable(tables.evolutionFor(session, flowFile, table))
              .ifPresent(needs -> SchemaEvolution.apply(table, needs));
          PutInput.Reading reading = input.read(session, flowFile, table, this);
          if (reading.invalidRecords != null) {
            session.transfer(reading.invalidRecords, INVALID);
          }
          settings.invalidLimit().check(reading.counts);
        }
      } catch (Fault e) {
        fault = e;
      }
      session.transfer(flowFile, DONE);
    }

    @Override
    public void put(Record row, Long ordinal) {
      rows.add(row);
      changes.add("+" + RandomRows.comparable(row) + (ordinal == null ? "" : "@" + ordinal));
    }

    @Override
    public void delete(Record key, Long ordinal) {
      changes.add("-" + RandomRows.comparable(key) + (ordinal == null ? "" : "@" + ordinal));
    }
  }
}
