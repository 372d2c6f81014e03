package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.apache.nifi.json.JsonTreeReader;
import org.apache.nifi.logging.ComponentLog;
import org.apache.nifi.schema.access.SchemaNotFoundException;
import org.apache.nifi.serialization.MalformedRecordException;
import org.apache.nifi.serialization.RecordReader;
import org.apache.nifi.serialization.record.Record;
import org.apache.nifi.serialization.record.RecordSchema;
import org.apache.nifi.util.LogMessage;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * An Error or a defect fails its own FlowFile, and is neither retried nor taken for an unknown
 * commit.
 */
class PutErrorsTest {
  private PutFlow flow;

  @BeforeEach
  void createTable(@TempDir Path folder) {
    flow = new PutFlow(folder);
    flow.create(FLAT, 2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"QUEUE", "FRAGMENTS"})
  void errorWhileReadingFailsThatFlowFileAlone(String batchBy) {
    Runners.enable(flow.runner, "record-reader", new BreakingReader());
    flow.set("batch-by", batchBy, "max-invalid-records", "1");
    flow.runner.enqueue(json("1,eu,a"));
    flow.runner.enqueue(json("bad,eu,b", "2,eu,boom"));
    flow.runner.enqueue(json("3,eu,c"), Map.of("break", "at once"));
    flow.runner.enqueue(json("4,eu,d"));
    flow.run();

    flow.runner.assertQueueEmpty();
    assertThat(flow.errors())
        .hasSize(2)
        .allMatch(error -> error.contains("a library that this work needs"));
    assertThat(flow.out("invalid")).isEmpty();
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "4,eu,d");
  }

  @ParameterizedTest
  @ValueSource(strings = {"loadTable", "refresh", "newOutputFile", FaultInjectingCatalog.COMMIT})
  void errorThatComesEveryTimeEndsInFailureAndLeavesNoFile(String step) {
    List<Path> before = flow.files("");
    new FaultInjectingCatalog(flow.runner)
        .onStep(
            name -> {
              if (name.equals(step)) {
                throw new NoClassDefFoundError("org/example/Missing");
              }
            });

    assertThat(flow.refuse(json("1,eu,a"))).doesNotContain("Error", "org/example");
    assertThat(flow.files("")).isEqualTo(before);
  }

  @Test
  void defectThatShowsOnlyAtTheCommitFailsOnlyTheFlowFileThatCausesIt() {
    flow.table().updateSpec().addField("region").commit();
    flow.set("write-mode", "UPSERT", "key-columns", "id");
    new FaultInjectingCatalog(flow.runner)
        .onStep(
            step -> {
              if (step.equals(FaultInjectingCatalog.COMMIT)
                  && flow.files("data").toString().contains("region=mars")) {
                throw new NullPointerException();
              }
            });
    List.of("1,eu,old", "2,eu,a", "3,mars,b", "1,eu,new", "4,us,c")
        .forEach(row -> flow.runner.enqueue(json(row)));
    flow.run();

    assertThat(flow.out("failure")).singleElement().matches(f -> f.getContent().contains("mars"));
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,new", "2,eu,a", "4,us,c");
  }

  @Test
  void bulletinHasTheMessageOnceAndNoException() {
    String error = flow.refuse("not json");

    LogMessage bulletin = flow.runner.getLogger().getErrorMessages().get(0);
    assertThat(bulletin.getThrowable()).isNull();
    assertThat(bulletin.getArgs()).noneMatch(Throwable.class::isInstance);
    assertThat(Arrays.toString(bulletin.getArgs()))
        .containsOnlyOnce(error)
        .doesNotContain("Exception");
  }

  /** Lacks a class for a FlowFile with the attribute "break", and for a record that says "boom". */
  private static final class BreakingReader extends JsonTreeReader {
    @Override
    public RecordReader createRecordReader(
        Map<String, String> variables, InputStream in, long length, ComponentLog log)
        throws IOException, MalformedRecordException, SchemaNotFoundException {
      if (variables.containsKey("break")) {
        throw new NoClassDefFoundError("org/example/Missing");
      }
      RecordReader real = super.createRecordReader(variables, in, length, log);
      return new RecordReader() {
        @Override
        public Record nextRecord(boolean coerce, boolean dropUnknown)
            throws IOException, MalformedRecordException {
          Record record = real.nextRecord(coerce, dropUnknown);
          if (record != null && "boom".equals(record.getValue("note"))) {
            throw new NoClassDefFoundError("org/example/Missing");
          }
          return record;
        }

        @Override
        public RecordSchema getSchema() throws MalformedRecordException {
          return real.getSchema();
        }

        @Override
        public void close() throws IOException {
          real.close();
        }
      };
    }
  }

  @Test
  void commitThatCannotBePreparedFailsAndLeavesNoFile() throws IOException {
    Path metadata = flow.root().resolve("metadata/v1.metadata.json");
    ObjectMapper json = new ObjectMapper();
    ObjectNode table = (ObjectNode) json.readTree(metadata.toFile());
    table.withObjectProperty("properties").put("write.metadata.compression-codec", "zstd");
    json.writeValue(metadata.toFile(), table);
    List<Path> before = flow.files("");

    assertThat(flow.refuse(json("1,eu,a"))).containsIgnoringCase("zstd");
    assertThat(flow.files("")).isEqualTo(before);
  }
}
