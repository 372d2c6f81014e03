package io.icefloe.nifi.processors.maintain;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.ORDERS;
import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import io.icefloe.nifi.processors.testing.MaintainFlow;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Compact Files, and the figures that a run leaves on the canvas. */
class CompactFilesTest {
  private MaintainFlow flow;

  @BeforeEach
  void createFlow(@TempDir Path folder) {
    flow = new MaintainFlow(folder);
  }

  @Test
  void withDeletesLeavesFilesWithoutDeletesAloneAndThenCommitsNothing() {
    flow.create(BY_REGION);
    List<DataFile> files = flow.append("1,eu,a", "2,eu,b", "3,us,c");
    flow.deleteKey(0, "1,eu,a");

    JsonNode report = flow.set("compact-files", "WITH_DELETES").run("COMPACT");

    assertThat(report.at("/steps/compact/filesRewritten").asInt()).isEqualTo(1);
    assertThat(flow.table().currentSnapshot().deleteManifests(flow.table().io())).isEmpty();
    assertThat(paths(flow.dataFiles())).containsAnyElementsOf(paths(files));
    assertThat(flow.rows()).containsExactlyInAnyOrder("2,eu,b", "3,us,c");
    flow.append("4,us,d");
    long current = flow.current();
    flow.run("COMPACT");
    assertThat(flow.current()).isEqualTo(current);
  }

  @Test
  void withDeletesRewritesALargeFileForOneRow() {
    Table table = flow.create(FLAT);
    table.updateProperties().set("write.parquet.compression-codec", "uncompressed").commit();
    List<String> rows = new ArrayList<>();
    for (int id = 0; id < 340; id++) {
      rows.add(id + ",eu," + "x".repeat(100_000) + id);
    }
    flow.deletePosition(flow.append(rows.toArray(String[]::new)).get(0), 7);
    assertThat(flow.run("COMPACT").at("/after/deleteFiles").asInt()).isEqualTo(1);

    JsonNode report = flow.set("compact-files", "WITH_DELETES").run("COMPACT");

    assertThat(report.at("/after/deleteFiles").asInt()).isZero();
    rows.remove(7);
    assertThat(flow.rows().equals(rows)).isTrue();
  }

  @Test
  void withDeletesCommitsNothingToATableThatWasOnlyAppendedTo() {
    flow.set("compact-files", "WITH_DELETES").create(FLAT);
    flow.run("COMPACT");
    flow.appendEach("1,eu,a", "2,eu,b");

    flow.run("COMPACT");

    assertThat(flow.snapshots()).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(strings = {"1", "2"})
  void allRewritesEachFileOnceIntoTheCurrentSpecAndOrder(String version) {
    flow.warehouse.create("orders", ORDERS, FLAT, Map.of("format-version", version));
    flow.append("1,eu,a", "2,us,b", "3,eu,c");
    flow.table().updateSpec().addField("region").commit();
    flow.table().replaceSortOrder().desc("id").commit();
    flow.append("4,asia,d");

    JsonNode report = flow.set("compact-files", "ALL").run("COMPACT");

    assertThat(report.at("/steps/compact/filesRewritten").asInt()).isEqualTo(2);
    assertThat(flow.dataFiles()).hasSize(3).allMatch(f -> f.specId() == 1 && f.sortOrderId() == 1);
    assertThat(flow.rows()).hasSize(4).containsSequence("3,eu,c", "1,eu,a");
  }

  @Test
  void allRewritesFullFilesThatTheFilterChooses() {
    flow.create(BY_REGION);
    flow.append("1,eu,a", "2,us,b");
    flow.set("compact-files", "ALL", "target-file-size", "100 B", "filter", "region = 'eu'");

    assertThat(flow.run("COMPACT").at("/steps/compact/filesRewritten").asInt()).isEqualTo(1);
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,a", "2,us,b");
  }

  @Test
  void mainFiguresAreAttributesAndCounters() {
    flow.create(FLAT);
    flow.appendEach("1,eu,a", "2,eu,b", "3,eu,c");
    long bytes = flow.dataFiles().stream().mapToLong(DataFile::fileSizeInBytes).sum();
    flow.runner.enqueue("", Map.of("iceberg.erasure.complete", "true"));

    flow.set("min-input-files", "2", "max-snapshot-age", "0 sec").run("ROUTINE");

    assertThat(flow.out("success").get(0).getAttributes())
        .containsEntry("iceberg.data.files", "1")
        .containsEntry("iceberg.data.bytes", "" + flow.dataFiles().get(0).fileSizeInBytes())
        .containsEntry("iceberg.delete.files", "0")
        .containsEntry("iceberg.snapshots", "1")
        .containsEntry("iceberg.files.rewritten", "3")
        .containsEntry("iceberg.snapshots.expired", "3")
        .containsEntry("iceberg.files.deleted", "3")
        .containsEntry("iceberg.bytes.deleted", "" + bytes)
        .doesNotContainKey("iceberg.erasure.complete");
    assertThat(flow.runner.getCounterValue("Files rewritten")).isEqualTo(3);
    assertThat(flow.runner.getCounterValue("Snapshots expired: sales.orders")).isEqualTo(3);
    assertThat(flow.runner.getCounterValue("Maintenance runs: sales.orders")).isEqualTo(1);
  }

  @Test
  void dryRunGivesItsFiguresButCountsAndCommitsNothing() {
    flow.create(FLAT);
    flow.append("1,eu,a", "2,eu,b");
    flow.deleteKey(0, "1,eu,a");

    flow.set("compact-files", "ALL", "dry-run", "true").run("COMPACT");

    flow.out("success").get(0).assertAttributeEquals("iceberg.files.rewritten", "1");
    assertThat(flow.runner.getCounterValue("Files rewritten")).isNull();
    assertThat(flow.snapshots()).hasSize(2);
  }

  private static List<String> paths(List<DataFile> files) {
    return files.stream().map(file -> file.path().toString()).toList();
  }
}
