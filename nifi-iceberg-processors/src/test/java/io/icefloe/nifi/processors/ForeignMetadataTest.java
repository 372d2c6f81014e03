package io.icefloe.nifi.processors;

import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.processors.testing.Runners;
import io.icefloe.nifi.processors.testing.ScanFlow;
import io.icefloe.nifi.testing.ForeignFiles;
import io.icefloe.nifi.testing.StockIceberg;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.SchemaParser;
import org.apache.iceberg.Table;
import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Table metadata as older and newer writers leave it, through the processors. */
class ForeignMetadataTest {
  private static final ObjectMapper JSON = new ObjectMapper();

  @TempDir Path folder;
  private PutFlow put;

  @BeforeEach
  void configure() {
    put = new PutFlow(folder);
  }

  @ParameterizedTest
  @EnumSource(names = {"PARQUET", "ORC", "AVRO"})
  void columnWithADefaultHasItInOlderFilesAndIsNeverErased(FileFormat format) throws IOException {
    put.create(FLAT, 2);
    put.set("file-format", format.name()).put("1,eu,a");
    put.table().updateSchema().addColumn("extra", Types.StringType.get()).commit();
    put.put("2,eu,b,null");
    edit(table -> ((ObjectNode) table.at("/schemas/1/fields/3")).put("initial-default", "unknown"));

    ScanFlow scan = ScanFlow.scan(put.warehouse);
    Runners.register(scan.runner, put.warehouse);
    assertThat(ScanFlow.records(scan.run()))
        .map(row -> row.get("id") + " " + row.get("extra"))
        .containsExactlyInAnyOrder("1 unknown", "2 null");
    assertThat(ScanFlow.ids(scan.set("filter", "extra = 'unknown'").run())).containsExactly(1L);
    MaintainFlow maintain = new MaintainFlow(folder).set("min-input-files", "2");
    if (StockIceberg.IS_1_1) {
      assertThat(put.refuse(json("3,eu,c")))
          .contains("\"initial-default\"", "nifi-iceberg-latest-nar");
      assertThat(maintain.refuse("COMPACT")).contains("\"initial-default\"");
    } else {
      put.put("3,eu,c,x");
      maintain.run("COMPACT");
      assertThat(put.rows()).containsExactlyInAnyOrder("1,eu,a,unknown", "2,eu,b,null", "3,eu,c,x");
      assertThat(SchemaParser.toJson(put.table().schema())).contains("initial-default");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "/schemas/0",
        "/schemas/0/fields/0",
        "/partition-specs/0",
        "/sort-orders/0",
        "/snapshots/0",
        "/refs/main",
        "/snapshot-log/0"
      })
  void unknownKeyAtAnyDepthIsNeverDropped(String place) throws IOException {
    put.create(FLAT, 2);
    put.put("1,eu,a");
    edit(table -> ((ObjectNode) table.at(place)).putNull("says-nothing"));
    put.put("2,eu,b");
    edit(table -> ((ObjectNode) table.at(place)).put("from-the-future", 1));

    assertThat(put.refuse(json("3,eu,c"))).contains("\"from-the-future\"");
    assertThat(ScanFlow.ids(ScanFlow.scan(put.warehouse).run())).containsExactly(1L, 2L);
  }

  @Test
  void summaryWithoutAnOperationIsKept() throws IOException {
    put.create(FLAT, 2);
    put.put("1,eu,a");
    edit(
        table ->
            ((ObjectNode) table.at("/snapshots/0/summary"))
                .put("engine", "other")
                .remove("operation"));

    put.put("2,eu,b");

    assertThat(put.snapshots().get(0).summary()).containsEntry("engine", "other");
  }

  @Test
  void earlySnapshotWithoutAListOrRefsIsFollowedWrittenAndExpired() throws IOException {
    Table table = put.create(FLAT, 1);
    put.put("1,eu,a");
    table.updateSpec().addField("region").commit();
    put.put("2,us,b");
    table.refresh();
    edit(
        metadata -> {
          metadata.putObject("refs");
          for (JsonNode snapshot : metadata.get("snapshots")) {
            ((ObjectNode) snapshot).remove("manifest-list");
            var paths = ((ObjectNode) snapshot).putArray("manifests");
            table
                .snapshot(snapshot.get("snapshot-id").asLong())
                .allManifests(table.io())
                .forEach(m -> paths.add(m.path()));
          }
        });
    ScanFlow increments =
        ScanFlow.scan(put.warehouse)
            .set("scan-mode", "INCREMENTAL")
            .set("start-from", "SNAPSHOT")
            .set("start-snapshot-id", put.snapshots().get(0).snapshotId());

    assertThat(ScanFlow.ids(increments.run())).containsExactly(2L);
    new MaintainFlow(folder).set("max-snapshot-age", "0 sec").run("EXPIRE_SNAPSHOTS");
    put.put("3,eu,c");
    new MaintainFlow(folder).set("max-snapshot-age", "0 sec").run("EXPIRE_SNAPSHOTS");

    assertThat(put.snapshots()).hasSize(1);
    assertThat(put.rows()).containsExactlyInAnyOrder("1,eu,a", "2,us,b", "3,eu,c");
  }

