package io.icefloe.nifi.latest;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.FetchIcebergSplit;
import io.icefloe.nifi.processors.ListIcebergSplits;
import io.icefloe.nifi.processors.ScanIceberg;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.ScanFlow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DeleteFile;
import org.apache.iceberg.FileFormat;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DeletionVectorsTest extends Format3Orders {
  private DataFile first;
  private DataFile second;

  private void create(int version) {
    put.create(PutFlow.BY_REGION, version);
    first = maintain.append("1,eu,a", "2,eu,b", "3,eu,c").get(0);
    second = maintain.append("4,us,d", "5,us,e", "6,us,f").get(0);
  }

  private void assertRows(String... rows) {
    assertThat(put.rows()).as("Iceberg's reader").containsExactlyInAnyOrder(rows);
    assertThat(scanned(scan())).containsExactlyInAnyOrder(rows);
  }

  @Test
  void eachVectorOfASharedFileAppliesToItsOwnDataFile() {
    create(3);
    setVectors(Map.of(first, List.of(0), second, List.of(1, 2)));

    assertRows("2,eu,b", "3,eu,c", "4,us,d");
    assertThat(
            scanned(
                scan()
                    .set("table-name", "orders$files")
                    .set("columns", "referenced_data_file, record_count")
                    .set("filter", "content_offset > 0")))
        .containsExactlyInAnyOrder(first.location() + ",1", second.location() + ",2");
  }

  @Test
  void anUpsertLeavesOneVectorForEachFileWithTheEarlierPositionsInIt() {
    create(3);
    setVectors(Map.of(first, List.of(0), second, List.of(0)));

    upsert.put("UPDATE 2,cn,x");
    upsert.put("DELETE 3");

    assertRows("2,cn,x", "5,us,e", "6,us,f");
    assertThat(deleteFiles())
        .map(file -> file.referencedDataFile() + " " + file.recordCount())
        .containsExactlyInAnyOrder(first.location() + " 3", second.location() + " 1");
  }

  @Test
  void aVectorTakesInThePositionDeleteFilesOfAnUpgradedTable() {
    create(2);
    maintain.append("7,eu,g", "8,eu,h");
    upsert.set("upsert-strategy", "POSITION_DELETES").put("DELETE 1", "DELETE 7");
    upgrade();

    upsert.put("DELETE 2");

    assertRows("3,eu,c", "4,us,d", "5,us,e", "6,us,f", "8,eu,h");
    maintain.run("COMPACT");
    assertRows("3,eu,c", "4,us,d", "5,us,e", "6,us,f", "8,eu,h");
    assertThat(deleteFiles()).isEmpty();
  }

  @Test
  void anUpsertThatMeetsAnUpgradeAtItsCommitWritesAVector() {
    create(2);
    new FaultInjectingCatalog(upsert.runner).before(FaultInjectingCatalog.COMMIT, this::upgrade);

    upsert.set("upsert-strategy", "POSITION_DELETES").put("DELETE 1", "DELETE 4", "DELETE 5");

    assertRows("2,eu,b", "3,eu,c", "6,us,f");
    assertThat(deleteFiles()).hasSize(2).allMatch(file -> file.format() == FileFormat.PUFFIN);
  }

  @Test
  void anUpsertKeepsAVectorThatAnotherWriterCommitsMeanwhile() {
    create(3);
    new FaultInjectingCatalog(upsert.runner)
        .before(FaultInjectingCatalog.COMMIT, () -> setVectors(Map.of(first, List.of(2))));

    upsert.put("DELETE 1");

    assertRows("2,eu,b", "4,us,d", "5,us,e", "6,us,f");
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aChangelogReportsOnlyWhatANewVectorAdds(boolean listed) {
    create(2);
    maintain.deletePosition(first, 0);
    long start = maintain.current();
    upgrade();
    setVectors(Map.of(first, List.of(0, 1), second, List.of(0)));
    setVectors(Map.of(second, List.of(0, 2)));
    maintain.run("COMPACT");
    upsert.put("UPDATE 5,us,x");
    ScanFlow planner =
        new ScanFlow(listed ? ListIcebergSplits.class : ScanIceberg.class, put.warehouse)
            .set("scan-mode", "CHANGELOG")
            .set("start-from", "SNAPSHOT")
            .set("start-snapshot-id", start)
            .set("columns", "_change_ordinal, _change_type, id, note");

    List<MockFlowFile> out = planner.run();

    assertThat(spelled(listed ? fetch(out) : out))
        .containsExactlyInAnyOrder(
            "0,DELETE,2,b", "0,DELETE,4,d", "1,DELETE,6,f", "2,DELETE,5,e", "2,INSERT,5,x");
  }

  @Test
  void fetchReadsVectorsAndRowIdsFromADescriptor() {
    create(3);
    setVectors(Map.of(first, List.of(0), second, List.of(1, 2)));

    List<MockFlowFile> descriptors =
        new ScanFlow(ListIcebergSplits.class, put.warehouse)
            .set("split-size", "1 B")
            .set("columns", "id, _row_id")
            .run();

    assertThat(spelled(fetch(descriptors))).containsExactlyInAnyOrder("2,1", "3,2", "4,3");
    // These names are a stored format.
    assertThat(descriptors.get(0).getContent())
        .contains(
            "\"firstRowId\":0",
            "\"vector\":{\"of\":\"" + first.location() + "\",\"offset\":",
            "\"length\":42}");
  }

  private List<MockFlowFile> fetch(List<MockFlowFile> descriptors) {
    ScanFlow fetch = new ScanFlow(FetchIcebergSplit.class, put.warehouse);
    descriptors.forEach(descriptor -> fetch.runner.enqueue(descriptor.toByteArray()));
    fetch.runner.run(descriptors.size());
    return fetch.routed("success");
  }

  @Test
  void anIncrementalScanStopsAtAVector() {
    create(3);
    ScanFlow scan = scan().set("scan-mode", "INCREMENTAL");
    assertThat(scanned(scan)).hasSize(6);
    setVectors(Map.of(first, List.of(0)));

    assertThat(scan.failure()).contains("updated or deleted rows");
  }

  @ParameterizedTest
  @ValueSource(strings = {"newOutputFile", FaultInjectingCatalog.COMMIT})
  void aVectorThatGrowsDuringACompactionFollowsItsRows(String moment) {
    create(3);
    setVectors(Map.of(first, List.of(0)));
    maintain.faults.before(moment, () -> setVectors(Map.of(first, List.of(0, 2))));

    JsonNode report = maintain.run("COMPACT").at("/steps/compact");

    assertRows("2,eu,b", "4,us,d", "5,us,e", "6,us,f");
    assertThat(report.get("groups").asInt()).as("it lands in one go").isEqualTo(1);
    assertThat(deleteFiles())
        .singleElement()
        .matches(vector -> !vector.referencedDataFile().equals(first.location()));
  }

  @Test
  void aVectorThatIsRolledBackDuringACompactionIsNotFoldedIn() {
    create(3);
    setVectors(Map.of(first, List.of(0)));
    long earlier = maintain.current();
    setVectors(Map.of(first, List.of(0, 2)));
    maintain.faults.before(
        "newOutputFile", () -> put.table().manageSnapshots().rollbackTo(earlier).commit());

    maintain.run("COMPACT");

    assertRows("2,eu,b", "3,eu,c", "4,us,d", "5,us,e", "6,us,f");
  }

  @Test
  void aPuffinFileIsDeletedOnlyWithTheLastOfItsVectors() {
    create(3);
    setVectors(Map.of(first, List.of(0), second, List.of(0)));
    Path puffin = Path.of(deleteFiles().get(0).location());
    maintain.set("max-snapshot-age", "0 sec", "min-snapshots", "1");

    maintain.set("filter", "region = 'eu'").run("ROUTINE");
    maintain.age();
    maintain.runner.removeProperty("filter");
    maintain.run("REMOVE_ORPHANS");

    assertRows("2,eu,b", "3,eu,c", "5,us,e", "6,us,f");
    assertThat(deleteFiles()).hasSize(1);

    maintain.run("ROUTINE");

    assertRows("2,eu,b", "3,eu,c", "5,us,e", "6,us,f");
    assertThat(puffin).doesNotExist();
  }

  @Test
  void aVectorWithAnyByteChangedIsRefusedByName() throws IOException {
    create(3);
    setVectors(Map.of(first, List.of(0)));
    DeleteFile vector = deleteFiles().get(0);
    Path puffin = Path.of(vector.location());
    byte[] sound = Files.readAllBytes(puffin);

    for (int i = 0; i < vector.contentSizeInBytes(); i++) {
      byte[] damaged = sound.clone();
      damaged[(int) (vector.contentOffset() + i)] ^= 0x40;
      Files.write(puffin, damaged);
      assertThat(scan().failure()).as("byte %d", i).contains(vector.location());
    }
    assertThat(upsert.refuse(PutFlow.json("DELETE 2"))).contains(vector.location());
    assertThat(maintain.refuse("COMPACT")).contains(vector.location());
  }
}
