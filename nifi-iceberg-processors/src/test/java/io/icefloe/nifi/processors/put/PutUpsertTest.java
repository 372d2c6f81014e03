package io.icefloe.nifi.processors.put;

import static io.icefloe.nifi.processors.testing.PutFlow.BY_ID;
import static io.icefloe.nifi.processors.testing.PutFlow.BY_REGION;
import static io.icefloe.nifi.processors.testing.PutFlow.FLAT;
import static io.icefloe.nifi.processors.testing.PutFlow.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.icefloe.nifi.processors.PutIceberg;
import io.icefloe.nifi.processors.testing.FaultInjectingCatalog;
import io.icefloe.nifi.processors.testing.PutFlow;
import io.icefloe.nifi.write.upsert.UpsertStrategy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.Table;
import org.apache.iceberg.expressions.Expressions;
import org.apache.nifi.components.ConfigVerificationResult;
import org.apache.nifi.util.MockFlowFile;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class PutUpsertTest {
  private PutFlow flow;

  @BeforeEach
  void configure(@TempDir Path folder) {
    flow = new PutFlow(folder).set("write-mode", "UPSERT", "key-columns", "id");
  }

  @ParameterizedTest
  @ValueSource(strings = {"EQUALITY_DELETES", "POSITION_DELETES", "REWRITE"})
  void lastChangeInABatchWins(String strategy) {
    flow.create(BY_ID, 2);
    flow.seed("14,eu,old", "15,eu,old", "16,eu,kept");
    flow.set("upsert-strategy", strategy, "change-format", "FIELD");
    flow.runner.enqueue(json("INSERT 14,eu,a", "INSERT 15,eu,a"));
    flow.runner.enqueue(json("INSERT 14,eu,b", "DELETE 15"));
    flow.run();

    assertThat(flow.rows()).containsExactlyInAnyOrder("14,eu,b", "16,eu,kept");
    assertThat(flow.snapshots()).hasSize(2);
    assertThat(flow.table().currentSnapshot().summary())
        .containsKey(
            Map.of(
                    "EQUALITY_DELETES", "added-equality-deletes",
                    "POSITION_DELETES", "added-position-deletes",
                    "REWRITE", "deleted-data-files")
                .get(strategy));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void upsertMovesRowWhenItsPartitionChanges(int version) {
    Table table = flow.create(BY_REGION, version);
    flow.set("change-format", "FIELD");
    flow.put("c 1,eu,a", "c 2,eu,b");

    flow.put("u 1,us,a");
    assertThat(flow.rows()).containsExactlyInAnyOrder("1,us,a", "2,eu,b");

    flow.put("d 1");
    assertThat(flow.rows()).containsExactly("2,eu,b");
    assertThat(((BaseTable) table).operations().refresh().formatVersion()).isEqualTo(version);
  }

  @Test
  void upsertReachesRowsOfAnEarlierSpec() {
    Table table = flow.create(BY_REGION, 2);
    flow.put("1,eu,a", "2,us,b");
    table.refresh();
    table.updateSpec().removeField("region").addField(Expressions.bucket("id", 2)).commit();
    flow.put("1,eu,c");

    assertThat(flow.rows()).containsExactlyInAnyOrder("1,eu,c", "2,us,b");
  }

  @Test
  void upsertReplacesAllRowsThatAppendsLeftForAKey() {
    flow.create(BY_REGION, 2);
    flow.seed("1,eu,a", "1,us,b", "1,us,c");
    flow.put("1,eu,d");

    assertThat(flow.rows()).containsExactly("1,eu,d");
  }

  @Test
  void upsertOfOnlyNewKeysIsAnAppend() {
    flow.create(BY_REGION, 2);
    flow.put("1,eu,a", "3,eu,a");
    flow.put("2,eu,b");

    assertThat(flow.snapshots()).extracting(Snapshot::operation).containsOnly("append");
  }

  @ParameterizedTest
  @CsvSource({
    "EQUALITY_DELETES,2,another partition",
    "EQUALITY_DELETES,1,format version 1",
    "POSITION_DELETES,1,format version 1"
  })
  void strategyThatWouldBeWrongIsRefused(UpsertStrategy strategy, int version, String reason) {
    flow.create(BY_REGION, version);
    flow.set("upsert-strategy", strategy.name());

    assertThat(flow.refuse(json("1,eu,a")))
        .contains(strategy.getDisplayName(), reason, "Choose Auto");
    assertThat(flow.files("data")).isEmpty();
  }

  @Test
  void deleteThatFoundNoRowIsNotAppliedWhenReplayed() {
    flow.create(BY_REGION, 2);
    MockFlowFile delete = flow.set("change-format", "FIELD").put("d 1");
    flow.put("c 1,eu,a");
    flow.runner.enqueue(delete);
    flow.run();

    assertThat(flow.rows()).containsExactly("1,eu,a");
  }

  @Test
  void lookUpRefusesAnAvroFileThatIsCutShort() throws IOException {
    flow.create(BY_REGION, 2);
    flow.set("file-format", "AVRO").put("1,eu,a");
    Path file = flow.files("data").get(0);
    byte[] whole = Files.readAllBytes(file);
    Files.write(file, Arrays.copyOf(whole, whole.length - 17));

    assertThat(flow.refuse(json("1,us,b"))).contains(file + " is cut short");
  }

  @Test
  void nullKeyIsABadRecord() {
    flow.create(FLAT, 2);
    flow.set("key-columns", "id, region", "max-invalid-records", "1");
    flow.put("1,null,a", "1,eu,b");

    assertThat(flow.rows()).containsExactly("1,eu,b");
    assertThat(flow.out("invalid").get(0).getContent()).contains("region");
  }

  @ParameterizedTest
  @ValueSource(strings = {"AUTO", "EQUALITY_DELETES", "REWRITE"})
  void highestSequenceWinsAgainstStoredRowsToo(String strategy) {
    flow.create(FLAT, 2);
    flow.seed("1,eu,m", "2,eu,m", "3,eu,m", "4,eu,m", "5,eu,m", "6,eu,m");
    flow.set("sequence-column", "note", "upsert-strategy", strategy, "change-format", "FIELD");
    flow.put(
        "u 1,us,a", "u 2,us,z", "u 2,cn,p", "u 3,us,m", "d 4,eu,a", "d 5,eu,z", "d 6", "c 6,us,a");
    assertThat(flow.rows())
        .containsExactlyInAnyOrder("1,eu,m", "2,us,z", "3,us,m", "4,eu,m", "6,us,a");

    flow.put("c 5,us,a");
    assertThat(flow.rows()).contains("5,us,a");
  }

  @Test
  void cdcSequenceIdOrdersABatch() {
    flow.create(FLAT, 2);
    flow.runner.enqueue(json("1,eu,last"), Map.of("cdc.sequence.id", "10"));
    flow.runner.enqueue(json("1,eu,first"), Map.of("cdc.sequence.id", "9"));
    flow.run();

    assertThat(flow.rows()).containsExactly("1,eu,last");
  }

  @Test
  void changelogIsAppliedByScanThenOrdinalWithDeletesFirst() {
    flow.create(FLAT, 2);
    flow.set("change-format", "FIELD", "batch-by", "QUEUE");
    flow.runner.enqueue(change("INSERT", 1, 1, "b"), Map.of("iceberg.scan.id", "one"));
    flow.runner.enqueue(change("DELETE", 1, 1, "a"), Map.of("iceberg.scan.id", "one"));
    flow.runner.enqueue(change("INSERT", 0, 1, "a"), Map.of("iceberg.scan.id", "one"));
    flow.runner.enqueue(change("INSERT", 7, 2, "c"), Map.of("iceberg.scan.id", "one"));
    flow.runner.enqueue(change("DELETE", 0, 2, "c"), Map.of("iceberg.scan.id", "two"));
    flow.run();

    assertThat(flow.rows()).containsExactly("1,eu,b");
  }

  @Test
  void lookUpOpensOnlyFilesThatMayHoldTheKeys() throws IOException {
    flow.create(BY_ID, 2);
    flow.seed("1,eu,a");
    List<Path> wanted = flow.files("data");
    flow.seed("0,eu,a", "100,eu,a", "200,eu,a", "300,eu,a", "3,eu,a");
    List<Path> others = new ArrayList<>(flow.files("data"));
    others.removeAll(wanted);
    // Files of the other bucket, and files of higher keys, are taken away for the upsert.
    Map<Path, byte[]> hidden = new HashMap<>();
    for (Path file : others) {
      if (!file.getParent().equals(wanted.get(0).getParent())) {
        hidden.put(file, Files.readAllBytes(file));
      }
    }
    List<Path> before = flow.files("data");
    flow.seed("500,eu,a", "501,eu,a", "502,eu,a");
    for (Path file : flow.files("data")) {
      if (!before.contains(file)) {
        hidden.put(file, Files.readAllBytes(file));
      }
    }
    for (Path file : hidden.keySet()) {
      Files.delete(file);
    }

    flow.set("upsert-strategy", "POSITION_DELETES").put("1,us,b");

    assertThat(hidden).hasSizeGreaterThan(1);
    for (Map.Entry<Path, byte[]> file : hidden.entrySet()) {
      Files.write(file.getKey(), file.getValue());
    }
    assertThat(flow.rows()).contains("1,us,b").doesNotContain("1,eu,a");
  }

  @Test
  void batchLargerThanItsMemoryIsSortedOnDisk() {
    flow.create(BY_REGION, 2);
    flow.set("write-memory", "1 MB");
    flow.put(IntStream.range(0, 15_000).mapToObj(i -> i + ",eu,a").toArray(String[]::new));
    flow.put(
        IntStream.range(0, 24_000)
            .mapToObj(i -> i % 12_000 + ",us,n" + i / 12_000)
            .toArray(String[]::new));

    assertThat(Set.copyOf(flow.rows()))
        .isEqualTo(
            Set.copyOf(
                IntStream.range(0, 15_000)
                    .mapToObj(i -> i + (i < 12_000 ? ",us,n1" : ",eu,a"))
                    .toList()));
    assertThat(flow.rows()).hasSize(15_000);
  }

  @Test
  void concurrentTasksKeepATablesBatchesInOrder() {
    flow.create(FLAT, 2);
    flow.set("batch-max-flowfiles", "1");
    FaultInjectingCatalog faults = new FaultInjectingCatalog(flow.runner);
    flow.runner.enqueue(json("1,eu,first"));
    flow.runner.enqueue(json("1,eu,second"));
    // A second task is triggered while the first is between taking its batch and committing it.
    faults.before("loadTable", flow::runAnotherTask);
    flow.run();

    assertThat(flow.rows()).containsExactly("1,eu,second");
  }

  @Test
  void verifySaysWhichStrategyAndWhy() {
    flow.create(BY_REGION, 2);
    List<ConfigVerificationResult> steps =
        ((PutIceberg) flow.runner.getProcessor())
            .verify(flow.runner.getProcessContext(), flow.runner.getLogger(), Map.of());

    assertThat(steps)
        .extracting(ConfigVerificationResult::getExplanation)
        .satisfiesExactly(
            table -> assertThat(table).contains("partitioned by region"),
            plan -> assertThat(plan).contains("Position deletes", "another partition"),
            columns -> assertThat(columns).contains("id long", "region string"));
    assertThat(flow.snapshots()).isEmpty();
  }

  private static String change(String type, int ordinal, int id, String note) {
    return """
    {"id": %d, "region": "eu", "note": "%s",
     "_change_type": "%s", "_change_ordinal": %d, "_commit_snapshot_id": 1}
    """
        .formatted(id, note, type, ordinal);
  }
}
