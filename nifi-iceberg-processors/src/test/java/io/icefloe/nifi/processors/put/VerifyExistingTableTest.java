package io.icefloe.nifi.processors.put;

import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.processors.testing.Verification;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.nifi.json.JsonRecordSetWriter;
import org.apache.nifi.util.TestRunner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What stops every write to a table fails Verify, in the processors that write. */
class VerifyExistingTableTest {
  @TempDir Path folder;

  @Test
  void readOnlyTable() throws IOException {
    PutFlow put = new PutFlow(folder);
    Table table = put.create(PutFlow.FLAT, 2);
    Path file = Path.of(((HasTableOperations) table).operations().current().metadataFileLocation());
    Files.writeString(file, Files.readString(file).replaceFirst("\\{", "{\"novelty\": 1,"));
    Files.deleteIfExists(file.resolveSibling("." + file.getFileName() + ".crc"));
    MaintainFlow maintain = new MaintainFlow(folder);

    assertFails(put.runner, "read but not written");
    assertFails(maintain.runner, "read but not written");
    assertPasses(maintain.set("dry-run", "true").runner);
    assertPasses(maintain.set("dry-run", "false", "operation", "REMOVE_ORPHANS").runner);
  }

  @ParameterizedTest
  @CsvSource({"write.parquet.compression-codec, zip", "write.format.default, csv"})
  void tableWhoseFilesCannotBeWritten(String property, String value) {
    PutFlow put = new PutFlow(folder);
    put.create(PutFlow.FLAT, 2).updateProperties().set(property, value).commit();
    MaintainFlow maintain = new MaintainFlow(folder);

    assertFails(put.runner, value);
    assertFails(maintain.runner, value);
    assertPasses(put.set("file-format", "AVRO").runner);
    assertPasses(maintain.set("operation", "EXPIRE_SNAPSHOTS").runner);
  }

  @Test
  void rollbackWithoutInput() {
    MaintainFlow flow = new MaintainFlow(folder);
    flow.create(PutFlow.FLAT);
    flow.append("1,eu,a");
    flow.set("operation", "ROLLBACK", "snapshot-id", Long.toString(flow.current()));
    assertPasses(flow.runner);

    flow.runner.setIncomingConnection(false);

    assertFails(flow.runner, "needs an incoming FlowFile");
  }

  @Test
  void rollbackToASnapshotThatIsNotThere() {
    MaintainFlow flow = new MaintainFlow(folder);
    flow.create(PutFlow.FLAT);

    assertFails(flow.set("operation", "ROLLBACK", "snapshot-id", "42").runner, "42");
  }

  @Test
  void writerThatCannotFindItsSchema() {
    PutFlow put = new PutFlow(folder).set("max-invalid-records", "1");
    put.create(PutFlow.FLAT, 2);
    ScanFlow fetch = new ScanFlow(FetchIcebergSplit.class, put.warehouse);
    useWriterWithoutSchema(put.runner, "invalid-record-writer");
    useWriterWithoutSchema(fetch.runner, "record-writer");

    assertFails(put.runner, "cannot find its schema");
    assertFails(fetch.runner, "cannot find its schema");
  }

  private static void useWriterWithoutSchema(TestRunner runner, String property) {
    JsonRecordSetWriter writer = new JsonRecordSetWriter();
    Runners.add(runner, property, writer);
    runner.setProperty(writer, "schema-access-strategy", "schema-text-property");
    runner.enableControllerService(writer);
    runner.setProperty(property, property);
  }

  private static void assertFails(TestRunner runner, String words) {
    assertThat(Verification.steps(runner).get(0)).startsWith("FAILED").containsIgnoringCase(words);
  }

  private static void assertPasses(TestRunner runner) {
    assertThat(Verification.steps(runner)).allMatch(step -> step.startsWith("SUCCESSFUL"));
  }
}