  @Test
  void branchIsReadUnderTheTablesSchemaAndATagUnderItsOwn() {
    put.create(FLAT, 2);
    put.put("1,eu,a");
    long snapshot = put.table().currentSnapshot().snapshotId();
    put.table()
        .manageSnapshots()
        .createBranch("branch", snapshot)
        .createTag("tag", snapshot)
        .commit();
    put.table().updateSchema().addColumn("extra", Types.StringType.get()).commit();

    assertThat(
            ScanFlow.records(ScanFlow.scan(put.warehouse).set("snapshot-ref", "branch").run())
                .get(0)
                .hasField("extra"))
        .isTrue();
    assertThat(
            ScanFlow.records(ScanFlow.scan(put.warehouse).set("snapshot-ref", "tag").run())
                .get(0)
                .hasField("extra"))
        .isFalse();
  }

  @Test
  void partitionStatisticsAreNoOrphansWhateverTheirName() throws IOException {
    MaintainFlow maintain = new MaintainFlow(folder);
    maintain.create(FLAT);
    Path statistics = maintain.plant("metadata/by-partition.parquet");
    Path orphan = maintain.plant("metadata/stray.parquet");
    edit(
        table ->
            table
                .putArray("partition-statistics")
                .addObject()
                .put("snapshot-id", 1)
                .put("file-size-in-bytes", 1)
                .put("statistics-path", statistics.toString()));
    maintain.age();

    maintain.run("REMOVE_ORPHANS");

    assertThat(statistics).exists();
    assertThat(orphan).doesNotExist();
  }

  @Test
  void transformThatIcebergDoesNotKnowIsNamed() throws IOException {
    put.create(PutFlow.BY_ID, 2);
    edit(
        table -> ((ObjectNode) table.at("/partition-specs/0/fields/0")).put("transform", "zorder"));

    assertThat(put.refuse(json("1,eu,a"))).contains("the transform \"zorder\"");
  }

  @Test
  void tableThatWeCreateKeepsABoundedNumberOfMetadataFiles() {
    put.set("create-table", "true", "table-property.write.metadata.previous-versions-max", "2");
    IntStream.range(0, 6).forEach(id -> put.put(id + ",eu,a"));

    assertThat(metadataFiles()).containsExactly("v5", "v6", "v7");
  }

  @Test
  void routineClearsOldMetadataFilesUnlessTheTableAsksForThem() {
    String deletes = "write.metadata.delete-after-commit.enabled";
    put.warehouse.create(
        "orders",
        PutFlow.ORDERS,
        FLAT,
        Map.of("write.metadata.previous-versions-max", "1", deletes, "false"));
    IntStream.range(0, 3).forEach(id -> put.put(id + ",eu,a"));
    new MaintainFlow(folder).run("ROUTINE");
    assertThat(metadataFiles()).hasSize(4);

    put.table().updateProperties().remove(deletes).commit();
    new MaintainFlow(folder).run("ROUTINE");
    assertThat(metadataFiles()).as("files that are too young").hasSize(5);

    new MaintainFlow(folder).age();
    JsonNode report = new MaintainFlow(folder).run("ROUTINE");

    assertThat(report.at("/steps/removeOldMetadata/filesDeleted").asInt()).isEqualTo(3);
    assertThat(metadataFiles()).containsExactly("v4", "v5");
    assertThat(put.rows()).hasSize(3);
  }

  private List<String> metadataFiles() {
    return put.files("metadata").stream()
        .map(file -> file.getFileName().toString())
        .filter(name -> name.endsWith(".metadata.json"))
        .map(name -> name.substring(0, name.indexOf('.')))
        .toList();
  }

  private void edit(Consumer<ObjectNode> change) throws IOException {
    String location =
        ((HasTableOperations) put.table()).operations().current().metadataFileLocation();
    File file = ForeignFiles.local(location).toFile();
    ObjectNode table = (ObjectNode) JSON.readTree(file);
    change.accept(table);
    JSON.writeValue(file, table);
  }
}
