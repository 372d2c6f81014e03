package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.DataFiles;
import org.apache.iceberg.GenericStatisticsFile;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class OrphanRemovalTest {
  private static final String REMOVE = "REMOVE_ORPHANS";

  @TempDir Path folder;
  private MaintainFlow flow;

  @BeforeEach
  void setUp() {
    flow = new MaintainFlow(folder);
    flow.create(FLAT);
    flow.append("1,eu,a", "2,eu,b");
  }

  @Test
  void deletesOnlyOldFilesThatNothingRefersTo() throws IOException {
    flow.deleteKey(0, "1,eu,");
    flow.run("COMPACT");
    String statistics = flow.plant("metadata/s.stats").toString();
    flow.table()
        .updateStatistics()
        .setStatistics(
            flow.current(), new GenericStatisticsFile(flow.current(), statistics, 5, 1, List.of()))
        .commit();
    flow.plant("metadata/partition-stats-1.parquet");
    flow.plant("_temporary/0/part.parquet");
    flow.plant("data/.hidden");
    Path sibling = flow.plant("../orders_old/data/x.parquet");
    List<Path> kept = new ArrayList<>(flow.files(""));
    for (String orphan :
        List.of(
            "data/x.parquet",
            "data/_day=1/a b%20.orc",
            "metadata/x.avro",
            "metadata/x.metadata.json",
            "_nifi/commits/x.ids",
            "x.tmp")) {
      flow.plant(orphan);
    }
    flow.age();
    Files.setLastModifiedTime(sibling, Files.getLastModifiedTime(kept.get(0)));
    kept.add(flow.plant("data/young.parquet"));

    JsonNode step = flow.run(REMOVE).at("/steps/removeOrphans");

    assertThat(flow.files("")).containsExactlyInAnyOrderElementsOf(kept);
    assertThat(sibling).exists();
    assertThat(step.get("filesDeleted").asInt()).isEqualTo(6);
    assertThat(step.get("bytesDeleted").asInt()).isEqualTo(30);
  }

  @Test
  void filesThatAreNamedWithAnotherSchemeAuthorityOrMountStay() {
    for (String prefix : List.of("hdfs:", "hdfs://ns", "viewfs://all/mount")) {
      DataFile file = MaintainFlow.write(flow.table(), List.of(MaintainFlow.row("3,eu,c"))).get(0);
      DataFile renamed = DataFiles.builder(FLAT).copy(file).withPath(prefix + file.path()).build();
      flow.table().newAppend().appendFile(renamed).commit();
    }

    assertNothingIsDeleted();
  }

  @Test
  void aStagedFragmentStaysAndCanStillBeCommitted() {
    PutFlow put = new PutFlow(folder).set("write-mode", "OVERWRITE", "fragment-timeout", "30 days");
    put.fragment("g", 0, 2, PutFlow.json("3,eu,c"));
    put.run();
    put.runner.assertAllFlowFilesTransferred("staged", 1);

    assertNothingIsDeleted();

    put.fragment("g", 1, 2, PutFlow.json("4,eu,d"));
    put.run();
    assertThat(flow.rows()).containsExactlyInAnyOrder("3,eu,c", "4,eu,d");
  }

  @Test
  void aTableNestedInsideStays() throws IOException {
    Table inner =
        flow.warehouse
            .catalog()
            .createTable(TableIdentifier.of("sales", "orders", "data", "inner"), ORDERS);
    inner
        .newAppend()
        .appendFile(MaintainFlow.write(inner, List.of(MaintainFlow.row("3,eu,c"))).get(0))
        .commit();
    flow.plant("data/inner/data/its-own-orphan.parquet");

    assertNothingIsDeleted();
  }

  @Test
  void aLinkedFolderIsNotFollowed() throws IOException {
    Path elsewhere = flow.plant("../archive/x.parquet").normalize();
    Files.setLastModifiedTime(elsewhere, FileTime.from(Instant.parse("2020-01-01T00:00:00Z")));
    Files.createSymbolicLink(flow.root().resolve("data/archive"), elsewhere.getParent());
    Path orphan = flow.plant("data/y.parquet");
    flow.age();

    flow.run(REMOVE);

    assertThat(elsewhere).exists();
    assertThat(orphan).doesNotExist();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void nothingIsDeletedIfAManifestOrItsListIsCutShort(boolean list) throws IOException {
    Snapshot old = flow.table().currentSnapshot();
    String torn =
        list ? old.manifestListLocation() : old.allManifests(flow.table().io()).get(0).path();
    flow.table().newDelete().deleteFile(flow.dataFiles().get(0)).commit();
    flow.cutShort(torn);
    flow.age();
    List<Path> files = flow.files("");

    assertThat(flow.refuse(REMOVE)).contains(torn + " is cut short");
    assertThat(flow.files("")).isEqualTo(files);
  }

  @Test
  void aLocationThatIsSharedWithAnotherTableIsRefused() throws IOException {
    flow.warehouse.create(
        "other", ORDERS, FLAT, Map.of("write.metadata.compression-codec", "gzip"));
    Files.copy(
        folder.resolve("sales/other/metadata/v1.gz.metadata.json"),
        flow.root().resolve("metadata/00000-x.gz.metadata.json"));
    Path its = flow.plant("data/its.parquet");
    flow.age();

    assertThat(flow.refuse(REMOVE)).contains("00000-x.gz.metadata.json belongs to another table");
    assertThat(its).exists();
  }

  @Test
  void anOldFileThatIsCommittedDuringTheListingStays() {
    DataFile file = MaintainFlow.write(flow.table(), List.of(MaintainFlow.row("3,eu,c"))).get(0);
    flow.age();
    flow.faults.before("listPrefix", () -> flow.table().newAppend().appendFile(file).commit());

    flow.run(REMOVE);

    assertThat(flow.rows()).contains("3,eu,c");
  }

  @Test
  void nothingIsDeletedIfAnOlderSnapshotCannotBeRead() throws IOException {
    String list = flow.table().currentSnapshot().manifestListLocation();
    flow.append("3,eu,c");
    flow.table().io().deleteFile(list);
    Path orphan = flow.plant("data/x.parquet");
    flow.age();

    assertThat(flow.refuse(REMOVE)).contains(Path.of(list).getFileName().toString());
    assertThat(orphan).exists();
  }

  @Test
  void anAgeUnderADayIsOnlyForDryRuns() throws IOException {
    Path orphan = flow.plant("data/x.parquet");
    flow.set("operation", REMOVE, "orphan-min-age", "23 hours").runner.assertNotValid();
    flow.set("orphan-min-age", "1 day").runner.assertValid();

    JsonNode paths =
        flow.set("orphan-min-age", "0 sec", "dry-run", "true")
            .run(REMOVE)
            .at("/steps/removeOrphans/paths");

    assertThat(paths).singleElement().asString().contains("data/x.parquet");
    assertThat(orphan).exists();
  }

  private void assertNothingIsDeleted() {
    flow.age();
    List<Path> files = flow.files("");
    flow.run(REMOVE);
    assertThat(flow.files("")).isEqualTo(files);
  }
}
